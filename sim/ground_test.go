package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// wantSoundCaches charts every class, and compares the caches with those of a new twin.
func (a *arena) wantSoundCaches() {
	a.t.Helper()
	for i := range a.kinds {
		a.fits(&a.kinds[i])
	}
	a.twin = nil
	want(a.t, "the caches", a.CheckCaches(), nil)
}

func TestAKeptGroundMatchesOneBuiltFromNothing(t *testing.T) {
	a, restored, stream := zoo(t), zoo(t), randomStream(5, 400)
	restored.board = (&Board{a.board}).Charted().board
	restored.caches = restored.newCaches()
	kept := 0
	for range 200 {
		before := restored.groundWrites()
		want(t, "the restore", restored.Restore(a.State()), nil)
		kept += int(flag(restored.groundWrites() == before))
		restored.wantSoundCaches()
		restored.stepWith(stream)
		stream = a.stepWith(stream)
		want(t, "the hash", restored.State().Hash(), a.State().Hash())
	}
	want(t, "some restores have kept the ground, and some not", kept > 0 && kept < 199, true)
}

func TestARestoreKeepsNoStrayWriteToTheGround(t *testing.T) {
	a, cell := zoo(t), nav.Cell{X: 3, Z: 3}
	saved := a.State().Clone()
	for _, write := range []func(){
		func() { a.solids.Add(nav.Rect{Cell: cell, W: 1, H: 1}, 1) },
		func() { a.featureAt.Set(cell, 1) },
	} {
		want(t, "the restore", a.Restore(saved), nil)
		write()
		want(t, "the caches are stale", a.CheckCaches() != nil, true)
		want(t, "the restore", a.Restore(saved), nil)
		a.wantSoundCaches()
	}
}

func TestARestoreChecksFeaturesThatAreNearlyThoseOfTheLast(t *testing.T) {
	a := zoo(t)
	saved, second := a.State().Clone(), state.RootID(a.features[1].ID)
	for path, value := range map[state.Path]int64{
		{Table: "feature", ID: second, Field: "cellX"}:   int64(a.features[0].CellX),
		{Table: "feature", ID: second, Field: "remains"}: 9999,
		{Table: "world", Field: "nextFeature"}:           2,
	} {
		want(t, "the restore", a.Restore(saved), nil)
		edited := saved.Clone()
		want(t, "the edit", edited.Set(path, value), nil)
		want(t, path.String()+" is refused", a.Restore(edited) != nil, true)
	}
}
