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

// temporaryCodes are the close codes of a host, or of a proxy in front of it, that may soon be back.
var temporaryCodes = []websocket.StatusCode{
	websocket.StatusGoingAway, websocket.StatusServiceRestart,
	websocket.StatusTryAgainLater, websocket.StatusBadGateway,
}

// Conn is one connection to a host. One goroutine may receive from it while any others send.
type Conn struct {
	socket    *websocket.Conn
	watchdog  *Watchdog
	lastHeard atomic.Pointer[time.Time] // when the last message came; nil before the first

	leaving  sync.Once
	answered bool // the host has seen the client leave
}

func dial(ctx context.Context, address string, config *tls.Config) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	watchdog := NewWatchdog(readTimeout)
	socket, response, err := openSocket(ctx, address, config, watchdog) //nolint:bodyclose // it is closed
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
	return &Conn{socket: socket, watchdog: watchdog}, nil
}

// run runs a session on the connection, and then closes the connection.
func (c *Conn) run(ctx context.Context, session func(*Conn) error) error {
	done := make(chan struct{})
	defer close(done)
	defer func() { _ = c.socket.CloseNow() }()
	go c.ping(done)
	// An interrupted client leaves the match, so that its seat is free at once.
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

// ping pings the host whenever it has been silent for a while. It uses the protocol's own ping, with
// the number 0, since a proxy may answer a websocket ping for a host that is gone.
func (c *Conn) ping(done <-chan struct{}) {
	for ticks := time.Tick(pingInterval); ; {
		select {
		case <-done:
			return
		case <-ticks:
		}
		if heard := c.lastHeard.Load(); heard == nil || time.Since(*heard) >= pingInterval {
			_ = c.Send(wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{}}) // a ping always encodes
		}
	}
}

// Receive calls handle with each message, until that fails or the connection ends. Once ctx has ended
// it drops the messages, and only waits for the host to close.
func (c *Conn) Receive(ctx context.Context, handle func(data []byte, binary bool) error) error {
	for {
		data, binary, err := c.watchdog.Read(c.socket, wire.MaxServerMessage+1)
		if err != nil {
			return readError(err)
		}
		c.lastHeard.Store(new(time.Now()))
		if ctx.Err() != nil {
			continue
		}
		if err := handle(data, binary); err != nil {
			return err
		}
	}
}

// readError says why a connection has ended, and marks the error if reconnecting can help.
func readError(err error) error {
	switch code := websocket.CloseStatus(err); {
	case errors.Is(err, ErrSilent):
		return fmt.Errorf("%w: it has been silent for %v", errLost, readTimeout)
	case code == websocket.StatusNormalClosure:
		return ErrClosed
	case slices.Contains(temporaryCodes, code):
		return fmt.Errorf("%w: it closed the connection with the code %d", errLost, code)
	case code >= 0 || errors.Is(err, websocket.ErrMessageTooBig):
		return fmt.Errorf("the connection was closed: %w", err)
	}
	return fmt.Errorf("%w: the connection broke", errLost)
}

// Write sends an encoded message. A failure is left for Receive to report, after
// the messages that have already arrived.
func (c *Conn) Write(data []byte) {
	ctx, cancel := context.WithTimeout(c.watchdog.ctx, writeTimeout)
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

// Leave leaves the match, and closes the connection once the host has answered, or after a timeout.
func (c *Conn) Leave() {
	c.leaving.Do(func() {
		timeout := time.AfterFunc(leaveTimeout, func() { c.watchdog.cancel(ErrSilent) })
		defer timeout.Stop()
		_ = c.Send(wire.ClientMessage{Type: wire.TypeLeave})
		err := c.socket.Close(websocket.StatusNormalClosure, "")
		c.answered = err == nil && c.watchdog.ctx.Err() == nil
	})
}
