package bos_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
)

func compile(source string) (*cob.File, []bos.Diagnostic, error) {
	return bos.Compile(fstest.MapFS{
		"unit/t.bos":       {Data: []byte(source)},
		"unit/Near.H":      {Data: []byte("sleep 1;")},
		"unit/empty.h":     {},
		"unit/broken.h":    {Data: []byte("\n  oops")},
		"unit/sub/outer.h": {Data: []byte(`#include "inner.h"`)},
		"unit/sub/inner.h": {Data: []byte("sleep 2;")},
		"lib/near.h":       {Data: []byte("sleep 3;")},
		"lib/far.h":        {Data: []byte("sleep 4;")},
	}, "unit/t.bos", bos.Options{Include: []string{"lib"}})
}

func listing(f *cob.File) string {
	var lines []string
	for _, s := range f.Disassemble().Scripts {
		for _, line := range s.Code {
			lines = append(lines, line.Text)
		}
	}
	return strings.Join(lines, ", ")
}

// statements pairs the body of a script with its code.
var statements = [][2]string{
	{"var a, p; a = s; p = q; s = a;",
		"alloc-local, alloc-local, push-static 0, pop-local 0, push 1, pop-local 1, push-local 0, pop-static 0"},
	{"++s; s--;", "push-static 0, push 1, add, pop-static 0, push-static 0, push 1, sub, pop-static 0"},
	{"if (1) hide p; else if (2) show p; else cache p;",
		"push 1, jump-if-zero 8, hide p, jump 18, push 2, jump-if-zero 16, show p, jump 18, cache p"},
	{"while (1) { break; continue; }", "push 1, jump-if-zero 10, jump 10, jump 8, jump 0"},
	{"for (s = 1; 2; s = 3) continue;",
		"push 1, pop-static 0, push 2, jump-if-zero 16, jump 10, push 3, pop-static 0, jump 4"},
	{"for (;;) {}", "push 1, jump-if-zero 6, jump 0"},
	{"return; ; return (2); hide p;", "alloc-local, return, push 2, return, hide p"},
	{"move p to x-axis 1 speed 2; TURN Q TO Z-AXIS 3 NOW;", "push 2, push 1, move p x, push 3, turn-now q z"},
	{"spin p around y-axis speed 1 accelerate 2; stop-spin p around y-axis;",
		"push 2, push 1, spin p y, push 0, stop-spin p y"},
	{"wait-for-move p along x-axis; wait-for-turn p around y-axis; dont-shadow p;",
		"wait-for-move p x, wait-for-turn p y, dont-shadow p"},
	{"explode p type 1; emit-sfx 2 from q;", "push 1, explode p, push 2, emit-sfx q"},
	{"signal 1; set-signal-mask 2; drop-unit 3;", "push 1, signal, push 2, set-signal-mask, push 3, drop-unit"},
	{"set 1 to 2; attach-unit 3 to q;", "push 1, push 2, set, push 3, push 1, push 0, attach-unit"},
	{"start-script f(1, 2); call-script F();", "push 1, push 2, start-script F 2, call-script F 0"},
	{"get 1(2); sleep get UNKNOWN_UNIT_VALUE(3);",
		"push 1, push 2, push 0, push 0, push 0, get, pop, push 3, get-value, sleep"},
	{`play-sound("a", 1); play-sound("b", 2); s = play-sound("a", 3);`,
		"push 1, play-sound a, pop, push 2, play-sound b, pop, push 3, play-sound a, pop-static 0"},
	{"sleep rand(TRUE, false);", "push 1, push 0, rand, sleep"},
	{"set [-.5] to [60.]; set <-1.5> to <+90>; set 2.9 to 0xFFFFFFFF;",
		"push -32768, push 3932160, set, push -273, push 16380, set, push 2, push -1, set"},
	{"sleep s<<1>==s-1;", "push-static 0, push 182, less, push-static 0, push 1, sub, equal, sleep"},
	{"sleep -s * -2;", "push 0, push-static 0, sub, push -2, mul, sleep"},
	{"sleep NOT 1 OR 2 AND 3 XOR 4;", "push 1, not, push 2, push 3, and, or, push 4, xor, sleep"},

	{"#define A sleep \\ \n B; // c\n#define B 1\nA\n#undef B\n#define B 2\nA", "push 1, sleep, push 2, sleep"},
	{"#define s (s + 1)\nsleep s;", "push-static 0, push 1, add, sleep"},
	{"#define SUM(a, b) a + b\n#define p() 3\nsleep SUM(SUM(1, p),\n(p()));",
		"push 1, push 0, add, push 3, add, sleep"},
	{"#define N 2\n#if N > 2\n sleep 1;\n#elif N == 2 AND defined(N) && !defined M && !M\n sleep 2;\n#elif 1/0\n" +
		"#else\n sleep 3;\n#endif", "push 2, sleep"},
	{"#ifdef X\n don't \" $\n #if 1\n #bad\n #else\n a\n #endif\n#else\n #ifndef X\n hide p;\n #endif\n#endif",
		"hide p"},
	{"#include \"near.h\"\n#include \"near.h\"\n#include \"empty.h\"", "push 1, sleep, push 1, sleep"},
	{"#include \"SUB\\outer.h\"\n#include \"../lib/near.h\"\n#include \"far.h\"",
		"push 2, sleep, push 3, sleep, push 4, sleep"},
}

