package lockstep

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/link/socket"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// conn is the host's end of a websocket. One goroutine reads it, one writes the messages in its outbox,
// and one writes its feed. A match uses only the outbox.
type conn struct {
	host     *Host
	socket   *websocket.Conn
	watchdog *socket.Watchdog
	out      *outbox
	from     netip.Prefix
	scenario string // that the URL names

	// For the reading goroutine.
	matchID   string     // of the match that the connection belongs to, or ""
	firstJoin *wire.Join // the first that was accepted
	member    *member    // nil until a join, and after a leave
}

// serveWebsocket upgrades a request, and serves the connection until it ends.
func (h *Host) serveWebsocket(w http.ResponseWriter, r *http.Request) {
	c := &conn{
		host: h, watchdog: socket.NewWatchdog(h.limits.readTimeout), out: newOutbox(h.limits.backlog),
		from: networkOf(r.RemoteAddr), matchID: r.URL.Query().Get("match"), scenario: r.URL.Query().Get("scenario"),
	}
	options := &websocket.AcceptOptions{InsecureSkipVerify: true} // ServeHTTP has checked the origin
	c.watchdog.ResetOnPong(options)
	raw := &hijacker{ResponseWriter: w}
	ws, err := websocket.Accept(raw, r, options)
	if err != nil {
		return
	}
	c.socket = ws
	ws.SetReadLimit(-1) // readLoop enforces the limit, so that it can tell the client
	defer context.AfterFunc(h.socketsCtx, func() { raw.conn.Close() })()
	defer context.AfterFunc(h.connsCtx, func() { c.out.close(nil) })()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go c.pingLoop(ctx)
	var writer sync.WaitGroup
	writer.Go(c.writeLoop)
	how := lost
	if errors.Is(c.readLoop(), wire.ErrSilent) {
		how = fellSilent
	}
	c.out.close(nil)
	if p := c.member; p != nil {
		p.match.post(func() { p.match.remove(p, how) })
	}
	writer.Wait()
}

// hijacker keeps the network connection under a websocket. Closing that is the only way to abort a
// closing handshake which the client does not answer.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}

// pingLoop sends websocket pings, which every client library answers by itself. The answers reset
// the watchdog.
func (c *conn) pingLoop(ctx context.Context) {
	for ticks := time.Tick(c.host.limits.pingInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			// The next ping must not wait for this one's answer, which is not read during a join.
			go func() { _ = c.socket.Ping(ctx) }()
		}
	}
}

// readLoop acts on messages until the connection ends.
func (c *conn) readLoop() error {
	timeout := c.host.limits.joinTimeout
	joinTimer := time.AfterFunc(timeout, func() {
		c.out.close(wire.Limited.Errorf("no match was joined within %v", timeout))
	})
	defer joinTimer.Stop()
	allowance := rate.NewLimiter(costPerSecond, costBurst)
	for {
		data, _, err := c.watchdog.Read(c.socket, wire.MaxClientMessage+1)
		if len(data) > wire.MaxClientMessage {
			refusal := wire.Limited.Errorf("the message is longer than the limit of %d bytes", wire.MaxClientMessage)
			c.out.close(refusal)
			return refusal
		}
		if err != nil {
			return err
		}
		m, err := wire.DecodeClient(data)
		if err != nil {
			c.out.sendError(m.Type, wire.Malformed.Errorf("%v", err))
		} else if refusal := c.handle(&m); refusal != nil {
			c.out.sendError(m.Type, refusal)
		}
		if c.member != nil {
			joinTimer.Stop()
		}
		if err := allowance.WaitN(c.host.socketsCtx, messageCost(m.Type, len(data))); err != nil {
			return err
		}
	}
}

// messageCost is how much of a connection's allowance a message uses.
func messageCost(t wire.Type, size int) int {
	switch t {
	case wire.TypeJoin, wire.TypeResync, wire.TypeDiagnose:
		return 500 + size>>10
	case wire.TypeHistory, wire.TypeClaim, wire.TypeControl:
		return 20 + size>>10
	}
	return 1 + size>>10
}

// handle answers pings and joins itself, and passes other messages to the match.
func (c *conn) handle(m *wire.ClientMessage) *wire.Error {
	switch p := c.member; {
	case m.Type == wire.TypePing:
		pong := wire.Pong{Seq: m.Ping.Seq, ServerTime: time.Now().UnixMilli()}
		c.write(mustEncode(wire.ServerMessage{Type: wire.TypePong, Pong: &pong}), false)
	case m.Type == wire.TypeJoin && p == nil:
		return c.join(m.Join)
	case m.Type == wire.TypeJoin:
		return wire.Forbidden.Errorf("this connection has joined already; leave first")
	case p == nil:
		return wire.Forbidden.Errorf("join a match first")
	case m.Type == wire.TypeLeave:
		c.member = nil
		p.match.post(func() { p.match.remove(p, left) })
	default:
		p.match.post(func() { p.match.handle(p, m) })
	}
	return nil
}

func (c *conn) join(join *wire.Join) *wire.Error {
	if c.firstJoin != nil && !slices.Contains([]string{"", c.matchID, c.firstJoin.MatchID}, join.MatchID) {
		return wire.Forbidden.Errorf("this connection belongs to the match %q", c.matchID)
	}
	id := cmp.Or(c.matchID, join.MatchID, defaultMatch)
	join.Scenario = cmp.Or(c.scenario, join.Scenario)
	join.Name = strings.TrimSpace(join.Name)
	for {
		m, refusal := c.host.findMatch(id, join, c.from)
		if refusal != nil {
			return refusal
		}
		answered := m.call(func() { c.member, refusal = m.admit(c.out, join) })
		switch {
		case c.member != nil:
			c.matchID, c.firstJoin = id, cmp.Or(c.firstJoin, join)
			return nil
		case refusal != nil:
			return refusal
		case !answered && m.failed:
			return wire.Failed.Errorf(matchFailed)
		}
		// The match has just ended, so the next try opens another.
	}
}

// writeLoop writes the outbox until that is closed, and then closes the connection.
func (c *conn) writeLoop() {
	var feeding sync.WaitGroup
	for item, open := c.out.next(); open; item, open = c.out.next() {
		if item.observer != nil {
			feeding.Go(func() { c.writeFeed(item.observer) })
		} else {
			c.write(item.data, false)
		}
	}
	if reason := c.out.closeReason(); reason != nil {
		c.write(mustEncode(wire.ServerMessage{Type: wire.TypeError, Error: reason}), false)
		c.socket.Close(websocket.StatusPolicyViolation, string(reason.Code))
	}
	feeding.Wait()
	c.socket.Close(websocket.StatusNormalClosure, "")
}

// writeFeed writes an observer's updates until the match closes the observer.
func (c *conn) writeFeed(o *feed.Observer) {
	for {
		data, binary, err := o.Next(c.host.socketsCtx)
		if behind, ok := errors.AsType[*wire.Error](err); ok {
			c.out.close(behind)
		}
		if err != nil || !c.write(data, binary) {
			return
		}
	}
}

// write writes a message, and reports whether that worked. After a failure it closes the connection, so
// that the client never gets a later message in place of the missing one.
func (c *conn) write(data []byte, binary bool) bool {
	kind := websocket.MessageText
	if binary {
		kind = websocket.MessageBinary
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.host.limits.stallTimeout)
	defer cancel()
	err := c.socket.Write(ctx, kind, data)
	if ctx.Err() != nil {
		c.out.close(wire.Behind.Errorf("it has read nothing for %v", c.host.limits.stallTimeout))
	}
	if err != nil {
		_ = c.socket.CloseNow()
	}
	return err == nil
}
