package lint_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/cob/lint"
)

var opcodes = []op.Code{
	op.Push, op.Push, op.Push, op.PushLocal, op.PushStatic, op.PopLocal, op.PopStatic, op.AllocLocal, op.Add, op.BitOr,
	op.Not, op.Get, op.Rand, op.Turn, op.Move, op.Spin, op.StopSpin, op.TurnNow, op.Hide, op.EmitSfx, op.WaitTurn,
	op.WaitMove, op.Sleep, op.Start, op.Call, op.Jump, op.JumpIfZero, op.Return, op.Signal, op.SetMask, 0,
}

func randomFile(t *rapid.T) *cob.File {
	names := rapid.SampledFrom([]string{
		"Create", "Killed", "AimPrimary", "aimprimary", "AimGun", "QueryPrimary", "FireWeapon2",
		"", "_", "7", "a\x1b\n",
	})
	f := &cob.File{Pieces: rapid.SliceOfN(names, 0, 3).Draw(t, "pieces"), Statics: 2}
	word := rapid.OneOf(rapid.Uint32Range(0, 2), rapid.Uint32Range(0, 60), rapid.Just(^uint32(0)))
	for _, code := range rapid.SliceOfN(rapid.SampledFrom(opcodes), 0, 60).Draw(t, "code") {
		info, _ := op.Lookup(code)
		f.Code = append(f.Code, uint32(code))
		for range info.Inline {
			f.Code = append(f.Code, word.Draw(t, "operand"))
		}
	}
	f.Code = f.Code[:max(len(f.Code)-rapid.IntRange(0, 2).Draw(t, "cut"), 0)]
	for _, name := range rapid.SliceOfN(names, 0, 5).Draw(t, "scripts") {
		f.Scripts = append(f.Scripts, cob.Script{Name: name, Entry: rapid.IntRange(0, len(f.Code)).Draw(t, "entry")})
	}
	return f
}

func anyFileGivesPrintableSlips(t *rapid.T) {
	f := randomFile(t)
	for _, game := range []*lint.Game{nil, original(tank(2, "create")), spring(tank(2))} {
		for _, slip := range lint.Check(f, cob.Symbols{}, game) {
			if strings.ContainsFunc(slip.Message, func(r rune) bool { return !strconv.IsPrint(r) }) {
				t.Fatalf("the message %q is not safe to print", slip.Message)
			}
		}
	}
}

func TestAnyFileGivesPrintableSlips(t *testing.T) { rapid.Check(t, anyFileGivesPrintableSlips) }

func FuzzCheck(f *testing.F) { f.Fuzz(rapid.MakeFuzz(anyFileGivesPrintableSlips)) }

// Each file has the largest size, and a shape that would show a check whose time grew as the square.
func BenchmarkLargestFiles(b *testing.B) {
	const push, jump, branch = uint32(op.Push), uint32(op.Jump), uint32(op.JumpIfZero)
	for name, words := range map[string]func(pc uint32) []uint32{
		"nested loops": func(pc uint32) []uint32 {
			back := min(op.MaxCode-8-pc, pc)
			return []uint32{uint32(op.PushStatic), 0, branch, pc + 8, jump, back, uint32(op.PopStatic), 0}
		},
		"one long condition": func(pc uint32) []uint32 {
			if pc == op.MaxCode-4 {
				return []uint32{branch, pc + 2, jump, 0}
			}
			return []uint32{uint32(op.PushStatic), pc, uint32(op.Add), uint32(op.Not)}
		},
		"waits": func(pc uint32) []uint32 { return []uint32{uint32(op.WaitTurn), pc % op.MaxPieces, 0} },
		"signals": func(pc uint32) []uint32 {
			return []uint32{push, pc, uint32(op.Signal), push, pc, uint32(op.SetMask)}
		},
	} {
		for _, scripts := range []int{1, op.MaxScripts} {
			f := &cob.File{Statics: 1, Scripts: []cob.Script{{Name: "Create"}}}
			for len(f.Code)+len(words(0)) <= op.MaxCode {
				f.Code = append(f.Code, words(uint32(len(f.Code)))...)
			}
			for i := 1; i < scripts; i++ {
				f.Scripts = append(f.Scripts, cob.Script{Name: fmt.Sprint("AimWeapom", i), Entry: i * 48})
			}
			for i := range op.MaxPieces {
				f.Pieces = append(f.Pieces, fmt.Sprint("piece", i))
			}
			game := spring(slices.Repeat([]lint.Unit{tank(16)}, 100)...)
			b.Run(fmt.Sprintf("%s in %d scripts", name, scripts), func(b *testing.B) {
				for b.Loop() {
					lint.Check(f, cob.Symbols{}, game)
				}
			})
		}
	}
}
