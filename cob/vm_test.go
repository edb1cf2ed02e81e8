package cob_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// TestThreads starts Main and compares what the host hears, as tick:event.
func TestThreads(t *testing.T) {
	for _, c := range []struct{ name, source, original, spring string }{
		{
			name: "sleep rounds down to ticks and always yields",
			source: `Main() { sleep 0; set 1 to 0; sleep 66; set 2 to 0; sleep 67; set 3 to 0; sleep 1000; ` +
				`set 4 to 0; sleep -5; set 5 to 0; }`,
			original: "2:1=0 3:2=0 5:3=0 35:4=0 36:5=0",
		},
		{
			name:     "a child in a higher slot runs in the same pass",
			source:   `Main() { start-script Child(1, 2); set 9 to 0; } Child(a, b) { set a to b; }`,
			original: "1:9=0 1:1=2",
			spring:   "1:9=0 1:2=1",
		},
		{
			name:     "a child in a lower slot waits for the next pass",
			source:   `Main() { start-script A(); } A() { start-script B(); } B() { set 1 to 0; }`,
			original: "2:1=0",
		},
		{
			name: "a call passes by value and delays only the original's caller",
			source: `Main() { var x; x = 7; call-script F(x, 8); set 2 to x; } F(a, b) { set a to b; a = 0; ` +
				`return 3; }`,
			original: "1:7=8 2:2=7",
			spring:   "1:7=8 1:2=7",
		},
		{
			name: "calls nest and sleep with their locals intact",
			source: `Main() { call-script F(3); }
				F(n) { var a, b; a = n * 10; b = a + 1; if (n) { call-script F(n - 1); } sleep 100; set a to b; }`,
			original: "4:0=1 8:10=11 12:20=21 16:30=31",
			spring:   "4:0=1 7:10=11 10:20=21 13:30=31",
		},
		{
			name: "locals that are all zero do not take on another thread's",
			source: `Main() { start-script F(0); start-script F(9); }
				F(n) { var a, b, c, d, e, f; f = n; sleep 100; set 1 to f; }`,
			original: "4:1=0 4:1=9",
		},
		{
			name: "a signal replaces the older copy of a script",
			source: `Main() { start-script F(1); sleep 34; start-script F(2); }
				F(n) { signal 4; set-signal-mask 4; sleep 200; set n to 0; }`,
			original: "8:2=0",
		},
		{
			name:     "a signal kills its sender, and children inherit the mask",
			source:   `Main() { set-signal-mask 6; start-script F(); signal 2; set 1 to 0; } F() { set 2 to 0; }`,
			original: "",
		},
		{
			name:     "only the original starts with mask 1",
			source:   `Main() { signal 1; set 1 to 0; }`,
			original: "",
			spring:   "1:1=0",
		},
		{
			name: "killing a callee frees its caller, where that is another thread",
			source: `Main() { start-script K(); call-script F(); set 1 to 0; }
				F() { set-signal-mask 2; sleep 9000; } K() { sleep 100; signal 2; set 2 to 0; }`,
			original: "4:2=0 5:1=0",
			spring:   "4:2=0",
		},
		{
			name: "with no free slot a start is skipped and a call blocks",
			source: `Main() { var i; for (i = 0; i < 8; ++i) { start-script F(); } call-script F(); set 1 to 0; }
				F() { sleep 100; }`,
			original: "1:no free thread 1:no free thread",
			spring:   "4:1=0",
		},
		{
			name:     "an empty script runs on only in the original",
			source:   `Main() { start-script Empty(); } Empty() {} Next() { set 1 to 0; }`,
			original: "1:1=0",
			spring:   " ",
		},
		{
			name: "a wait ends the tick after the arrival",
			source: `piece p; Main() { turn p to y-axis <90> speed <90>; wait-for-turn p around y-axis; ` +
				`set 1 to 0; }`,
			original: "31:1=0",
		},
		{
			name: "a wait at rest yields, and a speed below 30 is rest",
			source: `piece p; Main() { wait-for-turn p around x-axis; set 1 to 0; move p to x-axis 9 speed ` +
				`29; wait-for-move p along x-axis; set 2 to 0; }`,
			original: "2:1=0 3:2=0",
		},
		{
			name: "a waiter waits for a motion that starts before its turn",
			source: `piece p; Main() { move p to x-axis 2 speed 30; start-script W();
				sleep 67; move p to x-axis 5 speed 30; }
				W() { wait-for-move p along x-axis; set 1 to 0; }`,
			original: "6:1=0",
		},
		{
			name: "now frees a waiter, as does the end of a spin",
			source: `piece p; Main() { move p to x-axis 999 speed 30; spin p around x-axis speed 30; start-script W();
					sleep 100; move p to x-axis 0 now; sleep 100; stop-spin p around x-axis; }
				W() { wait-for-move p along x-axis; set 1 to 0; wait-for-turn p around x-axis; set 2 to 0; }`,
			original: "4:1=0 7:2=0",
		},
		{
			name: "ports and cargo",
			source: `piece a, b; Main() { set 1 to get 4; set 2 to get 7(1, 2, 3, 4); get 9(1); attach-unit 5 ` +
				`to b; drop-unit 5; }`,
			original: "1:1=40000 1:2=71234 1:attach(5,1) 1:drop(5)",
		},
		{
			name:     "statics are shared and start at zero",
			source:   `static-var a, b, c, d, e; Main() { e = e + 5; start-script F(); } F() { set e to a; }`,
			original: "1:5=0",
		},
		{
			name:     "division by zero",
			source:   `Main() { set 7 / 0 to 7 % 0; }`,
			original: "1:division by zero 1:division by zero 1:1000=0",
		},
		{
			name:     "a runaway ends alone, with few reports",
			source:   `Main() { start-script F(); while (1) { var x; x = 1 / 0; } } F() { set 1 to 0; }`,
			original: strings.Repeat("1:division by zero ", 8) + "1:runaway script 1:1=0",
		},
		{
			name:     "endless recursion",
			source:   `Main() { call-script Main(); }`,
			original: "1:no free thread",
			spring:   "1:stack overflow",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for profile, want := range []string{c.original, strings.TrimSpace(cmp.Or(c.spring, c.original))} {
				u := newUnit(t, compile(t, c.source), cob.Profile(profile))
				u.start("Main", 0)
				u.tick(40)
				if got := strings.Join(u.log, " "); got != want {
					t.Errorf("profile %d: got %q, want %q", profile, got, want)
				}
			}
		})
	}
}

