package audit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func checkNamed(r *audit.Report, name string) audit.Check {
	for _, c := range r.Checks {
		if c.Name == name {
			return c
		}
	}
	panic("the audit has no check " + name)
}

func failsAt(t *testing.T, r *audit.Report, name string, tick uint32) {
	t.Helper()
	if c := checkNamed(r, name); r.Result != audit.Failed || c.Result != audit.Failed || *c.Tick != tick {
		t.Errorf("want %s to fail at tick %d; got:\n%s", name, tick, textOf(r))
	}
}

func TestAuditFindsStateThatLivesTwoTicksWhereverItIs(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil || testing.Short() {
		t.Skip("needs Node; make test-all runs it")
	}
	t.Parallel()
	const game = "testdata/sparks.js"
	check(engine.Program{Command: []string{"node", game}}.Use(t.Context(), func(d replay.Driver) error {
		for lit := uint32(10); lit < 22; lit++ {
			dump := bytes.NewReader(must(exec.Command("node", game, fmt.Sprint(lit)).Output()))
			var file bytes.Buffer
			must(desync.Import(t.Context(), &file, "a.jsonl", dump, desync.ImportOptions{OrdersKey: "inputs"}))
			r := must(audit.Run(t.Context(), save(t, file.Bytes()), d, audit.Options{}))
			failsAt(t, r, "restore", lit+1)
			failsAt(t, r, "rollback", lit+1)
			contains(t, textOf(r), fmt.Sprintf("sparks[%d]", lit), fmt.Sprint("last saved at tick ", lit))
		}
		return nil
	}))
}

// fuse is the world of some games whose save leaves out Hidden.
type fuse struct {
	Tick, Bangs int
	Hidden      int `state:"-" json:"-"`
}

// fuseGame is one of those, with a match that has an order at one tick.
type fuseGame struct {
	step   func(w *fuse, ordered bool)
	loaded func(*fuse) // is called after each load; may be nil
	order  uint32
	large  bool // its setup is, so that the restore check tries its saves in batches
}

func (g fuseGame) adapted() adapt.Game[fuse] {
	return adapt.Game[fuse]{
		Name: "fuse",
		New:  func([]byte) (*fuse, error) { return new(fuse), nil },
		Step: func(w *fuse, orders []replay.Order) error {
			w.Tick++
			g.step(w, len(orders) > 0)
			return nil
		},
		Save: func(w *fuse) ([]byte, error) { return json.Marshal(w) },
		Load: func(w *fuse, saved []byte) error {
			err := json.Unmarshal(saved, w)
			if g.loaded != nil {
				g.loaded(w)
			}
			return err
		},
	}
}

func (g fuseGame) audit(t *testing.T, every uint32) *audit.Report {
	game, file := g.adapted(), filepath.Join(t.TempDir(), "a.rep")
	var setup []byte
	if g.large {
		setup = make([]byte, 1<<20)
	}
	check(game.Record(file, setup, 600, func(tick uint32) []replay.Order {
		if tick == g.order {
			return []replay.Order{{1}}
		}
		return nil
	}))
	return must(audit.Run(t.Context(), file, game.Driver(), audit.Options{Every: every}))
}

// bangAtHidden returns a step in which an order sets off a bang after a delay.
func bangAtHidden(delay int) func(*fuse, bool) {
	return func(w *fuse, ordered bool) {
		if ordered {
			w.Hidden = w.Tick + delay
		}
		if w.Tick == w.Hidden {
			w.Bangs++
		}
	}
}

// A rollback does not disturb this fault, and engines that take turns hide some of the delays.
func TestAuditFindsWhatASaveLeavesOutWhateverItsDelay(t *testing.T) {
	for _, large := range []bool{false, true} {
		for _, order := range []uint32{1, 19, 20, 77, 590} {
			for delay := range uint32(4) {
				game := fuseGame{step: bangAtHidden(int(delay + 1)), order: order, large: large}
				failsAt(t, game.audit(t, 0), "restore", order+delay+1)
			}
		}
	}
}

