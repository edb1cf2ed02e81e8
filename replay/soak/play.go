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
	e, player := kbot.NewEngine(w), r.match.Player(r.dice)
	r.seen, r.covered = sightings{}, noCoverage()
	next := func(tick uint32) ([]replay.Order, error) {
		if tick > r.match.Ticks {
			return nil, replay.ErrOver
		}
		orders := player.Orders(w)
		encoded, err := e.Play(tick, orders)
		if err == nil {
			r.alive.Store(true)
			r.seen.look(w)
			r.covered.addTick(orders, w.Events())
		}
		return encoded, err
	}
	var file bytes.Buffer
	err = replay.Record(ctx, &file, header, 0, replay.Match{Engine: e, Next: next})
	r.file = file.Bytes()
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return nil
	}
	return err
}
