// Package follow is the part of a lockstep client that is the same on every platform: it follows a host's
// frames, reconnects, resyncs and records. The caller supplies the socket, and keeps the evidence of a desync.
//
// Go programs use lockstep.Client, which is this with a websocket, files and a report. The JavaScript
// package is this with a browser's socket, so it must import no loader, HTTP or template.
package follow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Options are the settings of a [Client]. Those without a comment are as in lockstep.ClientOptions.
// The functions are called one at a time, by [Client.Run].
type Options struct {
	Dial wire.Dialer // must be set

	Token string // has no default: without one, a seat is lost with its connection

	Name, Scenario  string
	Seat            *int
	Spectate        bool
	Ticks           uint32
	Record, Capture io.Writer
	Pokes           replay.Pokes
	Play            func(*sim.World, Place) []order.Order

	OnError func(*wire.Error) // must be set

	// Evidence keeps what explains a desync. If it is nil, a desync is only found.
	Evidence Evidence

	// OnDesync says whether to take the host's state and go on. It is called once the evidence is
	// complete, and must be set. If it says no, Run returns the desync as its error.
	OnDesync func(context.Context, *Desync) (resync bool)

	// OnLoad, if not nil, is called once, when the world has its first state. The recorder is that of Record, or
	// nil. Neither it nor the world may be used while Run is at work on a message.
	OnLoad func(*sim.World, Place, *replay.Recorder)

	// ManualReady leaves it to the caller to call [Client.Ready], after OnLoad.
	ManualReady bool
}

// Place is a client's part in a match.
type Place struct {
	Side       int `json:"side"` // -1 for a spectator
	InputDelay int `json:"inputDelay"`
}

// Summary is what a client has done.
type Summary struct {
	Place
	Outcome
}

// Outcome is what a client has run, and how that compares with the host's match.
type Outcome struct {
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

// Client runs its own world in step with a host's. Its methods are safe from any goroutine.
type Client struct {
	url     string
	options Options

	mu         sync.Mutex
	orderConn  *link.Conn // the current connection, once the host has accepted its join
	takesReady bool       // that host knows the message ready
	isReady    bool
	isOver     bool
	pending    []pendingOrder // oldest first
	seq        uint64         // of the last order that has been sent
	captureErr error          // the first failure to write the capture
}

// NewClient returns a client of the match at a URL.
func NewClient(url string, options Options) *Client {
	return &Client{url: url, options: options}
}

// Run joins the match and follows it, as lockstep.Client.Run describes.
func (c *Client) Run(ctx context.Context) (*Summary, error) {
	defer c.endOrders()
	f := &follower{Client: c}
	err := link.Keep(ctx, c.url, c.options.Dial, func(conn *link.Conn) error { return f.session(ctx, conn) })
	return f.finish(ctx, err)
}

// Ready tells the host that the player has loaded, so that the match can start.
func (c *Client) Ready() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isReady {
		c.isReady = true
		c.sendReady()
	}
}

// sendReady sends the message ready, if that is due and the host knows it. The caller holds the lock.
func (c *Client) sendReady() {
	if c.isReady && c.orderConn != nil && c.takesReady {
		_ = c.write(c.orderConn, wire.ClientMessage{Type: wire.TypeReady}) // it always encodes
	}
}

// connect makes a connection that the host has accepted the one that carries orders. It resends the orders
// that the host lacks, and then that the player is ready.
func (c *Client) connect(conn *link.Conn, accept *wire.JoinAccept) {
	c.settle(func(p pendingOrder) bool { return p.wasSentBy(accept.Seq) }, 0, errAnswerLost)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.orderConn, c.takesReady = conn, accept.TakesReady
	c.seq = max(c.seq, accept.Seq)
	c.sendPending(0)
	c.sendReady()
}

func (c *Client) disconnect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.orderConn = nil
}

// Control pauses, resumes, steps or paces a sandbox. It fails while the client is not connected.
func (c *Client) Control(control wire.Control) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.orderConn == nil {
		return errors.New("the client is not connected")
	}
	return c.write(c.orderConn, wire.ClientMessage{Type: wire.TypeControl, Control: &control})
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
