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

func TestTheHostDropsOnlyAClientThatAnswersNoPing(t *testing.T) {
	t.Parallel()
	// A busy machine can make a sound client miss a short timeout, so only missing a long one is a failure.
	for _, timeout := range []time.Duration{200 * time.Millisecond, 2 * time.Second, 20 * time.Second} {
		if dropsOnlyTheDeaf(t, timeout) {
			return
		}
	}
	t.Error("the host keeps a client that answers no ping, or drops one that says nothing but answers them")
}

// dropsOnlyTheDeaf reports whether a host drops a player that reads nothing, while it keeps a spectator
// that has been there for longer and only reads.
func dropsOnlyTheDeaf(t *testing.T, timeout time.Duration) bool {
	h := host(t, duel(0), HostOptions{Players: 2}, impatient, func(l *limits) {
		l.pingInterval, l.readTimeout = timeout/10, timeout
	})
	join := func(keys string) *wiretest.Peer {
		p := wiretest.Dial(t, h.url)
		_ = p.Socket.Write(t.Context(), websocket.MessageText, []byte(`{"type":"join","join":{`+keys+`}}`))
		_, _ = p.Next() // if either has failed, the list of matches shows it
		return p
	}
	go join(`"role":"spectator"`).Drain()
	join(`"playerToken":"red"`)
	var all []status
	wiretest.Until(t, "the player is dropped", func() bool {
		all = h.matches()
		return len(all) == 0 || all[0].Seats[0].State != "active"
	})
	return len(all) == 1 && all[0].Seats[0].State == "inactive" && all[0].Spectators == 1
}

func TestManyClientsConnectAtOnce(t *testing.T) {
	clients := sized(12, 200)
	for name, matches := range map[string]int{"one match": 1, "matches of four": clients / 4} {
		t.Run(name, func(t *testing.T) {
			s := must(scenario.Parse("small", []byte(
				"{map: {size: [32, 32]}, units: [{type: jackal, at: [100, 100]}]}"), scenario.Options{}))
			s.Ticks = 0
			h := host(t, s, HostOptions{}, impatient)
			var runs []*run
			for i := range clients {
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
