package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
)

const sample = `seed: 010
ticks: 50
victory: Commander
unit-limit: 9
map:
  size: [32, 48]
  wind: [5, 10]
  areas:
    - {from: [1, 2], to: [2, 2], height: 9, metal: 7, void: yes}
  features:
    - {type: Rock, cell: [20, 20]}
sides:
  - {team: 3, metal: 5}
  - {bot: true}
units:
  - {name: Pair, type: JACKAL, at: &spot [100.1, 200], heading: -90, count: 2}
  - {name: foe, type: pike, side: 1, at: [400, 400]}
orders:
  - {tick: 2, kind: fire, units: pair, target: foe}
  - {tick: 1, kind: move, units: [pair, 3], at: *spot, queued: true}
  - {tick: 2, kind: spawn, type: pike, side: 1, at: [64, 64], heading: 45}
  - {tick: 2, kind: share, from: 0, to: 1, metal: 0.3}
  - {tick: 2, kind: stance, units: foe, move: roam, fire: return}
`

func mustParse(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text), builtin(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestParseReadsEveryKeyExactly(t *testing.T) {
	s := mustParse(t, sample)
	spot := fixed.Vec2{X: 100*fixed.One + 6553, Z: 200 * fixed.One}
	setup := sim.Setup{
		Seed: 10, UnitLimit: 9, Victory: sim.LastCommander,
		Sides: []sim.Side{{Team: 3, Metal: 5, Energy: 1000}, {Team: 1, Metal: 1000, Energy: 1000}},
		Units: []sim.Placement{
			{Type: "jackal", At: spot, Heading: 3 * fixed.Quarter},
			{Type: "jackal", At: spot.Add(point(48, 0)), Heading: 3 * fixed.Quarter},
			{Type: "pike", Side: 1, At: point(400, 400)},
		},
	}
	orders := map[uint32][]order.Order{
		1: {{Kind: order.Move, UnitIDs: []uint32{1, 2, 3}, Target: spot, Queued: true}},
		2: {
			{Kind: order.Fire, UnitID: 1, TargetUnit: 3},
			{Kind: order.Fire, UnitID: 2, TargetUnit: 3},
			{Kind: order.Spawn, Name: "pike", Side: 1, SpawnAt: point(64, 64), Heading: fixed.Quarter / 2},
			{Kind: order.Share, ShareTo: 1, ShareMetal: 19660},
			{Kind: order.Stance, UnitIDs: []uint32{3}, MoveMode: order.Roam, FireMode: order.ReturnFire},
		},
	}
	if diff := cmp.Diff(setup, s.Setup) + cmp.Diff(orders, s.Orders) + cmp.Diff([]uint8{1}, s.Bots); diff != "" {
		t.Error(diff)
	}
	m := s.Map
	got := fmt.Sprint(s.Ticks, m.Width, m.Height, m.MinWind, m.MaxWind,
		m.Heights[66], m.Metal[65], m.Void[64:68], m.Features)
	if want := "50 32 48 5 10 9 7 [false true true false] [{rock 20 20}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseTakesFilesAsPeopleSaveThem(t *testing.T) {
	want := mustParse(t, sample)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + sample,
		"blank lines":     strings.ReplaceAll(sample, "\n", "  \n\n"),
		"markers":         "---\n" + sample + "---\n",
		"quoted numbers":  strings.Replace(sample, "100.1", `"100.1"`, 1),
	} {
		got := mustParse(t, text)
		if diff := cmp.Diff(want.Setup, got.Setup) + cmp.Diff(want.Orders, got.Orders) +
			cmp.Diff(want.Map, got.Map); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestParseSaysWhereAndWhy(t *testing.T) {
	const tank = "units:\n  - {name: tank, type: jackal, at: [100, 100]}\norders:\n  - "
	for _, c := range [][2]string{
		{"", "s.yaml: the file is empty"},
		{"tick: 5", `s.yaml:1: the scenario has no key "tick"; did you mean "ticks"?`},
		{"seed: 1\nseed: 2", `s.yaml:2: the scenario has the key "seed" twice`},
		{"seed: 1\n---\nseed: 2", "s.yaml:2: a second YAML document"},
		{"units:\n\t- x",
			"s.yaml:2: not valid YAML: found character that cannot start any token; line 2 has a tab; indent " +
				"with spaces"},
		{"seed: 1\nticks:\u00a05\nmap: flat", "line 2 has a no-break space"},
		{"```yaml\nseed: 1\n```", "line 1 is a Markdown fence"},
		{"units: [{type: pike, at:[1, 1]}]", "line 1 needs a space after a colon"},
		{"# caf\xe9\nseed: 1", "save the file as UTF-8"},
		{"- 1", "s.yaml:1: the scenario is a list of 1; want keys"},
		{"ticks: 1,000", `s.yaml:1: ticks is "1,000"; want a whole number`},
		{"ticks:", "s.yaml:1: ticks is empty"},
		{"victory: flag", "want none, annihilation or commander"},
		{"sides: []", "want a list of 1 to 16 sides"},
		{"sides: [{bot: maybe}]", "want true or false"},
		{"map: flta", `did you mean "flat"?`},
		{"map: {name: atoll, size: [64, 64]}", "only a flat or generated map takes a size"},
		{"map: {size: [9999, 64]}", "want a whole number from 16 to 2000"},
		{"map: {wind: [10, 5]}", "the second number of wind"},
		{"map: {areas: [{from: [5, 5], to: [4, 9]}]}", "west or north"},
		{"map: {features: [{type: tre, cell: [1, 1]}]}", `did you mean "tree"?`},
		{"map: {features: [{type: rock, cell: [255, 1]}]}", "over the edge"},
		{"units: {type: jackal}", "want a list"},
		{"units:\n  - type: jackal", `s.yaml:2: a unit needs the key "at"`},
		{"units: [{type: jackal, at: [100,5, 100]}]", "at is a list of 3; want [x, z]"},
		{"units: [{type: jackal, at: [5000, 100]}]", "want a number from 0 to 4096"},
		{"units: [{type: jackal, at: [4000, 100], count: 16}]", "over the edge"},
		{"units: [{type: jackal, at: [100, 100], side: 2}]", "from 0 to 1"},
		{"units: [{type: jackal, at: [100, 100], name: 7}]", "taken for a unit's id"},
		{tank + "{tick: 1, kind: mvoe, units: tank}", `s.yaml:4: "mvoe" is not a kind of order`},
		{tank + "{tick: 1, kind: move, units: tank}", `s.yaml:4: the move order needs the key "at"`},
		{tank + "{tick: 1, kind: stop, units: tank, at: [1, 1]}", `the stop order has no key "at"`},
		{tank + "{tick: 1, kind: attack, units: tank}", `needs either "target" or "at"`},
		{tank + "{tick: 1, kind: build, units: tank, type: solar}", `needs the key "at"`},
		{tank + "{tick: 1, kind: stop, units: tnak}", `s.yaml:4: no unit has the name "tnak"; did you mean "tank"?`},
		{tank + "{tick: 1, kind: stop, units: 2}", "s.yaml:4: there is no unit 2"},
		{tank + "{tick: 1, kind: fire, units: [], at: [1, 1]}", "want at least one unit"},
		{tank + "{tick: 1, kind: guard, units: 1, target: [1, 1]}", "the target is 2 units"},
		{tank + "{tick: 901, kind: stop, units: 1}", "after the last tick"},
		{tank + "{tick: 1, kind: share, from: 1, to: 1}", "gives to itself"},

		{strings.Repeat("#", MaxFileBytes+1), "larger than a scenario may be"},
		{"map: {size: [2000, 2000], areas: [&a {height: 1}" + strings.Repeat(", *a", 20) + "]}",
			"the areas cover more than"},
		{"map: {size: [2000, 2000]}\nunits: [&a {type: pike, at: [99, 99], count: 60000}, *a]",
			"more than 100000 units"},
		{"units: [{name: a, type: pike, at: [99, 99], count: 2000}]\norders: [{tick: 1, kind: stop, units: [a" +
			strings.Repeat(", a", 600) + "]}]", "the orders name more than"},
		{"units: [{name: a, type: pike, at: [99, 99], count: 2000}]\norders: [&o {tick: 1, kind: remove, units: a}" +
			strings.Repeat(", *o", 100) + "]", "more than 200000 orders"},
		{tank + "&a {tick: 1, kind: stop, units: 1}" + strings.Repeat("\n  - *a", 60_000), "aliases expand the file"},
	} {
		if _, err := Parse("s.yaml", []byte(c[0]), builtin(t)); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.80q gives %v; want %s", c[0], err, c[1])
		}
	}
}

func TestParseTakesTheMostSides(t *testing.T) {
	s := mustParse(t, "sides:\n"+strings.Repeat("  - {bot: false}\n", sim.MaxSides))
	if len(s.Setup.Sides) != sim.MaxSides {
		t.Errorf("got %d sides", len(s.Setup.Sides))
	}
}

func TestParseWarnsOfASideThatIsOutFromTheStart(t *testing.T) {
	s := mustParse(t,
		"victory: commander\nunits: [{type: marshal, at: [99, 99]}, {type: pike, side: 1, at: [999, 99]}]")
	if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "side 1 starts with no commander") {
		t.Errorf("got %q", s.Warnings)
	}
}

