package cob_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// opcodes lists the whole instruction set.
var opcodes = func() (all []op.Code) {
	for group := op.Code(0x10000000); group < 0x10100000; group += 0x1000 {
		for code := group; code <= group+4; code++ {
			if _, ok := op.Lookup(code); ok {
				all = append(all, code)
			}
		}
	}
	return all
}()

// wordsOf makes a word of each byte, so that any bytes are likely to be code
// that gets somewhere: opcodes, small operands and a few extreme ones.
func wordsOf(data []byte) (code []uint32) {
	for _, b := range data {
		switch {
		case b >= 128:
			code = append(code, uint32(opcodes[int(b-128)%len(opcodes)]))
		case b >= 120:
			code = append(code, []uint32{127, 300, 9000, 32768, 1<<31 - 1, 1 << 31, 1<<32 - 300, 1<<32 - 1}[b-120])
		default:
			code = append(code, uint32(b))
		}
	}
	return code
}

func bytesOf(code []uint32) (data []byte) {
	for _, w := range code {
		if i := slices.Index(opcodes, op.Code(w)); i >= 0 {
			data = append(data, byte(128+i))
		} else {
			data = append(data, byte(min(w, 122)))
		}
	}
	return data
}

// patch overwrites one byte of a list's rows.
func patch[Row any](rows []Row, at int, b byte) {
	if data, _ := binary.Append(nil, binary.LittleEndian, rows); len(data) > 0 {
		data[at%len(data)] = b
		_, _ = binary.Decode(data, binary.LittleEndian, rows)
	}
}

// spoiled returns m with one byte changed, as three bytes of edit direct.
func spoiled(m cob.Memory, edit []byte) cob.Memory {
	m = cloneMemory(m)
	switch at := int(edit[0]>>2)<<8 | int(edit[1]); edit[0] % 4 {
	case 0:
		patch(m.Stacks, at, edit[2])
	case 1:
		patch(m.Motions, at, edit[2])
	default:
		patch(m.Threads, at, edit[2])
	}
	return m
}

func sameMemory(a, b cob.Memory) bool {
	return slices.Equal(a.Pieces, b.Pieces) && slices.Equal(a.Statics, b.Statics) &&
		slices.Equal(a.Threads, b.Threads) && slices.Equal(a.Stacks, b.Stacks) && slices.Equal(a.Motions, b.Motions)
}

func isAboutOrder(err error) bool {
	return strings.Contains(err.Error(), "out of order") || strings.Contains(err.Error(), "among the rows")
}

// checkRun runs arbitrary code, taking whichever edits to its Memory are valid.
// Before each tick a twin is restored into a new VM, which is traced.
// They must agree, or something that matters is outside the Memory.
func checkRun(t *testing.T, code, edits []byte, spring bool) {
	f := &cob.File{Code: wordsOf(code), Pieces: make([]string, 6), Statics: 5}
	f.Scripts = []cob.Script{{}}
	for pc, w := range f.Code {
		if op.Code(w) == op.Return {
			f.Scripts = append(f.Scripts, cob.Script{Entry: pc + 1})
		}
	}
	profile := cob.Original
	if spring {
		profile = cob.Spring
	}
	u := newUnit(t, f, profile)
	for tick := range 6 {
		for n := 0; n < 4 && tick > 0 && len(edits) >= 3; n, edits = n+1, edits[3:] {
			m := spoiled(u.m, edits)
			err := u.p.Validate(&m)
			if err == nil {
				u.m = m
			} else if u.p.ValidateSorted(&m) == nil && !isAboutOrder(err) {
				t.Fatalf("ValidateSorted misses this: %v", err)
			}
		}
		twin := &unit{p: u.p, m: cloneMemory(u.m), rng: u.rng}
		twin.vm = cob.VM{Host: twin, RNG: &twin.rng, Clock: u.vm.Clock}
		ledger := newLedger(t, twin)
		u.log = nil
		for _, u := range []*unit{u, twin} {
			u.vm.Start(u.p, &u.m, tick, 1, [4]int32{3, 0, -7})
			locals, result := u.vm.Query(u.p, &u.m, tick+2, [4]int32{-1})
			u.note("query %v %d", locals, result)
		}
		u.tick(1)
		twin.vm.Clock++
		twin.vm.Run(twin.p, &twin.m)
		twin.vm.Animate(&twin.m)
		if !sameMemory(u.m, twin.m) || u.rng != twin.rng || !slices.Equal(u.log, twin.log) {
			t.Fatalf("tick %d: a restored unit differs\n%+v %q\n%+v %q", tick, u.m, u.log, twin.m, twin.log)
		}
		ledger.check()
	}
}

// recursiveSource keeps frames and many cells across sleeps.
const recursiveSource = `A(n) { var a, b, c, d, e; e = n; call-script B(e, 1, 2); start-script A(n + 1); }
	B(a, b, c) { sleep 0; call-script A(a); signal c; }`

func FuzzRun(f *testing.F) {
	for _, source := range []string{busySource, recursiveSource} {
		for _, spring := range []bool{false, true} {
			f.Add(bytesOf(compile(f, source).Code), []byte{2, 8, 5, 2, 21, 2, 0, 8, 9, 1, 12, 0}, spring)
		}
	}
	f.Fuzz(checkRun)
}

func TestRunMutatedScripts(t *testing.T) {
	seeds := [][]byte{bytesOf(compile(t, busySource).Code), bytesOf(compile(t, recursiveSource).Code)}
	rapid.Check(t, func(r *rapid.T) {
		code := slices.Clone(rapid.SampledFrom(seeds).Draw(r, "seed"))
		for range rapid.IntRange(0, 8).Draw(r, "changes") {
			code[rapid.IntRange(0, len(code)-1).Draw(r, "at")] = rapid.Byte().Draw(r, "byte")
		}
		checkRun(t, code, rapid.SliceOfN(rapid.Byte(), 0, 60).Draw(r, "edits"), rapid.Bool().Draw(r, "spring"))
	})
}

// A traced VM takes one instruction at a time, so it is the plain twin of one that runs fused code.
func TestFusingChangesNothing(t *testing.T) {
	word := func(c op.Code) uint32 { return uint32(c) }
	operators := []op.Code{op.Div, op.BitOr, op.Add, op.Sub, op.Mul, op.Mod, op.Less, op.Pop, op.AllocLocal, op.Sleep}
	rapid.Check(t, func(r *rapid.T) {
		var code []uint32
		for range rapid.IntRange(10, 25).Draw(r, "statements") {
			number := rapid.OneOf(rapid.Uint32Range(0, 2), rapid.Uint32Range(0, 127)).Draw(r, "number")
			operator := word(rapid.SampledFrom(operators).Draw(r, "operator"))
			code = append(code, rapid.SampledFrom([][]uint32{
				{word(op.Push), number + 3, word(op.Push), number, operator, word(op.PopStatic), number % 5},
				{word(op.Push), number},
				{operator},
				{word(op.PopStatic), number % 5},
				{word(op.PushStatic), number % 5},
				{word(op.JumpIfZero), number},
				{word(op.Jump), number},
				{word(op.Return)},
			}).Draw(r, "statement")...)
		}
		checkRun(t, bytesOf(code), nil, rapid.Bool().Draw(r, "spring"))
	})
}
