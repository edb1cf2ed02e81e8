package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func TestEveryBuiltInTypeDoesItsJobs(t *testing.T) {
	game, err := gamedata.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), game)
	if err != nil || len(report.Failures) > 0 {
		t.Fatal(err, report)
	}
	for _, k := range report.Kinds {
		if k.Passed == 0 {
			t.Errorf("no %s was tried", k.Kind)
		}
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := Run(ended, game); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

func TestFailuresHaveTheirCauses(t *testing.T) {
	const drives = "MaxVelocity=2;"
	mod := fstest.MapFS{}
	for name, keys := range map[string]string{
		"cart": drives, "shed": "", "snail": "MaxVelocity=0.0001;", "shy": "Weapon1=gun;", "bare": "Weapon1=lost;",
		"shut":  "Builder=1;WorkerTime=99;YardMap=yyyy;",
		"idler": drives + "Builder=1;",
		"crane": drives + "TransportCapacity=2;TransportSize=2;",
	} {
		mod["units/"+name+".fbi"] = &fstest.MapFile{Data: []byte("[UNITINFO]{FootprintX=2;FootprintZ=2;" + keys + "}")}
	}
	for path, text := range map[string]string{
		"modinfo.tdf":           "",
		"gamedata/sidedata.tdf": "[CANBUILD]{[shut]{canbuild1=cart;}[idler]{canbuild1=shed;}}",
		"weapons/w.tdf":         "[gun]{weapontype=BeamLaser;turret=1;range=300;}",
		"scripts/shy.bos":       "AimWeapon1(h, p) { return get 121; }",
		"scripts/shut.bos":      "Activate() { return 0; }",
		"scripts/crane.bos":     "TransportPickup(id) { return 0; }",
	} {
		mod[path] = &fstest.MapFile{Data: []byte(text)}
	}
	game, err := gamedata.Load(mod)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), game)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Failure{
		{Unit: "snail", Kind: "ground", Job: "to go 400 wu", Cause: "it is too slow to get there"},
		{
			Unit: "shut", Kind: "factory", Job: "to build two of cart",
			Cause: "its Activate script never sets INBUILDSTANCE",
		},
		{Unit: "idler", Kind: "mobile builder", Job: "to build shed", Cause: "it is not a builder"},
		{Unit: "crane", Kind: "transport", Job: "to carry cart", Cause: "its crane could not pick the target up"},
		{
			Unit: "bare", Kind: "armed", Job: "to attack", Cause: "it has no weapon",
			LeftOut: true, Lacks: []string{`weapon "lost"`},
		},
		{
			Unit: "shy", Kind: "armed", Job: "to attack shed",
			Cause: "its aim script refuses (its script has a fault: it reads port 121, which is always 0 here)",
		},
	}, report.Failures); diff != "" {
		t.Error(diff)
	}
}

func TestTypesOfRealGames(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("KBOT_GAMES"))
	if len(folders) == 0 {
		t.Skip("set KBOT_GAMES to a list of game folders")
	}
	for _, folder := range folders {
		game, err := gamedata.Load(os.DirFS(folder))
		if err != nil {
			t.Fatal(err)
		}
		report, err := Run(t.Context(), game)
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range report.Kinds {
			if 100*k.Passed < 95*(k.Passed+k.Failed) {
				t.Errorf("%s: %+v; want 95%% to pass", folder, k)
			}
		}
	}
}