func TestEveryKindOfOrderCanBeWritten(t *testing.T) {
	values := map[string]string{
		"units": "1", "type": "jackal", "target": "2", "at": "[300, 300]", "slot": "1", "count": "3", "queued": "true",
		"side": "1", "heading": "90", "move": "roam", "fire": "return", "from": "0", "to": "1", "metal": "5",
		"energy": "6", "team": "1",
	}
	for _, kind := range order.Kinds() {
		form := kind.Form()
		text := "tick: 1, kind: " + kind.String()
		for _, key := range slices.Concat(form.Needs, form.Either[:len(form.Either)/2], form.May) {
			text += ", " + key + ": " + values[key]
		}
		s := mustParse(t, "ticks: 1\nunits: [{type: jackal, at: [99, 99]}, {type: pike, at: [200, 99], side: 1}]\n"+
			"orders: [{"+text+"}]")
		if got := s.Orders[1]; len(got) != 1 || got[0].Kind != kind {
			t.Errorf("{%s} gives %v", text, got)
		}
	}
}

func TestRejectedOrderNamesItsLine(t *testing.T) {
	_, outcome := play(t, mustParse(t, `ticks: 5
units: [{type: jackal, at: [100, 100]}]
orders:
  - {tick: 1, kind: remove, units: 1}
  - {tick: 3, kind: stop, units: 1}`), nil)
	if len(outcome.Rejected) != 1 || !strings.HasPrefix(outcome.Rejected[0].String(),
		"s.yaml:5: stop order rejected: ") || outcome.Rejected[0].Tick != 3 {
		t.Errorf("got %v", outcome.Rejected)
	}
}

