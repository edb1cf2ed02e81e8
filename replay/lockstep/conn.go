package lockstep

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// conn is the host's end of a websocket. One goroutine reads it, one writes what
// is in its outbox, and one its feed. A match touches only the outbox.
type conn struct {
	host     *Host
	socket   *websocket.Conn
	watchdog *link.Watchdog
	out      *outbox
	from     network
	scenario string // that its URL names

	// For the reading goroutine.
	id     string     // of the match that it belongs to, or ""
	first  *wire.Join // the first that was accepted
	member *member
}

func newConn(h *Host, r *http.Request) *conn {
	return &conn{
		host: h, watchdog: link.NewWatchdog(h.limits.silence), out: newOutbox(h.limits.backlog),
		from: networkOf(r.RemoteAddr), id: r.URL.Query().Get("match"), scenario: r.URL.Query().Get("scenario"),
	}
}

func (c *conn) serve(socket *websocket.Conn) {
	c.socket = socket
	socket.SetReadLimit(-1) // read enforces it, and says so
	alive, stop := context.WithCancel(context.Background())
	defer stop()
	go c.ping(alive)
	defer context.AfterFunc(c.host.dismissed, func() { c.out.close(nil) })()
	var writer sync.WaitGroup
	writer.Go(c.drain)
	how := lost
	if errors.Is(c.listen(), link.ErrSilent) {
		how = fellSilent
	}
	c.out.close(nil)
	if p := c.member; p != nil {
		p.match.post(func() { p.match.remove(p, how) })
	}
	writer.Wait()
}

// ping uses the websocket's own pings, which every client library answers by itself. The watchdog
// hears the answers.
func (c *conn) ping(alive context.Context) {
	ticker := time.NewTicker(c.host.limits.ping)
	defer ticker.Stop()
	for {
		select {
		case <-alive.Done():
			return
		case <-ticker.C:
			// The next must not wait for this one's answer, which is not read during a join.
			go func() { _ = c.socket.Ping(alive) }()
		}
	}
}

// listen acts on messages until the connection ends.
func (c *conn) listen() error {
	idle := time.AfterFunc(c.host.limits.join, func() {
		c.out.close(refuse(wire.Limited, "no match was joined within %v", c.host.limits.join))
	})
	defer idle.Stop()
	allowance := rate.NewLimiter(costPerSecond, costBurst)
	for {
		data, err := c.read()
		if err != nil {
			return err
		}
		m, err := wire.DecodeClient(data)
		if err != nil {
			c.out.complain(m.Type, refuse(wire.Malformed, "%v", err))
		} else if refusal := c.handle(&m); refusal != nil {
			c.out.complain(m.Type, refusal)
		}
		if c.member != nil {
			idle.Stop()
		}
		if err := allowance.WaitN(c.host.severed, cost(m.Type, len(data))); err != nil {
			return err
		}
	}
}

// cost is the share of a connection's allowance that a message takes.
func cost(t wire.Type, size int) int {
	switch t {
	case wire.TypeJoin, wire.TypeResync, wire.TypeDiagnose:
		return 500 + size>>10
	case wire.TypeHistory, wire.TypeClaim, wire.TypeControl:
		return 20 + size>>10
	}
	return 1 + size>>10
}

func (c *conn) read() ([]byte, error) {
	data, _, err := c.watchdog.Read(c.socket, wire.MaxClientMessage+1)
	if len(data) > wire.MaxClientMessage {
		refusal := refuse(wire.Limited, "the message is longer than the limit of %d bytes", wire.MaxClientMessage)
		c.out.close(refusal)
		return nil, refusal
	}
	return data, err
}

func (c *conn) handle(m *wire.ClientMessage) *wire.Error {
	p := c.member
	switch {
	case m.Type == wire.TypePing:
		c.write(notice(wire.ServerMessage{
			Type: wire.TypePong,
			Pong: &wire.Pong{Seq: m.Ping.Seq, ServerTime: time.Now().UnixMilli()},
		}), false)
	case m.Type == wire.TypeJoin && p == nil:
		return c.join(m.Join)
	case m.Type == wire.TypeJoin:
		return refuse(wire.Forbidden, "this connection has joined already; leave first")
	case p == nil:
		return refuse(wire.Forbidden, "join a match first")
	case m.Type == wire.TypeLeave:
		c.member = nil
		p.match.post(func() { p.match.remove(p, left) })
	default:
		p.match.post(func() { p.match.handle(p, m) })
	}
	return nil
}

func (c *conn) join(join *wire.Join) *wire.Error {
	if c.first != nil && !slices.Contains([]string{"", c.id, c.first.MatchID}, join.MatchID) {
		return refuse(wire.Forbidden, "this connection belongs to the match %q", c.id)
	}
	id := cmp.Or(c.id, join.MatchID, defaultMatch)
	join.Scenario = cmp.Or(c.scenario, join.Scenario)
	join.Name = strings.TrimSpace(join.Name)
	for {
		m, refusal := c.host.find(id, join, c.from)
		if refusal != nil {
			return refusal
		}
		var p *member
		answered := m.call(func() { p, refusal = m.admit(c.out, join) })
		switch {
		case p != nil:
			c.id = id
			c.member = p
			c.first = cmp.Or(c.first, join)
			return nil
		case refusal != nil:
			return refusal
		case !answered && m.failed:
			return refuse(wire.Failed, matchFailed)
		}
		// The match ended just then, so the next try opens another.
	}
}

// drain writes the outbox until it is closed, and then closes the connection.
func (c *conn) drain() {
	var feeding sync.WaitGroup
	for {
		item, open := c.out.next()
		if !open {
			break
		}
		if item.observer != nil {
			feeding.Go(func() { c.feed(item.observer) })
		} else {
			c.write(item.data, false)
		}
	}
	if reason := c.out.reason(); reason != nil {
		c.write(notice(wire.ServerMessage{Type: wire.TypeError, Error: reason}), false)
		c.socket.Close(websocket.StatusPolicyViolation, string(reason.Code))
	}
	feeding.Wait()
	c.socket.Close(websocket.StatusNormalClosure, "")
}

// feed writes an observer's updates until the match closes it.
func (c *conn) feed(o *feed.Observer) {
	for {
		data, binary, err := o.Next(c.host.severed)
		if behind, ok := errors.AsType[*wire.Error](err); ok {
			c.out.close(behind)
		}
		if err != nil || !c.write(data, binary) {
			return
		}
	}
}

// write closes the connection if it fails, so that no later message can hide the gap.
func (c *conn) write(data []byte, binary bool) bool {
	kind := websocket.MessageText
	if binary {
		kind = websocket.MessageBinary
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.host.limits.stall)
	defer cancel()
	err := c.socket.Write(ctx, kind, data)
	if ctx.Err() != nil {
		c.out.close(refuse(wire.Behind, "it has read nothing for %v", c.host.limits.stall))
	}
	if err != nil {
		_ = c.socket.CloseNow()
	}
	return err == nil
}
