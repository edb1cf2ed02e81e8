// Package socket is the websocket of native clients, and the [Watchdog] with which they and the host detect
// silence. It is apart from package link so that the JavaScript package links neither HTTP nor TLS.
package socket

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// writeTimeout is the time that the host has to accept a message.
const writeTimeout = 30 * time.Second

// Dialer returns a dialer that uses a TLS configuration, which may be nil, for wss:// addresses.
func Dialer(config *tls.Config) wire.Dialer {
	return func(ctx context.Context, address string, silence time.Duration) (wire.Socket, error) {
		watchdog := NewWatchdog(silence)
		conn, response, err := openSocket(ctx, address, config, watchdog) //nolint:bodyclose // it is closed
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
		conn.SetReadLimit(wire.MaxServerMessage)
		return &socket{conn, watchdog}, nil
	}
}

// socket is a [wire.Socket].
type socket struct {
	conn     *websocket.Conn
	watchdog *Watchdog
}

func (s *socket) Read() (data []byte, binary bool, err error) {
	data, binary, err = s.watchdog.Read(s.conn, wire.MaxServerMessage+1)
	code := websocket.CloseStatus(err)
	if errors.Is(err, websocket.ErrMessageTooBig) {
		code = websocket.StatusMessageTooBig
	}
	if code >= 0 {
		err = &wire.CloseError{Code: int(code), Text: err.Error()}
	}
	return data, binary, err
}

func (s *socket) Write(data []byte) {
	ctx, cancel := context.WithTimeout(s.watchdog.ctx, writeTimeout)
	defer cancel()
	_ = s.conn.Write(ctx, websocket.MessageText, data)
}

func (s *socket) Close(last []byte, timeout time.Duration) (answered bool) {
	timer := time.AfterFunc(timeout, func() { s.watchdog.cancel(wire.ErrSilent) })
	defer timer.Stop()
	s.Write(last)
	return s.conn.Close(websocket.StatusNormalClosure, "") == nil && s.watchdog.ctx.Err() == nil
}

func (s *socket) Abort() { _ = s.conn.CloseNow() }
