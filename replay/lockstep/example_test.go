package lockstep_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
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

// A host has a rule and a bot of its own: the first side to reach the middle wins, and the bot drives there.
func ExampleNewHost_referee() {
	dir := must(os.MkdirTemp("", "matches"))
	defer os.RemoveAll(dir)

	race := must(scenario.Parse("race.yaml", []byte(`
sides: [{}, {bot: true}]
units: [{type: jackal, at: [100, 100]}, {type: jackal, side: 1, at: [2048, 2200]}]
`), scenario.Options{}))
	middle := fixed.Vec2{X: fixed.FromInt(2048), Z: fixed.FromInt(2048)}
	race.NewReferee = func() kbot.Referee {
		return func(w *sim.World) []order.Order {
			for u := range w.Units() {
				if u.Pos.Flat().Sub(middle).Within(fixed.FromInt(40)) {
					return []order.Order{{Kind: order.End, Team: int8(w.Side(u.Side).Team)}}
				}
			}
			return nil
		}
	}
	race.NewBot = func(side uint8) scenario.BotFunc {
		return func(w *sim.World) (orders []order.Order) {
			for u := range w.Units() {
				if u.Side == side && u.Orders == 0 {
					orders = append(orders, order.Order{Kind: order.Move, UnitIDs: []uint32{u.ID}, Target: middle})
				}
			}
			return orders
		}
	}
	host := must(lockstep.NewHost(race, lockstep.HostOptions{Dir: dir, Rate: 20}))
	server := httptest.NewServer(host)
	defer server.Close()
	defer host.Close()

	result := must(lockstep.NewClient(server.URL, lockstep.ClientOptions{}).Run(context.Background())).Result
	fmt.Println(result.Reason, "for team", *result.Winner)
	// Output: victory for team 1
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
