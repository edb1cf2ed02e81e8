package fixed_test

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
)

func Example() {
	speed, err := fixed.Parse("2.5")
	if err != nil {
		panic(err)
	}
	goal := fixed.Vec2{X: fixed.FromInt(-30), Z: fixed.FromInt(-40)}
	fmt.Println("distance", goal.Len(), "heading", goal.Heading(), "ticks", goal.Len().Div(speed))
	fmt.Println("a step to the west", fixed.Along(fixed.Quarter, speed))
	// Output:
	// distance 50.0 heading 36.87° ticks 20.0
	// a step to the west {-2.5 0.0}
}
