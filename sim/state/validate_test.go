package state

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func anyLimitedTable(t *rapid.T) *Table {
	table := &Table{Name: "t", Child: rapid.Bool().Draw(t, "child")}
	for i := range rapid.IntRange(0, 12).Draw(t, "fields") {
		f := Field{Name: fmt.Sprint("f", i), Size: rapid.SampledFrom([]int{1, 1, 1, 2, 4}).Draw(t, "size")}
		f.Signed = rapid.Bool().Draw(t, "signed")
		f.Format = rapid.SampledFrom([]Format{Flag, Enum, Bits}).Draw(t, "format")
		f.Names = make([]string, rapid.SampledFrom([]int{1, 3, 127, 128, 129, 256}).Draw(t, "names"))
		table.Fields = append(table.Fields, f)
	}
	table.pack()
	return table
}

func TestCheckingWordsMatchesCheckingValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := anyLimitedTable(t)
		var rows []byte
		for root := range uint32(3) {
			rows = append(rows, table.NewRow(RootID(root))...)
		}
		validator := NewValidator(Schema{*table})
		for at, old := range rows {
			for _, value := range []byte{0, 1, 2, 3, 126, 127, 128, 129, 255} {
				rows[at] = value
				got, want := validator.Validate([][]byte{rows}), table.findInvalid(rows)
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("got %v, want %v", got, want)
				}
			}
			rows[at] = old
		}
	})
}
