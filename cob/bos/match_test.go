package bos_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// script is the words of one script, as another compiler may have written them.
type script []uint32

// shipped makes a file whose scripts are called A, B and so on.
func shipped(scripts ...script) *cob.File {
	f := &cob.File{Version: 4}
	for i, code := range scripts {
		f.Scripts = append(f.Scripts, cob.Script{Name: string(rune('A' + i)), Entry: len(f.Code)})
		f.Code = append(f.Code, code...)
	}
	return f
}

func match(source string, f *cob.File) (cob.Symbols, error) {
	return bos.Match(fstest.MapFS{"t.bos": {Data: []byte(source)}}, "t.bos", f, bos.Options{})
}

func returns(n uint32) script { return script{uint32(op.Push), n, uint32(op.Return)} }

func TestMatchKnowsOtherCompilers(t *testing.T) {
	banner := script{0x6C697542, 0x79622074} // "Built by"
	for _, test := range []struct {
		name, source string
		file         *cob.File
	}{
		{"the original's scale", "A() { return [2]; }", shipped(returns(327680))},
		{"a true degree", "A() { return <90>; }", shipped(returns(16384))},
		{"rounding", "A() { return <0.3>; }", shipped(returns(55))},
		{"a bare return of a new local", "A() { return; }", shipped(script{uint32(op.AllocLocal), uint32(op.Return)})},
		{"a bare return of 0", "A() { return; }", shipped(returns(0))},
		{"an empty script with no code", "A() { return 1; } B() {} C() { return 2; }",
			shipped(returns(1), nil, returns(2))},
		{"an empty script with a return", "A() { return 1; } B() {} C() { return 2; }",
			shipped(returns(1), returns(0), returns(2))},
		{"a banner", "A() { return 1; } B() { return 2; }", shipped(slices.Concat(returns(1), banner), returns(2))},
		{"a constant that only some scales can hold", "A() { return [30000]; } B() { return <0.3>; }",
			shipped(returns(30000<<16), returns(55))},
	} {
		symbols, err := match("\n"+test.source, test.file)
		if err != nil {
			t.Errorf("%s: %v", test.name, err)
			continue
		}
		last := test.file.Scripts[len(test.file.Scripts)-1]
		if statement, _ := symbols.StatementAt(int32(last.Entry)); statement.Line != 2 {
			t.Errorf("%s: script %s starts at line %d, want 2", test.name, last.Name, statement.Line)
		}
	}
}

func TestMatchRefusesOtherSource(t *testing.T) {
	for source, want := range map[string]string{
		"A() { return 2; }":          "it does not compile to the code of its .cob",
		"A() { sleep 1; return 1; }": "it does not compile to the code of its .cob",
		"B() { return 1; }":          "it declares other scripts",
		"A() { return x; }":          "it does not compile: t.bos:1:14",
	} {
		_, err := match(source, shipped(returns(1)))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}

// Match compiles once, and then tries each scale on the numbers, some of which are not where they were written.
func TestMatchAgreesWithCompilingAtAScale(t *testing.T) {
	const source = `piece arm;
		A() {
			var i;
			for (i = [1]; i < [9]; i = i + [2.5]) { move arm to x-axis [3] + [4] speed [5]; }
			spin arm around y-axis speed <90> accelerate <-1.5>;
			return 0;
		}`
	files := fstest.MapFS{"t.bos": {Data: []byte(source)}}
	var want cob.Symbols
	f, _, err := bos.Compile(files, "t.bos", bos.Options{Linear: 163840, Symbols: &want})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := match(source, f); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	f.Code[slices.Index(f.Code, 3*163840)] = 3 << 16
	if _, err := match(source, f); err == nil {
		t.Error("a file with two scales matches")
	}
}

func TestACacheChangesNoResult(t *testing.T) {
	files := fstest.MapFS{
		"ports.h":     {Data: []byte("#define N 1\nShared() { return N; }")},
		"sub/ports.h": {Data: []byte("#define N 2")},
		"a.bos":       {Data: []byte("#define TAK\n#include \"ports.h\"\nA() { return N; }")},
		"b.bos":       {Data: []byte("B() { return N; }")},
		"c.bos":       {Data: []byte("#include \"PORTS.H\"\n#include \"missing.h\"")},
		"sub/d.bos":   {Data: []byte("#include \"ports.h\"\nD() { return N; }")},
	}
	compile := func(name string, cache *bos.Cache) []any {
		var symbols cob.Symbols
		var tokens int
		f, warnings, err := bos.Compile(files, name, bos.Options{Symbols: &symbols, Tokens: &tokens, Cache: cache})
		return []any{f, warnings, err, symbols, tokens}
	}
	var got, want []any
	cache := bos.NewCache()
	for _, name := range slices.Repeat([]string{"a.bos", "b.bos", "c.bos", "sub/d.bos"}, 2) {
		got, want = append(got, compile(name, cache)), append(want, compile(name, nil))
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
