package state

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// gappy has a gap after its id, one in the middle and one at its end.
type gappy struct {
	Owner uint32
	Slot  uint16
	Wide  int32
	Small uint8
	Large int64
	Last  uint16
}

func TestPaddingIsNoPartOfASnapshot(t *testing.T) {
	table, padding := DescribePadded[gappy]("gappy")
	structs := []gappy{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}}
	memory := Bytes(structs)
	for _, gap := range []int{6, 13, len(memory) - 1} {
		memory[gap] = 0xff // a gap may hold anything
	}
	want := []byte{
		1, 0, 0, 0, 2, 0, 3, 0, 0, 0, 4, 5, 0, 0, 0, 0, 0, 0, 0, 6, 0,
		7, 0, 0, 0, 8, 0, 9, 0, 0, 0, 10, 11, 0, 0, 0, 0, 0, 0, 0, 12, 0,
	}
	rows := padding.Strip(memory, new([]byte))
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	s := Snapshot{Schema{table}, [][]byte{rows}}
	if got, err := s.Get(Path{"gappy", ChildID(7, 8), "large"}); got != 11 || err != nil {
		t.Errorf("the field after a gap is %d, with the error %v; want 11", got, err)
	}
	loaded := Load([]gappy(nil), padding.Insert(rows, new([]byte)))
	if diff := cmp.Diff(structs, loaded); diff != "" {
		t.Errorf("loaded (-want +got):\n%s", diff)
	}
}

func TestRowsWithoutPaddingAreNotCopied(t *testing.T) {
	_, padding := DescribePadded[rowWith[int32]]("tight")
	memory := Bytes(make([]rowWith[int32], 3))
	if &padding.Strip(memory, nil)[0] != &memory[0] || &padding.Insert(memory, nil)[0] != &memory[0] {
		t.Error("they were copied")
	}
}
