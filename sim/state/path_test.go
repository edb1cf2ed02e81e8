package state

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

func TestPathsReadTheStructsFields(t *testing.T) {
	for text, want := range map[string]int64{
		"ship[3].health": -5, "ship[17].metal": -1 << 40, "ship[17].target": 3,
		"ship[17].hidden": 1, "lamp[17:3].cell1": -2, "lamp[3:300].pc": 0,
	} {
		p, parseErr := testSchema().ParsePath(text)
		if got, err := sample().Get(p); parseErr != nil || err != nil || got != want {
			t.Errorf("%s is %d (%v, %v), want %d", text, got, parseErr, err, want)
		}
	}
}

func TestSettingAPathChangesThatFieldAlone(t *testing.T) {
	before := sample()
	for p, old := range values(before) {
		if back, err := before.Schema.ParsePath(p.String()); err != nil || back != p {
			t.Errorf("%v reads back as %v, %v", p, back, err)
		}
		if p.Field == "" {
			continue
		}
		after, value := before.Clone(), 1-min(old&3, 1)
		err := after.Set(p, value)
		if got := slices.Collect(Diff(before, after)); err != nil || !slices.Equal(got, []Change{{p, old, value}}) {
			t.Errorf("setting %v to %d gives %v, %v", p, value, got, err)
		}
	}
}

func TestBadPathsAndValues(t *testing.T) {
	for text, want := range map[string]string{
		"ship.health":      "is not a path",
		"ship[-1]":         "is not a path",
		"ship[4294967296]": "out of range",
		"lamp[1:65536]":    "out of range",
		"shp[3]":           `did you mean "ship"?`,
		"projectile[3]":    "there are ship, lamp",
		"ship[3].helth":    `did you mean "health"?`,
		"ship[3].VELX":     `did you mean "velX"?`,
		"ship[3:1].health": "named like ship[3]",
		"lamp[3].pc":       "named like lamp[3:0]",
		"ship[3]":          "is a row",
		"ship[4].health":   "no row ship[4]",
		"ship[18].health":  "no row ship[18]",
		"ship[3].task":     "cannot hold -200",
		"ship[3].hidden":   "cannot hold -200",
		"ship[3].target":   "cannot hold -200",
		"lamp[17:3].cell0": "cannot hold -200",
	} {
		s := sample()
		p, err := s.Schema.ParsePath(text)
		if err == nil {
			err = s.Set(p, -200)
		}
		wantError(t, err, want)
		if s.Hash() != sample().Hash() {
			t.Errorf("%s changed the state", text)
		}
	}
	if long := strings.Repeat("a", 100); words.Suggest(long, []string{long}) != "" {
		t.Error("a long text got a suggestion")
	}
}

func TestIDsSortAsOwnerThenSlot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Uint32().Draw(t, "a"), rapid.Uint32().Draw(t, "b")
		i, j := rapid.Uint16().Draw(t, "i"), rapid.Uint16().Draw(t, "j")
		id := ChildID(a, i)
		if slot, child := id.Slot(); id.Root() != a || slot != i || !child || id >= 1<<49 {
			t.Errorf("the id is %v", id)
		}
		if (id < ChildID(b, j)) != (a < b || a == b && i < j) || (RootID(a) < RootID(b)) != (a < b) {
			t.Error("the order is wrong")
		}
	})
}
