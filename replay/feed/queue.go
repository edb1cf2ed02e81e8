package feed

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// How many bytes may wait for one reader. A Newest topic has at most one update
// waiting, which is not counted.
const (
	droppableBacklog = 256 << 10
	reliableBacklog  = 8 << 20
)

// topicSpec is the part of a [Topic] that does not depend on the type of its values.
type topicSpec struct {
	name      string
	state     bool
	delivery  Delivery
	interval  time.Duration
	stamped   bool
	hasBinary bool
}

// noTopic is the spec for messages that belong to no topic, such as claims and errors.
var noTopic = topicSpec{delivery: Reliable}

// packet is a message that is ready to send. Queues share its bytes.
type packet struct {
	data   []byte
	value  []byte // the part of data that is compared to see whether a value has changed
	binary bool
}

// queue holds the messages that one reader has yet to get, and implements each [Delivery]. Its writers
// never block.
type queue struct {
	mu      sync.Mutex
	waiting []*entry
	backlog int               // bytes in waiting that are not of a Newest topic
	newest  map[string]*entry // by topic; also in waiting while its packet has data
	closed  error             // what next returns once nothing waits
	wake    chan struct{}
}

// entry is a place in a queue. A Newest topic reuses one entry for all of its values.
type entry struct {
	packet

	// For a Newest topic.
	newest   bool
	interval time.Duration
	sent     []byte // the value that the reader has
	due      time.Time
}

func newQueue() *queue {
	return &queue{newest: map[string]*entry{}, wake: make(chan struct{}, 1)}
}

func (q *queue) put(t *topicSpec, p packet) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed != nil || t.delivery == Droppable && q.backlog > droppableBacklog:
		return
	case t.delivery == Newest:
		q.replace(t, p)
	case q.backlog > reliableBacklog:
		q.waiting = nil
		q.closed = &wire.Error{Code: wire.Behind, Fatal: true,
			Message: fmt.Sprintf("more than %d bytes of reliable topics are waiting to be read", reliableBacklog)}
	default:
		q.waiting, q.backlog = append(q.waiting, &entry{packet: p}), q.backlog+len(p.data)
	}
	q.signal()
}

// replace puts a value of a Newest topic. It keeps the place of the value that it replaces, so that
// busy topics take turns.
func (q *queue) replace(t *topicSpec, p packet) {
	e := q.newest[t.name]
	if e == nil {
		e = &entry{newest: true, interval: t.interval}
		q.newest[t.name] = e
	}
	switch {
	case e.sent != nil && bytes.Equal(e.sent, p.value):
		q.withdraw(e)
	case e.data == nil:
		e.packet, q.waiting = p, append(q.waiting, e)
	default:
		e.packet = p
	}
}

func (q *queue) withdraw(e *entry) {
	if i := slices.Index(q.waiting, e); i >= 0 {
		e.packet, q.waiting = packet{}, slices.Delete(q.waiting, i, i+1)
	}
}

// forget drops the waiting value of a Newest topic, and forgets which value the reader has.
func (q *queue) forget(topic string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.withdraw(q.newest[topic])
	delete(q.newest, topic)
}

// liftRateCaps makes the values that are waiting due at once.
func (q *queue) liftRateCaps() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.newest {
		e.due = time.Time{}
	}
	q.signal()
}

// close refuses further messages. The reader still gets those that are waiting.
func (q *queue) close() {
	q.mu.Lock()
	if q.closed == nil {
		q.closed = io.EOF
	}
	q.mu.Unlock()
	q.liftRateCaps()
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// next waits for the first packet that is due.
func (q *queue) next(ctx context.Context) (packet, error) {
	for {
		p, due, err := q.take(time.Now())
		if p.data != nil || err != nil {
			return p, err
		}
		select {
		case <-q.wake:
		case <-due:
		case <-ctx.Done():
			return packet{}, ctx.Err()
		}
	}
}

// take removes the first packet that is due. If all are held back by rate caps, it returns a timer for
// the earliest.
func (q *queue) take(now time.Time) (p packet, due <-chan time.Time, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return packet{}, nil, q.closed
	}
	i := slices.IndexFunc(q.waiting, func(e *entry) bool { return !e.due.After(now) })
	if i < 0 {
		soonest := slices.MinFunc(q.waiting, func(a, b *entry) int { return a.due.Compare(b.due) })
		return packet{}, time.After(soonest.due.Sub(now)), nil
	}
	e := q.waiting[i]
	copy(q.waiting[1:], q.waiting[:i])
	q.waiting[0], q.waiting = nil, q.waiting[1:]
	p, e.packet = e.packet, packet{}
	if e.newest {
		e.sent, e.due = p.value, now.Add(e.interval)
	} else {
		q.backlog -= len(p.data)
	}
	return p, nil, nil
}
