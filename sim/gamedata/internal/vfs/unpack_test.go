package vfs

import (
	"strings"
	"testing"
)

// Whole archives are tested in package gamedata, which can write them.

func TestRunsMayOverlapTheirOutput(t *testing.T) {
	out := make([]byte, 7)
	if err := unpackLZ77(out, []byte{0b1100, 'a', 'b', 0x13, 0, 0, 0}); err != nil || string(out) != "abababa" {
		t.Errorf("got %q, %v", out, err)
	}
}

// A chunk's checksum keeps most of FuzzHPI's inputs from getting this far.
func FuzzLZ77(f *testing.F) {
	f.Add([]byte{0b1100, 'a', 'b', 0x13, 0, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		err := unpackLZ77(make([]byte, 64), data)
		if err != nil && !strings.HasPrefix(err.Error(), "it breaks off") {
			t.Fatal(err)
		}
	})
}
