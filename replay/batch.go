package replay

import (
	"cmp"
	"context"
	"time"
)

// The limits of the ticks that one call of [Capabilities.Run] is given.
const (
	batchTicks = 4096
	batchBytes = 1 << 20 // of orders

	// batchTime is roughly how long a batch should take, since a run is cancelled only between two.
	batchTime = 50 * time.Millisecond
)

// runTo has the engine run on to a tick in batches.
func (p *Playhead) runTo(ctx context.Context, tick uint32) error {
	size := uint32(16)
	for p.tick < tick && ctx.Err() == nil {
		batch := p.nextOrders(min(size, tick-p.tick))
		if batch == nil {
			return nil // Advance will report why the orders cannot be read
		}
		began := time.Now()
		if err := p.can.Run(batch, p.countTick); err != nil {
			return stepError(p.tick+1, err)
		}
		if ctx.Err() != nil { // an engine need not have a state to give until a step has followed
			return cmp.Or(p.Advance(context.WithoutCancel(ctx)), ctx.Err())
		}
		if time.Since(began) < batchTime {
			size = min(size*2, batchTicks)
		} else {
			size = max(size/2, 1)
		}
	}
	return ctx.Err()
}

// nextOrders returns the orders of up to a number of the coming ticks.
func (p *Playhead) nextOrders(ticks uint32) (batch [][]Order) {
	bytes := 0
	for i := range ticks {
		orders, err := p.source.Orders(p.tick + 1 + i)
		if err != nil || bytes > batchBytes {
			break
		}
		batch = append(batch, orders)
		for _, o := range orders {
			bytes += len(o) + 1
		}
	}
	return batch
}
