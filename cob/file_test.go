package cob_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// smallFile is laid out by hand, so that it does not depend on Encode.
func smallFile() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32{
		6, 1, 1, 2, 3, 0, 60, 64, 68, 52, 76, 72, 1, // header
		uint32(op.Hide), 0, // code
		0, 76, 79, 84, // entry and names
	})
	return append(data, "Go\x00base\x00bang\x00"...)
}

func TestLayout(t *testing.T) {
	want := &cob.File{
		Version: 6, Code: []uint32{uint32(op.Hide), 0}, Statics: 3,
		Scripts: []cob.Script{{Name: "Go"}}, Pieces: []string{"base"}, Sounds: []string{"bang"},
	}
	got, err := cob.Parse(smallFile())
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("Parse: %v\n%s", err, diff)
	}
	if !bytes.Equal(want.Encode(), smallFile()) {
		t.Errorf("Encode gave %q, want %q", want.Encode(), smallFile())
	}
}

func TestDamagedFiles(t *testing.T) {
	for n := range smallFile() {
		if _, err := cob.Parse(smallFile()[:n]); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("cut to %d bytes: got %v", n, err)
		}
	}
	patched := func(at int, v uint32) []byte {
		data := smallFile()
		binary.LittleEndian.PutUint32(data[at:], v)
		return data
	}
	for want, data := range map[string][]byte{
		"byte 0: not a COB file":                                 patched(0, 5),
		"byte 12: the header claims 4294967295 words of code":    patched(12, 1<<32-1),
		"byte 16: the header claims 1025 static variables":       patched(16, 1025),
		"byte 36: the code runs to byte 4294967303":              patched(36, 1<<32-1),
		`byte 60: script "Go" starts at word 3`:                  patched(60, 3),
		"byte 4294967295: the name of piece 0 runs past the end": patched(68, 1<<32-1),
		"longer than the limit of 255 bytes": (&cob.File{Pieces: []string{strings.Repeat("x",
			256)}}).Encode(),
		"larger than the limit": make([]byte, cob.MaxFileSize+1),
	} {
		if _, err := cob.Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDisassembleOddCode(t *testing.T) {
	f := assemble(op.Return, op.Turn, 0, 2, 0x6C697542, 0x1b, op.Start, 1, 0, op.Hide, 7, op.PlaySound, 0, op.Push)
	f.Scripts = []cob.Script{{Name: "Last", Entry: 6}, {Name: "\x1b[2J", Entry: 1}, {Name: "Main", Entry: 1}}
	f.Sounds = []string{"big bang"}
	want := `version 4
statics 0
piece 0 base
sound 0 "big bang"

"":
     0  return

"\x1b[2J":

Main:
     1  turn base z
     4  data "Buil\x1b\x00\x00\x00"

Last:
     6  start-script "\x1b[2J" 0
     9  hide 7
    11  play-sound "big bang"
    13  data "\x01\x10\x02\x10"
`
	if diff := cmp.Diff(want, f.Disassemble().String()); diff != "" {
		t.Error(diff)
	}
}

// checkListing wants every word of the code listed once, in order.
func checkListing(t *testing.T, f *cob.File) {
	t.Helper()
	var words []uint32
	for _, s := range f.Disassemble().Scripts {
		for _, line := range s.Code {
			if line.PC != len(words) {
				t.Fatalf("%q is at %d, want %d", line.Text, line.PC, len(words))
			}
			words = append(words, line.Words...)
		}
	}
	if !slices.Equal(words, f.Code) {
		t.Fatalf("the listing has %d words, and the code %d", len(words), len(f.Code))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(smallFile())
	f.Add(compile(f, busySource).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := cob.Parse(data)
		if err != nil {
			return
		}
		checkListing(t, file)
		if strings.ContainsAny(file.Disassemble().String(), "\x1b\r\u009b") {
			t.Error("the listing holds a control character")
		}
		again, err := cob.Parse(file.Encode())
		if diff := cmp.Diff(file, again); err != nil || diff != "" {
			t.Errorf("after Encode: %v\n%s", err, diff)
		}
		u := newUnit(t, file, cob.Original)
		u.vm.Start(u.p, &u.m, 0, 0, [4]int32{})
		u.tick(2)
	})
}
