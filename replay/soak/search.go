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

// maxPending is the most matches that are started and not yet counted. A match can branch only from those that
// are further back than that, so the result does not depend on which job was faster.
const maxPending = 64

// matchesPerGame is how many new matches in a row share a game, since changing the game takes time.
const matchesPerGame = 8

// search hands out the matches of a soak to its jobs, and collects their results in order.
type search struct {
	*Options
	games    []*defs.Game // one that is listed twice is played twice as often
	evidence replay.Evidence

	report  *Report
	corpus  corpus
	started int
	pending []*task // the oldest first
}

// run returns the first match that fails, or nil if none does within the limits.
func (s *search) run(parent context.Context) (*task, error) {
	ctx, stop := context.WithTimeout(parent, cmp.Or(s.For, math.MaxInt64))
	tasks := make(chan *task, maxPending)
	var jobs sync.WaitGroup
	for range min(max(s.Jobs, 1), maxPending) {
		jobs.Go(func() { s.work(ctx, tasks) })
	}
	failed, err := s.collect(ctx, tasks)
	stop()
	close(tasks)
	for _, t := range s.pending {
		if s.await(t) != nil { // its job never ends
			return failed, err
		}
	}
	jobs.Wait()
	if failed != nil {
		return failed, nil
	}
	return nil, cmp.Or(err, parent.Err())
}

func (s *search) collect(ctx context.Context, tasks chan<- *task) (*task, error) {
	for s.start(ctx, tasks); len(s.pending) > 0; s.start(ctx, tasks) {
		t := s.pending[0]
		err := s.await(t)
		if err == nil && t.symptom != nil {
			return t, nil
		}
		if err == nil && ctx.Err() == nil {
			err = t.err
		}
		if err != nil {
			return nil, fmt.Errorf("match %d of seed %d: %w", t.number, s.Seed, err)
		}
		s.pending = s.pending[1:]
		if t.err == nil {
			s.count(t)
		}
	}
	return nil, nil
}

// start hands out as many matches as may be pending.
func (s *search) start(ctx context.Context, tasks chan<- *task) {
	for len(s.pending) < maxPending && s.started < cmp.Or(s.Matches, math.MaxInt) && ctx.Err() == nil {
		s.started++
		t := &task{number: s.started, rand: randFor(s.Seed, s.started), done: make(chan struct{})}
		t.game = s.games[s.started/matchesPerGame%len(s.games)]
		t.match = s.corpus.branch(t.rand)
		s.pending = append(s.pending, t)
		tasks <- t
	}
}

func randFor(seed uint64, match int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(match))
	return rand.New(rand.NewChaCha8(key))
}

// await waits until a match is done. It returns an error if this build hangs in it.
func (s *search) await(t *task) error {
	timeout := time.Minute
	if s.Engine != nil {
		timeout = max(timeout, 2*s.Engine.Timeout)
	}
	for !t.hangs {
		select {
		case <-t.done:
			return nil
		case <-time.After(timeout):
			t.hangs = !t.progressed.Swap(false)
		}
	}
	return fmt.Errorf("it has made no progress for %v, so this build hangs in it", timeout)
}

func (s *search) count(t *task) {
	s.corpus.add(t.match, t.seen)
	s.report.addMatch(t.covered)
	s.report.Situations = len(s.corpus.reached)
	if s.Progress != nil {
		s.Progress()
	}
}
