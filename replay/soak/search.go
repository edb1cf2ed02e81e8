package soak

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// lag is how many matches are under way at most. A match takes after only those that are
// further back than that, so it cannot matter which job was quicker.
const lag = 64

// matchesPerGame is how many new matches in a row share a game, which takes time to change.
const matchesPerGame = 8

// search hands out the matches of a soak, and takes their results in order.
type search struct {
	*Options
	games    []*defs.Game // one that stands twice is played twice as often
	evidence replay.Evidence

	report   *Report
	known    corpus
	begun    int
	underWay []*round // the oldest first
	waiting  chan *round
}

// run returns the first round that fails, or nil if none does within the limits.
func (s *search) run(parent context.Context) (*round, error) {
	ctx, stop := context.WithTimeout(parent, cmp.Or(s.For, math.MaxInt64))
	s.known.reached = map[situation]bool{}
	s.waiting = make(chan *round, lag)
	var jobs sync.WaitGroup
	for range min(max(s.Jobs, 1), lag) {
		jobs.Go(func() { s.work(ctx) })
	}
	failed, err := s.collect(ctx)
	stop()
	close(s.waiting)
	for _, r := range s.underWay {
		if s.await(r) != nil { // its job never ends
			return failed, err
		}
	}
	jobs.Wait()
	if failed != nil {
		return failed, nil
	}
	return nil, cmp.Or(err, parent.Err())
}

func (s *search) collect(ctx context.Context) (*round, error) {
	for s.begin(ctx); len(s.underWay) > 0; s.begin(ctx) {
		r := s.underWay[0]
		err := s.await(r)
		if err == nil && r.failure != nil {
			return r, nil
		}
		if err == nil && ctx.Err() == nil {
			err = r.err
		}
		if err != nil {
			return nil, fmt.Errorf("match %d of seed %d: %w", r.number, s.Seed, err)
		}
		s.underWay = s.underWay[1:]
		if r.err == nil {
			s.count(r)
		}
	}
	return nil, nil
}

// begin starts as many rounds as may be under way.
func (s *search) begin(ctx context.Context) {
	for len(s.underWay) < lag && s.begun < cmp.Or(s.Matches, math.MaxInt) && ctx.Err() == nil {
		s.begun++
		r := &round{number: s.begun, dice: diceFor(s.Seed, s.begun), done: make(chan struct{})}
		r.game = s.games[s.begun/matchesPerGame%len(s.games)]
		r.match = s.known.branch(r.dice)
		s.underWay = append(s.underWay, r)
		s.waiting <- r
	}
}

func diceFor(seed uint64, match int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(match))
	return rand.New(rand.NewChaCha8(key))
}

// await returns once a round is done, or an error if this build hangs in it.
func (s *search) await(r *round) error {
	patience := time.Minute
	if s.Engine != nil {
		patience = max(patience, 2*s.Engine.Timeout)
	}
	for !r.hangs {
		select {
		case <-r.done:
			return nil
		case <-time.After(patience):
			r.hangs = !r.alive.Swap(false)
		}
	}
	return fmt.Errorf("it has made no progress for %v, so this build hangs in it", patience)
}

func (s *search) count(r *round) {
	s.known.add(r.match, r.seen)
	s.report.addMatch(r.covered)
	s.report.Situations = len(s.known.reached)
	if s.Progress != nil {
		s.Progress()
	}
}

// work plays and checks rounds until there are no more.
func (s *search) work(ctx context.Context) {
	c := &checker{engine: s.Engine, newFields: s.report.LeftOut}
	defer c.close()
	for r := range s.waiting {
		c.alive = func() { r.alive.Store(true) }
		r.err = ctx.Err()
		if r.err == nil {
			s.playAndCheck(ctx, r, c)
		}
		close(r.done)
	}
}
