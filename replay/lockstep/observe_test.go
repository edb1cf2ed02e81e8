package lockstep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func claim(p *wiretest.Peer, topic string) {
	p.Send(wire.ClientMessage{Type: wire.TypeClaim, Claim: &wire.Claim{Topic: topic}})
}

// next returns the next value of a topic.
func next[T any](p *wiretest.Peer, topic string) (value T) {
	for {
		if f := p.Await(wire.TypeFeed).Feed; f.Topic == topic {
			must(0, json.Unmarshal(f.Value, &value))
			return value
		}
	}
}

func heap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestObserversChangeNothing(t *testing.T) {
	const ticks, bulk = 200, 256 << 10
	observers := sized(10, 100)
	s := scene("battle", 20, ticks)
	alone := host(t, s, HostOptions{Rate: maxRate})
	start(t, alone.url, ClientOptions{}).wait(t)

	// Were they kept for the observer that never reads, these would take 100 MB.
	big := feed.Encoding[uint32]{Append: func(b []byte, tick uint32) ([]byte, error) {
		return append(b, bytes.Repeat([]byte{byte(tick)}, bulk)...), nil
	}}
	bulky := []feed.Topic[uint32]{
		{
			Name:     "newest",
			Delivery: feed.Newest,
			Encoding: big,
		}, {Name: "droppable", Delivery: feed.Droppable, Encoding: big},
	}
	var before, after atomic.Uint64
	watched := host(t, s, HostOptions{Rate: 20, Players: 1, Extend: func(_ string, hub *feed.Hub) func(*sim.World) {
		for _, topic := range bulky {
			must(0, topic.Declare(hub))
		}
		return func(w *sim.World) {
			for _, topic := range bulky {
				must(0, topic.Publish(hub, feed.Everyone, w.Tick()))
			}
			if w.Tick() == 1 {
				before.Store(heap())
			} else if w.Tick() == ticks {
				after.Store(heap())
			}
		}
	}})
	deaf, _ := watched.join(wire.Join{Role: wire.Observer, Claims: []wire.Claim{
		{Topic: "newest", Binary: true}, {Topic: "droppable", Binary: true},
		{Topic: "piece"}, {Topic: "events"}, {Topic: "hash"}}})
	var readers sync.WaitGroup
	for i := range observers - 1 {
		c, hashes := feed.NewClient(watched.url, feed.ClientOptions{}), 0
		c.ClaimTable([]string{"unit:x/1,z/1,health", "weapon@200ms", "side"}[i%3], func(feed.Update[feed.Table]) {})
		feed.HashTopic.Claim(c, func(feed.Update[wire.Hash]) { hashes++ })
		readers.Go(func() {
			if err := c.Run(t.Context()); err != nil || hashes != ticks+1 {
				t.Errorf("an observer got %d hashes, and ended with %v", hashes, err)
			}
		})
	}
	wiretest.Until(t, "all are there", func() bool { return watched.matches()[0].Observers == observers })
	start(t, watched.url, ClientOptions{}).wait(t)
	readers.Wait()
	_ = deaf.Socket.CloseNow()
	agree(t, alone.replay(), watched.replay())
	growth := int64(after.Load()-before.Load()) >> 20
	t.Logf("the heap grew by %d MB", growth)
	if growth > 20 {
		t.Error("that is not bounded")
	}
}

func TestASideSeesOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), stepped, impatient)
	player := h.joinHalted(wire.Join{PlayerToken: "t", Quiet: true})
	// Unit 5 is an enemy in sight. Units 3 and 4 are far away.
	at := h.offers[0].Setup.Units[0].At
	player.Say(fmt.Sprintf(`{"type":"order","order":{"Kind":5,"Name":"jackal","Side":1,"SpawnAt":{"X":%d,"Z":%d}}}`,
		at.X, at.Z+100<<16))
	step(player, 20)
	own := h.joinHalted(wire.Join{Role: wire.Observer, PlayerToken: "t"})
	all := h.joinHalted(wire.Join{Role: wire.Observer})
	for topic, want := range map[string]string{
		"unit:x,health": "[1 2 5]", "unit:x,goalX": "[1 2]", "unit": "[1 2]",
		"side": "[0]", "weapon": "[1:0 2:0]", "world": "[0]",
	} {
		for _, p := range []*wiretest.Peer{player, own} {
			claim(p, topic)
			var ids []string
			for _, row := range next[[]map[string]json.RawMessage](p, topic) {
				ids = append(ids, strings.Trim(string(row["id"]), `"`))
				if row["seen"] != nil || row["combatRngState"] != nil {
					t.Errorf("%s gives a side %v", topic, row)
				}
			}
			if fmt.Sprint(ids) != want {
				t.Errorf("%s gives a side the rows %v; want %s", topic, ids, want)
			}
		}
	}
	for _, topic := range []string{"unit:seen", "world:combatRngState", "feature"} {
		claim(own, topic)
		own.Refused(wire.Forbidden, "may not see")
	}
	own.Say(`{"type":"feed","feed":{"topic":"focus","value":{"unit":3}}}`)
	own.Refused(wire.NotFound, "no unit[3] to see")
	claim(all, "unit:seen")
	if len(next[[]struct{}](all, "unit:seen")) != 5 {
		t.Error("an observer without a seat must see every unit")
	}
	h.refuses(wire.Join{Role: wire.Observer, PlayerToken: "stranger"}, wire.Forbidden, "no seat has that token")
}

