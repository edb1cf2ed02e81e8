package feed_test

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// timedHub is a hub on the fake clock of synctest, so that tests can tell exactly when it sends what.
type timedHub struct {
	*feed.Hub
	t     *testing.T
	world *sim.World
}

func withTimedHub(t *testing.T, test func(t *testing.T, h *timedHub)) {
	w := must(must(scenario.Scene("idle", scenario.Options{Game: builtin(), Units: 4})).NewWorld())
	synctest.Test(t, func(t *testing.T) { test(t, &timedHub{must(feed.NewHub(open{w})), t, w}) })
}

// observe attaches an observer with one claim, and returns it and its values.
func (h *timedHub) observe(topic string) (*feed.Observer, chan *wire.Feed) {
	o, values := h.Attach(-1), make(chan *wire.Feed, 1000)
	o.Handle(&wire.ClientMessage{Type: wire.TypeClaim, Claim: &wire.Claim{Topic: topic}})
	go func() {
		for {
			data, _, err := o.Next(h.t.Context())
			if err != nil {
				return
			}
			if m := must(wire.DecodeServer(data)); m.Feed != nil {
				values <- m.Feed
			}
		}
	}()
	synctest.Wait()
	return o, values
}

func (h *timedHub) follow(f feed.Focus) chan *wire.Feed {
	o, lanes := h.observe(feed.LaneTopic.Name)
	focus := wire.Feed{Topic: feed.FocusTopic.Name, Value: must(json.Marshal(f))}
	o.Handle(&wire.ClientMessage{Type: wire.TypeFeed, Feed: &focus})
	synctest.Wait()
	return lanes
}

// march sends a unit far away, and runs until it is well under way. No time passes.
func (h *timedHub) march(unit uint32) {
	goal := fixed.Vec2{X: 3000 * fixed.One, Z: 3000 * fixed.One}
	h.world.Step([]order.Order{{Kind: order.Move, UnitIDs: []uint32{unit}, Target: goal}})
	for range 20 {
		h.world.Step(nil)
	}
}

// step lets some time pass, runs a tick, and waits until the observers have all that is due.
func (h *timedHub) step(after time.Duration) {
	time.Sleep(after)
	h.world.Step(nil)
	h.Update(false)
	synctest.Wait()
}

func TestTheLaneIsSilentWhileItsUnitStands(t *testing.T) {
	withTimedHub(t, func(t *testing.T, h *timedHub) {
		lanes := h.follow(feed.Focus{Unit: 1, Radius: 5000 * fixed.One})
		next := func() (lane feed.Lane) {
			must(0, json.Unmarshal((<-lanes).Value, &lane))
			return lane
		}
		first := next()
		h.march(4)
		h.step(time.Second)
		if len(lanes) > 0 {
			t.Error("the lane speaks when only a neighbour moves")
		}
		h.march(1)
		h.step(time.Second)
		if next().Unit == first.Unit {
			t.Error("the lane does not follow its unit")
		}
	})
}

func TestTheLanesIntervalIsClamped(t *testing.T) {
	for asked, interval := range map[int]int64{1: 16, 50: 50, 3_600_000: 200} {
		withTimedHub(t, func(t *testing.T, h *timedHub) {
			h.march(1)
			lanes := h.follow(feed.Focus{Unit: 1, IntervalMs: asked})
			for len(lanes) < 3 && h.world.Tick() < 1000 {
				h.step(2 * time.Millisecond)
			}
			first, second, third := (<-lanes).Sent, (<-lanes).Sent, (<-lanes).Sent
			want(t, "the gaps in ms", []int64{second - first, third - second}, interval, interval)
		})
	}
}

func TestRateCaps(t *testing.T) {
	withTimedHub(t, func(t *testing.T, h *timedHub) {
		capped := feed.Topic[int]{Name: "capped", Delivery: feed.Newest, Interval: 200 * time.Millisecond}
		must(0, capped.Declare(h.Hub))
		h.march(1)
		_, values := h.observe("capped")
		_, tables := h.observe("unit:x,z@200ms")
		start := h.world.Tick()
		for n := range 30 { // 330 ms
			must(0, capped.Publish(h.Hub, feed.Everyone, n))
			h.step(11 * time.Millisecond)
		}
		time.Sleep(time.Second)
		h.Update(false)
		synctest.Wait()
		var got []string
		for len(values) > 0 {
			got = append(got, string((<-values).Value))
		}
		var ticks []uint32
		for len(tables) > 0 {
			ticks = append(ticks, (<-tables).Tick-start)
		}
		want(t, "the values", got, "0", "18", "29")
		want(t, "the ticks of the tables", ticks, 0, 19, 30)
	})
}

func TestTimestamps(t *testing.T) {
	st := newStage(t, "idle")
	stamped := feed.Topic[int]{Name: "stamped", Delivery: feed.Newest, Stamped: true}
	declare(st, stamped)
	o := st.observe()
	values, _ := listen(o, stamped)
	blasts, _ := listen(o, blast)
	o.sync()
	began := time.Now().Truncate(time.Millisecond)
	publish(st, stamped, 1)
	publish(st, blast, 1)
	if sent := wiretest.Receive(t, values).Sent; sent.Before(began) || sent.After(time.Now()) {
		t.Errorf("an update is stamped %v", sent)
	}
	if !wiretest.Receive(t, blasts).Sent.IsZero() {
		t.Error("a topic that is not stamped has a time")
	}
}
