package lint

import (
	"cmp"
	"fmt"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// motion is the turning or the sliding of one axis of a piece.
type motion struct {
	piece, axis int
	slides      bool
}

func motionOf(in *instruction) motion {
	return motion{in.arg, in.axis, in.op == op.Move || in.op == op.MoveNow || in.op == op.WaitMove}
}

// history is all that a file does to a motion.
type history struct {
	started bool         // by a turn or a move that takes time
	spin    *instruction // the first spin that can run
	stops   int          // how many instructions can end a spin
	stopRun int          // the run of the last of those, which a spin in the same run undoes
}

// findHistories counts code that nothing seems to run, too, since Lua may run it.
func (c *checker) findHistories() map[motion]history {
	histories := map[motion]history{}
	run := 1 // numbers the stretches of code that have no jump and take no time
	for i := range c.list {
		in := &c.list[i]
		if in.joins || in.jumps() || in.blocks() || in.op == op.Call {
			run++
		}
		h := histories[motionOf(in)]
		switch {
		case in.op == op.Spin && (!in.top.known || in.top.n != 0):
			if in.live {
				h.spin = cmp.Or(h.spin, in)
			}
			if h.stopRun == run {
				h.stops, h.stopRun = h.stops-1, 0
			}
		case in.op == op.Turn, in.op == op.Move, in.op == op.TurnNow, in.op == op.Spin, in.op == op.StopSpin:
			h.started = h.started || in.op == op.Turn || in.op == op.Move
			if in.script == none || c.roles[in.script].unit != callin.Killed.Name() {
				h.stops, h.stopRun = h.stops+1, run
			}
		default:
			continue
		}
		histories[motionOf(in)] = h
	}
	return histories
}

func (c *checker) checkWaits() {
	histories := c.findHistories()
	for i, in := range c.live {
		if !in.isWait() {
			continue
		}
		switch h := histories[motionOf(in)]; {
		case h.spin != nil && h.stops == 0 && !h.started && !c.full(EndlessWait):
			advice := `put "stop-spin" before it`
			if meant := c.unawaited(i); meant != nil {
				advice = fmt.Sprintf("did you mean %q?", c.waitFor(meant))
			}
			c.report(EndlessWait, in, "%s never ends, since nothing stops %s; %s", c.quote(in), c.cite(h.spin), advice)
		case h.spin == nil && !h.started && !c.full(WrongWait):
			if meant := c.unawaited(i); meant != nil {
				c.report(WrongWait, in, "%s waits for a motion that nothing starts, and not for %s; did you mean %q?",
					c.quote(in), c.cite(meant), c.waitFor(meant))
			}
		}
	}
}

// maxLook is how many instructions to either side of a wait are searched for the motion that it is meant for.
const maxLook = 64

// unawaited returns the turn or move that a wait is likely meant for, or nil. That is the most similar of those that
// the thread has just started and does not wait for.
func (c *checker) unawaited(wait int) (meant *instruction) {
	first, last := wait, wait
	for first > max(wait-maxLook, 0) && !c.list[first].joins && c.list[first-1].isWait() {
		first--
	}
	for last < min(wait+maxLook, len(c.list)-1) && c.list[last+1].isWait() {
		last++
	}
	awaited := map[motion]bool{}
	for i := first; i <= last; i++ {
		awaited[motionOf(&c.list[i])] = true
	}
	want, best := motionOf(&c.list[wait]), 0
	for i := first - 1; i >= max(first-maxLook, 0) && !c.list[i+1].joins; i-- {
		in := &c.list[i]
		if in.blocks() || in.jumps() || in.op == op.Call {
			break
		}
		if in.op != op.Turn && in.op != op.Move || awaited[motionOf(in)] {
			continue
		}
		if score := likeness(want, motionOf(in)); score > best {
			meant, best = in, score
		}
	}
	return meant
}

func (in *instruction) isWait() bool { return in.op == op.WaitTurn || in.op == op.WaitMove }

// likeness is 0 for motions that differ too much for one to be written by mistake for the other.
func likeness(a, b motion) int {
	switch {
	case a.piece == b.piece && a.axis == b.axis:
		return 3
	case a.piece == b.piece && a.slides == b.slides:
		return 2
	case a.axis == b.axis && a.slides == b.slides:
		return 1
	}
	return 0
}

// waitFor gives the statement that waits for a turn or a move.
func (c *checker) waitFor(in *instruction) string {
	if in.op == op.Move {
		return fmt.Sprintf("wait-for-move %s along %c-axis", c.file.Pieces[in.arg], axes[in.axis])
	}
	return fmt.Sprintf("wait-for-turn %s around %c-axis", c.file.Pieces[in.arg], axes[in.axis])
}
