package feed

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

func TestAQueryMayReachTheLimitOfValues(t *testing.T) {
	type row struct {
		ID         uint32
		X, Y, Side int32
	}
	schema := state.Schema{state.Describe[row]("unit")}
	q, err := parseQuery("unit", schema, nil)
	if err != nil {
		t.Fatal(err)
	}
	const most = maxCells / 4 // an id and three fields
	for rows, refused := range map[int]bool{most: false, most + 1: true} {
		s := state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes(make([]row, rows))}}
		_, err := q.read(s, func(state.ID) bool { return false })
		if (err != nil) != refused {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
}
