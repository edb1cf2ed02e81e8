package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/internal/link/socket"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Run connects, and calls the listeners until ctx ends or the host closes the match. In the second case
// it returns nil. If the connection breaks or the host falls silent, Run reconnects and renews the
// claims, or gives up within 30 seconds. A client runs only once.
func (c *Client) Run(ctx context.Context) error {
	dialer := socket.Dialer(c.options.TLS)
	err := link.Keep(ctx, c.url, dialer, func(conn *link.Conn) error { return c.session(ctx, conn) })
	if errors.Is(err, link.ErrClosed) {
		return nil
	}
	return err
}

// session runs one connection.
func (c *Client) session(ctx context.Context, conn *link.Conn) error {
	join, out := c.beginSession()
	if err := conn.Send(wire.ClientMessage{Type: wire.TypeJoin, Join: &join}); err != nil {
		return err
	}
	overflow := make(chan error)
	go func() { overflow <- writeAll(out, conn) }()
	err := conn.Receive(ctx, c.receive)
	c.endSession()
	return cmp.Or(<-overflow, err)
}

// writeAll sends the messages of a queue until it is closed. If the queue overflows, the client leaves.
func writeAll(out *queue, conn *link.Conn) error {
	for {
		p, err := out.next(context.Background())
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			conn.Leave()
			return err
		}
		conn.Write(p.data)
	}
}

// beginSession returns a new connection's join message, and the queue of what to send after it.
func (c *Client) beginSession() (wire.Join, *queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	join := wire.Join{MatchID: link.MatchID(c.url), PlayerToken: c.options.Token, Role: wire.Observer, Resume: c.resume}
	for _, s := range c.subscriptions {
		join.Claims = append(join.Claims, s.claim)
	}
	c.channels = map[uint64]*wire.Claimed{}
	return join, c.out
}

// endSession forgets all that was valid for only one connection.
func (c *Client) endSession() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out.close()
	c.out, c.channels = newQueue(), nil
	for _, s := range c.subscriptions {
		s.accepted, s.current = nil, nil
	}
	for _, topic := range slices.Sorted(maps.Keys(c.resend)) {
		c.resend[topic](c.out)
	}
}

// receive acts on a message, and returns an error if the client cannot go on.
func (c *Client) receive(data []byte, binary bool) error {
	c.mu.Lock()
	defer c.unlockAndCall()
	if binary {
		c.receiveBinary(data)
		return nil
	}
	switch m, err := wire.DecodeServer(data); {
	case errors.Is(err, wire.ErrUnknownType):
	case err != nil:
		return fmt.Errorf("a message from the host: %w", err)
	case m.Type == wire.TypeJoinAccept:
		c.resume = &wire.Resume{Run: m.JoinAccept.Run}
	case m.Type == wire.TypeError && (m.Error.Fatal || m.Error.About == wire.TypeJoin):
		return m.Error
	case m.Type == wire.TypeError:
		c.report(m.Error)
	case m.Type == wire.TypeClaimed:
		maps.DeleteFunc(c.channels, func(_ uint64, old *wire.Claimed) bool { return old.Topic == m.Claimed.Topic })
		c.channels[m.Claimed.Channel] = m.Claimed
		if s := c.subscription(m.Claimed.Topic); s != nil {
			s.accepted = m.Claimed
		}
	case m.Type == wire.TypeFeed:
		c.dispatch(m.Feed.Topic, rawUpdate{tick: m.Feed.Tick, sent: m.Feed.Sent, payload: m.Feed.Value})
	}
	return nil
}

func (c *Client) receiveBinary(data []byte) {
	u := unpacker{rest: data}
	id, tick, sent := u.uvarint(), u.uvarint(), u.uvarint()
	if u.failed || c.channels[id] == nil {
		c.report(fmt.Errorf("the host sent an update on channel %d, which it has not named", id))
		return
	}
	c.dispatch(c.channels[id].Topic, rawUpdate{tick: uint32(tick), sent: int64(sent), payload: u.rest, binary: true})
}

// dispatch passes an update to its topic's listeners. It drops one that was on its way when the claim
// was released.
func (c *Client) dispatch(topic string, u rawUpdate) {
	s := c.subscription(topic)
	if s == nil || s.accepted == nil {
		return
	}
	u.layout = s.accepted
	if s.accepted.State {
		s.current = &u
	}
	for _, listener := range s.listeners {
		c.schedule(s, listener, &u)
	}
}
