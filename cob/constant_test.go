package cob_test

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
)

func TestAConstantIsWhatAQueryGives(t *testing.T) {
	file := compile(t, `piece base, flare; static-var muzzle;
		Plain(piecenum) { piecenum = flare; }
		Returning(piecenum, other) { piecenum = 7; return (3); }
		Second(piecenum, other) { other = 7; }
		Varying(piecenum) { piecenum = flare; if (muzzle) piecenum = base; }
		Writing(piecenum) { piecenum = flare; muzzle = 1; }
		Sleeping(piecenum) { piecenum = flare; sleep 100; }`)
	for _, profile := range []cob.Profile{cob.Original, cob.Spring} {
		p := cob.Link(file, profile)
		for script, s := range file.Scripts {
			local, known := p.Constant(script, 0)
			if known != (s.Name == "Plain" || s.Name == "Returning") {
				t.Errorf("%s: known is %v", s.Name, known)
			}
			m, vm := newMemory(p), cob.VM{}
			locals, _ := vm.Query(p, &m, script, [4]int32{-1})
			if known && (locals[0] != local || len(m.Threads) > 0) {
				t.Errorf("%s: the constant is %d, but a query gives %d", s.Name, local, locals[0])
			}
		}
		if _, known := p.Constant(0, 64); known {
			t.Error("a unit with no free thread gets an answer")
		}
		if _, known := p.Constant(-1, 0); known {
			t.Error("a script that is missing gives an answer")
		}
	}
}
