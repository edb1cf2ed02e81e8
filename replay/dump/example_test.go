package dump_test

import (
	"context"
	"log"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func Example() {
	r, err := replay.Open("../../testdata/frozen/full.rep")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	s, err := dump.Load(context.Background(), r, 17, kbot.Driver{}, nil)
	if err == nil {
		err = s.Select("world[0].tick")
	}
	if err == nil {
		err = s.WriteText(os.Stdout)
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// Tick 17 (0:00.56), hash 9641482734085747731.
	//
	// world[0]
	//   tick                 17
}