func TestASideHearsOnlyOfItsOwn(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), stepped, impatient)
	topics := []wire.Claim{{Topic: "orders"}, {Topic: "events"}}
	first := h.joinHalted(wire.Join{Quiet: true, PlayerToken: "t"})
	own := h.joinHalted(wire.Join{Role: wire.Observer, PlayerToken: "t", Claims: topics})
	all := h.joinHalted(wire.Join{Role: wire.Observer, Claims: topics})
	second, _ := h.join(wire.Join{})
	// Neither can cloak, so each order gives an event.
	second.Say(`{"type":"order","order":{"Kind":15,"UnitIDs":[3]}}`)
	if next[[]struct{ UnitIDs []int }](all, "orders")[0].UnitIDs[0] != 3 ||
		next[[]feed.Event](all, "events")[0].Unit != 3 {
		t.Error("an observer without a seat must hear of every side")
	}
	first.Say(`{"type":"order","order":{"Kind":15,"UnitIDs":[1]}}`)
	if next[[]struct{ UnitIDs []int }](own, "orders")[0].UnitIDs[0] != 1 ||
		next[[]feed.Event](own, "events")[0].Unit != 1 {
		t.Error("a side hears of another")
	}
}

func TestObserversCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{NoObservers: true}, impatient)
	h.refuses(wire.Join{Role: wire.Observer}, wire.Forbidden, "no observers")
	p, _ := h.join(wire.Join{Role: wire.Spectator, Claims: []wire.Claim{{Topic: "unit"}}})
	p.Refused(wire.Forbidden, "no observers")
	host(t, duel(0), HostOptions{}).refuses(wire.Join{Role: wire.Observer, MatchID: "typo"},
		wire.NotFound, `no match "typo"`)
}

func TestObserversHearOfADesync(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Players: 1, Rate: 10})
	p := h.joinHalted(wire.Join{Role: wire.Observer, Claims: []wire.Claim{{Topic: "desync"}}})
	<-start(t, h.url, ClientOptions{Pokes: pokes("13:unit[1].health=1")}).done
	if d := next[feed.Desync](p, "desync"); d.Client != "seat 0" || d.Tick != 13 || d.Hash == d.HostHash {
		t.Errorf("the observer heard %+v", d)
	}
	go p.Drain()
	wiretest.Until(t, "the match is reaped, with the observer still there", func() bool {
		return len(h.matches()) == 0
	})
}

func servePlayback(t *testing.T, r *replay.Reader, rate float64) (url string, p *wiretest.Peer) {
	url = wiretest.Serve(t, must(NewPlayback(r, HostOptions{Rate: rate})))
	p, _ = wiretest.Join(t, url, wire.Join{Role: wire.Observer, Claims: []wire.Claim{{Topic: "hash"}, {Topic: "end"}}})
	return url, p
}

func recorded(t *testing.T, s *scenario.Scenario, faults ...string) *replay.Reader {
	var file bytes.Buffer
	must(s.Record(t.Context(), &file, scenario.RecordOptions{Pokes: pokes(faults...)}))
	return read(&file)
}

