package replay

import "bytes"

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
