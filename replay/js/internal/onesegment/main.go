// Command onesegment rewrites a WebAssembly file so that its data is one segment.
//
// Go's linker leaves out each run of zeros, and so writes nearly 100,000 segments. Their offsets do not
// compress, and the zeros do, so one segment makes the package 7% smaller.
package main

import (
	"bytes"
	"encoding/binary"
	"log"
	"os"
	"slices"
)

// These are from the binary format of WebAssembly, whose unsigned numbers are Go's uvarints.
const (
	preambleSize = 8
	dataSection  = 11
	opConst      = 0x41
	opEnd        = 0x0b
)

func main() {
	module, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	in := bytes.NewBuffer(module)
	out := slices.Clone(in.Next(preambleSize))
	for in.Len() > 0 {
		id := in.Next(1)[0]
		section := in.Next(number(in))
		if id == dataSection {
			section = merged(bytes.NewBuffer(section))
		}
		out = appendSized(append(out, id), section)
	}
	if err := os.WriteFile(os.Args[1], out, 0o666); err != nil {
		log.Fatal(err)
	}
}

// merged returns a data section that fills the memory as another does.
func merged(in *bytes.Buffer) []byte {
	var memory []byte
	for range number(in) {
		expect(in, 0, opConst) // a segment for memory 0, at a constant offset
		offset := number(in)   // it is signed, but never negative
		expect(in, opEnd)
		data := in.Next(number(in))
		memory = append(memory, make([]byte, max(0, offset+len(data)-len(memory)))...)
		copy(memory[offset:], data)
	}
	return appendSized([]byte{1, 0, opConst, 0, opEnd}, memory)
}

func number(in *bytes.Buffer) int {
	n, err := binary.ReadUvarint(in)
	if err != nil {
		log.Fatal(err)
	}
	return int(n)
}

func expect(in *bytes.Buffer, want ...byte) {
	if found := in.Next(len(want)); !bytes.Equal(found, want) {
		log.Fatalf("a data segment has the bytes %x in place of %x", found, want)
	}
}

func appendSized(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}