func inScript(body string) string { return "piece p, q; static-var s;; F() {\n" + body + "\n}" }

func TestStatements(t *testing.T) {
	for _, c := range statements {
		f, warnings, err := compile(inScript(c[0]))
		if err != nil || len(warnings) > 0 {
			t.Errorf("%s\n%v %v", c[0], err, warnings)
		} else if got, want := listing(f), c[1]+", push 0, return"; got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

func TestVersionsAndEndings(t *testing.T) {
	for source, want := range map[string]string{
		"":                                  "4: ",
		"A() {} B() {} C() { return 1; }":   "4: push 0, return, push 1, return",
		"#define TAK\nA() {}":               "6: alloc-local, return",
		`A() { return play-sound("s", 1);}`: "6: push 1, play-sound s, return",
	} {
		f, _, err := compile(source)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(f.Version, ": ", listing(f)); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for source, want := range map[string]string{
		"A() {} B() {}":                                 `1:13: "B" can run on`,
		"A(x) { if (x) return 1; }":                     `1:25: "A" can run on`,
		"A(x) { if (x) return 1; else { return 2; } }":  "",
		"A(x) { sleep get 4 * 2; sleep (get 4) * 2; }":  `1:14: only "4" is taken as the port`,
		"static-var a, A; F() { sleep 1; }":             `1:15: static variable "A" is declared again`,
		"A() { sleep 1; } a() { call-script A(); }    ": `1:18: script "a" is declared again`,
	} {
		_, warnings, err := compile(source)
		if err != nil || len(warnings) != min(len(want), 1) ||
			want != "" && !strings.Contains(warnings[0].Error(), want) {
			t.Errorf("%s\ngot %v and %v, want %q", source, warnings, err, want)
		}
	}
}

var mistakes = [][2]string{
	{"F() {\n\tsleep 1\n\tsleep 2;\n}", `unit/t.bos:2:8: missing ";" after "1"`},
	{"/* é */ F() { slep 1; }", `1:15: found "slep", want a statement; did you mean "sleep"?`},
	{"G() {} F() { G(); }", `1:14: found "G", want a statement; put "call-script"`},
	{"F() { if (1) {\n}", `1:5: this "{" is never closed`},
	{"F() { call-script Wlak(); } Walk() {}", `1:19: script "Wlak" is not defined; did you mean "Walk"?`},
	{"#define BUSY 6\nF() { set busy to 1; }", `2:11: "busy" is not defined; did you mean "BUSY"?`},
	{"#define NAP sleep x;\nF() { NAP }", `2:7: "x" is not defined; declare it`},
	{"piece p; F() { p = 1; }", `1:16: "p" is a piece`},
	{"piece p; F() { turn p to w-axis 1 now; }", `1:26: found "w", want "x-axis"`},
	{"piece p; F() { turn p to x-axis 1; }", `1:34: found ";", want "speed" or "now"`},
	{"piece 1;", `1:7: found "1", want the name of a piece`},
	{"F() { break; }", `1:7: "break" is outside any loop`},
	{"F() { for (;; sleep 1) {} }", `1:15: found "sleep", want an assignment`},
	{"F() { sleep 1x; }", `1:13: "1x" is not a number`},
	{"F() { sleep [70000]; }", `1:14: "70000" gives 4587520000, which does not fit`},
	{"F() { sleep [a]; }", `1:14: found "a", want a number`},
	{"F() { sleep rand(1); }", `1:13: rand takes two arguments`},
	{"F() { get 1(1, 2, 3, 4, 5); }", `1:25: more than the limit of 4 arguments`},
	{"F() { sleep \x1b; }", `1:13: found "\x1b", want a value`},
	{"F() { play-sound(\"a, 1); }", `1:18: found a quote that is not closed`},
	{"F() { sleep", `1:12: found the end of the file`},
	{"/* a", `1:1: this comment is never closed`},
	{`#include "broken.h"`, `unit/broken.h:2:3: found "oops"`},
	{`#include "nowhere.h"`, `1:10: cannot find "nowhere.h" in ["unit" "lib"]`},
	{`#include "sub"`, `1:10: cannot find "sub"`},
	{`#include <a.h>`, `1:2: #include needs a file name in quotes`},
	{`#include "t.bos"`, `1:10: includes nest more than 32 deep`},
	{"#defnie A", `1:2: unknown directive "defnie"; did you mean "define"?`},
	{"#define", `1:2: define needs the name of a macro`},
	{"#define A(1)", `1:10: the parameters of "A" must be names`},
	{"#define A(x) x\nA(1, 2)", `2:1: macro "A" is given 2 arguments, want 1`},
	{"#define A(x) x\nA(1", `2:2: this "(" is never closed`},
	{"#if 1", `1:2: this condition is never closed`},
	{"#endif", `1:2: #endif has no #if`},
	{"#if 1\n#else\n#else\n#endif", `3:2: #else follows #else`},
	{"#if 1 2\n#endif", `1:7: found "2", want an operator`},
	{"#if 1 / 0\n#endif", `1:2: division by zero in this condition`},
}

func checkMistake(t *testing.T, source, want string) {
	t.Helper()
	f, _, err := compile(source)
	if _, placed := errors.AsType[bos.Diagnostic](err); f != nil || !placed || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s\n got %v\nwant %s", source, err, want)
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		checkMistake(t, c[0], c[1])
	}
	if _, _, err := bos.Compile(fstest.MapFS{}, "t.bos", bos.Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing source gave %v", err)
	}
}

// numbered repeats a format, giving it i and i+1.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	for want, source := range map[string]string{
		"limit of 524288 tokens":       numbered("#define A%d A%[2]d A%[2]d\n", 40) + "A0",
		"macros nest more than 64":     numbered("#define A%d A%d\n", 70) + "A0",
		"nest more than 256":           "F() { sleep " + strings.Repeat("(", 1000),
		"limit of 1024 includes":       strings.Repeat("#include \"empty.h\"\n", 1025),
		"limit of 8388608 bytes":       "#include \"t.bos\"\n" + strings.Repeat(" ", 3<<20),
		"limit of 255 bytes":           "piece " + strings.Repeat("p", 256) + ";",
		"limit of 1024 pieces":         numbered("piece p%d_%d;", 1025),
		"limit of 128 local variables": "F() {" + numbered("var v%d_%d;", 129),
		"limit of 4096 sounds":         "F() {" + numbered(`play-sound("%d", %d);`, 4097),
		"limit of 262144 words":        "F() {" + strings.Repeat("get 1();", 22000),
	} {
		checkMistake(t, source, want)
	}
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	const source = "// café\n#define NAP \\\n\tsleep 1;\npiece p;\nF() {\n\tNAP hide p;\n}\n"
	want, _, err := compile(source)
	if err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	for _, variant := range []string{
		strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "\n", "\r"),
		strings.ReplaceAll(source, "é", "\xe9"), strings.ReplaceAll(source, " ", "\u00a0"),
		"\ufeff" + source, utf16, source + "\x1a", strings.TrimSpace(source),
	} {
		got, _, err := compile(variant)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", variant, err, diff)
		}
	}
}

