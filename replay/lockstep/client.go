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

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/link/socket"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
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
	follow.Outcome
}

// Client runs its own world in step with a host's. It steps only on the host's
// frames, which are complete, so it never passes a tick whose orders may still
// come. It needs no game data.
type Client struct {
	follower *follow.Client
	onDesync func(*Desync) (resync bool)
	evidence evidence
	stopper  *Desync // the one at which onDesync has chosen to stop
}

// NewClient returns a client of the match at a URL such as
// ws://127.0.0.1:8642/?match=ID. Without an id, that is the match "default".
func NewClient(url string, options ClientOptions) *Client {
	options.Token = cmp.Or(options.Token, rand.Text())
	if options.OnError == nil {
		options.OnError = func(e *wire.Error) { log.Print("lockstep: ", e) }
	}
	c := &Client{onDesync: options.OnDesync, evidence: evidence{parent: options.EvidenceDir}}
	shared := follow.Options{
		Dial: socket.Dialer(options.TLS), Token: options.Token, Name: options.Name, Scenario: options.Scenario,
		Seat: options.Seat, Spectate: options.Spectate, Ticks: options.Ticks,
		Record: options.Record, Capture: options.Capture, Pokes: options.Pokes,
		OnError: options.OnError, OnDesync: c.handleDesync,
	}
	if play := options.Play; play != nil {
		shared.Play = func(w *sim.World, place follow.Place) []order.Order { return play(w, Place(place)) }
	}
	if options.EvidenceDir != "" {
		shared.Evidence = &c.evidence
	}
	c.follower = follow.NewClient(url, shared)
	return c
}

func (c *Client) handleDesync(ctx context.Context, found *follow.Desync) (resync bool) {
	d := c.evidence.explain(ctx, found)
	resync = c.onDesync != nil && c.onDesync(d)
	if !resync {
		c.stopper = d
	}
	return resync
}

// Run joins the match and follows it until it ends, Ticks have run or ctx ends. If the connection breaks
// or the host falls silent, Run reconnects without missing a tick, or gives up within 30 seconds. The
// summary is nil if the client never got a state to run from; otherwise the replay is finished,
// whatever the error. A client runs only once.
func (c *Client) Run(ctx context.Context) (*Summary, error) {
	defer c.evidence.discard()
	var summary *Summary
	followed, err := c.follower.Run(ctx)
	if followed != nil {
		summary = &Summary{Place(followed.Place), followed.Outcome}
	}
	found, isDesync := errors.AsType[*follow.Desync](err)
	if !isDesync {
		return summary, err
	}
	if c.stopper == nil { // the client failed while it collected the evidence
		c.stopper = c.evidence.explain(ctx, found)
	}
	if err == error(found) { //nolint:errorlint // if it is wrapped, a file has failed too
		return summary, c.stopper
	}
	return summary, fmt.Errorf("%w%.0w", err, c.stopper)
}

// Order gives an order. It is safe from any goroutine, also before the client has
// joined. The host applies the order once, even if the connection breaks meanwhile.
func (c *Client) Order(o order.Order) error { return c.follower.Order(o, nil) }

// Control pauses, resumes, steps or paces a sandbox. It is safe from any goroutine,
// and fails while the client is not connected.
func (c *Client) Control(control wire.Control) error { return c.follower.Control(control) }
