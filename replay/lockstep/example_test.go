package lockstep_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// A client with a planted fault joins a match, and explains its desync.
func Example() {
	dir := must(os.MkdirTemp("", "matches"))
	defer os.RemoveAll(dir)

	battle := must(scenario.Scene("battle", scenario.Options{Units: 10}))
	host := must(lockstep.NewHost(battle, lockstep.HostOptions{Dir: dir, Rate: 10}))
	server := httptest.NewServer(host)
	defer server.Close()
	defer host.Close()

	_, err := lockstep.NewClient(server.URL, lockstep.ClientOptions{
		Pokes:       replay.Pokes{must(replay.ParsePoke(sim.Schema(), "20:unit[3].health+=-1"))},
		EvidenceDir: dir,
	}).Run(context.Background())
	if d, ok := errors.AsType[*lockstep.Desync](err); ok {
		change := d.Report.Changes[0]
		fmt.Println("tick", d.Tick, change.Path, change.B.Raw-change.A.Raw)
	}
	// Output: tick 20 unit[3].health -1
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
