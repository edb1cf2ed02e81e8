package defs

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Most tests of this package start from a game's files, and so are in package gamedata.

func TestTheManualListsEveryIgnoredKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reference/spring.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, ignored := range ignoredKeys {
		for entry := range strings.FieldsSeq(ignored.keys) {
			if key, _, _ := strings.Cut(entry, "="); !bytes.Contains(manual, []byte("`"+key+"`")) {
				t.Errorf("docs/reference/spring.md does not list %s", key)
			}
		}
	}
}

func TestAGameMayReachItsLimitOfUnits(t *testing.T) {
	var s Sources
	s.Tables[UnitTable] = slices.Repeat([]*tdf.Section{{}}, maxUnits)
	if err := s.CheckCounts(); err != nil {
		t.Error(err)
	}
	s.Tables[UnitTable] = append(s.Tables[UnitTable], &tdf.Section{})
	if err := s.CheckCounts(); err == nil || !strings.Contains(err.Error(), "unit definitions; the limit is") {
		t.Errorf("one more unit gives the error %v", err)
	}
}
