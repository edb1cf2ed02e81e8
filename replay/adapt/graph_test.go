package adapt_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

func recorded[World any](t *testing.T, game adapt.Game[World]) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "match.rep")
	if err := game.Record(path, nil, 40, nil); err != nil {
		t.Fatal(err)
	}
	return path
}

// diffOf compares two files. It sums the report up as its result, and then its tick, fields and changes.
func diffOf(t *testing.T, a, b string, o desync.Options) (summary string, r *desync.Report) {
	t.Helper()
	r, err := desync.Diff(t.Context(), a, b, o)
	if r == nil {
		t.Fatal(err)
	}
	if r.Tick == nil {
		return string(r.Result), r
	}
	summary = fmt.Sprint(r.Result, " ", *r.Tick, " ", r.Fields)
	for _, c := range r.Changes {
		summary += fmt.Sprint(" ", c.Path, " ", c.A.Text, " ", c.B.Text)
	}
	return summary, r
}

func wantDiff(t *testing.T, a, b string, o desync.Options, want string) *desync.Report {
	t.Helper()
	got, r := diffOf(t, a, b, o)
	if got != want {
		t.Errorf("%s and %s give %q; want %q", filepath.Base(a), filepath.Base(b), got, want)
	}
	return r
}

func TestASharedPointerIsOneField(t *testing.T) {
	good := zooGame("shared", nil)
	a, b := recorded(t, good), recorded(t, zooGame("shared", rollTwice))
	wantDiff(t, a, b, desync.Options{}, "diverged 10 [Dice.State]")
	wantDiff(t, a, b, desync.Options{Driver: good.Driver()}, "diverged 10 [Dice.State] Dice.State 10 11")
}

func starveLions(z *zoo) {
	for _, a := range z.Animals {
		if l, isLion := a.(*lion); isLion {
			l.hunger++
		}
	}
}

// The animals arrive after tick 0, and more of them differ than a sketch can list.
func TestAFieldBehindAnInterfaceIsNamed(t *testing.T) {
	good := zooGame("interfaces", nil)
	a, b := recorded(t, good), recorded(t, zooGame("interfaces", starveLions))
	wantDiff(t, a, b, desync.Options{}, "diverged 10 [Animals.value.hunger]")
	for want, chosen := range map[string][]replay.Fields{
		"same":                               {{Ignore: []string{"hunger"}}, {Only: []string{"Animals.value.age"}}},
		"diverged 10 [Animals.value.hunger]": {{Only: []string{"hunger"}}, {Ignore: []string{"age"}}},
	} {
		for _, fields := range chosen {
			wantDiff(t, a, b, desync.Options{Fields: fields}, want)
		}
	}

	b = recorded(t, zooGame("interfaces", func(z *zoo) { z.Animals[5].(*parrot).height = 0 }))
	r := wantDiff(t, a, b, desync.Options{}, "diverged 10 [Animals.value.height]")
	if diff := cmp.Diff([]string{"Animals[5].value"}, r.Rows); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	wantDiff(t, a, b, desync.Options{Driver: good.Driver()},
		"diverged 10 [Animals.value.height] Animals[5].value.height 4.5 0.0")
}

func TestAGridOfLinkedCellsIsRecorded(t *testing.T) {
	type cell struct {
		N, S, E, W *cell
		cost       int
	}
	type field struct{ Origin *cell }
	grid := func(lastCost int) adapt.Game[field] {
		var cells [6][6]cell
		for y := range 6 {
			for x := range 5 {
				cells[y][x].E, cells[y][x+1].W = &cells[y][x+1], &cells[y][x]
				cells[x][y].S, cells[x+1][y].N = &cells[x+1][y], &cells[x][y]
			}
		}
		cells[5][5].cost = lastCost
		return adapt.Game[field]{
			Name: "grid",
			New:  func([]byte) (*field, error) { return &field{&cells[0][0]}, nil },
			Step: func(*field, []replay.Order) error { return nil },
		}
	}
	wantDiff(t, recorded(t, grid(0)), recorded(t, grid(1)), desync.Options{},
		"diverged 0 [Origin.cost] Origin[35].cost 0 1")
}

