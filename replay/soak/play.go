package soak

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/soak/internal/random"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// round is one match of a soak, from its making to its verdict.
type round struct {
	number int // counted from 1
	dice   *rand.Rand
	game   *defs.Game    // of a new match
	match  *random.Match // nil until it is played, unless it is a branch

	alive atomic.Bool // it has made progress since the search last looked
	hangs bool

	// These are set once done is closed.
	done    chan struct{}
	file    []byte
	seen    sightings
	covered Coverage
	failure *failure
	err     error
}

func (s *search) playAndCheck(ctx context.Context, r *round, c *checker) {
	if crash := replay.Guard(nil, 0, func() { r.err = s.play(ctx, r) }); crash != nil {
		r.err = crash
	}
	if r.err == nil {
		r.failure, r.err = c.runAll(ctx, r.file)
	}
	if r.failure == nil {
		r.file = nil
	}
}

// play makes the match up and records it. If this build panics, the file ends with that.
func (s *search) play(ctx context.Context, r *round) (err error) {
	if r.match == nil {
		r.match, err = random.New(r.dice, r.game)
		if err != nil {
			return err
		}
	}
	header, err := kbot.NewHeader(r.match.Game, r.match.Map, r.match.Setup)
	if err != nil {
		return err
	}
	header.Title = fmt.Sprintf("soak, seed %d, match %d", s.Seed, r.number)
	header.Evidence = s.evidence
	w, err := sim.New(r.match.Game, r.match.Map, r.match.Setup)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, header, 0, w.State())
	if err == nil {
		err = r.record(ctx, w, recorder)
	}
	r.file = file.Bytes()
	return err
}

func (r *round) record(ctx context.Context, w *sim.World, recorder *replay.Recorder) error {
	engine, player := kbot.NewEngine(w), r.match.Player(r.dice)
	r.seen, r.covered = sightings{}, noCoverage()
	for tick := uint32(1); tick <= r.match.Ticks; tick++ {
		var orders []order.Order
		crash := replay.Guard(engine, tick, func() {
			orders = player.Orders(w)
			w.Step(orders)
		})
		if crash != nil {
			return recorder.Crashed(kbot.EncodeOrders(orders), crash)
		}
		r.alive.Store(true)
		r.seen.look(w)
		r.covered.addTick(orders, w.Events())
		if err := cmp.Or(ctx.Err(), recorder.Record(kbot.EncodeOrders(orders), w.State())); err != nil {
			return err
		}
	}
	return recorder.Finish(w.State())
}
