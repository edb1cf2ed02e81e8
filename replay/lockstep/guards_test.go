package lockstep

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func TestRefusalsHarmNobody(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 5}, func(l *limits) { l.confirmTimeout = 0 })
	player, _ := h.join(wire.Join{})
	bystander := start(t, h.url, ClientOptions{})
	spectator, _ := h.join(wire.Join{Role: wire.Spectator})
	observer, _ := h.join(wire.Join{Role: wire.Observer})
	given := func(fields string) string { return `{"type":"order","order":{` + fields + `}}` }
	var peers []*wiretest.Peer
	for _, c := range []struct {
		from *wiretest.Peer
		text string
		code wire.Code
		says string
	}{
		{player, given(`"Kind":3,"UnitIDs":[1,3]`), wire.Forbidden, "unit[3] does not belong to side 0"},
		{player, given(`"Kind":4,"UnitID":3,"UnitIDs":[1]`), wire.Forbidden, "unit[3] does not belong"},
		{player, given(`"Kind":3,"UnitIDs":[5]`), wire.NotFound, "no unit[5]"},
		{player, given(`"Kind":17,"ShareFrom":1,"ShareTo":0`), wire.Forbidden, "cannot give away"},
		{player, given(`"Kind":5,"Name":"jackal"`), wire.Forbidden, "sandbox"},
		{player, given(`"Kind":6,"UnitID":1`), wire.Forbidden, "sandbox"},
		{player, given(`"Kind":3`), wire.Malformed, "names no units"},
		{player, `{"type":"control","control":{"action":"pause"}}`, wire.Forbidden, "sandbox"},
		{player, `{"type":"join","join":{}}`, wire.Forbidden, "joined already"},
		{player, `{"type":"ack","ack":{"confirmedTick":4000000000}}`, wire.Malformed, "has not run"},
		{player, `{"type":"history","history":{"offset":-1}}`, wire.Malformed, "no offset -1"},
		{player, `{"type":"order"}`, wire.Malformed, `needs the key "order"`},
		{player, `{"type":"dance"}`, wire.Malformed, "unknown message type"},
		{player, "\x00\xff", wire.Malformed, "not JSON"},
		{player, `null`, wire.Malformed, `needs the key "type"`},
		{spectator, stop1, wire.Forbidden, "spectator"},
		{observer, stop1, wire.Forbidden, "observer"},
		{observer, `{"type":"diagnose"}`, wire.Forbidden, "observer"},
		{wiretest.Dial(t, h.url), `{"type":"resync"}`, wire.Forbidden, "join a match first"},
		{wiretest.Dial(t, h.url), `{"type":"join","join":{"role":"king"}}`, wire.Malformed, "no role"},
		{spectator, strings.Repeat(" ", wire.MaxClientMessage+1), wire.Limited, "longer than the limit"},
	} {
		c.from.Say(c.text)
		c.from.Refused(c.code, c.says)
		peers = append(peers, c.from)
	}
	for _, p := range peers { // or the host would wait for them when it closes
		_ = p.Socket.CloseNow()
	}
	wiretest.Until(t, "the bystander plays", func() bool { return h.matches()[0].Seats[1].Confirmed > 0 })
	if orders := allOrders(h.replay()); len(orders) > 0 || bystander.wait(t).Desyncs > 0 {
		t.Errorf("the match took the orders %v", orders)
	}
}

func TestBadControls(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Sandbox: true}, impatient)
	p, _ := h.join(wire.Join{})
	for control, says := range map[wire.Control]string{
		{Action: wire.Pace}: "out of range", {Action: wire.Pace, Rate: 1e9}: "out of range",
		{Action: "halt"}: "no action",
	} {
		p.Send(wire.ClientMessage{Type: wire.TypeControl, Control: &control})
		p.Refused(wire.Malformed, says)
	}
	observer, _ := h.join(wire.Join{Role: wire.Observer})
	observer.Say(`{"type":"control","control":{"action":"pause"}}`)
	observer.Refused(wire.Forbidden, "seat")
}

func TestTheOrderRate(t *testing.T) {
	t.Parallel()
	p := host(t, duel(0), stepped, impatient).joinHalted(wire.Join{Quiet: true})
	for range orderBurst + 1 {
		p.Say(stop1)
	}
	p.Refused(wire.Limited, "too many orders")
	step(p, 1)
	for range ordersPerTick {
		p.Say(stop1)
	}
	p.Control(wire.Control{Action: wire.Pause}) // fails on a refusal
	p.Say(stop1)
	p.Refused(wire.Limited, "too many orders")
}

func TestFixedTokens(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Tokens: []string{"north", "south"}, Public: true}, impatient)
	h.refuses(wire.Join{PlayerToken: "east"}, wire.Forbidden, "needs its token")
	h.refuses(wire.Join{PlayerToken: "south", Slot: new(0)}, wire.Forbidden, "for seat 1")
	if files := h.replays(); len(files) > 0 {
		t.Errorf("refused joins left %q", files)
	}
	if _, accept := h.join(wire.Join{PlayerToken: "south"}); accept.PlayerSlot != 1 {
		t.Errorf("the token got the slot %d", accept.PlayerSlot)
	}
}

