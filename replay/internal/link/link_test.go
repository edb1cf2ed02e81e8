package link

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/internal/link/socket"
)

// pipeListener accepts the far ends of in-memory connections.
type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l pipeListener) Close() error   { return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// A hostAct is what a mock host does with one connection.
type hostAct func(ctx context.Context, socket *websocket.Conn)

// greets sends one message, so that the connection counts as one that has worked.
func greets(then hostAct) hostAct {
	return func(ctx context.Context, socket *websocket.Conn) {
		_ = socket.Write(ctx, websocket.MessageText, []byte("{}"))
		then(ctx, socket)
	}
}

func hangs(ctx context.Context, _ *websocket.Conn) { <-ctx.Done() }
func breaks(context.Context, *websocket.Conn)      {}

func closes(code websocket.StatusCode) hostAct {
	return func(_ context.Context, socket *websocket.Conn) { socket.Close(code, "") }
}

// echoes answers every message, and so every ping, but sends nothing unasked.
func echoes(ctx context.Context, socket *websocket.Conn) {
	for {
		_, data, err := socket.Read(ctx)
		if err != nil {
			return
		}
		go func() { _ = socket.Write(ctx, websocket.MessageText, data) }()
	}
}

// mockHost makes each dial reach the next of some acts, in memory. After the last, dials are refused.
func mockHost(t *testing.T, acts []hostAct) {
	var mu sync.Mutex
	listener, next := make(pipeListener), make(chan hostAct, 1)
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			act := <-next
			socket, err := websocket.Accept(w, r, nil)
			if err != nil {
				t.Error(err)
				return
			}
			act(t.Context(), socket)
			_ = socket.CloseNow()
		}))
	}()
	usual := http.DefaultTransport
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		mu.Lock()
		defer mu.Unlock()
		if len(acts) == 0 {
			return nil, errors.New("refused")
		}
		near, far := net.Pipe()
		next <- acts[0]
		acts = acts[1:]
		listener <- far
		return near, nil
	}}
	t.Cleanup(func() {
		http.DefaultTransport = usual
		close(listener)
	})
}

// TestOutages runs on the fake clock of synctest, with the real timeouts.
func TestOutages(t *testing.T) {
	const gaveUp = "; gave up after trying for 10s to resume"
	errStop := errors.New("stop")
	for name, c := range map[string]struct {
		host      []hostAct
		interrupt time.Duration // if not 0, when the context ends
		sessions  int
		seconds   int // until Keep returns
		says      string
	}{
		"unreachable": {says: "cannot reach ws://host/: refused"},
		"silent": {
			host: []hostAct{greets(hangs)}, sessions: 1, seconds: 18,
			says: "lost the host: it has been silent for 8s" + gaveUp,
		},
		"broken": {
			host: []hostAct{greets(breaks)}, sessions: 1, seconds: 10,
			says: "lost the host: the connection broke" + gaveUp,
		},
		"silent, and then back": {
			host: []hostAct{greets(hangs), closes(websocket.StatusNormalClosure)}, sessions: 2, seconds: 8,
			says: ErrClosed.Error(),
		},
		"restarting": {
			host: []hostAct{closes(websocket.StatusServiceRestart)}, sessions: 1, seconds: 10,
			says: "lost the host: it closed the connection with the code 1012" + gaveUp,
		},
		"accepting, but never working again": {
			host: []hostAct{greets(breaks), hangs, hangs, hangs}, sessions: 3, seconds: 16,
			says: "lost the host: the connection broke" + gaveUp,
		},
		"answering only pings, and interrupted": {
			host: []hostAct{echoes}, interrupt: 61 * time.Second, sessions: 1, seconds: 61, says: errStop.Error(),
		},
		"silent, and interrupted": {
			host: []hostAct{greets(hangs)}, interrupt: time.Second, sessions: 1, seconds: 4,
			says: "interrupted while the host was not answering",
		},
		"broken, and interrupted": {
			host: []hostAct{greets(breaks)}, interrupt: time.Second, sessions: 1, seconds: 1,
			says: "interrupted while the host was not answering",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mockHost(t, c.host)
				ctx, stop := context.WithTimeoutCause(t.Context(), cmp.Or(c.interrupt, time.Hour), errStop)
				defer stop()
				start, sessions := time.Now(), 0
				err := Keep(ctx, "ws://host/", socket.Dialer(nil), func(conn *Conn) error {
					sessions++
					return conn.Receive(ctx, func([]byte, bool) error { return nil })
				})
				seconds := int(time.Since(start).Seconds())
				if err.Error() != c.says || errors.Is(err, errStop) != (c.interrupt > 0) ||
					sessions != c.sessions || seconds != c.seconds {
					t.Errorf("after %d sessions and %d seconds: %v", sessions, seconds, err)
				}
			})
		})
	}
}
