package lockstep

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

func TestAPrivateHostShowsAStrangerNothing(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Tokens: []string{"red", "blue"}, SpectatorToken: "press"}, impatient)
	for _, role := range []wire.Role{wire.Player, wire.Spectator, wire.Observer} {
		for _, token := range []string{"", "green"} {
			h.refuses(wire.Join{Role: role, PlayerToken: token}, wire.Forbidden, "private")
		}
	}
	if len(h.byRun) > 0 {
		t.Error("a stranger has opened a match")
	}
	for token, seat := range map[string]int{"blue": 1, "press": -1} {
		if _, accept := h.join(wire.Join{PlayerToken: token}); accept.PlayerSlot != seat {
			t.Errorf("the token %s has seat %d", token, accept.PlayerSlot)
		}
	}
	resume := &wire.Resume{Run: h.byID[defaultMatch].run}
	h.refuses(wire.Join{Role: wire.Observer, Resume: resume}, wire.Forbidden, "private")
	for header, want := range map[string]int{"": 401, "Bearer green": 401, "Bearer red": 200, "Bearer press": 200} {
		request, reply := httptest.NewRequest(http.MethodGet, "/matches", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", header)
		h.ServeHTTP(reply, request)
		if reply.Code != want || strings.Contains(reply.Body.String(), "seats") != (want == 200) {
			t.Errorf("with %q, the list is %d %s", header, reply.Code, reply.Body)
		}
	}
}

func TestWhoMayWatch(t *testing.T) {
	t.Parallel()
	seats := []string{"red", "blue"}
	for _, c := range []struct {
		options          HostOptions
		loopback, beyond int // the status of a stranger's request for the list
	}{
		{HostOptions{}, 200, 403},
		{HostOptions{Public: true}, 200, 200},
		{HostOptions{Tokens: seats}, 401, 401},
		{HostOptions{SpectatorToken: "press"}, 401, 401},
		{HostOptions{Tokens: seats, Public: true}, 200, 200},
	} {
		h := host(t, duel(0), c.options, impatient)
		for ip, want := range map[string]int{"::1": c.loopback, "192.0.2.1": c.beyond} {
			ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(ip)})
			reply := httptest.NewRecorder()
			h.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			if reply.Code != want {
				t.Errorf("%+v: on %s the status is %d", c, ip, reply.Code)
			}
		}
		for _, role := range []wire.Role{wire.Spectator, wire.Observer} {
			if c.loopback == http.StatusOK {
				h.join(wire.Join{Role: role})
			} else {
				h.refuses(wire.Join{Role: role}, wire.Forbidden, "private")
			}
		}
	}
}

func TestOneClientOpensOnlySoManyMatches(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{MatchesPerClient: 2}, impatient)
	first, _ := h.join(wire.Join{MatchID: "a"})
	h.join(wire.Join{MatchID: "b"})
	h.refuses(wire.Join{MatchID: "c"}, wire.Limited, "as one client may")
	h.join(wire.Join{MatchID: "b"})
	if _, refusal := h.findMatch("d", &wire.Join{}, networkOf("192.0.2.1:1")); refusal != nil {
		t.Errorf("another client is told: %v", refusal)
	}
	first.Send(wire.ClientMessage{Type: wire.TypeLeave})
	wiretest.Until(t, "the first match is gone", func() bool { return h.matches()[0].ID != "a" })
	h.join(wire.Join{MatchID: "c"})

	if networkOf("[2001:db8::1]:1") != networkOf("[2001:db8::2]:2") ||
		networkOf("[::ffff:192.0.2.1]:1") == networkOf("[::ffff:192.0.2.2]:1") {
		t.Error("one site's IPv6 addresses must count as one client, and two IPv4 addresses as two")
	}
}

func TestWhoeverOpensAMatchChoosesItsScenario(t *testing.T) {
	t.Parallel()
	other := scene("idle", 7, 0)
	other.Name = "maps/seven.yaml"
	h := host(t, duel(0), HostOptions{Others: []*scenario.Scenario{other}}, impatient)
	for _, c := range []struct {
		query string
		join  wire.Join
		units int
	}{
		{"", wire.Join{MatchID: "a"}, 4},
		{"", wire.Join{MatchID: "b", Scenario: "seven"}, 7},
		{"", wire.Join{MatchID: "b"}, 7},
		{"?scenario=seven.yaml", wire.Join{MatchID: "c"}, 7},
	} {
		p, _ := wiretest.Join(t, h.url+c.query, c.join)
		if got := len(p.Await(wire.TypeSnapshot).Snapshot.Units); got != c.units {
			t.Errorf("%+v: the match has %d units", c, got)
		}
	}
	h.refuses(wire.Join{MatchID: "a", Scenario: "seven"}, wire.Forbidden, `is of the scenario "battle"`)
	h.refuses(wire.Join{MatchID: "d", Scenario: "eight"}, wire.NotFound, "it offers battle, seven")
}

