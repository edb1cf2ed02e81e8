package state_test

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func Example() {
	type ship struct {
		ID   uint32
		At   fixed.Vec2
		Task uint8 `state:"enum=idle|patrol"`
		Crew [3]uint8
	}
	schema := state.Schema{state.Describe[ship]("ship")}
	ships := []ship{{ID: 4}, {ID: 7, At: fixed.Vec2{X: fixed.FromInt(10)}}}
	live := state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes(ships)}}

	before := live.Clone()
	ships[1].At.X += fixed.One / 2
	ships[1].Task = 1

	fmt.Println("same hash:", before.Hash() == live.Hash())
	for change := range state.Diff(before, live) {
		field := schema[0].Fields[schema[0].Index(change.Path.Field)]
		fmt.Println(change.Path, field.Text(change.A), field.Text(change.B))
	}
	// Output:
	// same hash: false
	// ship[7].atX 10.0 10.5
	// ship[7].task idle patrol
}
