package script

import (
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// TraceOptions choose what a [Trace] tells.
type TraceOptions struct {
	Unit  uint32
	Ticks replay.Span
	// Lines adds every line that is run, and every variable that is set.
	Lines bool
	// Breaks are FILE.bos:LINE, FILE.cob:PC or the name of a script. Each pass of one gives the stack and the
	// variables. Unless Lines is set, the trace then tells nothing else.
	Breaks []string
	// Scripts, if there are any, are the only ones whose entries are given, with those that they have caused
	// and the waits of what they call.
	Scripts []string
}

// Trace tells what the threads of one unit did.
type Trace struct {
	Unit     uint32 `json:"unit"`
	Type     string `json:"type"`
	Script   string `json:"script"`
	NoSource string `json:"noSource,omitempty"` // why it gives instructions and numbers in place of lines and names
	From     uint32 `json:"from"`

	reader      *replay.Reader
	options     TraceOptions
	script      *kbot.Script
	breakpoints []*breakpoint
	only        []string // TraceOptions.Scripts, as a location spells them
}

// Ending says how far a trace has got, and what it has left out.
type Ending struct {
	To        uint32   `json:"to"`
	Fate      string   `json:"fate,omitempty"`      // of the unit, if that ends the trace
	Repeats   int      `json:"repeats"`             // answers to the game that were the same as the one before
	NotPassed []string `json:"notPassed,omitempty"` // breakpoints
}

// NewTrace finds the unit and the breakpoints. An error for either names the nearest that exists.
func NewTrace(ctx context.Context, r *replay.Reader, o TraceOptions) (*Trace, error) {
	if o.Ticks.First > o.Ticks.Last {
		return nil, fmt.Errorf("the trace would start at tick %d and end at tick %d", o.Ticks.First, o.Ticks.Last)
	}
	e, err := open(r, nil)
	if err != nil {
		return nil, err
	}
	unitType, first, err := (&census{r, e, o.Unit}).find(ctx, o.Ticks)
	if err != nil {
		return nil, err
	}
	script := e.Scripts().Of(unitType.Script)
	if script.Name == "" {
		return nil, fmt.Errorf("unit %d (%s) has no script", o.Unit, unitType.Name)
	}
	t := &Trace{
		Unit: o.Unit, Type: unitType.Name, Script: script.Name, From: first,
		reader: r, options: o, script: script,
	}
	if script.Sources == nil {
		t.NoSource = whyNoSource(script)
	}
	for _, text := range o.Breaks {
		b, err := parseBreakpoint(script, text)
		if err != nil {
			return nil, fmt.Errorf("the breakpoint %s, in unit %d (%s): %w", text, t.Unit, t.Type, err)
		}
		t.breakpoints = append(t.breakpoints, b)
	}
	for _, name := range o.Scripts {
		i, err := findScript(script, name)
		if err != nil {
			return nil, fmt.Errorf("the script %s, in unit %d (%s): %w", name, t.Unit, t.Type, err)
		}
		t.only = append(t.only, script.LocateScript(i).Script)
	}
	return t, nil
}

// shows reports whether an entry is of one of the chosen scripts.
func (t *Trace) shows(e Entry) bool {
	isChosen := func(script string) bool { return slices.Contains(t.only, script) }
	return t.only == nil || e.Kind == Break || isChosen(e.At.Script) ||
		e.By != nil && isChosen(e.By.At.Script) || slices.ContainsFunc(e.Callers, isChosen)
}

// Run gives the entries of each tick as soon as that tick has been checked. The ending is valid even with an
// error, which is a [*replay.Mismatch] if this build does not reproduce a tick.
func (t *Trace) Run(ctx context.Context, give func(Entry) error) (Ending, error) {
	n := &narrator{Trace: t, give: give, answers: map[string]string{}}
	n.ending.To = t.From
	err := play(ctx, t.reader, replay.Span{First: t.From, Last: t.options.Ticks.Last}, n)
	for _, b := range t.breakpoints {
		if b.passes == 0 {
			n.ending.NotPassed = append(n.ending.NotPassed, b.name)
		}
	}
	return n.ending, err
}

// narrator turns the events of a unit's threads into entries.
type narrator struct {
	*Trace
	give    func(Entry) error
	world   *sim.World        // nil while it is being made
	pending []Entry           // of the tick that is running
	answers map[string]string // the text of the last one, by script
	ending  Ending
}

func (n *narrator) tellsLives() bool { return n.options.Lines || len(n.breakpoints) == 0 }

func (n *narrator) tracer(*kbot.Scripts) cob.Tracer {
	return func(e *cob.Event) {
		if e.Memory.Owner == n.Unit {
			n.hear(e)
		}
	}
}

func (n *narrator) hear(e *cob.Event) {
	switch {
	case e.Kind == cob.Runs:
		n.hearInstruction(e)
	case n.options.Lines:
		n.add(entryOf(n.script, e))
	case !n.tellsLives(), e.Kind == cob.Enters, e.Kind == cob.SetsLocal, e.Kind == cob.SetsStatic:
	case e.Kind == cob.Returns && n.awaitsAnswer(e.Thread):
		n.hearAnswer(e)
	default:
		n.add(entryOf(n.script, e))
	}
}

func (n *narrator) hearInstruction(e *cob.Event) {
	stopped := false
	for _, b := range n.breakpoints {
		if b.stops(n.script, e) {
			b.passes++
			stopped = true
		}
	}
	if stopped {
		n.add(breakOf(n.script, e))
	} else if n.options.Lines && n.script.BeginsLine(e.From, e.PC) {
		n.add(entryOf(n.script, e))
	}
}

// awaitsAnswer reports whether the game has asked a thread, and nothing has happened since.
func (n *narrator) awaitsAnswer(t *cob.Thread) bool {
	if len(n.pending) == 0 {
		return false
	}
	last := &n.pending[len(n.pending)-1]
	return last.Kind == Asked && last.Value == nil && *last.Thread == t.Slot
}

// hearAnswer leaves out an answer that is the same as that script's last, since the game asks some on every tick.
func (n *narrator) hearAnswer(e *cob.Event) {
	last := len(n.pending) - 1
	asked := &n.pending[last]
	asked.answer(n.script, e)
	if n.answers[asked.At.Script] == asked.Text && n.shows(*asked) {
		n.pending = n.pending[:last]
		n.ending.Repeats++
		return
	}
	n.answers[asked.At.Script] = asked.Text
}

func (n *narrator) add(entry Entry) {
	if n.world != nil {
		entry.Tick, entry.Phase = n.world.Tick(), n.world.Phase()
	}
	n.pending = append(n.pending, entry)
}

// jumped tells of the threads that were started before the trace was.
func (n *narrator) jumped(e *kbot.Engine) error {
	n.world = e.World()
	m, lives := n.world.ScriptMemory(n.Unit)
	if !lives || !n.tellsLives() {
		return nil
	}
	for i := range m.Threads {
		t := &m.Threads[i]
		at := n.script.Locate(t.PC)
		text := at.Script + " is waiting for " + n.script.Program.Wait(m, t, n.world.Tick())
		n.add(Entry{Thread: new(t.Slot), Kind: Waits, At: at, Text: text, Callers: callersOf(n.script, m, t)})
	}
	return n.flush()
}

func (n *narrator) flush() error {
	for _, entry := range n.pending {
		if !n.shows(entry) {
			continue
		}
		if err := n.give(entry); err != nil {
			return err
		}
	}
	n.pending = n.pending[:0]
	return nil
}

func (n *narrator) ran(e *kbot.Engine) error {
	n.world = e.World()
	n.ending.To = n.world.Tick()
	if err := n.flush(); err != nil {
		return err
	}
	if _, hasRow := n.world.ScriptMemory(n.Unit); hasRow { // a dying unit has yet to run Killed
		return nil
	}
	n.ending.Fate = fmt.Sprintf("unit[%d] left the world", n.Unit)
	for _, event := range n.world.Events() {
		if event.Unit == n.Unit && (event.Kind == sim.Died || event.Kind == sim.Captured) {
			n.ending.Fate = event.String()
		}
	}
	return errDone
}
