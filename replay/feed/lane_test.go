package feed_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func (o *observer) follow(f feed.Focus) chan feed.Update[feed.Lane] {
	lanes, _ := listen(o, feed.LaneTopic)
	must(0, feed.FocusTopic.Send(o.Client, f))
	return lanes
}

func TestTheLaneHasTheNearestInsideTheRadius(t *testing.T) {
	st := newStage(t, "idle")
	units := wiretest.Receive(t, st.observe().table("unit:x,z")).Value
	distance := func(id uint32) float64 {
		x, z := units.Column("x"), units.Column("z")
		return math.Hypot(float64(x[id-1]-x[0]), float64(z[id-1]-z[0])) / fixed.One
	}
	for _, radius := range []fixed.Num{0, 100, 5000} {
		var all, got []float64
		for id := uint32(2); id <= 30; id++ {
			if distance(id) <= float64(radius) {
				all = append(all, distance(id))
			}
		}
		for _, c := range wiretest.Receive(t,
			st.observe().follow(feed.Focus{Unit: 1, Radius: radius * fixed.One})).Value.Near {
			got = append(got, distance(c.ID))
		}
		slices.Sort(all)
		want(t, "the distances", got, all[:min(len(all), 12)]...)
	}
}

func TestTheLaneMovesContactsButAddsNone(t *testing.T) {
	table := feed.Table{
		Fields: []state.Field{{Name: "x"}, {Name: "health"}},
		IDs: []state.ID{
			state.RootID(1), state.RootID(2), state.RootID(4),
		}, Columns: [][]int64{{10, 20, 40}, {7, 8, 9}},
	}
	moved := table.Move(feed.Lane{
		Unit: feed.Contact{ID: 1, X: 11},
		Near: []feed.Contact{{ID: 3, X: 31}, {ID: 4, X: 41}},
	})
	const rows = `[{"id":1,"x":11,"health":7},{"id":2,"x":20,"health":8},{"id":4,"x":41,"health":9}]`
	if got := string(must(json.Marshal(moved))); got != rows || table.Column("x")[0] != 10 {
		t.Errorf("the table is %s, and the old one %v", got, table.Columns)
	}
}

func TestBinaryAndJSONSayTheSame(t *testing.T) {
	st := newStage(t, "battle")
	st.step(40)
	for _, topic := range []string{"unit", "piece", "unit:x/8,z/0.25,heading/5,health/10", "projectile"} {
		plain, _ := listen(st.observe(), feed.Topic[json.RawMessage]{Name: topic})
		if a, b := must(json.Marshal(wiretest.Receive(t, st.observe().table(topic)).Value)), wiretest.Receive(t,
			plain).Value; string(a) != string(b) {
			t.Errorf("%s is %.200s in binary, and %.200s in JSON", topic, a, b)
		}
	}
}
