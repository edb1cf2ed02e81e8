package feed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

func want[T comparable](t *testing.T, what string, got []T, values ...T) {
	t.Helper()
	if !slices.Equal(got, values) {
		t.Errorf("%s: got %v; want %v", what, got, values)
	}
}

func TestAnObserverGetsOnlyItsClaims(t *testing.T) {
	st := newStage(t, "battle")
	p, _ := wiretest.Join(t, st.url, wire.Join{Role: wire.Observer, Claims: []wire.Claim{{Topic: "blast"}}})
	p.Await(wire.TypeClaimed)
	st.step(10)
	publish(st, score, 1)
	publish(st, blast, 2)
	for _, m := range p.UpTo(wire.TypeFeed) {
		if m.Type != wire.TypeControl && (m.Feed == nil || m.Feed.Topic != "blast" || m.Feed.Tick != 10) {
			t.Errorf("the observer got %+v", m)
		}
	}
}

func TestStateIsAnsweredAndEventsAreNotReplayed(t *testing.T) {
	st := newStage(t, "battle")
	st.step(3)
	publish(st, score, 1, 2)
	publish(st, blast, 1, 2)
	o := st.observe()
	scores, _ := listen(o, score)
	blasts, _ := listen(o, blast)
	orders, _ := listen(o, feed.OrdersTopic)
	clocks, _ := listen(o, feed.ClockTopic)
	units := o.table("unit:health")
	want(t, "the state", sofar(o, scores), 2)
	want(t, "the clock", sofar(o, clocks), feed.Clock{Tick: 3, Paused: true, Rate: 1, Last: 900})
	if u := wiretest.Receive(t, units); u.Tick != 3 || len(u.Value.IDs) != 30 || len(orders) > 0 {
		t.Errorf("the table is %+v, and %d orders are replayed", u, len(orders))
	}
	publish(st, blast, 3)
	want(t, "the events", sofar(o, blasts), 3)
	again, _ := listen(o, blast)
	want(t, "a second claim on the events", sofar(o, again))
}

func TestTheLastReleaseStopsATopic(t *testing.T) {
	st := newStage(t, "idle")
	o := st.observe()
	first, releaseFirst := listen(o, blast)
	second, releaseSecond := listen(o, blast)
	releaseFirst()
	releaseFirst()
	o.sync()
	publish(st, blast, 1)
	want(t, "a released claim", sofar(o, first))
	want(t, "the claim that stands", sofar(o, second), 1)
	releaseSecond()
	o.sync()
	if blast.Claimed(st.hub) {
		t.Error("the host still has the claim")
	}
}

// mockHost hands the test each connection, to play the host's part on.
func mockHost(t *testing.T) (url string, sockets chan *websocket.Conn) {
	t.Parallel()
	sockets = make(chan *websocket.Conn, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sockets <- must(websocket.Accept(w, r, nil))
	}))
	t.Cleanup(server.Close)
	return server.URL, sockets
}

func hear(t *testing.T, socket *websocket.Conn) string {
	_, data, err := socket.Read(t.Context())
	m := must(wire.DecodeClient(must(data, err)))
	if m.Join != nil {
		return fmt.Sprint("join ", m.Join.Claims)
	}
	return fmt.Sprint(m.Type, " ", m.Claim.Topic)
}

func say(t *testing.T, socket *websocket.Conn, text string) {
	kind := websocket.MessageText
	if text[0] != '{' {
		kind = websocket.MessageBinary
	}
	must(0, socket.Write(t.Context(), kind, []byte(text)))
}

func TestTheHostHearsOfTheFirstClaimAndTheLastRelease(t *testing.T) {
	url, sockets := mockHost(t)
	o := newObserver(t, url, "").start()
	host := wiretest.Receive(t, sockets)
	heard := []string{hear(t, host)}
	first, releaseFirst := listen(o, score)
	heard = append(heard, hear(t, host))
	say(t, host, `{"type":"claimed","claimed":{"topic":"score","channel":1,"state":true}}`)
	say(t, host, `{"type":"feed","feed":{"topic":"score","value":5}}`)
	wiretest.Receive(t, first)
	second, releaseSecond := listen(o, score)
	if held := wiretest.Receive(t, second); held.Value != 5 {
		t.Errorf("the second claim got %+v", held)
	}
	releaseFirst()
	listen(o, blast)
	releaseSecond()
	want(t, "the host heard", append(heard, hear(t, host), hear(t, host)),
		"join []", "claim score", "claim blast", "release score")
	host.CloseRead(t.Context())
}

