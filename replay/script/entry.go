package script

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// Kind is what an [Entry] tells of.
type Kind string

// The kinds of entry. Line, Calls and Sets come only with [TraceOptions.Lines].
const (
	Started    Kind = "started"
	NotStarted Kind = "notStarted"
	Asked      Kind = "asked" // by the game, which runs the script at once for its answer
	Waits      Kind = "waits"
	Draws      Kind = "draws"
	Returns    Kind = "returns"
	Killed     Kind = "killed"
	Fails      Kind = "fails"
	Line       Kind = "line"
	Calls      Kind = "calls"
	Sets       Kind = "sets"
	Break      Kind = "break"
)

// Entry is one thing that a thread has done, or that was done to it.
type Entry struct {
	Tick   uint32       `json:"tick"`
	Phase  string       `json:"phase,omitempty"`
	Thread *uint16      `json:"thread,omitempty"` // its slot, as in thread[17:2]; nil if it has none
	Kind   Kind         `json:"kind"`
	At     cob.Location `json:"at"`
	Text   string       `json:"text"`

	By        *Cause         `json:"by,omitempty"` // what has started or killed it; nil for the game
	Arguments []cob.Variable `json:"arguments,omitempty"`
	Answer    []cob.Variable `json:"answer,omitempty"` // the arguments as a script that was asked has left them
	Value     *int32         `json:"value,omitempty"`  // what it has returned, drawn or set, or the signal
	Stack     []Call         `json:"stack,omitempty"`  // at a break, the innermost first
	Statics   []cob.Variable `json:"statics,omitempty"`
	Callers   []string       `json:"callers,omitempty"` // at a wait, the calling scripts, the innermost first
}

// Cause is what another thread has done.
type Cause struct {
	Thread uint16       `json:"thread"`
	At     cob.Location `json:"at"`
}

func (c *Cause) String() string {
	return fmt.Sprintf("%s (%s, thread %d)", c.At, c.At.Script, c.Thread)
}

// Call is one call of a script that has not returned.
type Call struct {
	Thread   uint16         `json:"thread"`
	At       cob.Location   `json:"at"`
	Locals   []cob.Variable `json:"locals"`
	Operands []int32        `json:"operands,omitempty"`
}

// entryOf describes an event, apart from its time.
func entryOf(s *kbot.Script, e *cob.Event) Entry {
	entry := Entry{Thread: new(e.Thread.Slot), At: s.Locate(e.PC)}
	if e.By != nil {
		entry.By = &Cause{e.By.Thread, s.Locate(e.By.PC)}
	}
	switch name := entry.At.Script; e.Kind {
	case cob.Started, cob.Asked, cob.NotStarted, cob.Enters:
		entry.describeStart(s, e)
	case cob.Runs:
		entry.Kind, entry.Text = Line, "| "+codeAt(s, entry.At)
	case cob.SetsLocal:
		entry.set(Sets, e.Value, "    %s is now %d", s.LocalName(e.PC, e.Index), e.Value)
	case cob.SetsStatic:
		entry.set(Sets, e.Value, "    %s is now %d", s.StaticName(e.Index), e.Value)
	case cob.Draws:
		entry.set(Draws, e.Value, "%s draws %d, from %d to %d (draw %d of the match)",
			name, e.Value, e.Values[0], e.Values[1], e.Index)
	case cob.Blocks:
		entry.Kind, entry.Text = Waits, name+" waits for "+s.Program.Wait(e.Memory, e.Thread, e.Clock)
		entry.Callers = callersOf(s, e.Memory, e.Thread)
	case cob.Returns:
		entry.set(Returns, e.Value, "%s returns %d", name, e.Value)
	case cob.Killed:
		entry.set(Killed, e.Value, "%s is killed by %s: signal %#x meets its mask %#x",
			name, entry.By, uint32(e.Value), e.Thread.Mask)
	case cob.Fails:
		entry.Kind, entry.Text = Fails, fmt.Sprintf("%s has a fault: %s", name, e.Fault)
		if e.Fault.EndsThread() {
			entry.Text += ", which ends the thread"
		}
	}
	return entry
}

