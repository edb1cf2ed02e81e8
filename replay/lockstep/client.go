package lockstep

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/internal/link/socket"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// ClientOptions are the settings of a [Client]. With the zero value it takes a
// seat and keeps in step until the match ends. Its functions are called one at a
// time, by [Client.Run].
type ClientOptions struct {
	Token    string // takes a seat, or takes it back; the default is a random one
	Seat     *int   // take this seat or fail; nil takes any, or spectates if all are taken
	Spectate bool   // take no seat
	Ticks    uint32 // leave after running so many; 0 stays to the end

	Name     string      // of the player, which the host's replay and the client's keep
	Scenario string      // one that the host offers; "" takes that of the match, or the host's first
	TLS      *tls.Config // for a wss:// URL, such as to trust the host's own certificate

	Record  io.Writer    // for the client's own replay, from the tick at which it joins
	Capture io.Writer    // for every message in either direction, one a line, without the token
	Pokes   replay.Pokes // faults to plant

	// EvidenceDir is where each desync gets a folder, with the host's replay and
	// the client's. If it is "", a desync is found but not explained.
	EvidenceDir string

	// Play is called once the client has joined, and after every tick that agrees
	// with the host. It must not change the world. It returns the orders to give,
	// which the host applies after its input delay.
	Play func(*sim.World, Place) []order.Order

	// OnDesync says whether to take the host's state and go on. If it is nil or
	// says no, Run returns the desync as its error.
	OnDesync func(*Desync) (resync bool)

	// OnError is called with the errors that do not end the client, such as a refused
	// order. If it is nil, they are logged.
	OnError func(*wire.Error)
}

// Place is a client's part in a match.
type Place struct {
	Side       int `json:"side"` // -1 for a spectator
	InputDelay int `json:"inputDelay"`
}

// Summary is what a client has done.
type Summary struct {
	Place
	First      uint32       `json:"first"` // the tick at which it joined
	Last       uint32       `json:"last"`
	Ticks      uint32       `json:"ticks"`       // that it ran and compared with the host's
	Hash       uint64       `json:"hash,string"` // its own, of the last tick
	Desyncs    int          `json:"desyncs"`
	Resyncs    int          `json:"resyncs"` // after a desync, or after falling too far behind
	Reconnects int          `json:"reconnects"`
	Result     *wire.Result `json:"result,omitempty"` // nil if it left before the end

	// Verdict compares the client's ticks, from First to Last, with the host's. A resync does not
	// undo a desync, and the ticks that a resync skips were not compared.
	Verdict replay.Result `json:"verdict"`
	Reason  string        `json:"reason,omitempty"` // why the verdict is partial
}

// Client runs its own world in step with a host's. It steps only on the host's
// frames, which are complete, so it never passes a tick whose orders may still
// come. It needs no game data.
type Client struct {
	url     string
	options ClientOptions

	mu         sync.Mutex
	orderConn  *link.Conn     // the current connection, once the host has accepted its join
	pending    []pendingOrder // oldest first
	seq        uint64         // of the last order that has been sent
	captureErr error          // the first failure to write the capture
}

// pendingOrder is an order that the host may not have yet.
type pendingOrder struct {
	order order.Order
	seq   uint64 // 0 until it is first sent
}

// NewClient returns a client of the match at a URL such as
// ws://127.0.0.1:8642/?match=ID. Without an id, that is the match "default".
func NewClient(url string, options ClientOptions) *Client {
	options.Token = cmp.Or(options.Token, rand.Text())
	if options.OnError == nil {
		options.OnError = func(e *wire.Error) { log.Print("lockstep: ", e) }
	}
	return &Client{url: url, options: options}
}

// Run joins the match and follows it until it ends, Ticks have run or ctx ends. If the connection breaks
// or the host falls silent, Run reconnects without missing a tick, or gives up within 30 seconds. The
// summary is nil if the client never got a state to run from; otherwise the replay is finished,
// whatever the error. A client runs only once.
func (c *Client) Run(ctx context.Context) (*Summary, error) {
	f := &follower{Client: c}
	err := link.Keep(ctx, c.url, socket.Dialer(c.options.TLS), func(conn *link.Conn) error { return f.session(ctx, conn) })
	return f.finish(ctx, err)
}

// Order gives an order. It is safe from any goroutine, also before the client has
// joined. The host applies the order once, even if the connection breaks meanwhile.
func (c *Client) Order(o order.Order) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if _, err := wire.Encode(wire.ClientMessage{Type: wire.TypeOrder, Order: &o, Seq: ^uint64(0)}); err != nil {
		return err
	}
	o.UnitIDs = slices.Clone(o.UnitIDs)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = append(c.pending, pendingOrder{order: o})
	c.sendPending(len(c.pending) - 1)
	return nil
}

// Control pauses, resumes, steps or paces a sandbox. It is safe from any goroutine,
// and fails while the client is not connected.
func (c *Client) Control(control wire.Control) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.orderConn == nil {
		return errors.New("the client is not connected")
	}
	return c.write(c.orderConn, wire.ClientMessage{Type: wire.TypeControl, Control: &control})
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
		_ = c.write(c.orderConn, wire.ClientMessage{Type: wire.TypeOrder, Order: &p.order, Seq: p.seq})
	}
	_ = c.write(c.orderConn, wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{Seq: c.seq}})
}

// sendOrdersOn makes a connection, or nil, the one that carries orders. It resends the orders after
// lastSeq, which is the last that the host has.
func (c *Client) sendOrdersOn(conn *link.Conn, lastSeq uint64) {
	c.dropPending(lastSeq)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.orderConn, c.seq = conn, max(c.seq, lastSeq)
	c.sendPending(0)
}

// dropPending forgets the orders up to lastSeq, which have reached the host.
func (c *Client) dropPending(lastSeq uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = slices.DeleteFunc(c.pending, func(p pendingOrder) bool { return p.seq != 0 && p.seq <= lastSeq })
}

// write sends a message, and adds it to the capture. The caller holds the lock.
func (c *Client) write(conn *link.Conn, m wire.ClientMessage) error {
	data, err := wire.Encode(m)
	if err != nil {
		return err
	}
	conn.Write(data)
	if m.Join != nil { // captures are shared with others, so they must not hold the token
		join := *m.Join
		join.PlayerToken, m.Join = "", &join
		data, err = wire.Encode(m)
	}
	c.capture(data)
	return err
}

// capture adds a message to the capture. The caller holds the lock.
func (c *Client) capture(message []byte) {
	if c.options.Capture != nil && c.captureErr == nil {
		_, c.captureErr = c.options.Capture.Write(append(message, '\n'))
	}
}

// captureReceived adds a message from the host to the capture, and fails if any write to that has failed.
func (c *Client) captureReceived(message []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.capture(message)
	if c.captureErr != nil {
		return fmt.Errorf("the capture: %w", c.captureErr)
	}
	return nil
}
