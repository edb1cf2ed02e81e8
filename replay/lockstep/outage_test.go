package lockstep

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// goingAway stands before a host as a proxy that is restarted once, after some messages.
func goingAway(t *testing.T, url string, after int32) string {
	var passed atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, host := must(websocket.Accept(w, r, nil)), wiretest.Dial(t, url).Socket
		defer func() { _, _ = client.CloseNow(), host.CloseNow() }()
		pass := func(from, to *websocket.Conn) bool {
			kind, data, err := from.Read(t.Context())
			return err == nil && to.Write(t.Context(), kind, data) == nil
		}
		go func() {
			for pass(client, host) {
				continue
			}
		}()
		for pass(host, client) {
			if passed.Add(1) == after {
				client.Close(websocket.StatusGoingAway, "")
			}
		}
	}))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http") + "/"
}

func TestAClientResumesAfterCloseCode1001(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10}, impatient)
	r := start(t, goingAway(t, h.url, 20), ClientOptions{Ticks: 60})
	if got := r.wait(t); got.Ticks != 60 || got.Reconnects != 1 || got.Resyncs != 0 {
		t.Errorf("the client did %+v", got)
	}
	agree(t, h.replay(), read(&r.file))
}

func TestTheHostDropsAClientThatAnswersNoPing(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Players: 2}, impatient, func(l *limits) {
		l.pingInterval, l.readTimeout = 50*time.Millisecond, 2*time.Second
	})
	reading, _ := h.join(wire.Join{Role: wire.Spectator})
	go func() {
		for err := error(nil); err == nil; {
			_, err = reading.Next()
		}
	}()
	h.join(wire.Join{PlayerToken: "red"}) // and it reads no more
	wiretest.Until(t, "the seat is inactive", func() bool { return h.matches()[0].Seats[0].State == "inactive" })
	if h.matches()[0].Spectators != 1 {
		t.Error("a client that says nothing, but answers pings, has been dropped")
	}
}

func TestTwoHundredClientsConnectAtOnce(t *testing.T) {
	for name, matches := range map[string]int{"one match": 1, "fifty matches": 50} {
		t.Run(name, func(t *testing.T) {
			s := must(scenario.Parse("small", []byte(
				"{map: {size: [32, 32]}, units: [{type: jackal, at: [100, 100]}]}"), scenario.Options{}))
			s.Ticks = 0
			h := host(t, s, HostOptions{}, impatient)
			var runs []*run
			for i := range 200 {
				runs = append(runs, start(t, fmt.Sprint(h.url, "?match=", i%matches), ClientOptions{Ticks: 3}))
			}
			for _, r := range runs {
				if got := r.wait(t); got.Ticks != 3 {
					t.Errorf("a client did %+v", got)
				}
			}
		})
	}
}