func TestComparisons(t *testing.T) {
	// Each gives its answers for a left side that is below, equal to and above the right.
	for operator, want := range map[string][3]int32{
		"<": {1, 0, 0}, "<=": {1, 1, 0}, "==": {0, 1, 0}, "!=": {1, 0, 1}, ">=": {0, 1, 1}, ">": {0, 0, 1},
	} {
		u := newUnit(t, compile(t, "F(a, b) { return a "+operator+" b; }"), cob.Original)
		var got [3]int32
		for i, left := range []int32{-1, 0, 1} {
			_, got[i] = u.vm.Query(u.p, &u.m, 0, [4]int32{left, 0})
		}
		if got != want {
			t.Errorf("%s gives %v, want %v", operator, got, want)
		}
	}
}

func TestListeners(t *testing.T) {
	u := newUnit(t,
		compile(t, `Aim(h, p) { signal 2; set-signal-mask 2; sleep 100; return h - p; } Hang() { while (1) {} }`),
		cob.Original)
	u.start("Aim", 1, 9, 2)
	u.tick(1)
	u.start("Aim", 2, 5, 1)
	u.start("Hang", 3)
	u.tick(5)
	if want := []string{
		"2:killed(1)", "2:runaway script", "2:killed(3)", "5:returned(2,4)",
	}; !slices.Equal(u.log, want) {
		t.Errorf("got %q, want %q", u.log, want)
	}
}

func TestExtraPassLetsNoTimeGoBy(t *testing.T) {
	u := newUnit(t, compile(t, `Main() { sleep 0; set 1 to 0; sleep 34; set 2 to 0; }`), cob.Original)
	u.start("Main", 0)
	for range 4 {
		u.vm.Run(u.p, &u.m)
	}
	u.tick(1)
	if want := []string{"0:1=0", "1:2=0"}; !slices.Equal(u.log, want) {
		t.Errorf("got %q, want %q", u.log, want)
	}
}

