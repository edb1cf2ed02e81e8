// Package wiretest helps to test a host over real sockets on loopback: a client
// that sends whatever it is told to, and a proxy that delays and cuts.
package wiretest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Patience is the timeout for anything that a test waits for.
const Patience = time.Minute

// Host is a handler that must be closed.
type Host interface {
	http.Handler
	Close() error
}

// Serve serves a host until the test ends, and returns its ws:// URL.
func Serve(t testing.TB, h Host) string {
	server := httptest.NewServer(h)
	t.Cleanup(func() {
		h.Close()
		server.Close()
	})
	return "ws" + strings.TrimPrefix(server.URL, "http") + "/"
}

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > Patience {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// Receive waits for the next value on a channel.
func Receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(Patience):
		t.Fatalf("waited in vain for a %T", value)
	}
	return value
}

// Peer is a websocket to a host. It reads only when it is asked to.
type Peer struct {
	t      testing.TB
	Socket *websocket.Conn
}

// Dial connects until the test ends.
func Dial(t testing.TB, url string) *Peer {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), url, nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	socket.SetReadLimit(wire.MaxServerMessage)
	t.Cleanup(func() { _ = socket.CloseNow() })
	return &Peer{t, socket}
}

// Join connects, joins, and waits to be accepted.
func Join(t testing.TB, url string, join wire.Join) (*Peer, *wire.JoinAccept) {
	t.Helper()
	p := Dial(t, url)
	p.Send(wire.ClientMessage{Type: wire.TypeJoin, Join: &join})
	return p, p.Await(wire.TypeJoinAccept).JoinAccept
}

// Say sends text as it is.
func (p *Peer) Say(text string) {
	p.t.Helper()
	if err := p.Socket.Write(p.t.Context(), websocket.MessageText, []byte(text)); err != nil {
		p.t.Fatal(err)
	}
}

// Send sends a message.
func (p *Peer) Send(m wire.ClientMessage) {
	p.t.Helper()
	data, err := wire.Encode(m)
	if err != nil {
		p.t.Fatal(err)
	}
	p.Say(string(data))
}

// Control sends an action, and returns the clock that the host echoes.
func (p *Peer) Control(c wire.Control) *wire.Control {
	p.t.Helper()
	p.Send(wire.ClientMessage{Type: wire.TypeControl, Control: &c})
	return p.Await(wire.TypeControl).Control
}

// Next returns the next message, which must be text.
func (p *Peer) Next() (wire.ServerMessage, error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), Patience)
	defer cancel()
	_, data, err := p.Socket.Read(ctx)
	if err != nil {
		return wire.ServerMessage{}, err
	}
	return wire.DecodeServer(data)
}

// Drain reads until the connection ends, and so answers the host's pings and its closing handshake.
func (p *Peer) Drain() {
	for err := error(nil); err == nil; {
		_, _, err = p.Socket.Read(p.t.Context())
	}
}

// Await skips to the next message of a type. An error message before that fails the test.
func (p *Peer) Await(want wire.Type) wire.ServerMessage {
	p.t.Helper()
	all := p.UpTo(want)
	return all[len(all)-1]
}

// UpTo is Await that returns the skipped messages too.
func (p *Peer) UpTo(want wire.Type) (all []wire.ServerMessage) {
	p.t.Helper()
	for start := time.Now(); time.Since(start) < Patience; {
		m, err := p.Next()
		all = append(all, m)
		switch {
		case err != nil:
			p.t.Fatalf("waiting for a %s message: %v", want, err)
		case m.Type == want:
			return all
		case m.Type == wire.TypeError:
			p.t.Fatalf("waiting for a %s message: the host says %+v", want, *m.Error)
		}
	}
	p.t.Fatalf("no %s message came", want)
	return nil
}

// Refused checks the code of the next error, and that its message contains a text.
func (p *Peer) Refused(code wire.Code, says string) (fatal bool) {
	p.t.Helper()
	e := p.Await(wire.TypeError).Error
	if e.Code != code || !strings.Contains(e.Message, says) {
		p.t.Errorf("the host says %+v; want the code %q and %q", *e, code, says)
	}
	return e.Fatal
}
