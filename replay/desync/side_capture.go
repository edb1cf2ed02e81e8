package desync

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/capture"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// captureSide reads a wire capture or a lone snapshot.
func captureSide(file *Side) (*Side, error) {
	c, err := capture.Read(file.Name, file.contents())
	if err != nil {
		return nil, err
	}
	known := slices.Concat(c.Ticks, c.OrderTicks())
	slices.Sort(known)
	s := new(*file)
	s.Header, s.First, s.Last = new(replay.Header), c.Ticks[0], c.Ticks[len(c.Ticks)-1]
	s.stretches = []stretch{captureStretch{c, slices.Compact(known)}}
	s.capture, s.damage = c, c.Damage
	s.DescribeOrder = describeWireOrder
	if c.Damage != nil {
		s.Damage = c.Damage.Error()
	}
	if c.Join != nil {
		s.Header.TicksPerSecond = c.Join.TickRate
	}
	return s, nil
}

func describeWireOrder(text replay.Order) string {
	var o order.Order
	if o.UnmarshalJSON(text) != nil {
		return string(text)
	}
	return o.String()
}

// captureStretch is a wire capture. It starts at tick 0, since it may have orders from
// before its first hash. No engine can restore its states.
type captureStretch struct {
	capture *capture.Capture
	known   []uint32 // the ticks with a hash or orders, in rising order
}

func (captureStretch) First() uint32  { return 0 }
func (s captureStretch) Last() uint32 { return s.capture.Ticks[len(s.capture.Ticks)-1] }
func (captureStretch) Fresh() bool    { return false }

func (captureStretch) Schema() state.Schema                  { return nil }
func (captureStretch) Sketch(uint32) (*sketch.Sketch, error) { return nil, replay.ErrNotStored }
func (captureStretch) State(uint32) (state.Snapshot, error) {
	return state.Snapshot{}, replay.ErrNotStored
}

// Orders gives each order as JSON, if the capture heard the whole tick.
func (s captureStretch) Orders(tick uint32) (encoded []replay.Order, err error) {
	orders, complete := s.capture.Orders(tick)
	if !complete {
		return nil, replay.ErrNotStored
	}
	for _, o := range orders {
		if len(o.UnitIDs) == 0 { // [] and null are one order
			o.UnitIDs = nil
		}
		text, err := o.MarshalJSON()
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, text)
	}
	return encoded, nil
}

func (s captureStretch) Hash(tick uint32) (uint64, error) {
	if !s.holds(tick) {
		return 0, replay.ErrNotStored
	}
	return s.capture.Hashes[tick], nil
}

// Keyframes returns the ticks of which it holds more than a hash.
func (s captureStretch) Keyframes() []uint32 {
	return slices.DeleteFunc(slices.Clone(s.capture.Ticks), func(tick uint32) bool {
		return s.capture.Snapshots[tick] == nil && !s.capture.Messages[tick].HasOtherKeys()
	})
}

func (s captureStretch) after(tick uint32) uint32 {
	i, _ := slices.BinarySearch(s.known, tick+1)
	return s.known[i]
}

func (s captureStretch) holds(tick uint32) bool {
	_, hashed := s.capture.Hashes[tick]
	return hashed
}

func (s captureStretch) stored(tick uint32) (*tickState, error) {
	return &tickState{wire: &wireState{s.capture.Snapshots[tick], s.capture.Messages[tick]}}, nil
}

func (s captureStretch) recorded(tick uint32) (*tickState, error) { return s.stored(tick) }

// wireState is what a capture holds on the state of a tick.
type wireState struct {
	snapshot *capture.Snapshot // nil if there is only a hash
	messages capture.Messages
}

