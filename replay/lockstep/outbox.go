package lockstep

import (
	"fmt"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// outbox is what waits to be written to a connection. Putting never waits, and
// nothing is ever left out: an outbox that is too full is closed, with a reason.
type outbox struct {
	limit int

	mu      sync.Mutex
	filled  sync.Cond
	waiting []item
	backlog int
	closed  bool
	why     *wire.Error
}

// item is a message, whose bytes outboxes share, or the start of a feed.
type item struct {
	data     []byte
	observer *feed.Observer
}

func newOutbox(limit int) *outbox {
	o := &outbox{limit: limit}
	o.filled.L = &o.mu
	return o
}

func (o *outbox) send(data []byte) { o.put(item{data: data}) }

// complain tells the client what was wrong with a message of some type.
func (o *outbox) complain(about wire.Type, e *wire.Error) {
	e.About = about[:min(len(about), 40)]
	o.send(notice(wire.ServerMessage{Type: wire.TypeError, Error: e}))
}

// put counts a message as at most a third of the limit, so that a join's header
// and snapshot get through however large the match is.
func (o *outbox) put(it item) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closed:
	case o.backlog > o.limit:
		o.shut(refuse(wire.Behind, "more than %d bytes are waiting to be read", o.limit))
	default:
		o.waiting, o.backlog = append(o.waiting, it), o.backlog+o.weight(it)
		o.filled.Signal()
	}
}

func (o *outbox) weight(it item) int { return min(len(it.data), o.limit/3) }

// close takes no more. With a reason, it gives up what waits.
func (o *outbox) close(why *wire.Error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.shut(why)
	}
}

func (o *outbox) shut(why *wire.Error) {
	o.closed, o.why = true, why
	if why != nil {
		o.waiting, why.Fatal = nil, true
	}
	o.filled.Signal()
}

func (o *outbox) reason() *wire.Error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.why
}

// next waits for an item, or for the outbox to be closed and empty.
func (o *outbox) next() (it item, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.waiting) == 0 {
		if o.closed {
			return item{}, false
		}
		o.filled.Wait()
	}
	it, o.waiting[0] = o.waiting[0], item{}
	o.waiting, o.backlog = o.waiting[1:], o.backlog-o.weight(it)
	return it, true
}

// notice encodes a message that is small by construction.
func notice(m wire.ServerMessage) []byte {
	data, err := wire.Encode(m)
	if err != nil {
		panic(fmt.Sprintf("a %s message cannot be encoded: %v", m.Type, err))
	}
	return data
}