func TestQuery(t *testing.T) {
	f := compile(t,
		`Quick(a, b) { b = a + 1; return 9; } Slow(a) { a = 3; call-script Nap(8); a = 4; set 1 to a; } Nap(n) `+
			`{ sleep n; }`)
	for profile, slots := range []int{8, 64} {
		u := newUnit(t, f, cob.Profile(profile))
		seeds := [4]int32{5, -1, -1, 0}
		query := func(script string, want [4]int32, wantResult int32) {
			t.Helper()
			if got, result := u.vm.Query(u.p, &u.m, u.p.Script(script), seeds); got != want || result != wantResult {
				t.Errorf("profile %d: %s gave %v and %d, want %v and %d",
					profile, script, got, result, want, wantResult)
			}
		}
		query("quick", seeds, 0)
		query("Quick", [4]int32{5, 6, -1, 0}, 9)
		if cap(u.m.Threads) != 0 {
			t.Error("a query that finished made a row")
		}
		query("Slow", [4]int32{3, -1, -1, 0}, 0)
		u.tick(4)
		if len(u.log) != 1 || !strings.HasSuffix(u.log[0], "1=4") {
			t.Errorf("profile %d: after the blocked query, the host heard %q", profile, u.log)
		}
		for u.start("Nap", 0) {
		}
		if len(u.m.Threads) != slots {
			t.Errorf("profile %d has %d slots, want %d", profile, len(u.m.Threads), slots)
		}
		query("Quick", seeds, 0)
	}
}