// played follows a playback to its end, and returns the ticks that it showed.
func played(t *testing.T, p *wiretest.Peer, r *replay.Reader) (ticks []uint32, complaints []string) {
	for {
		var hash wire.Hash
		switch m := must(p.Next()); {
		case m.Type == wire.TypeError:
			complaints = append(complaints, m.Error.Message)
		case m.Type != wire.TypeFeed:
		case m.Feed.Topic == "end" && strings.Contains(string(m.Feed.Value), "true"):
			return ticks, complaints
		case m.Feed.Topic == "hash" && json.Unmarshal(m.Feed.Value, &hash) == nil:
			ticks = append(ticks, hash.Tick)
			if hash.Hash != must(must(r.At(hash.Tick)).Hash(hash.Tick)) {
				t.Errorf("tick %d is not as it was recorded", hash.Tick)
			}
		}
	}
}

func TestPlayback(t *testing.T) {
	t.Parallel()
	r := recorded(t, scene("battle", 10, 600))
	url, p := servePlayback(t, r, minRate)
	p.Await(wire.TypeControl)
	for _, c := range []struct{ send, want wire.Control }{
		{wire.Control{Action: wire.Pause}, wire.Control{Paused: true, Rate: minRate}},
		{wire.Control{Action: wire.Seek, Tick: 590}, wire.Control{Paused: true, Rate: minRate, Tick: 590}},
		{wire.Control{Action: wire.Seek, Tick: 300}, wire.Control{Paused: true, Rate: minRate, Tick: 300}},
		{wire.Control{Action: wire.Step}, wire.Control{Paused: true, Rate: minRate, Tick: 301}},
		{wire.Control{Action: wire.Pace, Rate: maxRate}, wire.Control{Paused: true, Rate: maxRate, Tick: 301}},
	} {
		// The first pause may come a tick late.
		if got := p.Control(c.send); *got != c.want && (c.send.Action != wire.Pause || !got.Paused) {
			t.Errorf("%+v gives %+v", c.send, *got)
		}
	}
	p.Say(`{"type":"control","control":{"action":"seek","tick":601}}`)
	p.Refused(wire.NotFound, "601")
	p.Say(`{"type":"control","control":{"action":"resume"}}`)
	if ticks, complaints := played(t, p, r); len(ticks) < 299 || ticks[len(ticks)-299] != 302 || complaints != nil {
		t.Errorf("it played the ticks %v, and said %q", ticks, complaints)
	}
	p.Say(`{"type":"control","control":{"action":"seek","tick":599}}`)
	if next[feed.End](p, "end").Over || !next[feed.End](p, "end").Over {
		t.Error("a seek must take the end back, and the playback go on")
	}
	if _, err := NewClient(url, ClientOptions{}).Run(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "use watch") {
		t.Errorf("a player gets %v", err)
	}
}

func TestPlaybackShowsNoStateThatWasNotRecorded(t *testing.T) {
	t.Parallel()
	r := recorded(t, scene("battle", 10, 40), "10:unit[1].health=1")
	_, p := servePlayback(t, r, maxRate)
	ticks, _ := played(t, p, r)
	if !slices.Equal(ticks, []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 40}) {
		t.Errorf("it played the ticks %v", ticks)
	}
	p.Say(`{"type":"control","control":{"action":"seek","tick":20}}`)
	for e := p.Await(wire.TypeError).Error; e.About != wire.TypeControl; e = p.Await(wire.TypeError).Error {
	}
	if at := p.Control(wire.Control{Action: wire.Pause}).Tick; at != 40 {
		t.Errorf("a seek that fails leaves the playback at tick %d", at)
	}
}

func TestPlaybackCrossesAResync(t *testing.T) {
	t.Parallel()
	s := scene("battle", 10, 30)
	whole := recorded(t, s)
	var file bytes.Buffer
	w, script := must(s.NewWorld()), s.Player()
	for w.Tick() < 5 {
		w.Step(script.Orders(w))
	}
	recorder := must(replay.NewRecorder(&file, whole.Header(), 5, w.State()))
	for w.Tick() < 30 {
		w.Step(nil)
		if w.Tick() == 27 {
			must(0, recorder.Resync(27, w.State()))
		} else if w.Tick() < 8 || w.Tick() > 27 {
			must(0, recorder.Record(nil, w.State()))
		}
	}
	must(0, recorder.Finish(w.State()))
	_, p := servePlayback(t, read(&file), maxRate)
	if ticks, complaints := played(t, p,
		whole); !slices.Equal(ticks, []uint32{5, 6, 7, 27, 28, 29, 30}) || complaints != nil {
		t.Errorf("it played the ticks %v, and said %q", ticks, complaints)
	}
}