func TestLimitsOnClientsAndMatches(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient, func(l *limits) {
		l.matches = 1
		l.unseated = 1
		l.connections = 5
	})
	h.join(wire.Join{Role: wire.Spectator})
	h.refuses(wire.Join{Role: wire.Observer}, wire.Limited, "1 spectators and observers")
	h.join(wire.Join{}) // a seat is never crowded out
	h.refuses(wire.Join{MatchID: "second"}, wire.Limited, "1 matches")
	h.refuses(wire.Join{MatchID: strings.Repeat("x", maxName+1)}, wire.Limited, "at most 256 bytes")
	if _, err := NewClient(h.url, ClientOptions{}).Run(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "503") {
		t.Errorf("a connection past the limit gives %v", err)
	}
	idle := host(t, duel(0), HostOptions{}, func(l *limits) { l.joinTimeout = time.Millisecond })
	wiretest.Dial(t, idle.url).Refused(wire.Limited, "no match was joined")
}

func TestOrigins(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Origins: []string{"*.good.example"}})
	for origin, allowed := range map[string]bool{
		"http" + strings.Trim(h.url[2:], "/"): true, "https://dash.good.example": true,
		"https://other.example": false, "http://localhost:1": false, "null": false,
	} {
		header := http.Header{"Origin": {origin}}
		// //nolint:bodyclose // Dial closes it.
		socket, _, err := websocket.Dial(t.Context(), h.url, &websocket.DialOptions{HTTPHeader: header})
		if err == nil {
			_ = socket.CloseNow()
		}
		request := must(http.NewRequest(http.MethodGet, "http"+h.url[2:], nil))
		request.Header = header
		response := must(http.DefaultClient.Do(request)) //nolint:bodyclose // on the next line
		response.Body.Close()
		if (err == nil) != allowed || (response.StatusCode == http.StatusOK) != allowed {
			t.Errorf("%s: the socket gives %v and the list %s", origin, err, response.Status)
		}
	}
	if h.allowsOrigin("http://page.example:8642", &http.Request{Host: "page.example:8642"}) {
		t.Error("a page that points its own name at the host is let in")
	}
}

func TestAMatchIDIsNoPath(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	ids := []string{"../up", "a/b", `c:\d`, "nul\x00\x1b[2J"}
	for _, id := range ids {
		h.join(wire.Join{MatchID: id})
	}
	h.Close()
	files := must(os.ReadDir(h.options.Dir))
	for _, file := range files {
		if !regexp.MustCompile(`^match-\d{8}-\d{6}-\w{6}\.(rep|json)$`).MatchString(file.Name()) {
			t.Errorf("the host wrote %q", file.Name())
		}
	}
	if beside := must(os.ReadDir(filepath.Dir(h.options.Dir))); len(files) != 2*len(ids) || len(beside) != 1 {
		t.Errorf("the host wrote %v, and %v is beside its folder", files, beside)
	}
}

func TestAFailingMatchLeavesTheOthers(t *testing.T) {
	t.Parallel()
	h := host(t, duel(100), HostOptions{Rate: 10, Extend: func(id string, _ *feed.Hub) func(*sim.World) {
		if id == "stillborn" {
			panic("at once")
		}
		return func(w *sim.World) {
			if id == "doomed" && w.Tick() == 20 {
				panic("later")
			}
		}
	}})
	sound := start(t, h.url, ClientOptions{})
	for _, id := range []string{"stillborn", "doomed"} {
		if e, ok := errors.AsType[*wire.Error](<-start(t, h.url+"?match="+id, ClientOptions{}).done); !ok ||
			e.Code != wire.Failed {
			t.Errorf("%s: the client ended with %v", id, e)
		}
	}
	if s, err := sound.wait(t), h.Close(); s.Last != 100 || err == nil || !strings.Contains(err.Error(), "at once") {
		t.Errorf("the sound match came to tick %d, and the host closed with %v", s.Last, err)
	}
	lengths := map[int64]bool{}
	for _, path := range h.replays() {
		r := must(replay.Open(path))
		lengths[r.Ticks()] = r.Damage() == nil
		r.Close()
	}
	if fmt.Sprint(lengths) != "map[20:false 100:true]" {
		t.Errorf("the replays' lengths, and whether they are whole: %v", lengths)
	}
}

func TestAMatchThatCannotRecordSaysSo(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{}, impatient)
	must(0, os.Remove(h.options.Dir))
	h.refuses(wire.Join{}, wire.Failed, "the host's log says why")
	if err := h.Close(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the host closed with %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for says, o := range map[string]HostOptions{
		"cannot wait for 3": {Players: 3}, "one token for each": {Tokens: []string{"a"}},
		"of its own": {Tokens: []string{"a", "a"}},
		"rate of -1": {Rate: -1}, "delay of 301": {InputDelay: 301},
		"without a scheme": {Origins: []string{"http://a"}},
	} {
		if _, err := NewHost(duel(0), o); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v gives %v", o, err)
		}
	}
	if NewClient("", ClientOptions{}).Order(order.Order{Kind: order.Move}) == nil {
		t.Error("a client takes an invalid order")
	}
}