// formula is an expression with its value, and the level of its loosest operator.
type formula struct {
	text  string
	value int32
	level int
}

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

var operators = []struct {
	text  string
	level int
	apply func(a, b int32) int32
}{
	{"^^", 1, func(a, b int32) int32 { return flag((a != 0) != (b != 0)) }},
	{"||", 2, func(a, b int32) int32 { return flag(a != 0 || b != 0) }},
	{"&&", 3, func(a, b int32) int32 { return flag(a != 0 && b != 0) }},
	{"|", 4, func(a, b int32) int32 { return a | b }},
	{"^", 5, func(a, b int32) int32 { return a ^ b }},
	{"&", 6, func(a, b int32) int32 { return a & b }},
	{"==", 7, func(a, b int32) int32 { return flag(a == b) }},
	{"!=", 7, func(a, b int32) int32 { return flag(a != b) }},
	{"<", 8, func(a, b int32) int32 { return flag(a < b) }},
	{"<=", 8, func(a, b int32) int32 { return flag(a <= b) }},
	{">", 8, func(a, b int32) int32 { return flag(a > b) }},
	{">=", 8, func(a, b int32) int32 { return flag(a >= b) }},
	{"+", 9, func(a, b int32) int32 { return a + b }},
	{"-", 9, func(a, b int32) int32 { return a - b }},
	{"*", 10, func(a, b int32) int32 { return a * b }},
	{"/", 10, func(a, b int32) int32 { return a / b }},
	{"%", 10, func(a, b int32) int32 { return a % b }},
}

