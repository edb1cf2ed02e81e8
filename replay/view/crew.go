package view

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
)

// crew is a cursor for each side. It does one job at a time.
type crew struct {
	cursors  []*cursor.Cursor
	turn     chan struct{}
	priority *priority
	progress atomic.Int64 // of the job, in per cent
}

func newCrew(sides []*side, p *priority) *crew {
	c := &crew{turn: make(chan struct{}, 1), priority: p}
	for _, s := range sides {
		c.cursors = append(c.cursors, cursor.New(s.Track))
	}
	return c
}

// take waits for the crew, unless the request is dropped meanwhile.
func (c *crew) take(ctx context.Context) (release func(), err error) {
	select {
	case c.turn <- struct{}{}:
		c.progress.Store(0)
		unclaim := c.priority.claim()
		return func() {
			unclaim()
			<-c.turn
		}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *crew) advance(done, total uint32) {
	c.progress.Store(100 * int64(done) / int64(max(total, 1)))
}

// each calls f for all sides at once.
func (c *crew) each(f func(side int, c *cursor.Cursor) error) error {
	errs := make([]error, len(c.cursors))
	var jobs sync.WaitGroup
	for side, own := range c.cursors {
		jobs.Go(func() { errs[side] = f(side, own) })
	}
	jobs.Wait()
	return errors.Join(errs...)
}
