package cob_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
)

// ledger works out a unit's threads, statics and draws from its events alone.
type ledger struct {
	t       *testing.T
	u       *unit
	info    cob.DebugInfo
	live    map[uint16]bool
	statics []cob.Variable
	draws   uint32
	events  int
}

func newLedger(t *testing.T, u *unit) *ledger {
	l := &ledger{t: t, u: u, info: cob.DebugInfo{Program: u.p}, live: map[uint16]bool{}, draws: u.rng.Draws}
	l.statics = l.info.StaticsOf(&u.m)
	for _, thread := range u.m.Threads {
		l.live[thread.Slot] = true
	}
	u.vm.Tracer = l.hear
	return l
}

func (l *ledger) hear(e *cob.Event) {
	slot := e.Thread.Slot
	if starts := e.Kind == cob.Started || e.Kind == cob.Asked; e.Kind != cob.NotStarted && l.live[slot] == starts {
		l.t.Fatalf("an event of kind %d for thread %d, whose being live is %t", e.Kind, slot, l.live[slot])
	}
	l.events++
	switch e.Kind {
	case cob.Started, cob.Asked:
		l.live[slot] = true
	case cob.Returns, cob.Killed:
		delete(l.live, slot)
	case cob.Fails:
		if e.Fault.EndsThread() {
			delete(l.live, slot)
		}
	case cob.SetsStatic:
		l.statics[e.Index].Value = e.Value
	case cob.Draws:
		l.draws++
	case cob.Blocks:
		l.u.p.Wait(e.Memory, e.Thread, e.Clock)
	case cob.Runs:
		if l.events < 200 && e.Stack()[0].PC != e.PC { // a runaway would take too long
			l.t.Fatalf("at pc %d, the stack is %v", e.PC, e.Stack())
		}
	default:
	}
}

func (l *ledger) check() {
	var slots []uint16
	for _, thread := range l.u.m.Threads {
		slots = append(slots, thread.Slot)
	}
	told := slices.Sorted(maps.Keys(l.live))
	if !slices.Equal(told, slots) || l.draws != l.u.rng.Draws || !slices.Equal(l.statics, l.info.StaticsOf(&l.u.m)) {
		l.t.Fatalf("the events give the threads %v, %d draws and %v, but the unit has %v, %d and %v",
			told, l.draws, l.statics, slots, l.u.rng.Draws, l.info.StaticsOf(&l.u.m))
	}
}

// debugged compiles a source with its symbols.
func debugged(t *testing.T, source string, profile cob.Profile) (*unit, *cob.DebugInfo) {
	var info cob.DebugInfo
	files := fstest.MapFS{"t.bos": {Data: []byte(source)}}
	f, _, err := bos.Compile(files, "t.bos", bos.Options{Symbols: &info.Symbols})
	if err != nil {
		t.Fatal(err)
	}
	u := newUnit(t, f, profile)
	info.Program = u.p
	return u, &info
}

func TestPassesOverLines(t *testing.T) {
	const source = `A(n)
	{
		var i;
		for (i = 0; i < 2; ++i)
		{
			if (i == 5) n = 1;
			else if (i == 1) {
				call-script B(); call-script B();
			} n = 2;
		}
		while (n) { sleep 0; --n; }
	}
	B() { sleep 0; }`
	for _, profile := range []cob.Profile{cob.Original, cob.Spring} {
		u, info := debugged(t, source, profile)
		var lines []int
		u.vm.Tracer = func(e *cob.Event) {
			if e.Kind == cob.Runs && info.BeginsLine(e.From, e.PC) {
				lines = append(lines, info.Locate(e.PC).Line)
			}
		}
		u.start("A", 0)
		u.tick(20)
		want := []int{1, 3, 4, 6, 7, 9, 4, 6, 7, 8, 13, 13, 9, 4, 11, 11, 11}
		if diff := cmp.Diff(want, lines); diff != "" {
			t.Errorf("profile %d: %s", profile, diff)
		}
	}
}

func TestAStackGoesThroughCalls(t *testing.T) {
	const source = `static-var s;
	A(a) { var x; x = 7; call-script B(a + 1); }
	B(b) { var p, q, r, unset; r = 9; s = 4; call-script C(); }
	C() { sleep 1000; }`
	for _, profile := range []cob.Profile{cob.Original, cob.Spring} {
		u, info := debugged(t, source, profile)
		describe := func(stack []cob.Frame) (text string) {
			for _, f := range stack {
				text += fmt.Sprintln(info.Locate(f.PC), info.Locals(f))
			}
			return text
		}
		var running string
		u.vm.Tracer = func(e *cob.Event) {
			if e.Kind == cob.Runs {
				running = describe(e.Stack())
			}
		}
		u.start("A", 0, 1)
		u.tick(3)
		want := `"sleep 1000" at t.bos:4 []
"call-script C()" at t.bos:3 [{b 2} {p 0} {q 0} {r 9} {unset 0}]
"call-script B(a + 1)" at t.bos:2 [{a 1} {x 7}]
`
		resting := describe(u.m.Stack(&u.m.Threads[len(u.m.Threads)-1]))
		if diff := cmp.Diff([]string{want, want}, []string{running, resting}); diff != "" {
			t.Errorf("profile %d: %s", profile, diff)
		}
		if got := fmt.Sprint(info.StaticsOf(&u.m)); got != "[{s 4}]" {
			t.Errorf("the statics are %s", got)
		}
	}
}

func TestWhatAThreadWaitsFor(t *testing.T) {
	for statements, want := range map[string]string{
		"sleep 1000;": "tick 31",
		"sleep 0;":    "the next pass",
		"move p to z-axis [9] speed [1]; wait-for-move p along z-axis;":   "a move of p along z",
		"turn p to x-axis <90> speed <9>; wait-for-turn p around x-axis;": "a turn of p around x",
		"wait-for-turn p around x-axis;":                                  "the next pass",
		"spin p around y-axis speed <9>; wait-for-turn p around y-axis;": "a turn of p around y " +
			"that never ends while the piece spins",
		"spin p around y-axis speed <90>; stop-spin p around y-axis decelerate <1>; " +
			"wait-for-turn p around y-axis;": "a turn of p around y",
		"call-script B();": "thread 1 to return",
		strings.Repeat("start-script B();", 7) + "call-script B();": "a call that found no free thread, " +
			"and so never returns",
	} {
		u, _ := debugged(t, "piece p; A() {"+statements+"} B() { sleep 1000; }", cob.Original)
		u.start("A", 0)
		u.tick(1)
		if got := u.p.Wait(&u.m, &u.m.Threads[0], u.vm.Clock); got != want {
			t.Errorf("%s waits for %q, want %q", statements, got, want)
		}
	}
}

func TestAnEmptyScriptIsStartedByItsOwnName(t *testing.T) {
	u, info := debugged(t, "A() { start-script Empty(); return 0; }\nEmpty() {}\nNext(n) { return 1; }", cob.Original)
	var started []string
	u.vm.Tracer = func(e *cob.Event) {
		if e.Kind == cob.Started {
			at := info.LocateScript(e.Script)
			started = append(started, at.Script+" "+at.Place())
		}
	}
	u.start("A", 0)
	u.tick(1)
	if diff := cmp.Diff([]string{"A t.bos:1", "Empty t.bos:2"}, started); diff != "" {
		t.Error(diff)
	}
}
