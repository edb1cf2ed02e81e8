package cob_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
)

// TestCorpus reads, lists, rewrites and runs every .cob file in the
// KBOT_SCRIPTS folders. Run it with -v for the figures.
func TestCorpus(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("KBOT_SCRIPTS"))
	if len(folders) == 0 {
		t.Skip("KBOT_SCRIPTS is not set")
	}
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			t.Fatal(err)
		}
		files := 0
		for _, e := range entries {
			if strings.EqualFold(filepath.Ext(e.Name()), ".cob") {
				checkRealFile(t, filepath.Join(folder, e.Name()))
				files++
			}
		}
		t.Logf("%s: %d files", folder, files)
		if files == 0 {
			t.Errorf("%s holds no .cob file", folder)
		}
	}
}

func checkRealFile(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, err := cob.Parse(data)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	if !bytes.Equal(f.Encode(), data) {
		t.Errorf("%s: Encode gives other bytes", path)
	}
	checkListing(t, f)
	for _, profile := range []cob.Profile{cob.Original, cob.Spring} {
		u := newUnit(t, f, profile)
		u.vm.Host = calm{u, path}
		for _, script := range []string{
			"Create", "Activate", "StartMoving", "AimPrimary", "AimWeapon1", "FirePrimary", "StopMoving", "Killed",
		} {
			u.start(script, 0)
			u.tick(10)
		}
	}
}

// calm reads every port as 0, and wants no fault that ends a thread.
type calm struct {
	*unit
	path string
}

func (calm) Get(_, _, _, _, _ int32) int32 { return 0 }

func (c calm) Fault(f cob.Fault, pc int32) {
	if f >= cob.BadInstruction {
		script, instruction := c.p.Locate(pc)
		c.tb.Errorf("%s, profile %d: %v in %s at %s", c.path, c.p.Profile(), f, script, instruction)
	}
}
