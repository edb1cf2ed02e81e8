package gate_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func Example() {
	files, _, err := gate.Find([]string{"../../testdata/golden/maze.rep"})
	if err != nil {
		log.Fatal(err)
	}
	g := gate.Gate{Driver: kbot.Driver{}, Jobs: 2}
	for _, result := range g.Run(context.Background(), files, nil) {
		fmt.Println(filepath.Base(result.Path), result.Outcome, g.Passes(result))
	}
	// Output: maze.rep same true
}
