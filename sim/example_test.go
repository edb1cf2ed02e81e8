package sim_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func Example() {
	game, err := gamedata.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	w, err := sim.New(game, gamedata.FlatMap(64, 64), sim.Setup{
		Seed:  1,
		Sides: []sim.Side{{Team: 0}, {Team: 1}},
		Units: []sim.Placement{
			{Type: "jackal", Side: 0, At: fixed.Vec2{X: 200 * fixed.One, Z: 800 * fixed.One}},
			{Type: "mast", Side: 1, At: fixed.Vec2{X: 200 * fixed.One, Z: 200 * fixed.One}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	w.Step([]order.Order{{Kind: order.Attack, UnitIDs: []uint32{1}, TargetUnit: 2}})
	saved := w.State().Clone()

	fight := func() (hash uint64) {
		for range 600 {
			w.Step(nil)
			for _, e := range w.Events() {
				if e.Kind == sim.Died {
					fmt.Println(e)
				}
			}
		}
		return w.State().Hash()
	}
	first := fight()
	if err := w.Restore(saved); err != nil {
		log.Fatal(err)
	}
	fmt.Println("same hash:", fight() == first)
	// Output:
	// unit[2] was destroyed
	// unit[2] was destroyed
	// same hash: true
}
