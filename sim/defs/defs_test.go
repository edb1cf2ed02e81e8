package defs

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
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
			key, _, _ := strings.Cut(strings.TrimSuffix(entry, "!"), "=")
			if !bytes.Contains(manual, []byte("`"+key+"`")) {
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

// A field that RulesetOf leaves out would be zero in every game, without a word from the compiler.
func TestEveryRuleMakesADifference(t *testing.T) {
	first := reflect.ValueOf(RulesetOf(1, cob.Original))
	for field, value := range first.Fields() {
		varies := false
		for revision := 1; revision <= LatestRevision; revision++ {
			for _, dialect := range []cob.Profile{cob.Original, cob.Spring} {
				other := reflect.ValueOf(RulesetOf(revision, dialect)).FieldByIndex(field.Index)
				varies = varies || !other.Equal(value)
			}
		}
		if !varies {
			t.Errorf("%s is the same in every dialect and revision", field.Name)
		}
	}
}
