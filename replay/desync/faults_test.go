package desync_test

// The kinds of desync that real games have had, each planted from outside. Those
// in which a build disagrees with itself are in faults_self_test.go.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func TestFault02SortTie(t *testing.T) {
	s := must(scenario.Parse("tie.yaml", []byte(`
ticks: 60
units:
  - {type: jackal, at: [400, 400]}
  - {name: left, type: jackal, side: 1, at: [200, 400]}
  - {name: right, type: jackal, side: 1, at: [600, 400]}
orders:
  - {tick: 1, kind: stance, units: [left, right], move: hold, fire: hold}
`), scenario.Options{}))
	a := record(t, s)
	b := rerecordOn(t, build(t, "tie"), a)
	r := must(desync.Diff(t.Context(), a, b, desync.Options{
		Driver:  stock,
		EngineA: []string{build(t, "sound")},
		EngineB: []string{build(t, "tie")},
	}))
	if r.Result != desync.Diverged || !r.Exact || !*r.A.Reproduced || !*r.B.Reproduced {
		t.Fatal(textOf(r))
	}
	equal(t, "phase", r.Phase, "targeting")
	equal(t, "changes in the phase", changes(r.PhaseChanges), []string{"command[1:0].target 2 3"})
}

func TestFault07StrayDraw(t *testing.T) {
	f := &faulty{stepped: func(e *faultyEngine) {
		if e.tick() == 150 {
			rng := cob.RNG{State: uint32(must(e.State().Get(path("world[0].combatRngState"))))}
			before := rng.State
			e.add("world[0].nextProjectile", int64(1+rng.Draw(2))) // an effect, in a field that comes earlier
			e.add("world[0].combatRngState", int64(rng.State)-int64(before))
			e.add("world[0].combatRngDraws", 1)
		}
	}}
	a := record(t, battle())
	b := rerecord(t, a, f, "")
	r := diff(t, a, b)
	diverged(t, r, desync.CauseState, f.firstFired(t))
	equal(t, "the first change", r.Changes[0].Path, "world[0].combatRngDraws")
	for _, r := range []*desync.Report{r, must(desync.Diff(t.Context(), a, b, desync.Options{}))} {
		_, after, _ := strings.Cut(textOf(r), "nextProjectile")
		contains(t, after, "world[0].combatRngDraws: b made 1 more draw", "the order is unknown")
	}
}

func TestFault08Arithmetic(t *testing.T) {
	f := &faulty{stepped: func(e *faultyEngine) {
		if e.tick() >= 20 {
			e.edit(func(s state.Snapshot) {
				for u := range e.World().Units() {
					check(s.Set(state.Path{Table: "unit", ID: state.RootID(u.ID), Field: "z"}, int64(u.Pos.Z)+1))
				}
			})
		}
	}}
	a := record(t, scene("march", 300, 30))
	r := diff(t, a, rerecord(t, a, f, ""))
	diverged(t, r, desync.CauseState, f.firstFired(t))
	equal(t, "fields", r.Fields, []string{"unit.z"})
	if r.Exact || len(r.Rows)+len(r.Changes) > 0 || len(r.Later.Rows) < 300 {
		t.Errorf("want no rows at that tick, and 300 at the next keyframe:\n%s", textOf(r))
	}
	equal(t, "platforms shown", strings.Count(textOf(r), replay.ThisBuild().String()), 2)
}