// TestBytecode covers what no BOS source compiles to.
func TestBytecode(t *testing.T) {
	minusOne, lowest := op.Code(math.MaxUint32), op.Code(1<<31)
	for _, c := range []struct {
		name string
		code []op.Code
		want string
	}{
		{"the end of the code returns 0", []op.Code{op.Push, 4}, "returned(1,0)"},
		{"an empty stack gives 0", []op.Code{op.Push, 4, op.Sub, op.Return}, "returned(1,-4)"},
		{"a store keeps the operands", []op.Code{
			op.Push, 4, op.Push, 1, op.PopLocal, 9, op.PushLocal, 9, op.Sub, op.Return,
		}, "returned(1,3)"},
		{"a sleep keeps the operands", []op.Code{op.Push, 4, op.Push, 0, op.Sleep, op.Return}, "returned(1,4)"},
		{"complement", []op.Code{op.Push, 4, op.BitNot, op.Return}, "returned(1,-5)"},
		{"the original's xor is bitwise", []op.Code{op.Push, 4, op.Push, 2, op.Xor, op.Return}, "returned(1,6)"},
		{"division wraps", []op.Code{op.Push, lowest, op.Push, minusOne, op.Div, op.Return}, "returned(1,-2147483648)"},
		{"cargo", []op.Code{op.Push, 5, op.Carries, op.Carrier, op.Add, op.Return}, "returned(1,7)"},
		{"sounds give 0", []op.Code{
			op.Push, 4, op.Push, 1, op.PlaySound, 0, op.Push, 1, op.Mission, 0, 2, op.Add, op.Return,
		}, "returned(1,4)"},
		{"idle instructions pop", []op.Code{
			op.Push, 4, op.Push, 1, op.Push, 1, op.PieceNop, 0, op.Push, 1, op.Discard, 0,
			1, op.Push, 1, op.ScaleNow, 0, op.WaitScale, 0, op.Return,
		}, "returned(1,4)"},
		{"a bad piece", []op.Code{
			op.Push, 4, op.Push, 1, op.TurnNow, 1, 0, op.Return,
		}, "no such piece or axis, returned(1,4)"},
		{"a bad axis", []op.Code{op.WaitMove, 0, 3}, "no such piece or axis, returned(1,0)"},
		{"a bad variable", []op.Code{
			op.Push, 4, op.PopStatic, 0, op.Push, 4, op.PushLocal, minusOne, op.Return,
		}, "no such variable, no such variable, returned(1,0)"},
		{"a bad script", []op.Code{op.Push, 4, op.Push, 1, op.Call, 1, 1, op.Return}, "no such script, returned(1,4)"},
		{"an unknown opcode", []op.Code{0x10039000}, "bad instruction, killed(1)"},
		{"a cut-off instruction", []op.Code{op.Move, 0}, "bad instruction, killed(1)"},
		{"a jump to the end", []op.Code{op.Jump, 2}, "returned(1,0)"},
		{"the most arguments", []op.Code{op.Mission, 0, op.MaxArgs}, "returned(1,0)"},
		{"too many arguments", []op.Code{op.Mission, 0, op.MaxArgs + 1}, "bad instruction, killed(1)"},
		{"a jump to nowhere", []op.Code{op.Jump, 3}, "bad instruction, killed(1)"},
		{"endless pushing", []op.Code{op.Push, 1, op.Jump, 0}, "stack overflow, killed(1)"},
	} {
		u := newUnit(t, assemble(c.code...), cob.Original)
		u.start("Main", 1)
		u.tick(2)
		for i := range u.log {
			u.log[i] = u.log[i][len("1:"):]
		}
		if got := strings.Join(u.log, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func assemble(code ...op.Code) *cob.File {
	f := &cob.File{Version: 4, Scripts: []cob.Script{{Name: "Main"}}, Pieces: []string{"base"}}
	for _, w := range code {
		f.Code = append(f.Code, uint32(w))
	}
	return f
}

func TestEmptyProgram(t *testing.T) {
	for _, f := range []*cob.File{nil, {}} {
		u := newUnit(t, f, cob.Spring)
		if u.start("Create", 0) || u.p.StaticRows() != 0 || u.p.Profile() != cob.Spring {
			t.Errorf("Link(%v) is not an empty Spring program", f)
		}
		u.tick(1)
	}
}

func TestLocate(t *testing.T) {
	u := newUnit(t, compile(t, `piece turret; A() {} Empty() {} Aim() { wait-for-turn turret around y-axis; }`),
		cob.Original)
	u.start("Aim", 0)
	u.tick(1)
	for _, c := range []struct {
		pc   int32
		want string
	}{
		{u.m.Threads[0].PC, "Aim/wait-for-turn turret y"}, {0, "A/push 0"},
		{9, "Aim/end of code"}, {10, "/"}, {-1, "/"},
	} {
		if script, instruction := u.p.Locate(c.pc); script+"/"+instruction != c.want {
			t.Errorf("Locate(%d) = %q, %q, want %q", c.pc, script, instruction, c.want)
		}
	}
}

func TestRNG(t *testing.T) {
	r := cob.NewRNG(0)
	for _, want := range []uint32{633464266, 1557480483, 896304498} {
		r.Draw(1)
		if r.Draw(1000) != int32(want%1000) || r.State != want {
			t.Errorf("state %d, want %d", r.State, want)
		}
	}
	for r = (cob.RNG{State: 1}); r.Draws < 10000; {
		r.Draw(2)
	}
	if r.State != 1043618065 {
		t.Errorf("the 10,000th state is %d, want 1043618065", r.State)
	}
	for _, state := range []uint32{1<<31 - 1, 1<<32 - 1} {
		if (cob.RNG{State: state}).Valid() || !cob.NewRNG(state^0x66E29572).Valid() {
			t.Errorf("state %d is valid, or a seed leads to it", state)
		}
	}
}

func TestRandIncludesBothEnds(t *testing.T) {
	u := newUnit(t, compile(t, `R(low, high) { return rand(low, high); }`), cob.Original)
	seen := map[int32]bool{}
	for range 100 {
		_, r := u.vm.Query(u.p, &u.m, 0, [4]int32{-1, 1})
		seen[r] = true
	}
	if _, r := u.vm.Query(u.p, &u.m, 0,
		[4]int32{7, 3}); r != 7 || u.rng.Draws != 100 || len(seen) != 3 || !seen[-1] || !seen[1] {
		t.Errorf("rand(-1, 1) gave %v and rand(7, 3) gave %d, in %d draws", seen, r, u.rng.Draws)
	}
}
