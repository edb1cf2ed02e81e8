package replay_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// A game's state is rows of sized integers, each starting with its id.
type snail struct {
	ID           uint32
	Place, Speed int32
}

var raceSchema = state.Schema{state.Describe[snail]("snail")}

// race is an Engine. An order is one byte: the snail to hurry on.
type race struct{ snails []snail }

func (r *race) Step(orders []replay.Order) error {
	for _, o := range orders {
		if len(o) != 1 || int(o[0]) >= len(r.snails) {
			return fmt.Errorf("bad order %x", o)
		}
		r.snails[o[0]].Speed++
	}
	for i := range r.snails {
		r.snails[i].Place += r.snails[i].Speed
	}
	return nil
}

func (r *race) State() state.Snapshot {
	return state.Snapshot{Schema: raceSchema, Tables: [][]byte{state.Bytes(r.snails)}}
}

func (r *race) Restore(s state.Snapshot) error {
	r.snails = state.Load(r.snails, s.Tables[0])
	return nil
}

// racing is the Driver.
type racing struct{}

func (racing) Name() string { return "snail race" }
func (racing) Rules() int   { return 1 }

func (racing) Open(*replay.Header) (replay.Engine, error) {
	return &race{[]snail{{ID: 1, Speed: 1}, {ID: 2, Speed: 2}}}, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Any Go game can record with this package. Here a fault is planted in a race
// between snails, and Verify finds its tick.
func Example() {
	header := &replay.Header{Engine: racing{}.Name(), Rules: racing{}.Rules()}
	engine, err := racing{}.Open(header)
	check(err)
	fault, err := replay.ParsePoke(raceSchema, "42:snail[2].place+=1")
	check(err)

	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, header, 0, engine.State())
	check(err)
	for tick := uint32(1); tick <= 100; tick++ {
		orders := []replay.Order{{byte(tick % 2)}}
		check(engine.Step(orders))
		check(replay.Pokes{fault}.Apply(engine, tick))
		check(recorder.Record(orders, engine.State()))
	}
	check(recorder.Finish(engine.State()))

	reader, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(err)
	verdict, err := replay.Verify(context.Background(), reader, racing{}, replay.VerifyOptions{})
	check(err)
	tick, diverged := verdict.Diverged()
	fmt.Println("whole:", reader.Damage() == nil, "ticks:", reader.Ticks())
	fmt.Println("diverged:", diverged, "at tick", tick)
	// Output:
	// whole: true ticks: 100
	// diverged: true at tick 42
}
