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
	// host wants that or its spectators' token.
	Token string

	// TLS, if not nil, is for a wss:// URL, such as to trust the host's own certificate.
	TLS *tls.Config

	// OnError is told of what does not end the client: a refusal from the host,
	// which is a *wire.Error, an update that cannot be read, or a listener's
	// panic. If it is nil, they are logged.
	OnError func(error)
}

// Client observes one match. It is safe for concurrent use. Its listeners are
// called one at a time and in order, and may claim, release and send.
type Client struct {
	url     string
	options ClientOptions

	mu        sync.Mutex
	claims    map[string]*counted
	order     []string                 // of the claims, oldest first
	names     map[uint64]*wire.Claimed // what this connection's channels stand for
	newest    map[string]func(*queue)  // puts the last value of each Newest topic that was sent
	out       *queue
	connected bool
	resume    *wire.Resume
	calls     []func() error // listeners that are yet to run
	calling   bool
}

// counted is all the claims on one topic.
type counted struct {
	claim     wire.Claim
	listeners []*func(*received) error
	layout    *wire.Claimed
	held      *received
}

// received is an update whose value is not yet decoded.
type received struct {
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
	return &Client{
		url:     url,
		options: options,
		claims:  map[string]*counted{},
		newest:  map[string]func(*queue){},
		out:     newQueue(),
	}
}

// ClaimTable is [Topic.Claim] for a table of the state. The topic is
// TABLE[:FIELD[/STEP],...][@INTERVAL], as in "unit:x/1,z/1,health@100ms". A field
// is exact unless it has a step, in the units that people see; then it is off by
// at most half a step.
func (c *Client) ClaimTable(topic string, listener func(Update[Table])) (release func()) {
	return claim(c, wire.Claim{Topic: topic, Binary: true}, listener, func(r *received) (Table, error) {
		if !r.binary {
			return Table{}, errors.New("it is not a table")
		}
		return unpackTable(r.payload, r.layout)
	})
}

// Control pauses, resumes, steps, paces or seeks a recording that is played back.
func (c *Client) Control(control wire.Control) error {
	return c.send(notice, wire.ClientMessage{Type: wire.TypeControl, Control: &control})
}

func claim[T any](c *Client, claim wire.Claim, listener func(Update[T]), decode func(*received) (T, error)) func() {
	call := func(r *received) error {
		value, err := decode(r)
		if err != nil {
			return fmt.Errorf("topic %q at tick %d: %w", claim.Topic, r.tick, err)
		}
		u := Update[T]{Tick: r.tick, Value: value}
		if r.sent != 0 {
			u.Sent = time.UnixMilli(r.sent)
		}
		listener(u)
		return nil
	}
	c.mu.Lock()
	defer c.unlockAndCall()
	all := c.claims[claim.Topic]
	if all == nil {
		all = &counted{claim: claim}
		c.claims[claim.Topic], c.order = all, append(c.order, claim.Topic)
		c.announce(wire.TypeClaim, claim)
	}
	all.listeners = append(all.listeners, &call)
	if all.held != nil {
		c.schedule(all, &call, all.held)
	}
	return sync.OnceFunc(func() { c.release(all, &call) })
}

func (c *Client) release(all *counted, listener *func(*received) error) {
	c.mu.Lock()
	defer c.unlockAndCall()
	i := slices.Index(all.listeners, listener)
	all.listeners = slices.Delete(all.listeners, i, i+1)
	if len(all.listeners) == 0 {
		delete(c.claims, all.claim.Topic)
		c.order = slices.DeleteFunc(c.order, func(topic string) bool { return topic == all.claim.Topic })
		c.announce(wire.TypeRelease, all.claim)
	}
}

// announce tells the host now. If there is none, the next join does.
func (c *Client) announce(kind wire.Type, claim wire.Claim) {
	if !c.connected {
		return
	}
	data, err := wire.Encode(wire.ClientMessage{Type: kind, Claim: &claim})
	if err != nil {
		c.report(err)
		return
	}
	c.out.put(&notice, packet{data: data})
}

func (c *Client) send(t terms, m wire.ClientMessage) error {
	data, err := wire.Encode(m)
	if err != nil {
		return err
	}
	put := func(q *queue) { q.put(&t, packet{data: data, value: data}) }
	c.mu.Lock()
	defer c.mu.Unlock()
	put(c.out)
	if t.delivery == Newest {
		c.newest[t.name] = put
	}
	return nil
}

// schedule lines up a call, which is dropped if the claim is released first.
func (c *Client) schedule(all *counted, listener *func(*received) error, r *received) {
	c.calls = append(c.calls, func() (err error) {
		c.mu.Lock()
		live := slices.Contains(all.listeners, listener)
		c.mu.Unlock()
		if !live {
			return nil
		}
		panicked := guard(all.claim.Topic, func() { err = (*listener)(r) })
		return errors.Join(panicked, err)
	})
}

func (c *Client) report(err error) { c.calls = append(c.calls, func() error { return err }) }

// unlockAndCall runs the calls that are lined up, unless a caller further up the
// stack or on another goroutine is doing so.
func (c *Client) unlockAndCall() {
	defer c.mu.Unlock()
	if c.calling {
		return
	}
	for c.calling = true; len(c.calls) > 0; {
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
