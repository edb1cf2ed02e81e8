package adapt_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
)

func ExampleGame_Survey() {
	type Sprite struct{ frame int }
	type Ship struct {
		X      int
		sprite *Sprite
	}
	type Sea struct {
		Depths [500]uint8
		Ships  []Ship
		OnSink func()
	}
	frames := 0 // it goes on from match to match
	game := adapt.Game[Sea]{
		Name: "sea",
		New:  func([]byte) (*Sea, error) { return &Sea{Ships: make([]Ship, 20)}, nil },
		Step: func(sea *Sea, _ []replay.Order) error {
			frames++
			sea.Ships[0] = Ship{sea.Ships[0].X + 1, &Sprite{frames}}
			return nil
		},
	}
	survey, err := game.Survey(nil, 100, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(survey)
	// Output:
	// After 100 ticks the state has 542 values.
	//
	//   Values  Changes on  Field       Path
	//   500     0 ticks     Sea.Depths  Depths[]
	//   41      100 ticks   Sea.Ships   Ships[]
	//
	// A second run differs at tick 1, in Ships.sprite.frame.
	//
	// Two runs differ in these. Skip them only if they cannot affect the match:
	//   Sprite.frame
	//
	// These are large and have not changed. Skip them only if all sides are sure to load them alike:
	//   Sea.Depths
	//
	//   Left out  Sea.OnSink
}
