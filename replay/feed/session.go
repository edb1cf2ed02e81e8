package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Run connects, and calls the listeners until the host closes the match, when it
// returns nil, or until ctx ends. When the connection breaks or the host falls silent, it
// connects again, with the claims that stand, or gives up within 30 seconds. A client runs once.
func (c *Client) Run(ctx context.Context) error {
	err := link.Keep(ctx, c.url, c.options.TLS, func(conn *link.Conn) error { return c.session(ctx, conn) })
	if errors.Is(err, link.ErrClosed) {
		return nil
	}
	return err
}

func (c *Client) session(ctx context.Context, conn *link.Conn) error {
	join, out := c.open()
	if err := conn.Send(wire.ClientMessage{Type: wire.TypeJoin, Join: &join}); err != nil {
		return err
	}
	var writer sync.WaitGroup
	var overflow error
	writer.Go(func() { overflow = drain(out, conn) })
	var err error
	for err == nil {
		var data []byte
		var binary bool
		data, binary, err = conn.Read()
		if err == nil && ctx.Err() == nil {
			err = c.receive(data, binary)
		}
	}
	c.lost()
	writer.Wait()
	return cmp.Or(overflow, err)
}

// drain sends what is in a queue until that is closed, or leaves if too much was waiting.
func drain(out *queue, conn *link.Conn) error {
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

// open starts a connection's books, and returns its first message and its queue.
func (c *Client) open() (wire.Join, *queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	join := wire.Join{MatchID: link.Match(c.url), PlayerToken: c.options.Token, Role: wire.Observer, Resume: c.resume}
	for _, topic := range c.order {
		join.Claims = append(join.Claims, c.claims[topic].claim)
	}
	c.connected, c.names = true, map[uint64]*wire.Claimed{}
	return join, c.out
}

// lost forgets all that held only for one connection.
func (c *Client) lost() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out.close()
	c.connected = false
	c.names = nil
	c.out = newQueue()
	for _, all := range c.claims {
		all.layout, all.held = nil, nil
	}
	for _, topic := range slices.Sorted(maps.Keys(c.newest)) {
		c.newest[topic](c.out)
	}
}

// receive acts on a message, and returns an error if the client cannot go on.
func (c *Client) receive(data []byte, binary bool) error {
	c.mu.Lock()
	defer c.unlockAndCall()
	if binary {
		u := unpacker{rest: data}
		channel, tick, sent := u.uvarint(), u.uvarint(), u.uvarint()
		if u.failed || c.names[channel] == nil {
			c.report(fmt.Errorf("the host sent an update on channel %d, which it has not named", channel))
		} else {
			c.dispatch(c.names[channel].Topic, received{
				tick:    uint32(tick),
				sent:    int64(sent),
				payload: u.rest,
				binary:  true,
			})
		}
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
		maps.DeleteFunc(c.names, func(_ uint64, old *wire.Claimed) bool { return old.Topic == m.Claimed.Topic })
		c.names[m.Claimed.Channel] = m.Claimed
		if c.claims[m.Claimed.Topic] != nil {
			c.claims[m.Claimed.Topic].layout = m.Claimed
		}
	case m.Type == wire.TypeFeed:
		c.dispatch(m.Feed.Topic, received{tick: m.Feed.Tick, sent: m.Feed.Sent, payload: m.Feed.Value})
	}
	return nil
}

// dispatch drops an update that was on its way when its claim was released.
func (c *Client) dispatch(topic string, r received) {
	all := c.claims[topic]
	if all == nil || all.layout == nil {
		return
	}
	r.layout = all.layout
	if all.layout.State {
		all.held = &r
	}
	for _, listener := range all.listeners {
		c.schedule(all, listener, &r)
	}
}
