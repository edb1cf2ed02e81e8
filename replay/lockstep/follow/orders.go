package follow

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// ErrUnanswered is wrapped by the error for an order that the host has neither scheduled nor refused, as far as
// the client knows.
var ErrUnanswered = errors.New("the host has not answered the order")

var (
	errAnswerLost = fmt.Errorf("%w: it has the order, but the connection broke before its answer came", ErrUnanswered)
	errOver       = fmt.Errorf("%w: the match is over, or the client has left", ErrUnanswered)
)

// pendingOrder is an order that the host may not have yet, or whose answer is awaited.
type pendingOrder struct {
	order    order.Order
	seq      uint64 // 0 until it is first sent
	answered func(tick uint32, err error)
}

func (p *pendingOrder) message() wire.ClientMessage {
	return wire.ClientMessage{Type: wire.TypeOrder, Order: &p.order, Seq: p.seq, Confirm: p.answered != nil}
}

// wasSentBy reports whether the order has been sent, as the one with a number or before that.
func (p *pendingOrder) wasSentBy(seq uint64) bool { return p.seq != 0 && p.seq <= seq }

// Order gives an order, also before the client has joined. The host applies it once, even if the connection
// breaks meanwhile.
//
// Unless Order fails, it calls answered once: with the tick for which the host has scheduled the order, with
// the host's refusal, or with [ErrUnanswered]. If answered is nil, a refusal goes to OnError.
func (c *Client) Order(o order.Order, answered func(tick uint32, err error)) error {
	if err := o.Validate(); err != nil {
		return err
	}
	o.UnitIDs = slices.Clone(o.UnitIDs)
	longest := pendingOrder{o, math.MaxUint64, answered}
	if _, err := wire.Encode(longest.message()); err != nil {
		return err
	}
	c.mu.Lock()
	c.pending = append(c.pending, pendingOrder{order: o, answered: answered})
	c.sendPending(len(c.pending) - 1)
	isOver := c.isOver
	c.mu.Unlock()
	if isOver {
		c.endOrders()
	}
	return nil
}

// Pending returns how many orders the host may not have yet, or has yet to answer.
func (c *Client) Pending() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending)
}

// sendPending sends the pending orders from an index on, and then a ping, whose pong will say that they
// have arrived. The caller holds the lock.
func (c *Client) sendPending(from int) {
	if c.orderConn == nil || from == len(c.pending) {
		return
	}
	for i := from; i < len(c.pending); i++ {
		p := &c.pending[i]
		if p.seq == 0 {
			c.seq++
			p.seq = c.seq
		}
		// Order has checked that this encodes.
		_ = c.write(c.orderConn, p.message())
	}
	_ = c.write(c.orderConn, wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{Seq: c.seq}})
}

// handlePong forgets the orders that have reached the host, unless they await an answer.
func (c *Client) handlePong(pong *wire.Pong) {
	c.settle(func(p pendingOrder) bool { return p.answered == nil && p.wasSentBy(pong.Seq) }, 0, nil)
}

func (c *Client) handleAnswer(a *wire.Answer) {
	var refusal error
	if a.Error != nil {
		refusal = a.Error
	}
	c.settle(func(p pendingOrder) bool { return p.seq != 0 && p.seq == a.Seq }, a.Tick, refusal)
}

// endOrders gives up on every pending order.
func (c *Client) endOrders() {
	c.mu.Lock()
	c.isOver = true
	c.mu.Unlock()
	c.settle(func(pendingOrder) bool { return true }, 0, errOver)
}

// settle forgets the pending orders that pass a test, and gives an answer to those that await one.
func (c *Client) settle(test func(pendingOrder) bool, tick uint32, err error) {
	var waiting []func(uint32, error)
	c.mu.Lock()
	c.pending = slices.DeleteFunc(c.pending, func(p pendingOrder) bool {
		isSettled := test(p)
		if isSettled && p.answered != nil {
			waiting = append(waiting, p.answered)
		}
		return isSettled
	})
	c.mu.Unlock()
	for _, answered := range waiting {
		answered(tick, err)
	}
}
