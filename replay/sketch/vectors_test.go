package sketch

import (
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The manual gives these numbers to those who write another reader.
func TestVectorsInTheManual(t *testing.T) {
	rows := func(text string) []byte {
		data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	s := state.Snapshot{
		Schema: state.Schema{
			{Name: "unit", RowSize: 16, Fields: []state.Field{
				{Name: "x", Offset: 4, Size: 4, Signed: true}, {Name: "stock", Offset: 8, Size: 8, Signed: true},
			}},
			{Name: "gun", Child: true, Owner: "unit", RowSize: 8, Fields: []state.Field{
				{Name: "heat", Offset: 6, Size: 1, Signed: true}, {Name: "ammo", Offset: 7, Size: 1},
			}},
		},
		Tables: [][]byte{
			rows("01000000 fbffffff 0700000000000000 04000000 00943577 ffffffffffffffff"),
			rows("04000000 0200 ff ff"),
		},
	}
	sketch, writer := Of(s), NewWriter(s.Schema)
	writer.Add(1, s)
	gun, unit := state.ChildID(4, 2), owner{0, 4}
	bucket, mark := unit.bucket()
	var text strings.Builder
	fmt.Fprintln(&text, "hash of the state      ", s.Hash())
	fmt.Fprintln(&text, "scramble(1)            ", scramble(1))
	fmt.Fprintln(&text, "gun[4:2] weight        ", weight(gun))
	fmt.Fprintln(&text, "gun[4:2] locator       ", locator(1, gun))
	fmt.Fprintln(&text, "unit[4] bucket, mark   ", bucket, mark)
	fmt.Fprintln(&text, "sums                   ", strings.Trim(fmt.Sprint(sketch.sums), "[]"))
	fmt.Fprintln(&text, "row syndromes 0, 5     ", sketch.rows[0], sketch.rows[5])
	fmt.Fprintln(&text, "owner syndromes 0, 23  ", sketch.owners.syndromes[0], sketch.owners.syndromes[23])
	fmt.Fprintln(&text, "payload, after its tie")
	for part := range slices.Chunk(writer.Finish(nil), 50) {
		fmt.Fprintf(&text, "  %x\n", part)
	}
	fmt.Fprintln(&text, "digests, if that is tick 1")
	for part := range slices.Chunk(writer.TakeDigest().Append(nil), 48) {
		fmt.Fprintf(&text, "  %x\n", part)
	}
	manual, err := os.ReadFile("../../docs/reference/replay-format.md")
	if err != nil || !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), "```\n"+text.String()+"```") {
		t.Errorf("the manual does not have these vectors (%v):\n%s", err, &text)
	}
}
