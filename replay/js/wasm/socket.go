//go:build js && wasm

package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// abnormalClosure is the code that a WebSocket reports for a connection that has broken.
const abnormalClosure = 1006

// downloadTimeout is the silence that is allowed while game data or a state is on its way. A browser tells
// nothing of a message until all of it has come.
const downloadTimeout = time.Minute

// socket is a [wire.Socket] over the class Socket of ../socket.js.
type socket struct {
	js.Value
	match   *match
	silence time.Duration
}

// dial is a [wire.Dialer].
func (m *match) dial(ctx context.Context, address string, silence time.Duration) (wire.Socket, error) {
	s := &socket{m.page.Call("dial", address), m, silence}
	select {
	case <-ctx.Done():
		s.Abort()
		return nil, fmt.Errorf("cannot reach %s: it does not answer", address)
	case failure := <-await(s.Get("opened")):
		if failure.Truthy() {
			return nil, fmt.Errorf("cannot reach %s: %s", address, failure.String())
		}
	}
	return s, nil
}

// Read counts the silence in timers of one second, and not on the clock. So a page that is frozen, or whose
// timers are throttled, does not blame the host for a ping that it has yet to send.
func (s *socket) Read() (data []byte, binary bool, err error) {
	limit := s.silence
	if !s.match.isFollowing {
		limit = downloadTimeout
	}
	next := await(s.Call("next"))
	for range limit / time.Second {
		select {
		case <-time.After(time.Second):
		case message := <-next:
			if message.Type() == js.TypeString {
				return []byte(message.String()), false, nil
			}
			return nil, false, closeError(message.Get("code").Int(), message.Get("reason").String())
		}
	}
	return nil, false, wire.ErrSilent
}

func closeError(code int, reason string) error {
	if code == abnormalClosure {
		return errors.New("the connection broke")
	}
	return &wire.CloseError{Code: code, Text: fmt.Sprintf("code %d, reason %q", code, reason)}
}

func (s *socket) Write(data []byte) { s.Call("send", string(data)) }

func (s *socket) Close(last []byte, timeout time.Duration) (answered bool) {
	s.Write(last)
	select {
	case clean := <-await(s.Call("close")):
		return clean.Truthy()
	case <-time.After(timeout):
		s.Abort()
		return false
	}
}

func (s *socket) Abort() { s.Call("abort") }
