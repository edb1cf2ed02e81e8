package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/soak/internal/random"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// task is one match of a soak, which a job generates, records and checks.
type task struct {
	number int // counted from 1
	rand   *rand.Rand
	game   *defs.Game    // of a new match
	match  *random.Match // nil until it is played, unless it is a branch of an earlier one

	progressed atomic.Bool // since the search last looked
	hangs      bool

	// These are set once done is closed.
	done    chan struct{}
	file    []byte // nil unless it has failed
	seen    situations
	covered Coverage
	symptom *symptom // of the first check that has failed, or nil
	err     error
}

// work plays and checks matches until the channel is closed.
func (s *search) work(ctx context.Context, tasks <-chan *task) {
	c := &checker{engine: s.Engine, newFields: s.report.LeftOut}
	defer c.close()
	for t := range tasks {
		c.heartbeat = func() { t.progressed.Store(true) }
		t.err = s.playAndCheck(ctx, t, c)
		close(t.done)
	}
}

func (s *search) playAndCheck(ctx context.Context, t *task, c *checker) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if crash := replay.Guard(nil, 0, func() { err = s.play(ctx, t) }); crash != nil {
		return crash
	}
	for i := 0; i < len(s.report.Checks) && err == nil && t.symptom == nil; i++ {
		t.symptom, err = c.run(ctx, s.report.Checks[i], t.file)
	}
	if t.symptom == nil {
		t.file = nil
	}
	return err
}

// play generates a match and records it. If this build panics, the file ends with that crash.
func (s *search) play(ctx context.Context, t *task) (err error) {
	if t.match == nil {
		t.match, err = random.New(t.rand, t.game)
		if err != nil {
			return err
		}
	}
	header, err := kbot.NewHeader(t.match.Game, t.match.Map, t.match.Setup)
	if err != nil {
		return err
	}
	header.Title = fmt.Sprintf("soak, seed %d, match %d", s.Seed, t.number)
	header.Evidence = s.evidence
	w, err := sim.New(t.match.Game, t.match.Map, t.match.Setup)
	if err != nil {
		return err
	}
	e, player := kbot.NewEngine(w), t.match.Player(t.rand)
	t.seen, t.covered = situations{}, newCoverage()
	next := func(tick uint32) ([]replay.Order, error) {
		if tick > t.match.Ticks {
			return nil, replay.ErrOver
		}
		orders := player.Orders(w)
		encoded, err := e.Play(tick, orders)
		if err == nil {
			t.progressed.Store(true)
			t.seen.add(w)
			t.covered.addTick(orders, w.Events())
		}
		return encoded, err
	}
	var file bytes.Buffer
	err = replay.Record(ctx, &file, header, 0, replay.Match{Engine: e, Next: next})
	t.file = file.Bytes()
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return nil
	}
	return err
}