func callersOf(s *kbot.Script, m *cob.Memory, t *cob.Thread) (scripts []string) {
	for depth, f := range m.Stack(t) {
		if depth > 0 {
			scripts = append(scripts, s.Locate(f.PC).Script)
		}
	}
	return scripts
}

func (entry *Entry) set(kind Kind, value int32, format string, args ...any) {
	entry.Kind = kind
	entry.Value = &value
	entry.Text = fmt.Sprintf(format, args...)
}

func (entry *Entry) describeStart(s *kbot.Script, e *cob.Event) {
	entry.At = s.LocateScript(e.Script)
	entry.Arguments = s.Arguments(e.Script, e.Values)
	call := fmt.Sprintf("%s(%s)", entry.At.Script, listOf(entry.Arguments))
	switch {
	case e.Kind == cob.Enters:
		entry.Kind, entry.Text = Calls, call+" is called"
	case e.Kind == cob.Asked:
		entry.Kind, entry.Text = Asked, call+" is asked by the game"
	case e.Kind == cob.NotStarted:
		entry.Thread = nil
		entry.Kind, entry.Text = NotStarted, call+" cannot be started by the game, since no thread is free"
	case e.By == nil:
		entry.Kind, entry.Text = Started, call+" is started by the game"
	default:
		entry.Kind = Started
		entry.Text = fmt.Sprintf("%s is started by %s (thread %d) at %s",
			call, entry.By.At.Script, entry.By.Thread, entry.By.At.Place())
		if s.Program.Profile() == cob.Spring && len(e.Values) > 1 {
			entry.Text += "; Spring reverses the arguments"
		}
	}
}

// answer completes the entry of a script that was asked, with the event of its return.
func (entry *Entry) answer(s *kbot.Script, e *cob.Event) {
	locals := s.Locals(e.Stack()[0])
	entry.Value = new(e.Value)
	entry.Answer = locals[:min(len(locals), max(len(entry.Arguments), 1))]
	if len(entry.Answer) > 0 {
		entry.Text += ", and answers " + listOf(entry.Answer)
	}
	pieces := s.Program.Pieces()
	if len(entry.Answer) > 0 && namesPiece(entry.At.Script) && uint32(entry.Answer[0].Value) < uint32(len(pieces)) {
		entry.Text += fmt.Sprintf(" (%s)", pieces[entry.Answer[0].Value])
	}
	if e.Value != 0 {
		entry.Text += fmt.Sprintf(", and returns %d", e.Value)
	}
}

// namesPiece reports whether the game asks a script for a piece.
func namesPiece(script string) bool {
	return strings.HasPrefix(script, "Query") || strings.HasPrefix(script, "AimFrom") || script == "SweetSpot"
}

// breakOf describes a pass of a breakpoint.
func breakOf(s *kbot.Script, e *cob.Event) Entry {
	entry := entryOf(s, e)
	entry.Kind, entry.Text = Break, "break: "+codeAt(s, entry.At)
	entry.Statics = s.StaticsOf(e.Memory)
	for _, f := range e.Stack() {
		entry.Stack = append(entry.Stack, Call{f.Thread, s.Locate(f.PC), s.Locals(f), f.Operands})
	}
	return entry
}

// codeAt returns the line of source that holds an instruction, or else the instruction.
func codeAt(s *kbot.Script, at cob.Location) string {
	if statement, known := s.StatementAt(at.PC); known && at.Statement != "" {
		return strings.Join(strings.Fields(s.Line(statement.Position)), " ")
	}
	return at.Script + ": " + at.Instruction
}

func listOf(variables []cob.Variable) string {
	texts := make([]string, len(variables))
	for i, v := range variables {
		texts[i] = fmt.Sprintf("%s=%d", v.Name, v.Value)
	}
	return strings.Join(texts, ", ")
}
