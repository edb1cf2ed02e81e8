package scenario_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func Example() {
	s, err := scenario.Parse("drive.yaml", []byte(`
ticks: 300
units:
  - {name: scout, type: jackal, at: [400, 400], heading: 180}
orders:
  - {tick: 1, kind: move, units: scout, at: [400, 600]}
`), scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	w, err := s.NewWorld()
	if err != nil {
		log.Fatal(err)
	}
	for player := s.Player(); !s.Done(w); {
		w.Step(player.Orders(w))
	}
	scout, _ := w.Unit(1)
	fmt.Println("tick", w.Tick(), "orders left:", scout.Orders)
	// Output: tick 300 orders left: 0
}

func ExampleParse_misspelt() {
	_, err := scenario.Parse("typo.yaml", []byte("units:\n  - {type: jakal, at: [400, 400]}\n"), scenario.Options{})
	fmt.Println(err)
	// Output: typo.yaml:2: the game has no unit type "jakal"; did you mean "jackal"?
}