func exampleFiles(t testing.TB) (texts []string) {
	paths, _ := filepath.Glob("../../testdata/scenarios/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no example scenarios")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestExampleFilesPlayCleanly(t *testing.T) {
	for _, text := range exampleFiles(t) {
		s := mustParse(t, text)
		if w, outcome := play(t, s, nil); len(outcome.Rejected)+len(outcome.Abandoned)+len(outcome.Faults) > 0 {
			t.Errorf("%.50q, by tick %d: %+v", text, w.Tick(), outcome)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range append(exampleFiles(f), sample, string(showcaseFile), "map: generated") {
		f.Add([]byte(text))
	}
	opts := builtin(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Parse("s.yaml", text, opts)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.yaml:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if len(s.Setup.Units) > 500 || len(s.Map.Heights) > 100_000 {
			return
		}
		if w, err := s.NewWorld(); err == nil {
			for player := s.Player(); w.Tick() < 3; {
				w.Step(player.Orders(w))
			}
		}
	})
}

func TestRefusalsAreReportedWithTheirReasons(t *testing.T) { checkReasons(t, "testdata/refusals.yaml") }
func TestStallsAreReportedWithTheirReasons(t *testing.T)   { checkReasons(t, "testdata/stalls.yaml") }

// checkReasons wants the orders of a file to fail for just the reasons in their comments.
func checkReasons(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for line := range strings.Lines(string(text)) {
		if _, reason, found := strings.Cut(line, "} # "); found {
			want = append(want, strings.TrimSpace(reason))
		}
	}
	_, outcome := play(t, mustParse(t, string(text)), nil)
	for _, p := range slices.Concat(outcome.Rejected, outcome.Abandoned) {
		got = append(got, p.Message[strings.LastIndex(p.Message, ": ")+2:])
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
