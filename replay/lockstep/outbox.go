package lockstep

import (
	"fmt"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// outbox queues the messages for a connection. Its writers never block, and it never skips a message:
// an outbox that is too full is closed, with a reason.
type outbox struct {
	limit int // of backlog

	mu      sync.Mutex
	changed sync.Cond
	waiting []item
	backlog int // the weight of the items that are waiting
	closed  bool
	reason  *wire.Error // why it was closed, or nil if it was closed normally
}

// item is either a message, whose bytes outboxes share, or an observer whose feed starts at this point.
type item struct {
	data     []byte
	observer *feed.Observer
}

func newOutbox(limit int) *outbox {
	o := &outbox{limit: limit}
	o.changed.L = &o.mu
	return o
}

func (o *outbox) send(data []byte) { o.put(item{data: data}) }

// sendError tells the client what was wrong with a message of some type.
func (o *outbox) sendError(about wire.Type, e *wire.Error) {
	e.About = about[:min(len(about), 40)]
	o.send(mustEncode(wire.ServerMessage{Type: wire.TypeError, Error: e}))
}

func (o *outbox) put(it item) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.backlog > o.limit {
		o.closeLocked(wire.Behind.Errorf("more than %d bytes are waiting to be read", o.limit))
	}
	if !o.closed {
		o.waiting = append(o.waiting, it)
		o.backlog += o.weight(it)
		o.changed.Signal()
	}
}

// weight counts a message as at most a third of the limit, so that a join's header and snapshot get
// through however large the match is.
func (o *outbox) weight(it item) int { return min(len(it.data), o.limit/3) }

// close refuses further items. With a reason, it also drops those that are waiting.
func (o *outbox) close(reason *wire.Error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closeLocked(reason)
}

func (o *outbox) closeLocked(reason *wire.Error) {
	if o.closed {
		return
	}
	o.closed, o.reason = true, reason
	if reason != nil {
		o.waiting, reason.Fatal = nil, true
	}
	o.changed.Signal()
}

func (o *outbox) closeReason() *wire.Error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.reason
}

// next waits for an item, or for the outbox to be closed and empty.
func (o *outbox) next() (it item, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.waiting) == 0 {
		if o.closed {
			return item{}, false
		}
		o.changed.Wait()
	}
	it, o.waiting[0] = o.waiting[0], item{}
	o.waiting = o.waiting[1:]
	o.backlog -= o.weight(it)
	return it, true
}

// mustEncode encodes a message that is known to be within the size limits.
func mustEncode(m wire.ServerMessage) []byte {
	data, err := wire.Encode(m)
	if err != nil {
		panic(fmt.Sprintf("a %s message cannot be encoded: %v", m.Type, err))
	}
	return data
}