func TestAuditFindsWhatALaterRestoreWouldMend(t *testing.T) {
	loaded := func(w *fuse) {
		w.Hidden = 0
		if w.Tick == 100 {
			w.Hidden = 103
		}
	}
	failsAt(t, fuseGame{step: bangAtHidden(0), loaded: loaded}.audit(t, 0), "rollback", 103)
}

func TestAuditFindsWhatARestoreDoesNotReset(t *testing.T) {
	step := func(w *fuse, _ bool) {
		if w.Hidden > w.Tick+10 { // further back than a rollback goes
			w.Bangs++
		}
		w.Hidden = max(w.Hidden, w.Tick)
	}
	r := fuseGame{step: step, large: true}.audit(t, 0)
	equal(t, "rollback", checkNamed(r, "rollback").Result, audit.Passed)
	contains(t, checkNamed(r, "restore").Message, "goes another way", "on an engine that had run later ticks")
}

func TestAnAuditSaysWhatItHasNotTested(t *testing.T) {
	sound := fuseGame{step: func(*fuse, bool) {}}
	r := sound.audit(t, 0)
	equal(t, "result", r.Result, audit.Passed)
	equal(t, "restore", checkNamed(r, "restore").Tested, []audit.Series{{First: 0, Last: 600, Every: 1}})
	equal(t, "join", checkNamed(r, "join").Tested, []audit.Series{{First: 37, Last: 592, Every: 37}})
	contains(t, textOf(r), "600 ticks; skipped, since the engine lacks them: caches, observers, bots.\n",
		"saved and restored on every tick", "every 37 ticks: at 37, 74, ... 592")

	r = sound.audit(t, 70)
	equal(t, "rollback", checkNamed(r, "rollback").Tested, []audit.Series{{First: 0, Last: 560, Every: 70}})
	contains(t, textOf(r), "It saved only every 70 ticks", "saved and restored every 70 ticks: at 0, 70, ... 560")
}

func TestAnAuditThatCannotCompareTheFileIsNoPass(t *testing.T) {
	game := fuseGame{step: func(*fuse, bool) {}}.adapted()
	file := filepath.Join(t.TempDir(), "a.rep")
	game.Rules = 1
	check(game.Record(file, nil, 9, nil))
	game.Rules = 2
	r := must(audit.Run(t.Context(), file, game.Driver(), audit.Options{}))
	equal(t, "result while the hashes agree", r.Result, audit.Passed)
	game.Step = fuseGame{step: func(w *fuse, _ bool) { w.Bangs += w.Tick / 5 }}.adapted().Step
	r, err := audit.Run(t.Context(), file, game.Driver(), audit.Options{})
	contains(t, fmt.Sprint(err), "rules revision 1", "which this build lacks")
	equal(t, "result", r.Result, audit.Incomplete)
	equal(t, "recorded", checkNamed(r, "recorded").Result, audit.Incomplete)

	whole := must(os.ReadFile(record(t, battle(2, 300))))
	in := must(desync.Read("cut.rep", bytes.NewReader(whole[:len(whole)-100])))
	r, err = audit.RunOn(t.Context(), in, stock, audit.Options{Every: 50})
	_, damaged := errors.AsType[*replay.Damage](err)
	equal(t, "the error is damage", damaged, true)
	contains(t, textOf(r), "Partial: ")
}

// fickle restores only states before tick 20.
type fickle struct{ replay.Engine }

func (e fickle) Restore(s state.Snapshot) error {
	if must(s.Get(state.Path{Table: "world", Field: "tick"})) >= 20 {
		return errors.ErrUnsupported
	}
	return e.Engine.Restore(s)
}

type fickleDriver struct{ replay.Driver }

func (d fickleDriver) Open(h *replay.Header) (replay.Engine, error) {
	return fickle{must(d.Driver.Open(h))}, nil
}

func TestAnEngineThatRestoresOnlySomeTicksFailsItsAudit(t *testing.T) {
	r := must(audit.Run(t.Context(), record(t, battle(2, 30)), fickleDriver{stock}, audit.Options{}))
	failsAt(t, r, "restore", 20)
	failsAt(t, r, "rollback", 20)
}
