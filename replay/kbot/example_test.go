package kbot_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func at(x, z fixed.Num) fixed.Vec2 { return fixed.Vec2{X: x * fixed.One, Z: z * fixed.One} }

// A tank is sent across a flat map, and the match is recorded.
func Example() {
	game, err := gamedata.Builtin()
	check(err)
	match := kbot.Match{
		Game:  game,
		Map:   gamedata.FlatMap(64, 64),
		Setup: sim.Setup{Sides: []sim.Side{{}}, Units: []sim.Placement{{Type: "jackal", At: at(100, 100)}}},
		Ticks: 90,
		Orders: func(w *sim.World) []order.Order {
			if w.Tick() > 0 {
				return nil
			}
			return []order.Order{{Kind: order.Move, UnitIDs: []uint32{1}, Target: at(500, 500)}}
		},
	}
	var file bytes.Buffer
	check(match.Record(context.Background(), &file))

	reader, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(err)
	verdict, err := replay.Verify(context.Background(), reader, kbot.Driver{}, replay.VerifyOptions{})
	check(err)
	fmt.Println(verdict.Account.Result(), "for", verdict.TicksChecked, "ticks")
	// Output: same for 90 ticks
}

// A game with a loop of its own steps the world, and gives each tick to a recorder.
func Example_ownLoop() {
	game, err := gamedata.Builtin()
	check(err)
	header, err := kbot.NewHeader(game, gamedata.FlatMap(64, 64), sim.Setup{
		Seed: 1, Sides: []sim.Side{{}}, Units: []sim.Placement{{Type: "jackal", At: at(100, 100)}},
	})
	check(err)
	engine, err := kbot.Open(header)
	check(err)

	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, header, 0, engine.State())
	check(err)
	orders := []order.Order{{Kind: order.Move, UnitIDs: []uint32{1}, Target: at(500, 500)}}
	for range 90 {
		engine.World().Step(orders)
		check(recorder.Record(kbot.EncodeOrders(orders), engine.State()))
		orders = nil
	}
	check(recorder.Finish(engine.State()))

	reader, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(err)
	verdict, err := replay.Verify(context.Background(), reader, kbot.Driver{}, replay.VerifyOptions{})
	check(err)
	_, diverged := verdict.Diverged()
	fmt.Println(verdict.TicksChecked, "ticks checked; diverged:", diverged)
	// Output: 90 ticks checked; diverged: false
}

// A referee drops a tank on the map, and gives its team the match once it has seen that happen.
func ExampleReferee() {
	game, err := gamedata.Builtin()
	check(err)
	match := kbot.Match{
		Game: game, Map: gamedata.FlatMap(64, 64), Setup: sim.Setup{Sides: []sim.Side{{}, {Team: 1}}}, Ticks: 900,
		Referee: func(w *sim.World) []order.Order {
			if w.Tick() == 29 {
				return []order.Order{{Kind: order.Spawn, Name: "jackal", Side: 1, SpawnAt: at(100, 100)}}
			}
			for _, e := range w.Events() {
				if u, alive := w.Unit(e.Unit); alive && e.Kind == sim.Created {
					return []order.Order{{Kind: order.End, Team: int8(w.Side(u.Side).Team)}}
				}
			}
			return nil
		},
	}
	var file bytes.Buffer
	check(match.Record(context.Background(), &file))

	// The replay verifies without the referee.
	reader, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(err)
	verdict, err := replay.Verify(context.Background(), reader, kbot.Driver{}, replay.VerifyOptions{})
	check(err)
	fmt.Println(verdict.Account.Result(), "for", verdict.TicksChecked, "ticks")
	// Output: same for 31 ticks
}
