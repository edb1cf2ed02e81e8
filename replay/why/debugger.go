package why

import "github.com/kbot-replay/kbot-replay/replay/desync"

// suggestDebugger takes the engine of the side at fault, or else b's, or else a's.
func (s *search) suggestDebugger() {
	if s.report.Tick == nil || s.report.Kind == Inputs {
		return
	}
	for i, side := range s.sides {
		debugger := desync.NewDebugger(side.spec.Engine, *s.report.Tick, side.Side, s.sides[1-i].Side)
		if debugger != nil && (s.report.Debugger == nil || s.report.Side != s.sides[0].letter()) {
			s.report.Debugger = debugger
		}
	}
}
