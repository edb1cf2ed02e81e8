package lockstep

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func showcase(t testing.TB) (*scenario.Scenario, *sim.World) {
	s, err := scenario.Scene("showcase", scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err := s.NewWorld()
	if err != nil {
		t.Fatal(err)
	}
	return s, w
}

// The showcase uses every mechanic, so it reaches every field that is read by name.
func TestSnapshotsOfTheShowcase(t *testing.T) {
	s, w := showcase(t)
	_, other := showcase(t)
	seen := map[string]bool{}
	for player := s.Player(); !s.Done(w); w.Step(player.Orders(w)) {
		if w.Tick()%15 != 2 {
			continue
		}
		full := fullSnapshot(w, snapshotKind{})
		if err := follow.Restore(other, full); err != nil || other.State().Hash() != w.State().Hash() {
			t.Fatalf("tick %d is not restored: %v", w.Tick(), err)
		}
		for _, u := range full.Units {
			own, alive := w.Unit(u.ID)
			if alive &&
				(u.Name != own.Type.Name || u.X != fixed.Wide(own.Pos.X) ||
					fixed.Angle(u.Heading>>16) != own.Heading+fixed.Half ||
					(u.Health == 100*fixed.One) != (own.Health == own.Type.Health) ||
					len(u.Queue) != max(own.Orders-1, 0)) {
				t.Fatalf("tick %d: %+v is described as %+v", w.Tick(), own, u)
			}
			for what, has := range map[string]bool{
				"cargo": u.Carrying != nil, "products": u.ProdQueue != nil,
				"sites": u.BuildName != "", "targets": u.Weapons[0].HasTarget,
				"anims": u.Cob.Anims != nil, "threads": u.Cob.Threads != nil, "projectiles": full.Projectiles != nil,
			} {
				seen[what] = seen[what] || has
			}
		}
	}
	for what, has := range seen {
		if !has {
			t.Errorf("no snapshot has %s", what)
		}
	}
	commands := row{table: &sim.Schema()[sim.Schema().Index("command")]}
	for _, task := range commands.field("task").Names {
		if sim.OrderOfTask(task) == 0 {
			t.Errorf("the task %s has no kind of order", task)
		}
	}
}

func FuzzRestore(f *testing.F) {
	_, w := showcase(f)
	good := fullSnapshot(w, snapshotKind{bare: true})
	f.Add(good.State, good.Hash, good.Tick)
	f.Add(good.State, good.Hash+1, good.Tick)
	f.Add(good.State, good.Hash, good.Tick+1)
	f.Add([]byte("\x28\xb5\x2f\xfd\xe0\x00\x00\x00\x00\x10\x00\x00\x00"), good.Hash, good.Tick) // it claims 64 GB
	f.Fuzz(func(t *testing.T, packed []byte, hash uint64, tick uint32) {
		if follow.Restore(w, &wire.Snapshot{State: packed, Hash: hash, Tick: tick}) == nil &&
			(w.State().Hash() != hash || w.Tick() != tick) {
			t.Error("a snapshot is taken that is not what it claims")
		}
	})
}
