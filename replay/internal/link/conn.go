package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// writeTimeout is how long a host may take to accept a message.
const writeTimeout = 30 * time.Second

// passing are the close codes of a host, or of a proxy before it, that may soon be back.
var passing = []websocket.StatusCode{
	websocket.StatusGoingAway, websocket.StatusServiceRestart,
	websocket.StatusTryAgainLater, websocket.StatusBadGateway,
}

// Conn is one connection. One goroutine may read it while any others send.
type Conn struct {
	socket   *websocket.Conn
	watchdog *Watchdog
	heard    atomic.Pointer[time.Time] // when the last message came

	leaving  sync.Once
	answered bool // the host has seen the client leave
}

func dial(ctx context.Context, address string, trust *tls.Config, deadline time.Time) (c *Conn, err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	c = &Conn{watchdog: NewWatchdog(maxSilence)}
	socket, response, err := openSocket(ctx, address, trust, c.watchdog) //nolint:bodyclose // it is closed
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	switch {
	case err != nil && response != nil:
		return nil, fmt.Errorf("%s answered %q and not as a host does", address, response.Status)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("cannot reach %s: it does not answer", address)
	case err != nil:
		return nil, fmt.Errorf("cannot reach %s: %w", address, err)
	}
	socket.SetReadLimit(wire.MaxServerMessage)
	c.socket = socket
	return c, nil
}

// run lends the connection to a session, and closes it.
func (c *Conn) run(ctx context.Context, session func(*Conn) error) error {
	over := make(chan struct{})
	defer close(over)
	defer func() { _ = c.socket.CloseNow() }()
	go c.ping(over)
	// An interrupt says goodbye, so that the seat is free at once.
	defer context.AfterFunc(ctx, c.Leave)()
	err := session(c)
	if ctx.Err() == nil || !errors.Is(err, errLost) && !errors.Is(err, ErrClosed) {
		return err
	}
	c.Leave()
	if c.answered || errors.Is(err, ErrClosed) {
		return context.Cause(ctx)
	}
	return unanswered(ctx)
}

// ping asks for a sign of life whenever none has come for a while. It uses the protocol's own ping,
// with the number 0, since a proxy may answer that of the websocket for a host that is gone.
func (c *Conn) ping(over <-chan struct{}) {
	ticker := time.NewTicker(pingPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-over:
			return
		case <-ticker.C:
		}
		if heard := c.heard.Load(); heard == nil || time.Since(*heard) >= pingPeriod {
			_ = c.Send(wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{}}) // it can be encoded
		}
	}
}

// Read returns the next message.
func (c *Conn) Read() (data []byte, binary bool, err error) {
	data, binary, err = c.watchdog.Read(c.socket, wire.MaxServerMessage+1)
	if err == nil {
		c.heard.Store(new(time.Now()))
		return data, binary, nil
	}
	closed, ok := errors.AsType[websocket.CloseError](err)
	switch {
	case errors.Is(err, ErrSilent):
		return nil, false, fmt.Errorf("%w: it has been silent for %v", errLost, maxSilence)
	case ok && closed.Code == websocket.StatusNormalClosure:
		return nil, false, ErrClosed
	case ok && slices.Contains(passing, closed.Code):
		return nil, false, fmt.Errorf("%w: it closed the connection with the code %d", errLost, closed.Code)
	case ok || errors.Is(err, websocket.ErrMessageTooBig):
		return nil, false, fmt.Errorf("the connection was closed: %w", err)
	}
	return nil, false, fmt.Errorf("%w: the connection broke", errLost)
}

// Write sends an encoded message. A failure is left for Read to report, after
// the messages that have already arrived.
func (c *Conn) Write(data []byte) {
	ctx, cancel := context.WithTimeout(c.watchdog.life, writeTimeout)
	defer cancel()
	_ = c.socket.Write(ctx, websocket.MessageText, data)
}

// Send encodes a message and writes it. It fails only if it cannot be encoded.
func (c *Conn) Send(m wire.ClientMessage) error {
	data, err := wire.Encode(m)
	if err == nil {
		c.Write(data)
	}
	return err
}

// Leave gives up the client's place, and closes the connection once the host
// has heard that, or after a few seconds.
func (c *Conn) Leave() {
	c.leaving.Do(func() {
		late := time.AfterFunc(farewell, func() { c.watchdog.cut(ErrSilent) })
		defer late.Stop()
		_ = c.Send(wire.ClientMessage{Type: wire.TypeLeave})
		err := c.socket.Close(websocket.StatusNormalClosure, "")
		c.answered = err == nil && c.watchdog.life.Err() == nil
	})
}
