package scenario

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// errand has a tank drive east and a tower vanish in tick 50, which decides the match in tick 60.
const errand = `ticks: 300
victory: annihilation
map: {size: [64, 64]}
units:
  - {name: tank, type: jackal, at: [100, 100], heading: 270}
  - {name: tower, type: solar, side: 1, at: [900, 900]}
orders:
  - {tick: 1, kind: move, units: tank, at: [200, 100]}
  - {tick: 50, kind: remove, units: tower}
  - {tick: 20, kind: spawn, type: pike, at: [100, 300]}
expect:
  - `

func TestExpectations(t *testing.T) {
	for _, c := range []struct{ entry, want string }{
		{"{by: 50, units: tower, is: dead}", ""},
		{
			"{by: 49, units: tower, is: dead}",
			"expected tower to be dead by tick 49, but at tick 49 unit[2] (solar) has health",
		},
		{"{until: 49, units: tower, is: alive}", ""},
		{
			"{until: 90, units: tower, is: Alive}",
			"expected tower to be alive until tick 90, but at tick 50 unit[2] is dead",
		},
		{"{tick: 10, units: 3, is: dead}", "but at tick 10 unit[3] has not appeared"},
		{"{tick: 20, units: 3, is: finished}", ""},
		{"{tick: 2, units: tank, is: idle}", "unit[1] (jackal) has 1 order to carry out"},
		{"{tick: 2, units: tank, is: carried}", "unit[1] (jackal) is not aboard"},

		{"{tick: 250, units: tank, near: [200, 100], within: 32}", ""}, // after the victory
		{"{by: 250, units: tank, near: [150, 100], within: 2}", ""},
		{"{tick: 250, units: tank, near: [150, 100], within: 2}", "wu away"},
		{
			"{tick: 30, units: [tank, 3], near: [100, 300], within: 8}",
			"expected tank, unit[3] to be within 8.0 wu of [100.0, 300.0]",
		},

		{"{units: tank, field: health, equals: 625}", ""},
		{"{units: tank, field: carrier, equals: none}", ""},
		{
			"{units: tank, field: health, max: 600}",
			"health of tank to be at most 600 at the end, but at tick 60 unit[1].health is 625",
		},
		{"{tick: 30, units: tank, field: x, min: 100.5, max: 200}", ""},
		{"{tick: 30, units: tank, field: heading, equals: -90}", ""},
		{"{tick: 30, units: tank, field: travel, equals: resting}", "unit[1].travel is moving"},
		{"{tick: 59, field: 'world[0].over', equals: true}", "world[0].over is false"},
		{"{tick: 55, units: tower, field: health, min: 0}", "there is no row unit[2]"},

		{"{tick: 20, type: pike, side: 0, equals: 1}", ""},
		{"{tick: 19, type: pike, min: 1}", "side 0 to have at least 1 of pike at tick 19, but at tick 19 it has 0"},
		{"{winner: 0}", ""},
		{"{winner: 1}", "team 0 has won"},
		{"{by: 59, winner: 0}", "the match is not decided"},
	} {
		entry, want := c.entry, c.want
		outcome, err := mustParse(t, errand+entry).Record(t.Context(), io.Discard, RecordOptions{})
		if err != nil {
			t.Fatal(err)
		}
		switch got := outcome.Unmet; {
		case outcome.Expectations != 1, want == "" && got != nil:
			t.Errorf("%s: got %v of %d; want it met", entry, got, outcome.Expectations)
		case want != "" && (len(got) != 1 || got[0].Line != 12 || !strings.Contains(got[0].String(), want)):
			t.Errorf("%s: got %v; want line 12 and %q", entry, got, want)
		}
	}
}

func TestAMatchThatIsCutShortMeetsNothingLater(t *testing.T) {
	s := mustParse(t, errand+"{until: 40, units: tank, is: alive}")
	s.Ticks = 39
	outcome, err := s.Record(t.Context(), io.Discard, RecordOptions{})
	if err != nil || len(outcome.Unmet) != 1 || outcome.Unmet[0].Found != "the match was stopped" {
		t.Errorf("got %v, %v", outcome, err)
	}
}

func TestBadExpectations(t *testing.T) {
	for entry, want := range map[string]string{
		"{by: 5}":                                    "needs one of the keys is, near, field, type, side, winner, all",
		"{by: 5, tick: 5, winner: 0}":                `has both "tick" and "by"`,
		"{units: tank, is: dead, near: [1, 1]}":      `has both "is" and "near"`,
		"{units: tank, is: dead, within: 3}":         `an expectation with "is" has no key "within"`,
		"{units: tank, is: ded}":                     "want dead, alive, carried, finished, idle",
		"{is: dead}":                                 `needs the key "units"`,
		"{units: tnak, is: dead}":                    `did you mean "tank"`,
		"{by: 301, winner: 0}":                       "after the last tick",
		"{units: tank, near: [1, 1]}":                `needs the key "within"`,
		"{units: tank, field: helth, min: 1}":        `did you mean "health"`,
		"{units: tank, field: health}":               `needs "equals", "min" or "max"`,
		"{units: tank, field: health, min: 1.5}":     "want a whole number",
		"{units: tank, field: x, min: 2, max: 1}":    `"min" is above "max"`,
		"{units: tank, field: x, min: 2, equals: 2}": `has both "equals" and "min"`,
		"{units: tank, field: x, max: 2, equals: 2}": `has both "equals" and "max"`,
		"{units: tank, field: travel, equals: fly}":  "want one of resting,",
		"{field: 'unit[1]', min: 1}":                 "is a row",
		"{type: pyke, min: 1}":                       `did you mean "pike"`,
		"tower is dead":                              "want keys from",
	} {
		_, err := Parse("s.yaml", []byte(errand+entry), builtin(t))
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:12: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", entry, err, want)
		}
	}
}

func TestMergeKeys(t *testing.T) {
	merged := mustParse(t, `units:
  - &tank {type: jackal, at: [100, 100], heading: 90}
  - &foe {side: 1, <<: *tank, at: [300, 300]}
  - {<<: [{type: pike, heading: 180}, *foe], heading: 0}
`)
	plain := mustParse(t, `units:
  - {type: jackal, at: [100, 100], heading: 90}
  - {type: jackal, at: [300, 300], heading: 90, side: 1}
  - {type: pike, at: [300, 300], side: 1}
`)
	if diff := cmp.Diff(plain.Setup, merged.Setup); diff != "" {
		t.Errorf("setup (-plain +merged):\n%s", diff)
	}
	for text, want := range map[string]string{
		"units: [&a {<<: *a}]":                    "goes round in a circle",
		"units: [&a {<<: [*a, *a]}]":              "goes round in a circle",
		"units: [{<<: 3}]":                        `what "<<" merges is "3"`,
		"units: [{<<: {tpye: pike}}]":             `no key "tpye"`,
		"units: [{<<: {side: 0}, <<: {side: 1}}]": `the key "<<" twice`,
	} {
		if _, err := Parse("s.yaml", []byte(text), builtin(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", text, err, want)
		}
	}
}
