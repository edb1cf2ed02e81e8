package scenario_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

const duel = `
sides: [{}, {}]
units:
  - {type: bison, at: [400, 400]}
  - {type: smelter, side: 1, at: [400, 1000]}
orders:
  - {tick: 1, kind: move, units: 1, at: [400, 850]}
`

// firstBlood is a referee: whoever destroys a unit wins.
func firstBlood(w *sim.World) []order.Order {
	for _, e := range w.Events() {
		if killer, alive := w.Unit(e.Other); alive && e.Kind == sim.Died {
			return []order.Order{{Kind: order.End, Team: int8(w.Side(killer.Side).Team)}}
		}
	}
	return nil
}

// draw stands in for a renderer.
func draw(view *sim.View) {
	for _, e := range view.Effects {
		switch e.Kind {
		case sim.Muzzle, sim.Impact:
			fmt.Println(view.Tick, e.Kind, "of", e.Weapon.Name, "at", e.At.X.Floor(), e.At.Z.Floor())
		case sim.Death:
			fmt.Println(view.Tick, e.Was.Type.Title, "falls into", len(e.Was.Pieces), "pieces")
		}
	}
}

// A game runs the world, and draws one side's view of each tick.
func Example_game() {
	s, err := scenario.Parse("duel.yaml", []byte(duel), scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	s.NewReferee = func() kbot.Referee { return firstBlood }
	w, err := s.NewWorld()
	if err != nil {
		log.Fatal(err)
	}
	w.KeepEffects(true)

	var view sim.View
	for player := s.Player(); !s.Done(w); {
		w.Step(player.Orders(w))
		w.View(&view, 0)
		draw(&view)
	}
	fmt.Println("team", view.Winner, "wins")
	// Output:
	// 364 muzzle of howitzer at 400 793
	// 384 impact of howitzer at 397 994
	// 454 muzzle of howitzer at 399 862
	// 467 impact of howitzer at 399 998
	// 467 Smelter falls into 4 pieces
	// team 0 wins
}