// compareWireStates is compareStates for two captures.
func compareWireStates(a, b *wireState, limit int) *difference {
	ofA, ofB, covers := new(tree.Node), new(tree.Node), coversHash
	if a.snapshot != nil && b.snapshot != nil {
		ofA, ofB = capture.Trees(a.snapshot, b.snapshot)
		covers = coversAll
		if a.snapshot.IsBackstop() || b.snapshot.IsBackstop() {
			covers = coversBackstop
		}
	}
	inSnapshots := !tree.Equal(ofA, ofB)
	messagesA, messagesB := capture.Matched(a.messages, b.messages)
	ofA.Children, ofB.Children = append(ofA.Children, messagesA), append(ofB.Children, messagesB)
	d := compareTrees(ofA, ofB, limit, false, "")
	d.coverage, d.Exact = covers, false
	if inSnapshots && limit > 0 {
		labelsA, labelsB := a.snapshot.Labels(), b.snapshot.Labels()
		for _, row := range d.Rows[:min(len(d.Rows), limit)] {
			d.noteLabel(row, cmp.Or(labelsA[row], labelsB[row]))
		}
	}
	switch {
	case d.coverage == coversHash:
		d.Remark = "The two do not both hold a snapshot of that tick, only its hash."
	case !inSnapshots:
		d.Remark = "The snapshots agree, so the difference lies in what they leave out."
	case d.coverage == coversBackstop:
		d.Remark = "A backstop snapshot leaves out cob and runtimeRng, so those were not compared."
	case a.snapshot.State != nil || b.snapshot.State != nil:
		d.Remark = "These keys describe only a part of the state. Two replays would give all of the difference."
	default:
		d.Exact = d.Omitted == 0
		d.Remark = "That is the whole difference between the snapshots."
	}
	d.remark(d.Remark)
	return d
}

// compareOpenings compares what two captures were told before their first hashes, and
// lists the messages that cannot be compared.
func (c *comparison) compareOpenings(a, b *capture.Capture) {
	if a.Join != nil && b.Join != nil {
		c.noteSetting("seed", fmt.Sprint(a.Join.Seed), fmt.Sprint(b.Join.Seed))
		c.noteSetting("tickRate", fmt.Sprint(a.Join.TickRate), fmt.Sprint(b.Join.TickRate))
	}
	ofA, ofB := capture.Matched(a.Opening, b.Opening)
	roots := [2]tree.Node{{Children: []tree.Node{ofA}}, {Children: []tree.Node{ofB}}}
	for _, change := range compareTrees(&roots[0], &roots[1], allChanges, false, "").Changes {
		c.noteInputs(CauseSetup, replay.Difference{What: change.Path, A: change.A.Text, B: change.B.Text})
	}
	c.noteUnmatched(letters[0], a, b)
	c.noteUnmatched(letters[1], b, a)
	c.doubtContradictions(letters[0], a, b)
	c.doubtContradictions(letters[1], b, a)
}

// doubtContradictions finds the first tick on which a capture has two states, and the other does not
// have the same two. Only one of them is compared.
func (c *comparison) doubtContradictions(letter string, own, other *capture.Capture) {
	for _, tick := range slices.Sorted(maps.Keys(own.Contradictions)) {
		if !maps.Equal(own.Contradictions[tick], other.Contradictions[tick]) {
			c.doubts = append(c.doubts, fmt.Errorf("%s has hashes or snapshots of tick %d that contradict each "+
				"other, and only one was compared; take the others out to compare the rest", letter, tick))
			return
		}
	}
}

// ownStates counts the hashes and snapshots that only one capture holds, or returns "".
func ownStates(own, other *capture.Capture) string {
	var hashes, snapshots int
	for _, tick := range own.Ticks {
		switch _, shared := other.Hashes[tick]; {
		case own.Snapshots[tick] != nil && other.Snapshots[tick] == nil:
			snapshots++
		case !shared:
			hashes++
		}
	}
	var parts []string
	if hashes > 0 {
		parts = append(parts, "the hash of "+words.Count(hashes, "tick"))
	}
	if snapshots > 0 {
		parts = append(parts, words.Count(snapshots, "snapshot"))
	}
	return strings.Join(parts, " and ")
}

func (c *comparison) noteSetting(what, a, b string) {
	if a != b {
		c.noteInputs(CauseSetup, replay.Difference{What: what, A: a, B: b})
	}
}

func (c *comparison) noteUnmatched(letter string, own, other *capture.Capture) {
	types := own.Opening.Unmatched(other.Opening)
	for tick, messages := range own.Messages {
		types = append(types, messages.Unmatched(other.Messages[tick])...)
	}
	if len(types) > 0 {
		slices.Sort(types)
		unmatched := fmt.Sprintf("messages with keys outside the protocol that only %s holds, of type %s",
			letter, strings.Join(slices.Compact(types), ", "))
		c.note("Not compared: %s.", unmatched)
		c.doubts = append(c.doubts, fmt.Errorf("there are %s; take those out to compare the rest", unmatched))
	}
}
