// Package link is the client's end of a host's websocket, which the lockstep
// client and the feed client share: it dials, and dials again when the
// connection is lost.
package link

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Patience is how long a client goes on dialling a host that it has lost.
const Patience = 10 * time.Second

// writeTimeout is how long a host may take to accept a connection or a message.
const writeTimeout = 30 * time.Second

// ErrClosed says that the host has ended the connection in good order.
var ErrClosed = errors.New("the host closed the connection")

// errLost marks the errors after which dialling again can help.
var errLost = errors.New("lost the host")

// Match returns the match that a URL names, or "" for the host's default.
func Match(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Query().Get("match")
}

// Keep runs session on a connection to address, and on a new one whenever a
// session returns an error of [Conn] that says the connection broke. If the
// first dial fails, it fails at once.
func Keep(ctx context.Context, address string, session func(*Conn) error) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" {
		return fmt.Errorf("%q is not a URL; give the one that serve printed, such as ws://127.0.0.1:8642/", address)
	}
	var heard time.Time // when a connection last worked
	for pause := time.Duration(0); ; pause = min(2*pause+20*time.Millisecond, time.Second) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		c, err := dial(ctx, address)
		if err != nil && heard.IsZero() && ctx.Err() == nil {
			return err
		}
		if err == nil {
			err = session(c)
			_ = c.socket.CloseNow()
			if !errors.Is(err, errLost) {
				return err
			}
			if c.heard || heard.IsZero() {
				heard, pause = time.Now(), 0
			}
		}
		if ctx.Err() == nil && time.Since(heard) > Patience {
			return fmt.Errorf("gave up on the host after %v: %w", Patience, err)
		}
	}
}

// Conn is one connection. One goroutine may read it while any others send.
type Conn struct {
	socket *websocket.Conn
	heard  bool
}

func dial(ctx context.Context, address string) (*Conn, error) {
	timed, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	socket, response, err := websocket.Dial(timed, address, nil) //nolint:bodyclose // Dial closes it
	switch {
	case err != nil && response != nil:
		return nil, fmt.Errorf("%s answered %q and not as a host does", address, response.Status)
	case err != nil:
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot reach %s: %w", address, err)
	}
	socket.SetReadLimit(wire.MaxServerMessage)
	return &Conn{socket: socket}, nil
}

// Read returns the next message. The end of ctx closes the connection.
func (c *Conn) Read(ctx context.Context) (data []byte, binary bool, err error) {
	kind, data, err := c.socket.Read(ctx)
	if err == nil {
		c.heard = true
		return data, kind == websocket.MessageBinary, nil
	}
	closed, ok := errors.AsType[websocket.CloseError](err)
	switch {
	case ok && closed.Code == websocket.StatusNormalClosure:
		return nil, false, ErrClosed
	case ok || errors.Is(err, websocket.ErrMessageTooBig):
		return nil, false, fmt.Errorf("the connection was closed: %w", err)
	}
	return nil, false, fmt.Errorf("%w: %w", errLost, err)
}

// Write sends an encoded message. A failure is left for Read to report, after
// the messages that have already arrived.
func (c *Conn) Write(data []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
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
// has heard that, or after five seconds.
func (c *Conn) Leave() {
	_ = c.Send(wire.ClientMessage{Type: wire.TypeLeave})
	c.socket.Close(websocket.StatusNormalClosure, "")
}
