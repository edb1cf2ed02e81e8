package lint

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// maxNumbers bounds how many different signals and masks of a file are compared.
const maxNumbers = 64

// number is the first uses of a value as a signal and as a mask. One of them may be nil.
type number struct {
	bits         uint32
	signal, mask *instruction
	composed     bool // it is written as in SIG_A | SIG_B, so its several bits are meant
}

func (c *checker) findNumbers() (numbers []number) {
	for _, in := range c.live {
		if in.op != op.Signal && in.op != op.SetMask || in.top.n == 0 {
			continue
		}
		i := slices.IndexFunc(numbers, func(n number) bool { return n.bits == uint32(in.top.n) })
		if i < 0 && len(numbers) == maxNumbers {
			continue
		} else if i < 0 {
			i, numbers = len(numbers), append(numbers, number{bits: uint32(in.top.n)})
		}
		n := &numbers[i]
		n.composed = n.composed || !in.top.literal
		if in.op == op.Signal {
			n.signal = cmp.Or(n.signal, in)
		} else {
			n.mask = cmp.Or(n.mask, in)
		}
	}
	return numbers
}

func (c *checker) checkSignals() {
	numbers := c.findNumbers()
	var taken uint32 = 1 // the original game's own mask
	for _, n := range numbers {
		taken |= n.bits
	}
	for _, n := range numbers {
		const fewestOfAll = 15 // from here up, a run of ones from bit 0 stands for every signal
		all := n.bits >= fewestOfAll && n.bits&(n.bits+1) == 0
		if bits.OnesCount32(n.bits) > 1 && !n.composed && !all {
			c.checkOverlap(n, numbers, ^taken&(taken+1))
		}
	}
	c.checkOwnSignals()
}

// checkOverlap reports a number of several bits that kills the threads of another number, or is killed by another.
// A signal that no thread has as its mask, and that kills several masks, is meant to. So is such a mask.
func (c *checker) checkOverlap(n number, numbers []number, free uint32) {
	met := slices.DeleteFunc(slices.Clone(numbers), func(other number) bool {
		meets := n.signal != nil && other.mask != nil || n.signal == nil && other.signal != nil
		return other.bits == n.bits || other.bits&n.bits == 0 || other.composed || !meets
	})
	if len(met) == 0 || len(met) > 1 && (n.signal == nil || n.mask == nil) {
		return
	}
	other := met[0]
	advice := fmt.Sprintf("since %d and %d share a bit; give each signal a bit of its own", n.bits, other.bits)
	if free != 0 {
		advice += fmt.Sprintf(", such as %d in place of %d", free, n.bits)
	}
	if len(met) > 1 {
		advice += fmt.Sprintf("; it also meets %s", words.Count(len(met)-1, "other mask"))
	}
	if n.signal != nil {
		c.report(SignalOverlap, n.signal, "%s kills the thread that has run %s, %s",
			c.quote(n.signal), c.cite(other.mask), advice)
	} else {
		c.report(SignalOverlap, n.mask, "%s lets %s kill this thread, %s",
			c.quote(n.mask), c.cite(other.signal), advice)
	}
}

// checkOwnSignals follows each thread's mask through straight code, and reports a signal that is sure to kill its
// sender while that has more to do.
func (c *checker) checkOwnSignals() {
	var mask int32
	var setter *instruction // nil for the mask that the engine gives
	for i, in := range c.live {
		// Under a condition, such a signal is a way to end the thread. In Spring, a callee can change the mask.
		if in.joins || in.op == op.JumpIfZero || in.op == op.Call {
			mask, setter = 0, nil
		}
		if c.isEngineEntry(i) && c.game.Profile == cob.Original {
			mask = 1
		}
		switch {
		case in.op == op.SetMask:
			mask, setter = in.top.n, in
		case in.op != op.Signal || in.top.n&mask == 0 || c.endsAt(i+1) || c.full(OwnSignal):
		case setter == nil:
			c.report(OwnSignal, in, "%s kills its own thread, since a call-in starts with mask 1, so what follows "+
				"never runs; use another bit", c.quote(in))
		default:
			c.report(OwnSignal, in, "%s kills its own thread, which has run %s, so what follows never runs; "+
				"signal first, and then set the mask", c.quote(in), c.cite(setter))
		}
	}
}

// isEngineEntry reports whether an instruction is the first of a call-in.
func (c *checker) isEngineEntry(i int) bool {
	script := c.list[i].script
	return script != none && c.entries[script] == i && c.roles[script].duty != duty{}
}

// endsAt reports whether a thread has nothing left to do at an instruction but to return 0.
func (c *checker) endsAt(i int) bool {
	return i+1 >= len(c.list) || c.list[i+1].op == op.Return && returnsZero(c.list, i+1)
}
