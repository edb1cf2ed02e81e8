package desync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/capture"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// capturePair is the work of comparing two wire captures.
type capturePair struct {
	sides  [2]*capture.Capture
	shared []uint32 // the ticks for which both have a hash
	report *Report
}

func diffCaptures(a, b *input, o Options) (*Report, error) {
	c := capturePair{report: &Report{Result: Same, Finding: noFinding()}}
	r := c.report
	for i, in := range []*input{a, b} {
		if in.Reader != nil {
			continue
		}
		read, err := capture.Read(in.path, in.data)
		if err != nil {
			return nil, err
		}
		run := [2]*Run{&r.A, &r.B}[i]
		c.sides[i] = read
		*run = Run{Path: in.path, First: read.Ticks[0], Last: read.Ticks[len(read.Ticks)-1]}
		if read.Damage != nil {
			run.Damage = read.Damage.Error()
		}
	}
	switch {
	case c.sides[0] == nil || c.sides[1] == nil:
		return nil, fmt.Errorf("of %s and %s, one is a replay and one a wire capture; give two of a kind",
			a.path, b.path)
	case o.EngineA != nil || o.EngineB != nil:
		return nil, errors.New("wire captures cannot be run again, so an engine is of no use")
	}
	if err := c.compare(o.Tick); err != nil {
		return nil, err
	}
	if join := cmp.Or(c.sides[0].Join, c.sides[1].Join); join != nil && r.Tick != nil {
		r.clock = (&replay.Header{TicksPerSecond: join.TickRate}).Clock(*r.Tick)
	}
	return r, nil
}

func (c *capturePair) compare(only *uint32) error {
	r, a, b := c.report, c.sides[0], c.sides[1]
	c.shared = slices.DeleteFunc(slices.Clone(a.Ticks), func(tick uint32) bool {
		_, shared := b.Hashes[tick]
		return !shared || only != nil && tick != *only
	})
	switch {
	case len(c.shared) == 0 && only != nil:
		return fmt.Errorf("the two do not both have a hash or a snapshot of tick %d", *only)
	case len(c.shared) == 0:
		return fmt.Errorf("the two have no tick in common: %s holds ticks %d to %d, and %s ticks %d to %d",
			r.A.Path, r.A.First, r.A.Last, r.B.Path, r.B.First, r.B.Last)
	}
	c.compareSetup()
	course := c.scan(only == nil)
	r.Tick = only
	r.asked = only != nil
	r.LastSame = course.lastSame
	r.TicksSame = course.ticksSame
	first := course.first()
	if first == nil {
		return c.conclude()
	}
	if first == course.orders {
		orderStreams{c.orders, describeEncoded}.compare(r, first.tick)
	}
	r.Result = Diverged
	r.Cause = cmp.Or(r.Cause, CauseState)
	r.Tick = &first.tick
	if len(c.shared) > 1 {
		r.Afterwards = &course.Aftermath
	}
	if course.states != nil {
		c.examine(course.states.tick, &course.Aftermath)
	}
	return nil
}

func (c *capturePair) compareSetup() {
	r, a, b := c.report, c.sides[0].Join, c.sides[1].Join
	if a == nil || b == nil {
		return
	}
	for _, d := range []replay.Difference{
		{What: "seed", A: fmt.Sprint(a.Seed), B: fmt.Sprint(b.Seed)},
		{What: "tickRate", A: fmt.Sprint(a.TickRate), B: fmt.Sprint(b.TickRate)},
	} {
		if d.A != d.B {
			r.Result = Diverged
			r.Cause = CauseSetup
			r.Inputs = append(r.Inputs, d)
		}
	}
}

func (c *capturePair) conclude() error {
	r, a, b := c.report, c.sides[0], c.sides[1]
	if r.Result == Diverged || r.asked {
		return nil
	}
	if damage := cmp.Or(a.Damage, b.Damage); damage != nil {
		return fmt.Errorf("%w; the two agree up to tick %d", damage, *r.LastSame)
	}
	if r.A.Last != r.B.Last && !a.Lone && !b.Lone {
		r.Result = Prefix
	}
	return nil
}