func TestFault10OrderTiming(t *testing.T) {
	stop := order.Order{Kind: order.Stop, UnitIDs: []uint32{2}}
	hold := order.Order{Kind: order.Stance, UnitIDs: []uint32{3}}
	with := func(at50, at51 []order.Order) string {
		s := scene("battle", 8, 80)
		s.Orders[50], s.Orders[51] = at50, at51
		return record(t, s)
	}
	a := with([]order.Order{stop, hold}, nil)
	for name, c := range map[string]struct {
		b      string
		inputs []replay.Difference
		says   string
	}{
		"delayed": {with([]order.Order{hold}, []order.Order{stop}), []replay.Difference{
			{What: "order 1 of tick 50", A: stop.String()},
		}, "b has a's order 1 at tick 51, 1 tick later"},
		"dropped": {with([]order.Order{stop}, nil), []replay.Difference{
			{What: "order 2 of tick 50", A: hold.String()},
		}, "(none)"},
		"swapped": {with([]order.Order{hold, stop}, nil), []replay.Difference{
			{
				What: "order 1 of tick 50",
				A:    stop.String(),
				B:    hold.String(),
			}, {What: "order 2 of tick 50", A: hold.String(), B: stop.String()},
		}, "in another sequence"},
	} {
		r := diff(t, a, c.b)
		diverged(t, r, desync.CauseOrders, 50)
		equal(t, name, r.Inputs, c.inputs)
		contains(t, textOf(r), c.says)
		beforeState, _, _ := strings.Cut(textOf(r), "Jackal")
		contains(t, beforeState, "The orders differ.", "of tick 50")
	}
}

func TestFault11Race(t *testing.T) {
	f := new(faulty)
	f.stepped = func(e *faultyEngine) {
		if e.tick() == 170 && len(f.fired) == 0 {
			e.add("weapon[3:0].heading", 1)
		}
	}
	a := record(t, battle())
	b := rerecord(t, a, f, "")
	if again := diff(t, a, rerecord(t, a, f, "")); again.Result != desync.Same {
		t.Fatalf("the fault repeats:\n%s", textOf(again))
	}
	was := valueAt(t, a, 170, "weapon[3:0].heading")
	r := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: f}))
	diverged(t, r, desync.CauseState, f.firstFired(t))
	equal(t, "changes", changes(r.Changes), []string{fmt.Sprintf("weapon[3:0].heading %d %d", was, was+1)})

	r = explain(t, b, 170, f)
	diverged(t, r, desync.CauseState, 170)
	equal(t, "changes from one file", changes(r.Changes), []string{
		fmt.Sprintf("weapon[3:0].heading %d %d", was+1, was),
	})
}

// tinyGame is one armed unit type.
func tinyGame(damage, sleep int) *defs.Game {
	return must(gamedata.Load(fstest.MapFS{
		"units/post.fbi": {
			Data: []byte("[UNITINFO]{UnitName=post;MaxDamage=100;FootprintX=1;FootprintZ=1;Weapon1=gun;}"),
		},
		"weapons/gun.tdf": {
			Data: fmt.Appendf(nil,
				"[gun]{range=100;reloadtime=1;weaponvelocity=100;lineofsight=1;[DAMAGE]{default=%d;}}", damage),
		},
		"scripts/post.bos": {Data: fmt.Appendf(nil, "piece base; Create() { sleep %d; }", sleep)},
	}))
}

func TestFault12GameData(t *testing.T) {
	with := func(damage, sleep int, height uint8) string {
		s := must(scenario.Parse("post.yaml", []byte("{ticks: 5, units: [{type: post, at: [100, 100]}]}"),
			scenario.Options{Game: tinyGame(damage, sleep)}))
		s.Map.Heights[3] = height
		return record(t, s)
	}
	a := with(8, 1000, 20)
	for b, want := range map[string][3]string{
		with(9, 1000, 20): {"gun", "8", "9"},
		with(8, 1000, 21): {"height", "20", "21"},
		with(8, 2000, 20): {"post", "1000", "2000"},
	} {
		r := diff(t, a, b)
		if r.Result != desync.Diverged || r.Cause != desync.CauseGame || len(r.Inputs) != 1 {
			t.Fatalf("want one difference of game data:\n%s", textOf(r))
		}
		contains(t, r.Inputs[0].What, want[0])
		contains(t, r.Inputs[0].A, want[1])
		contains(t, r.Inputs[0].B, want[2])
	}
}

