package replay

import (
	"bytes"
	"encoding/binary"
	"reflect"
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

// InFormat returns a whole file as the release that wrote an earlier format would have.
func InFormat(file []byte, format uint32) []byte {
	if format == Format {
		return file
	}
	r := must(NewReader(bytes.NewReader(file), int64(len(file))))
	out, index := appendSignature(nil, format), []byte(nil)
	for _, p := range Disassemble(file) {
		switch k := kind(p.Kind); {
		case k == digestChunk, k == compiledChunk && format == 1:
			continue
		case k == sketchChunk && format == 1:
			p.Payload = sketchesOfFormat1(must(r.At(p.Tick)), p)
		case k == startChunk, k == keyframeChunk:
			index = appendIndex(index, k, p.Tick, int64(len(out)))
		case k == indexChunk:
			p.Payload = index
		}
		out = must(appendChunk(out, kind(p.Kind), p.Tick, int(p.Ticks), p.Payload))
	}
	return out
}

func sketchesOfFormat1(s *Stretch, p Piece) (payload []byte) {
	last := map[int]int64{}
	for i := range uint32(p.Ticks) {
		sketch := reflect.ValueOf(*must(s.Sketch(p.Tick + i)))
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

// KeptTicks returns how many states the flight recorder holds.
func (r *Recorder) KeptTicks() int { return len(r.recent.ticks) }
