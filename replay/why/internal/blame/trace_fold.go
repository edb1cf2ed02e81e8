package blame

import (
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// Nearly all of two traces is alike, and cannot hold the cause. A first pass therefore
// takes a digest of each call. A call that both sides make equally often, with equal values
// throughout, is folded: only its parameters and results are kept.

// minFoldedValues is how many values a call must have for folding it to pay.
const minFoldedValues = 12

// digest is a polynomial hash. So the digest of a call stays the same if some of its steps move into a helper.
type digest struct {
	sum, power uint64
	values     int
}

const radix = 0x9e3779b97f4a7c15

func (d *digest) add(other digest) {
	d.sum = d.sum*other.power + other.sum
	d.power *= other.power
	d.values += other.values
}

// digests is the outcome of the first pass over one trace.
type digests struct {
	byFrame []uint64 // 0 for a call that is not to be folded
	counts  map[uint64]int32
}

// callStack tracks the calls that are running. With several goroutines, it assumes that a new call
// comes from the call that had the last event.
type callStack[State any] struct {
	open    []openCall[State] // from the outermost
	current int               // an index into open, or -1
}

type openCall[State any] struct {
	frame, caller int64
	state         State
}

// find returns the index of an open call, or -1.
func (c *callStack[State]) find(frame int64) int {
	for i := len(c.open) - 1; i >= 0; i-- {
		if c.open[i].frame == frame {
			return i
		}
	}
	return -1
}

// enter opens a call, and returns the state of its caller, or nil.
func (c *callStack[State]) enter(frame int64, state State) (caller *State) {
	c.open = append(c.open, openCall[State]{frame: frame, state: state})
	if c.current >= 0 {
		c.open[len(c.open)-1].caller = c.open[c.current].frame
		caller = &c.open[c.current].state
	}
	c.current = len(c.open) - 1
	return caller
}

// at returns the state of the call to which an event belongs, or nil.
func (c *callStack[State]) at(frame int64) *State {
	c.current = c.find(frame)
	if c.current < 0 {
		return nil
	}
	return &c.open[c.current].state
}

// leave closes the current call, and returns the state of its caller, or nil.
func (c *callStack[State]) leave() (caller *State) {
	frame := c.open[c.current].caller
	c.open = append(c.open[:c.current], c.open[c.current+1:]...)
	return c.at(frame)
}

func (t *trace) digestCalls(d decoder) (*digests, error) {
	all := &digests{byFrame: []uint64{0}, counts: map[uint64]int32{}}
	running := callStack[digest]{current: -1}
	for d.next() {
		if d.kind == probe.Entered {
			all.byFrame = append(all.byFrame, 0)
			running.enter(d.frame, digest{power: 1})
		}
		own := running.at(d.frame)
		switch {
		case own == nil:
		case d.frame >= int64(len(all.byFrame)):
			return nil, errMalformed
		case d.kind == probe.Left:
			ended := *own
			if ended.values >= minFoldedValues {
				all.byFrame[d.frame] = ended.sum
				all.counts[ended.sum]++
			}
			if caller := running.leave(); caller != nil {
				caller.add(ended)
			}
		default:
			own.add(t.digestOf(&d.event))
		}
	}
	return all, d.err
}

// digestOf hashes one event, leaving out what a harmless edit would change. A write by an edited step
// may go to another place, so it gets a digest that the other side never has, and is never folded.
func (t *trace) digestOf(e *event) digest {
	none, matches := digest{power: 1}, t.matching.Steps[t.side]
	if e.kind != probe.Value {
		if !matches[e.site.Index].Intact() {
			return none
		}
		return digest{sum: uint64(probe.Mix(0, int64(matches[e.site.Index].Class))), power: radix}
	}
	step := matches[e.site.Step.Index]
	sum := int64(step.Class)
	switch {
	case step.Intact():
	case e.site.Role == program.Assigned && e.site.Variable == nil:
		sum = -1 - int64(t.side)
	case sum == 0 || e.site.Role == program.Read:
		return none
	}
	sum = probe.Mix(0, sum) // or else a neighbouring number and a flipped flag would cancel out
	for _, leaf := range e.Leaves {
		sum = probe.Mix(sum, leaf)
	}
	return digest{uint64(sum), radix, 1}
}

// folds reports whether a call is to be folded.
func (d *digests) folds(frame int64, other *digests) bool {
	sum := d.byFrame[frame]
	return sum != 0 && d.counts[sum] == other.counts[sum]
}