func TestFault13OtherBuild(t *testing.T) {
	tick, _ := firstEvent(t, battle(), sim.Hit)
	a := record(t, scene("battle", 8, tick+10))
	r := diff(t, a, rerecord(t, a, testkit.HitsHarder, ""))
	diverged(t, r, desync.CauseState, tick)
	equal(t, "fields", r.Fields, []string{"unit.health"})

	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("bisecting takes git")
	}
	// A commit's one file stands for its source: it names the build to run.
	dir := t.TempDir()
	git := func(args ...string) string {
		return run(t, 0, "git", append([]string{
			"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false",
		}, args...)...)
	}
	git("init")
	for i := range 16 {
		check(os.WriteFile(filepath.Join(dir, "build"),
			[]byte(build(t, map[bool]string{false: "sound", true: "rule"}[i >= 11])), 0o600))
		git("add", "build")
		git("commit", "--allow-empty", "-m", fmt.Sprintf("change %d.", i))
	}
	git("bisect", "start", "HEAD", "HEAD~15")
	git("bisect", "run", "sh", "-c", `"$(cat build)" verify --bisect "$0"`, a)
	contains(t, git("log", "-1", "--format=%s", "refs/bisect/bad"), "change 11.")
}

func TestFault14DamagedFile(t *testing.T) {
	a := record(t, scene("battle", 8, 600))
	whole := must(os.ReadFile(a))
	at := len(whole) - len(whole)/20
	flipped, zeroed := slices.Clone(whole), slices.Clone(whole)
	flipped[at] ^= 4
	clear(zeroed[at:])
	for name, data := range map[string][]byte{"cut off": whole[:at], "corrupt": flipped, "tick": zeroed} {
		r, err := desync.Diff(t.Context(), a, save(t, data), desync.Options{Driver: stock})
		damage, ok := errors.AsType[*replay.Damage](err)
		if !ok || damage.LastGood < 256 || damage.LastGood >= 600 {
			t.Fatalf("%s: got %+v, %v; want damage after the first keyframe", name, r, err)
		}
		contains(t, err.Error(), name, fmt.Sprintf("after tick %d", damage.LastGood),
			fmt.Sprintf("agree on the %d ticks", damage.LastGood))
	}
}

func TestFault15TheCheckerLies(t *testing.T) {
	s := scene("battle", 8, 40)
	a := record(t, s)
	poked := map[uint32]string{}
	for _, tick := range []uint32{0, 1, 40} {
		b := record(t, s, fmt.Sprintf("%d:unit[1].kills=1", tick))
		r := diff(t, a, b)
		diverged(t, r, desync.CauseState, tick)
		equal(t, "changes", changes(r.Changes), []string{"unit[1].kills 0 1"})
		poked[tick] = b
	}
	contains(t, textOf(diff(t, a, a)), "Same: 40 identical ticks")
	empty := record(t, scene("battle", 8, 0))
	_, diffErr := desync.Diff(t.Context(), empty, empty, desync.Options{Driver: stock})
	_, auditErr := audit.Run(t.Context(), empty, stock, audit.Options{})
	contains(t, fmt.Sprint(diffErr), "nothing was checked")
	contains(t, fmt.Sprint(auditErr), "nothing was checked")

	sound := build(t, "sound")
	for tick, b := range poked {
		contains(t, run(t, 1, sound, "verify", b), fmt.Sprintf("checked; first differs at tick %d", tick), "kills")
	}
	contains(t, run(t, 2, sound, "verify", empty), "nothing was checked")
	run(t, 2, sound, "verify", t.TempDir())
}

func TestFault16SelfHealing(t *testing.T) {
	s := scene("battle", 8, 80)
	r := diff(t, record(t, s), record(t, s, "50:unit[3].velX=1"))
	diverged(t, r, desync.CauseState, 50)
	equal(t, "changes", changes(r.Changes), []string{"unit[3].velX 0 1"})
	contains(t, textOf(r), "they agree again at tick 51, and from then up to tick 80")
}