func TestNamesAreKeptAtBothEnds(t *testing.T) {
	t.Parallel()
	h := host(t, duel(20), HostOptions{Players: 2, Rate: 10}, func(l *limits) { l.closeTimeout = 0 })
	h.refuses(wire.Join{Name: "Ada\nseat 1 left"}, wire.Malformed, "one line")
	h.refuses(wire.Join{Name: strings.Repeat("é", 65)}, wire.Limited, "64 characters")
	runs := []*run{
		start(t, h.url, ClientOptions{Seat: new(0), Name: "Ada"}),
		start(t, h.url, ClientOptions{Seat: new(1), Name: " 李 "}),
	}
	want := []replay.Player{{Side: 0, Name: "Ada"}, {Side: 1, Name: "李"}}
	for _, r := range runs {
		if got := fmt.Sprint(r.wait(t).Result.Names); got != "map[seat 0:Ada seat 1:李]" {
			t.Errorf("the result has the names %s", got)
		}
	}
	for _, file := range []*replay.Reader{h.replay(), read(&runs[0].file), read(&runs[1].file)} {
		if diff := cmp.Diff(want, file.PlayersAt(20)); diff != "" || file.Damage() != nil {
			t.Errorf("the players (-want +got), with the damage %v:\n%s", file.Damage(), diff)
		}
	}
}

func TestASeatLosesItsNameWithItsPlayer(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10}, impatient)
	h.join(wire.Join{Role: wire.Spectator})
	first := start(t, h.url, ClientOptions{Seat: new(0), Name: "Ada", Ticks: 5}).wait(t)
	wiretest.Until(t, "the seat is free", func() bool { return h.matches()[0].Seats[0].State == "free" })
	second := start(t, h.url, ClientOptions{Seat: new(0), Ticks: 5}).wait(t)
	r := h.replay()
	if got := fmt.Sprint(r.PlayersAt(first.Last), r.PlayersAt(second.Last)); got != "[Ada (side 0)] []" {
		t.Errorf("the players are %s", got)
	}
}

func TestAClientOfAnOlderFormatIsToldToUpgrade(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	h.refuses(wire.Join{Frames: true, Format: replay.Format - 1}, wire.Forbidden, "upgrade the client")
	if _, accept := h.join(wire.Join{Frames: true, Format: replay.Format + 1}); accept.PlayerSlot != 0 {
		t.Errorf("a newer client has seat %d", accept.PlayerSlot)
	}
}

func TestARequestForASeatNeverEndsInSpectating(t *testing.T) {
	t.Parallel()
	for _, options := range []HostOptions{
		{SpectatorToken: "press"},
		{SpectatorToken: "press", Public: true},
		{SpectatorToken: "press", Tokens: []string{"red", "blue"}},
	} {
		h := host(t, duel(0), options, impatient)
		h.refuses(wire.Join{PlayerToken: "press", Slot: new(0)}, wire.Forbidden, "is for spectators")
		h.refuses(wire.Join{PlayerToken: "press", Slot: new(0), Role: wire.Observer}, wire.Malformed, "takes no seat")
		for says, o := range map[string]ClientOptions{
			"cannot take seat 1": {Token: "press", Seat: new(1)},
			"takes no seat":      {Token: "red", Seat: new(0), Spectate: true},
		} {
			summary, err := NewClient(h.url, o).Run(t.Context())
			if summary != nil || err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("%+v: the client did %+v, and ended with %v", o, summary, err)
			}
		}
		if len(h.matches()) > 0 {
			t.Error("a refused join has opened a match")
		}
	}
}

func TestAPlayerResumesInItsOwnSeatOrIsRefused(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	_, spectator := h.join(wire.Join{Role: wire.Spectator})
	resume := wire.Join{Resume: &wire.Resume{Run: spectator.Run, Client: "seat 1"}}
	if _, accept := h.join(resume); accept.PlayerSlot != 1 {
		t.Errorf("the player of seat 1 resumed in seat %d", accept.PlayerSlot)
	}
	h.join(wire.Join{})
	h.refuses(resume, wire.Forbidden, "seat 1 is taken")
}
