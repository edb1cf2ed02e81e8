package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// The close codes of RFC 6455 and its registry.
const (
	normalClosure  = 1000
	goingAway      = 1001
	serviceRestart = 1012
	tryAgainLater  = 1013
	badGateway     = 1014
)

// temporaryCodes are the close codes of a host, or of a proxy in front of it, that may soon be back.
var temporaryCodes = []int{goingAway, serviceRestart, tryAgainLater, badGateway}

// Conn is one connection to a host. One goroutine may receive from it while any others send.
type Conn struct {
	socket    wire.Socket
	lastHeard atomic.Pointer[time.Time] // when the last message came; nil before the first

	leaving  sync.Once
	answered bool // the host has seen the client leave
}

func dial(ctx context.Context, address string, dialer wire.Dialer) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	socket, err := dialer(ctx, address, readTimeout)
	if err != nil {
		return nil, err
	}
	return &Conn{socket: socket}, nil
}

// run runs a session on the connection, and then closes the connection.
func (c *Conn) run(ctx context.Context, session func(*Conn) error) error {
	done := make(chan struct{})
	defer close(done)
	defer c.socket.Abort()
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
		data, binary, err := c.socket.Read()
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
	switch closed, isClosed := errors.AsType[*wire.CloseError](err); {
	case errors.Is(err, wire.ErrSilent):
		return fmt.Errorf("%w: it has been silent for %v", errLost, readTimeout)
	case isClosed && closed.Code == normalClosure:
		return ErrClosed
	case isClosed && slices.Contains(temporaryCodes, closed.Code):
		return fmt.Errorf("%w: it closed the connection with the code %d", errLost, closed.Code)
	case isClosed:
		return fmt.Errorf("the connection was closed: %w", err)
	}
	return fmt.Errorf("%w: the connection broke", errLost)
}

// Write sends an encoded message. A failure is left for Receive to report, after
// the messages that have already arrived.
func (c *Conn) Write(data []byte) { c.socket.Write(data) }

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
		leave, _ := wire.Encode(wire.ClientMessage{Type: wire.TypeLeave}) // it always encodes
		c.answered = c.socket.Close(leave, leaveTimeout)
	})
}