func TestNamesAreClearedOnReconnect(t *testing.T) {
	url, sockets := mockHost(t)
	o := newObserver(t, url, "")
	small := feed.Topic[int]{Name: "small", State: true, Encoding: feed.Int[int](8)}
	values, _ := listen(o, small)
	o.start()
	for channel := range byte(2) {
		host := wiretest.Receive(t, sockets)
		want(t, "the first message", []string{hear(t, host)}, "join [{small true}]")
		say(t, host, "\x00\x00\x00\x63") // at first never named, and then named by the last connection
		if err := wiretest.Receive(t, o.errors); !strings.Contains(err.Error(), "not named") {
			t.Error(err)
		}
		say(t, host, fmt.Sprintf(`{"type":"claimed","claimed":{"topic":"small","channel":%d}}`, channel))
		say(t, host, string([]byte{channel, 0, 0, 7}))
		want(t, "the value", []int{wiretest.Receive(t, values).Value}, 7)
		if channel == 0 {
			_ = host.CloseNow()
		} else {
			host.CloseRead(t.Context())
		}
	}
}

func TestClaimsOutliveAReconnect(t *testing.T) {
	st := newStage(t, "idle")
	proxy := wiretest.NewProxy(t, st.url, 0, 0)
	o := newObserver(t, proxy.URL, "")
	scores, _ := listen(o, score)
	lanes, _ := listen(o, feed.LaneTopic)
	must(0, feed.FocusTopic.Send(o.Client, feed.Focus{Unit: 1}))
	publish(st, score, 1)
	want(t, "a claim before connecting", sofar(o.start(), scores), 1)
	wiretest.Receive(t, lanes)

	proxy.Down(true)
	wiretest.Until(t, "the host has lost the observer", func() bool { return !score.Claimed(st.hub) })
	publish(st, score, 2, 3)
	blasts, _ := listen(o, blast)
	proxy.Down(false)
	want(t, "after the reconnect", sofar(o, scores), 3)
	wiretest.Receive(t, lanes)
	publish(st, blast, 4)
	want(t, "a claim made meanwhile", sofar(o, blasts), 4)
}

func TestAFailingListenerStopsNoOther(t *testing.T) {
	st := newStage(t, "idle")
	o := st.observe()
	blast.Claim(o.Client, func(feed.Update[int]) { panic("broken") })
	blasts, _ := listen(o, blast)
	o.sync()
	publish(st, blast, 1, 2)
	want(t, "the sound listener", sofar(o, blasts), 1, 2)
	if err := wiretest.Receive(t, o.errors); !strings.Contains(err.Error(), "broken") {
		t.Error(err)
	}
}

func TestBadClaims(t *testing.T) {
	st := newStage(t, "idle")
	o := st.observe()
	for topic, says := range map[string]string{
		"units": `did you mean "unit"?`, "clok": `did you mean "clock"?`,
		"unit:helth": `did you mean "health"?`, "zzzzzz": "the topics are",
		"clock:tick": "not a table", "unit:x,x": "twice", "unit:x/0": "positive",
		"unit:active/2": "only amounts", "unit@soon": "not an interval",
		strings.Repeat("x", 5000): "the limit is 4096",
	} {
		o.table(topic)
		if !strings.Contains(wiretest.Receive(t, o.errors).Error(), says) {
			t.Errorf("the error for %.20s does not say %s", topic, says)
		}
	}
	for i := range 65 {
		o.table(fmt.Sprintf("side@%dms", i))
	}
	if err := wiretest.Receive(t, o.errors); !strings.Contains(err.Error(), "64 topics") {
		t.Error(err)
	}
}
