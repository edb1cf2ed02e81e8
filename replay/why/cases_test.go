package why_test

import (
	"runtime"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/kbot-replay/kbot-replay/replay/why"
)

func copyCase(t *testing.T, name string) *game { return copyGame(t, "cases/"+name, "main.go") }

func needFMA(t *testing.T) {
	if runtime.GOARCH != "amd64" || !cpu.X86.HasFMA || !cpu.X86.HasAVX2 {
		t.Skip("it runs a build for GOAMD64=v3")
	}
}

func TestAFusionThatProbesUndo(t *testing.T) {
	needFMA(t)
	g := copyCase(t, "fma-no-line")
	o := g.options("")
	o.B.Env = []string{"GOAMD64=v3"}
	r := find(t, g.record(), "", o)
	g.confirms(r, why.Platform, "the true cause")
	contains(t, textOf(r), "through main.go:13  V.Add", "V{float64(a.X) + float64(b.X), float64(a.Y) + float64(b.Y)}")
}

func TestACounterThatWraps(t *testing.T) {
	g := copyCase(t, "leftover-counter")
	r := find(t, g.record(), g.record("WARM=1"), g.options(""))
	g.confirms(r, why.Leftover, "var shots")
	equal(t, "problems", r.Problems, nil)
}

func TestAPickFromAMapOfPointers(t *testing.T) {
	g := copyCase(t, "map-pick")
	a, b := g.recordTwo()
	g.confirms(find(t, a, b, g.options("")), why.Nondeterministic, "the cause")
}

func TestARaceInAGameOnAdapt(t *testing.T) {
	g := copyCase(t, "race")
	a, b := g.recordTwo()
	g.confirms(find(t, a, b, g.options("")), why.Nondeterministic, "wg.Go(")
}

func TestAFieldThatIsNotSaved(t *testing.T) {
	g := copyCase(t, "unsaved-field")
	r := find(t, g.record(), g.record("RESTORE=1"), g.options(""))
	g.confirms(r, why.HiddenState, "not saved")
	contains(t, textOf(r), "Save and Load lose World.heat.")
}