// orders returns a side's orders as JSON, if both saw the whole tick.
func (c *capturePair) orders(side int, tick uint32) (encoded []string) {
	orders, complete := c.sides[side].Orders(tick)
	if _, other := c.sides[1-side].Orders(tick); !complete || !other {
		return nil
	}
	for _, o := range orders {
		text, _ := o.MarshalJSON() // it came from JSON or from a checked frame
		encoded = append(encoded, string(text))
	}
	return encoded
}

func describeEncoded(text string) string {
	var o order.Order
	if o.UnmarshalJSON([]byte(text)) != nil {
		return text
	}
	return o.String()
}

func (c *capturePair) scan(withOrders bool) *course {
	course, whole := new(course), new(overlap)
	var differing []uint32
	for _, tick := range append(c.sides[0].OrderTicks(), c.sides[1].OrderTicks()...) {
		if withOrders && !slices.Equal(c.orders(0, tick), c.orders(1, tick)) {
			differing = append(differing, tick)
		}
	}
	if len(differing) > 0 {
		course.Orders = new(slices.Min(differing))
	}
	for _, tick := range c.shared {
		if course.Orders != nil && *course.Orders <= tick {
			course.orders = &spot{whole, *course.Orders}
		}
		f, compared := c.difference(tick)
		same := c.sides[0].Hashes[tick] == c.sides[1].Hashes[tick] && len(f.Changes) == 0
		// kbot's hash sees only a part of its state, so it cannot show a difference gone.
		if !same || compared || course.states == nil {
			course.note(spot{whole, tick}, same)
		}
	}
	if course.Orders != nil {
		course.orders = &spot{whole, *course.Orders}
	}
	return course
}

// difference compares the snapshots of a tick, if both have one.
func (c *capturePair) difference(tick uint32) (f Finding, compared bool) {
	f = noFinding()
	a, b := c.sides[0].Snapshots[tick], c.sides[1].Snapshots[tick]
	if a == nil || b == nil {
		f.remark = "The two do not both hold a snapshot of that tick, only its hash."
		return f, false
	}
	changes, whole := capture.Diff(a, b)
	f.Labels = make(map[string]string)
	for _, change := range changes {
		f.Changes = append(f.Changes, Change{
			Path: strings.Trim(change.Row+"."+change.Field, "."), row: change.Row, field: change.Field,
			A: Value{change.A.Raw, change.A.Text, change.A.Word}, B: Value{change.B.Raw, change.B.Text, change.B.Word},
		})
		if change.Field != "" {
			f.Fields = append(f.Fields, change.Column)
		}
		if change.Row != "" {
			f.Rows, f.Labels[change.Row] = append(f.Rows, change.Row), change.Label
		}
	}
	f.Fields, f.Rows = unique(f.Fields), unique(f.Rows)
	switch {
	case len(changes) == 0:
		f.remark = "The snapshots agree, so the difference lies in what they leave out."
	case whole && (a.State != nil || b.State != nil):
		f.remark = "These keys describe only a part of the state. Two replays would give all of the difference."
	case whole:
		f.Exact, f.remark = true, "That is the whole difference between the snapshots."
	default:
		f.remark = "A backstop snapshot leaves out cob and runtimeRng, so those were not compared."
	}
	return f, true
}

// examine fills in the report from the first snapshots that differ.
func (c *capturePair) examine(from uint32, after *Aftermath) {
	r := c.report
	for _, tick := range c.shared[slices.Index(c.shared, from):] {
		f, compared := c.difference(tick)
		if tick == *r.Tick {
			r.Finding = f
		}
		if !compared {
			continue
		}
		after.Spread = append(after.Spread, Sample{tick, len(f.Fields)})
		if r.plan == nil && len(f.Changes) > 0 {
			r.plan = drawSnapshot(c.sides[0].Snapshots[tick], f.Rows)
			if tick != *r.Tick {
				r.Later = &Later{tick, f}
			}
		}
	}
}

func drawSnapshot(s *wire.Snapshot, differing []string) *page.Map {
	m := &page.Map{Tick: s.Tick}
	for _, u := range s.Units {
		name := fmt.Sprintf("units[%d]", u.ID)
		m.Spots = append(m.Spots, page.Spot{
			Name: name, Label: u.Name, X: float64(u.X) / fixedOne, Z: float64(u.Z) / fixedOne,
			Side: int(uint8(u.Side)), Differs: slices.Contains(differing, name),
		})
	}
	return m
}
