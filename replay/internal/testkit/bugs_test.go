package testkit

import (
	"path/filepath"
	"testing"
)

// The tests that build these bugs are slow, and so are not always run.
func TestEveryBugFindsItsPlace(t *testing.T) {
	for name, edits := range Bugs {
		for _, e := range edits {
			if err := e.apply(filepath.Join("../../..", e.File), filepath.Join(t.TempDir(), "edited")); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
