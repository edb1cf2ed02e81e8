package replay

// The payload of a crash chunk is a sized [Crash] as JSON, and then each order of its
// tick, sized.

import (
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Crash is the error for an engine that panics. Its state is then unsound.
type Crash struct {
	Tick    uint32 `json:"tick"`            // that it was running; 0 while it starts the match
	Phase   string `json:"phase,omitempty"` // if the engine tells it
	Message string `json:"message"`
	Calls   []Call `json:"calls,omitempty"` // the innermost first
}

// Error gives "the engine panicked in tick 7: no such walker (phase move, walk.go:41 walk)".
func (c *Crash) Error() string {
	where := ""
	switch {
	case c.Phase != "" && len(c.Calls) > 0:
		where = fmt.Sprintf(" (phase %s, %s)", c.Phase, c.Calls[0])
	case c.Phase != "":
		where = fmt.Sprintf(" (phase %s)", c.Phase)
	case len(c.Calls) > 0:
		where = fmt.Sprintf(" (%s)", c.Calls[0])
	}
	return words.OneLine(fmt.Sprintf("the engine panicked in tick %d: %s%s", c.Tick, c.Message, where))
}

// Is reports whether target is [ErrNotReproduced].
func (c *Crash) Is(target error) bool { return target == ErrNotReproduced }

// Guard calls a function that runs a tick on an engine, which may be nil. It returns nil
// unless that panics.
func Guard(e Engine, tick uint32, run func()) (crash *Crash) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		crash = &Crash{Tick: tick, Message: fmt.Sprint(cause)}
		crash.Calls = ParseStack(string(debug.Stack()), "")
		if phase := CapabilitiesOf(e).Phase; phase != nil {
			crash.Phase = phase()
		}
	}()
	run()
	return nil
}

// Crashed completes the file with the tick after the last, in which the engine crashed.
// It keeps that tick's orders, so that the file reproduces the crash.
func (r *Recorder) Crashed(orders []Order, crash *Crash) error {
	recorded := *crash
	recorded.Tick = r.tick + 1
	text, _ := json.Marshal(recorded) // it is only numbers and strings
	payload := sized.Append(nil, text)
	for _, o := range orders {
		payload = sized.Append(payload, o)
	}
	r.summary = nil
	r.endSpan()
	r.chunk(crashChunk, recorded.Tick, 0, payload)
	return r.Finish(state.Snapshot{})
}

// Crash returns how the recorder's engine crashed in the tick after the last, or nil.
// The last stretch gives that tick's orders.
func (r *Reader) Crash() *Crash { return r.stretches[len(r.stretches)-1].crash }

// readCrash adds a crash chunk to the open stretch.
func (s *scanner) readCrash(c chunk) error {
	if len(s.stretches) == 0 || !s.open().whole() || int64(c.tick) != s.open().next || c.tick == s.open().first {
		return flawf("the crash of tick %d is out of place", c.tick)
	}
	payload, err := s.payload(c, nil)
	if err != nil {
		return err
	}
	crash := new(Crash)
	text, rest, ok := sized.Cut(payload)
	if !ok || len(text) > maxHeaderJSON || json.Unmarshal(text, crash) != nil || crash.Tick != c.tick {
		return flawf("the crash of tick %d cannot be read", c.tick)
	}
	var orders []Order
	for len(rest) > 0 {
		var o []byte
		o, rest, ok = sized.Cut(rest)
		if !ok || len(orders) == maxOrders {
			return flawf("the orders of the crash are malformed")
		}
		orders = append(orders, o)
	}
	s.open().crash, s.open().crashOrders = crash, orders
	return nil
}

// End returns the last tick whose orders the stretch holds. That is its Last, or the one
// after if the recorder crashed there.
func (s *Stretch) End() uint32 {
	if s.crash != nil {
		return s.crash.Tick
	}
	return s.Last()
}
