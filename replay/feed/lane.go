package feed

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The limits of the fast lane.
const (
	minLaneMs     = 16
	maxLaneMs     = 200
	maxNeighbours = 12
)

// The fast lane follows one unit closely, while a slow claim on the table covers
// the rest. An observer sends a [Focus] and claims LaneTopic. The lane is silent
// while the unit stands still, is out of sight or is gone.
var (
	FocusTopic = Topic[Focus]{Name: "focus", State: true, Delivery: Newest}
	LaneTopic  = Topic[Lane]{Name: "lane", State: true, Delivery: Newest, Stamped: true, Encoding: Struct(
		Field(contact, func(l *Lane) *Contact { return &l.Unit }),
		Field(Array(contact), func(l *Lane) *[]Contact { return &l.Near }))}

	contact = Struct(
		Field(Int[uint32](32), func(c *Contact) *uint32 { return &c.ID }),
		Field(Int[fixed.Num](32), func(c *Contact) *fixed.Num { return &c.X }),
		Field(Int[fixed.Num](32), func(c *Contact) *fixed.Num { return &c.Y }),
		Field(Int[fixed.Num](32), func(c *Contact) *fixed.Num { return &c.Z }),
		Field(Angle(16), func(c *Contact) *fixed.Angle { return &c.Heading }))
	laneFields = []string{"x", "y", "z", "heading"}
)

// Focus says what the fast lane follows.
type Focus struct {
	Unit       uint32    `json:"unit"` // 0 stops it
	Radius     fixed.Num `json:"radius"`
	IntervalMs int       `json:"intervalMs"` // the least time between updates, clamped to 16 to 200
}

// Lane is the followed unit, and the 12 nearest others within the radius.
type Lane struct {
	Unit Contact   `json:"unit"`
	Near []Contact `json:"near"` // nearest first
}

// Contact is where a unit is.
type Contact struct {
	ID      uint32      `json:"id"`
	X       fixed.Num   `json:"x"`
	Y       fixed.Num   `json:"y"`
	Z       fixed.Num   `json:"z"`
	Heading fixed.Angle `json:"heading"`
}

// Move returns a table of units with the lane's contacts at their new places. It
// never adds or removes a row: only the table's own updates do.
func (t Table) Move(l Lane) Table {
	t.Columns = slices.Clone(t.Columns)
	for f := range t.Fields {
		axis := slices.Index(laneFields, t.Fields[f].Name)
		if axis < 0 {
			continue
		}
		t.Columns[f] = slices.Clone(t.Columns[f])
		for _, c := range append([]Contact{l.Unit}, l.Near...) {
			if i, found := slices.BinarySearch(t.IDs, state.RootID(c.ID)); found {
				t.Columns[f][i] = [...]int64{int64(c.X), int64(c.Y), int64(c.Z), int64(c.Heading)}[axis]
			}
		}
	}
	return t
}

// lane is the state of one observer's fast lane.
type lane struct {
	Focus
	interval time.Duration
	query    query
	visible  func(state.ID) bool
	last     Contact // the followed unit in the last update
	sent     time.Time
}

// setFocus points the fast lane at the unit that the JSON of a [Focus] names.
func (o *Observer) setFocus(value []byte) *wire.Error {
	var l lane
	if err := json.Unmarshal(value, &l.Focus); err != nil || l.Radius < 0 {
		return wire.Malformed.Errorf(
			`a focus is {"unit":17,"radius":32768000,"intervalMs":50}, with a raw radius that is not negative`)
	}
	l.interval = time.Duration(min(max(l.IntervalMs, minLaneMs), maxLaneMs)) * time.Millisecond
	var err error
	l.query, err = parseQuery("unit:x,y,z,heading", o.hub.schema, nil)
	if err != nil {
		return asRefusal(wire.NotFound, err)
	}
	l.visible, err = o.hub.view(o.sender.Side, "unit", laneFields)
	if err != nil {
		return asRefusal(wire.Forbidden, err)
	}
	o.lane = l
	delete(o.current, o.hub.declared[LaneTopic.Name])
	o.updateLane()
	if o.lane.last.ID != l.Unit {
		return wire.NotFound.Errorf("there is no unit[%d] to see at tick %d", l.Unit, o.hub.tick)
	}
	return nil
}

// updateLane sends the lane if its unit has moved.
func (o *Observer) updateLane() {
	l, id := &o.lane, state.RootID(o.lane.Unit)
	if l.Unit == 0 {
		return
	}
	s := o.hub.world.State()
	i, found := s.Find(l.query.table, id)
	if !found || !l.visible(id) || l.contact(s, i) == l.last {
		return
	}
	l.last, l.sent = l.contact(s, i), time.Now()
	// The encoding holds any lane, so this cannot fail.
	_ = LaneTopic.publish(o.hub, Only(o.sender.ID), Lane{l.last, l.neighbours(s)})
}

// contact reads row i of the table of units.
func (l *lane) contact(s state.Snapshot, i int) Contact {
	row, f := s.Row(l.query.table, i), l.query.fields
	return Contact{s.Schema[l.query.table].ID(row).Root(),
		fixed.Num(f[0].Get(row)), fixed.Num(f[1].Get(row)), fixed.Num(f[2].Get(row)), fixed.Angle(f[3].Get(row))}
}

// neighbours returns the nearest visible units within the radius, nearest first.
func (l *lane) neighbours(s state.Snapshot) []Contact {
	offset := func(c Contact) fixed.Vec2 { return fixed.Vec2{X: c.X - l.last.X, Z: c.Z - l.last.Z} }
	square := func(v fixed.Vec2) int64 { return int64(v.X)*int64(v.X) + int64(v.Z)*int64(v.Z) }
	near := []Contact{}
	for i := range s.Len(l.query.table) {
		if c := l.contact(s, i); c.ID != l.Unit && offset(c).Within(l.Radius) && l.visible(state.RootID(c.ID)) {
			near = append(near, c)
		}
	}
	slices.SortStableFunc(near, func(a, b Contact) int { return cmp.Compare(square(offset(a)), square(offset(b))) })
	return slices.Clone(near[:min(len(near), maxNeighbours)])
}
