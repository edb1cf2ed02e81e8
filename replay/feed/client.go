package feed

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// ClientOptions are the settings of a [Client].
type ClientOptions struct {
	// Token, if it is that of a seat, limits the client to that side's view. A private
	// host needs a seat's token or the spectators' token.
	Token string

	// TLS, if not nil, is for a wss:// URL, such as to trust the host's own certificate.
	TLS *tls.Config

	// OnError is called with the errors that do not end the client: a refusal from the host,
	// which is a *wire.Error, an update that cannot be read, or a listener's
	// panic. If it is nil, they are logged.
	OnError func(error)
}

// Client observes one match. It is safe for concurrent use. Its listeners are
// called one at a time and in order, and may claim, release and send.
type Client struct {
	url     string
	options ClientOptions

	mu            sync.Mutex
	subscriptions []*subscription          // oldest first
	channels      map[uint64]*wire.Claimed // of this connection, by id; nil while there is no connection
	resend        map[string]func(*queue)  // by Newest topic: queues the last value that was sent on it
	out           *queue
	resume        *wire.Resume
	calls         []func() error // listeners that are yet to run
	calling       bool           // some goroutine is running the calls
}

// subscription is all of a client's claims on one topic.
type subscription struct {
	claim     wire.Claim
	listeners []*func(*rawUpdate) error
	accepted  *wire.Claimed // the host's answer on this connection, or nil
	current   *rawUpdate    // of a State topic
}

// rawUpdate is an update whose value is not yet decoded.
type rawUpdate struct {
	layout  *wire.Claimed
	tick    uint32
	sent    int64
	payload []byte
	binary  bool
}

// NewClient returns a client of the match at a URL such as
// ws://127.0.0.1:8642/?match=ID. Claims can be made before it runs.
func NewClient(url string, options ClientOptions) *Client {
	if options.OnError == nil {
		options.OnError = func(err error) { log.Print("feed: ", err) }
	}
	return &Client{url: url, options: options, resend: map[string]func(*queue){}, out: newQueue()}
}

// ClaimTable is [Topic.Claim] for a table of the state. The topic is
// TABLE[:FIELD[/STEP],...][@INTERVAL], as in "unit:x/1,z/1,health@100ms". A field
// is exact unless it has a step, in the units that people see; then it is off by
// at most half a step.
func (c *Client) ClaimTable(topic string, listener func(Update[Table])) (release func()) {
	return subscribe(c, wire.Claim{Topic: topic, Binary: true}, listener, func(u *rawUpdate) (Table, error) {
		if !u.binary {
			return Table{}, errors.New("it is not a table")
		}
		return unpackTable(u.payload, u.layout)
	})
}

// Control pauses, resumes, steps, paces or seeks a recording that is played back.
func (c *Client) Control(control wire.Control) error {
	return c.send(noTopic, wire.ClientMessage{Type: wire.TypeControl, Control: &control})
}

// subscription returns the subscription to a topic, or nil.
func (c *Client) subscription(topic string) *subscription {
	for _, s := range c.subscriptions {
		if s.claim.Topic == topic {
			return s
		}
	}
	return nil
}

// subscribe adds a listener to a topic, and returns the function that removes it.
func subscribe[T any](c *Client, claim wire.Claim, listen func(Update[T]), decode func(*rawUpdate) (T, error)) func() {
	listener := func(raw *rawUpdate) error {
		value, err := decode(raw)
		if err != nil {
			return fmt.Errorf("topic %q at tick %d: %w", claim.Topic, raw.tick, err)
		}
		u := Update[T]{Tick: raw.tick, Value: value}
		if raw.sent != 0 {
			u.Sent = time.UnixMilli(raw.sent)
		}
		listen(u)
		return nil
	}
	c.mu.Lock()
	defer c.unlockAndCall()
	s := c.subscription(claim.Topic)
	if s == nil {
		s = &subscription{claim: claim}
		c.subscriptions = append(c.subscriptions, s)
		c.sendClaim(wire.TypeClaim, claim)
	}
	s.listeners = append(s.listeners, &listener)
	if s.current != nil {
		c.schedule(s, &listener, s.current)
	}
	return sync.OnceFunc(func() { c.unsubscribe(s, &listener) })
}

func (c *Client) unsubscribe(s *subscription, listener *func(*rawUpdate) error) {
	c.mu.Lock()
	defer c.unlockAndCall()
	i := slices.Index(s.listeners, listener)
	s.listeners = slices.Delete(s.listeners, i, i+1)
	if len(s.listeners) == 0 {
		c.subscriptions = slices.DeleteFunc(c.subscriptions, func(other *subscription) bool { return other == s })
		c.sendClaim(wire.TypeRelease, s.claim)
	}
}

// sendClaim sends a claim or a release. Without a connection it sends nothing, since the next join
// lists the claims.
func (c *Client) sendClaim(kind wire.Type, claim wire.Claim) {
	if c.channels == nil {
		return
	}
	data, err := wire.Encode(wire.ClientMessage{Type: kind, Claim: &claim})
	if err != nil {
		c.report(err)
		return
	}
	c.out.put(&noTopic, packet{data: data})
}

func (c *Client) send(spec topicSpec, m wire.ClientMessage) error {
	data, err := wire.Encode(m)
	if err != nil {
		return err
	}
	put := func(q *queue) { q.put(&spec, packet{data: data, value: data}) }
	c.mu.Lock()
	defer c.mu.Unlock()
	put(c.out)
	if spec.delivery == Newest {
		c.resend[spec.name] = put
	}
	return nil
}

// schedule queues a call of a listener. The call is dropped if the listener is released first.
func (c *Client) schedule(s *subscription, listener *func(*rawUpdate) error, u *rawUpdate) {
	c.calls = append(c.calls, func() (err error) {
		c.mu.Lock()
		released := !slices.Contains(s.listeners, listener)
		c.mu.Unlock()
		if released {
			return nil
		}
		panicked := catchPanic(s.claim.Topic, func() { err = (*listener)(u) })
		return errors.Join(panicked, err)
	})
}

// report queues an error for OnError.
func (c *Client) report(err error) { c.calls = append(c.calls, func() error { return err }) }

// unlockAndCall releases the lock and runs the queued calls, unless a caller further up the stack or on
// another goroutine is already running them.
func (c *Client) unlockAndCall() {
	defer c.mu.Unlock()
	if c.calling {
		return
	}
	c.calling = true
	for len(c.calls) > 0 {
		call := c.calls[0]
		c.calls = c.calls[1:]
		c.mu.Unlock()
		if err := call(); err != nil {
			c.options.OnError(err)
		}
		c.mu.Lock()
	}
	c.calling = false
}
