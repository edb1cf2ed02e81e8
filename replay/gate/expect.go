package gate

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// CheckExpect returns an error if [Options.Expect] would have something that is no pattern.
func CheckExpect(expect []string) error {
	_, err := fields.New(replay.Fields{Only: expect})
	return err
}

// unexpected returns the differing fields that no pattern is sure to take in. One that names
// rows takes a field in only if every differing value is known.
func unexpected(f *desync.Finding, expect []string) ([]string, error) {
	expected, err := fields.New(replay.Fields{Only: expect})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field string) bool {
		if expected.Takes(field) || expected.Takes(strings.Replace(field, ".", "[].", 1)) {
			return true
		}
		changes := slices.DeleteFunc(slices.Clone(f.Changes), func(c desync.Change) bool {
			return tree.Field(c.Path) != field
		})
		isOutside := func(c desync.Change) bool { return !expected.Takes(c.Path) }
		return f.Exact && len(changes) > 0 && !slices.ContainsFunc(changes, isOutside)
	}), nil
}
