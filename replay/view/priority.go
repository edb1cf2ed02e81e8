package view

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// priority lets the user's requests go before the surveys, on a machine that has no cores to spare.
type priority struct {
	waiting atomic.Int32 // how many requests are under way, or have only just been answered
}

const (
	// drawingTime is for how long after an answer the browser is taken to need the processor.
	drawingTime = 50 * time.Millisecond

	// enoughCores is how many two surveys, two seeks and a browser can keep busy.
	enoughCores = 6
)

// claim holds the surveys back until release is called.
func (p *priority) claim() (release func()) {
	p.waiting.Add(1)
	return func() { time.AfterFunc(drawingTime, func() { p.waiting.Add(-1) }) }
}

// giveWay returns once no request has a claim.
func (p *priority) giveWay(ctx context.Context) {
	for p.waiting.Load() > 0 && runtime.GOMAXPROCS(0) < enoughCores && ctx.Err() == nil {
		time.Sleep(drawingTime)
	}
}