func verifyOn(t *testing.T, path string, game adapt.Game[zoo]) (replay.Result, error) {
	t.Helper()
	r, err := replay.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	verdict, err := replay.Verify(t.Context(), r, game.Driver(), replay.VerifyOptions{})
	if verdict == nil {
		t.Fatal(err)
	}
	return verdict.Account.Result(), err
}

func TestReleasedRecordingsOpenAndDiff(t *testing.T) {
	for _, c := range []struct {
		kind              string
		faulty            string // the released pair
		anew, anewFaulty  string // the released file and a new recording
		rerun, rerunFault replay.Result
	}{
		{"plain", "diverged 10 [Dice.State]", "same", "diverged 10 [Dice.State]", replay.Same, replay.Diverged},
		{"interfaces", "diverged 10 [Dice.State]", "partial", "partial", replay.Same, replay.Diverged},
		{"shared", "diverged 10 [Dice.State Keepers.dice.State]", "partial", "partial", replay.Partial, replay.Partial},
	} {
		old := "testdata/" + c.kind + ".rep"
		wantDiff(t, old, "testdata/"+c.kind+"-fault.rep", desync.Options{}, c.faulty)
		wantDiff(t, recorded(t, zooGame(c.kind, rollTwice)), old, desync.Options{}, c.anewFaulty)
		r := wantDiff(t, old, recorded(t, zooGame(c.kind, nil)), desync.Options{}, c.anew)
		if c.anew == "partial" && !strings.Contains(r.Unchecked, "the layouts differ") {
			t.Errorf("%s: the reason is %q", c.kind, r.Unchecked)
		}
		got, err := verifyOn(t, old, zooGame(c.kind, nil))
		if got != c.rerun || got == replay.Partial && !strings.Contains(err.Error(), "the layouts differ") {
			t.Errorf("%s: verify gives %s, %v", c.kind, got, err)
		}
		if got, err := verifyOn(t, old, zooGame(c.kind, rollTwice)); got != c.rerunFault {
			t.Errorf("%s: verify on a faulty build gives %s, %v", c.kind, got, err)
		}
	}
}

func TestLeftOutIsOneLine(t *testing.T) {
	game := zooGame("plain", nil)
	game.Skip = []string{"keeper.wage", "keeper.tasks", "guide.partner", "zoo.Fed", "lion.age"}
	a := recorded(t, game)
	_, r := diffOf(t, a, a, desync.Options{})
	var brief, all strings.Builder
	if r.WriteText(&brief) != nil || r.WriteAll(&all) != nil {
		t.Fatal("the report cannot be written")
	}
	if !strings.HasSuffix(brief.String(), "Left out  5 fields and types that are not recorded (--all lists them)\n") {
		t.Errorf("the report is:\n%s", &brief)
	}
	for _, name := range game.Skip {
		if !strings.Contains(all.String(), name+" (not recorded)") {
			t.Errorf("--all lacks %s:\n%s", name, &all)
		}
	}
}

// tankGame returns a game of one tank, which is behind an interface, and loses health from a tick on.
func tankGame[Tank any](newTank func(hp int) Tank, hitAt int) adapt.Game[army] {
	tick := 0
	return adapt.Game[army]{
		Name: "tanks",
		New:  func([]byte) (*army, error) { return &army{}, nil },
		Step: func(a *army, _ []replay.Order) error {
			tick++
			a.Ents = []any{newTank(100 - max(tick+1-hitAt, 0))}
			return nil
		},
	}
}

func TestAFieldThatOneBuildLacksIsNoDesync(t *testing.T) {
	before := func(hitAt int) string {
		type tank struct{ HP, Ammo int }
		return recorded(t, tankGame(func(hp int) tank { return tank{hp, 5} }, hitAt))
	}
	type tank struct{ HP, Shells int }
	renamed := recorded(t, tankGame(func(hp int) tank { return tank{hp, 5} }, 20))
	r := wantDiff(t, before(20), renamed, desync.Options{}, "partial")
	if !strings.HasPrefix(r.Unchecked, "only one build has Ents[].value.Ammo, Ents[].value.Shells") {
		t.Errorf("the reason is %q", r.Unchecked)
	}
	wantDiff(t, before(20), renamed, desync.Options{Fields: replay.Fields{Ignore: []string{"Ammo", "Shells"}}}, "same")
	wantDiff(t, before(15), renamed, desync.Options{}, "diverged 15 [Ents.value.HP]")
}
