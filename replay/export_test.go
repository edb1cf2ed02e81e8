package replay

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"reflect"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Piece is a chunk as tests edit it. Assemble makes every checksum right, so
// that the edit reaches the code behind them.
type Piece struct {
	Kind    byte
	Tick    uint32
	Ticks   uint16
	Payload []byte
}

func Disassemble(file []byte) (pieces []Piece) {
	s := chunkFile{file: bytes.NewReader(file), size: int64(len(file))}
	for offset := int64(signatureSize); offset < s.size; {
		c := must(s.envelope(offset))
		pieces = append(pieces, Piece{byte(c.kind), c.tick, c.ticks, must(s.payload(c, nil))})
		offset = c.end()
	}
	return pieces
}

// EndOfTicks returns the offset that follows the last chunk of ticks.
func EndOfTicks(file []byte) int {
	stretches := must(NewReader(bytes.NewReader(file), int64(len(file)))).stretches
	blocks := stretches[len(stretches)-1].blocks
	return int(blocks[len(blocks)-1].end())
}

func Assemble(format uint32, pieces []Piece) []byte {
	file := appendSignature(nil, format)
	for _, p := range pieces {
		file = must(appendChunk(file, kind(p.Kind), p.Tick, int(p.Ticks), p.Payload))
	}
	return file
}

// Claim makes the envelope at an offset claim another size of payload.
func Claim(file []byte, offset int, size uint32) {
	le.PutUint32(file[offset+15:], size)
	seal(file[:offset+envelopeSize-4], offset)
}

// InFormat returns a whole file as the release that wrote an earlier format would have. Its sketches had more in
// them, so it takes the states from a recording of the same ticks with full evidence.
func InFormat(file []byte, format uint32, full []byte) []byte {
	r := must(NewReader(bytes.NewReader(full), int64(len(full))))
	out, index := appendSignature(nil, format), []byte(nil)
	pieces := Disassemble(file)
	for i, p := range pieces {
		switch k := kind(p.Kind); {
		case k == digestChunk, k == compiledChunk && format == 1:
			continue
		case k == sketchChunk:
			p.Payload = sketchesInFormat(must(r.At(p.Tick)), p, pieces[i+1].Payload[:8*p.Ticks], format)
		case k == startChunk, k == keyframeChunk:
			index = appendIndex(index, k, p.Tick, int64(len(out)))
			subtractFields(r.header.Schema, p.Payload)
		case k == indexChunk:
			p.Payload = index
		}
		out = must(appendChunk(out, kind(p.Kind), p.Tick, int(p.Ticks), p.Payload))
	}
	return out
}

// subtractFields turns a keyframe into one of format 1 or 2.
func subtractFields(schema state.Schema, data []byte) {
	for _, t := range schema {
		count := int(le.Uint32(data))
		for plane := range slices.Chunk(data[4+count*t.IDSize():4+count*t.RowSize], max(count, 1)) {
			for i := count - 1; i > 0; i-- {
				plane[i] -= plane[i-1]
			}
		}
		data = data[4+count*t.RowSize:]
	}
}

func sketchesInFormat(s *Stretch, p Piece, hashes []byte, format uint32) []byte {
	var sketches []reflect.Value
	for i := range uint32(p.Ticks) {
		sketches = append(sketches, reflect.ValueOf(*sketch.Of(must(s.State(p.Tick + i)))))
	}
	if format == 1 {
		return sketchesOfFormat1(sketches)
	}
	payload := sketchesOfFormat2(sketches)
	return append(le.AppendUint64(nil, tie(hashes, payload)), payload...)
}

func sketchesOfFormat1(sketches []reflect.Value) (payload []byte) {
	last := map[int]int64{}
	for _, sketch := range sketches {
		sums := sketch.FieldByName("sums")
		payload = append(payload, bytes.Repeat([]byte{0xff}, (sums.Len()+7)/8)...) // as if every sum had changed
		for column := range sums.Len() {
			payload = binary.AppendVarint(payload, sums.Index(column).Int()-last[column])
			last[column] = sums.Index(column).Int()
		}
		for _, syndrome := range sketch.FieldByName("rows").Seq2() {
			payload = le.AppendUint64(payload, syndrome.Uint())
		}
	}
	return payload
}

// sketchesOfFormat2 follows docs/reference/replay-format.md, one bit at a time.
func sketchesOfFormat2(sketches []reflect.Value) []byte {
	var bitmaps, stream bitString
	last, lengths := map[int]int64{}, map[int]int{}
	for _, sketch := range sketches {
		sums, owners := sketch.FieldByName("sums"), sketch.FieldByName("owners")
		for column := range sums.Len() {
			change := sums.Index(column).Int() - last[column]
			bitmaps.add(min(uint64(change), 1), 1)
			if change == 0 {
				continue
			}
			n := bits.Len64(zigzag(change))
			small := zigzag(int64(n-lengths[column])) + 2
			stream.add(1<<(bits.Len64(small)-2), bits.Len64(small)-1)
			stream.add(small, bits.Len64(small)-1)
			stream.add(zigzag(change), n-1)
			last[column], lengths[column] = sums.Index(column).Int(), n
		}
		for _, bucket := range owners.FieldByName("buckets").Seq2() {
			bitmaps.add(1, 1) // as if every bucket had changed
			stream.add(bucket.Uint(), 40)
		}
		bitmaps = append(bitmaps, owners.FieldByName("wide").Bool())
		bitmaps.add(0, -len(bitmaps)&7)
		for _, syndrome := range sketch.FieldByName("rows").Seq2() {
			stream.add(syndrome.Uint(), 61)
		}
		for _, syndrome := range owners.FieldByName("syndromes").Seq2() {
			stream.add(syndrome.Uint(), 32)
		}
	}
	return append(bitmaps, stream...).bytes()
}

func zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

type bitString []bool

func (s *bitString) add(number uint64, width int) {
	for i := range width {
		*s = append(*s, number>>i&1 != 0)
	}
}

func (s bitString) bytes() []byte {
	packed := make([]byte, (len(s)+7)/8)
	for i, bit := range s {
		if bit {
			packed[i/8] |= 1 << (i % 8)
		}
	}
	return packed
}

// KeptTicks returns how many states the flight recorder holds.
func (r *Recorder) KeptTicks() int { return len(r.recent.ticks) }