// drawFormula writes no more parentheses than precedence needs.
func drawFormula(t *rapid.T, depth int) formula {
	if depth == 0 {
		n := rapid.Int32().Draw(t, "number")
		return formula{fmt.Sprint(n), n, 11}
	}
	o := rapid.SampledFrom(operators).Draw(t, "operator")
	a, b := drawFormula(t, depth-1), drawFormula(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	if b.value == 0 && o.level == 10 {
		b = formula{"!(" + b.text + ")", 1, 11}
	}
	if a.level < o.level {
		a.text = "(" + a.text + ")"
	}
	if b.level <= o.level {
		b.text = "(" + b.text + ")"
	}
	return formula{a.text + " " + o.text + " " + b.text, o.apply(a.value, b.value), o.level}
}

func TestExpressionsAgreeWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawFormula(t, 4)
		f, _, err := compile("F() { return " + want.text + "; }")
		if err != nil {
			t.Fatal(err)
		}
		if _, got := new(cob.VM).Query(cob.Link(f, cob.Spring), &cob.Memory{}, 0, [4]int32{}); got != want.value {
			t.Fatalf("%s gave %d, want %d", want.text, got, want.value)
		}
	})
}

func FuzzCompile(f *testing.F) {
	for _, c := range statements {
		f.Add(inScript(c[0]))
	}
	for _, c := range mistakes {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, _, err := compile(source)
		if err != nil {
			if d, ok := errors.AsType[bos.Diagnostic](err); !ok || d.Line < 1 ||
				d.Column < 1 || strings.ContainsAny(d.Error(), "\x1b\n") {
				t.Fatalf("an error with no place, or with a control character: %q", err)
			}
			return
		}
		again, err := cob.Parse(file.Encode())
		if diff := cmp.Diff(file, again); err != nil || diff != "" {
			t.Fatalf("after Encode: %v\n%s", err, diff)
		}
		for _, s := range file.Disassemble().Scripts {
			for _, line := range s.Code {
				if strings.HasPrefix(line.Text, "data") {
					t.Fatalf("word %d is not an instruction", line.PC)
				}
			}
		}
	})
}

func TestAnEmptySourceIsWarnedOf(t *testing.T) {
	_, warnings, err := bos.Compile(fstest.MapFS{"a.bos": {}}, "a.bos", bos.Options{})
	if err != nil || len(warnings) != 1 || warnings[0].Error() != "a.bos:1:1: the source holds no code" {
		t.Errorf("got %v, %v", warnings, err)
	}
}
