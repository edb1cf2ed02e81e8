package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
			Cause: "its aim script refuses: it returns 0 at shy.bos:1 " +
				"(its script has a fault: it reads port 121, which is always 0 here)",
		},
	}, report.Failures); diff != "" {
		t.Error(diff)
	}
}

func TestAScriptsFailureIsTracedToItsLine(t *testing.T) {
	const (
		armed   = "Weapon1=gun;"
		factory = "Builder=1;WorkerTime=99;YardMap=yyyy;"
		noAim   = "its aim script "
		noYard  = "its Activate script never sets INBUILDSTANCE; "
		spins   = "spin p around y-axis speed <9>;\n wait-for-turn p around y-axis;"
		forEver = `"wait-for-turn p around y-axis" at it.bos:2 waits for a turn of p around y ` +
			"that never ends while the piece spins"
	)
	for name, c := range map[string]struct{ keys, script, cause string }{
		"by its own signal": {armed, "AimWeapon1() { set-signal-mask 2;\n signal 2; return 1; }",
			noAim + `is killed by "signal 2" at it.bos:2, in AimWeapon1`},
		"after a long while": {armed,
			"AimWeapon1() { set-signal-mask 2; start-script B(); sleep 9000; return 1; }\n" +
				"B() { sleep 5000; signal 2; }",
			noAim + `is killed by "signal 2" at it.bos:2, in B`},
		"in a call": {armed, "AimWeapon1() { call-script B(); return 1; } B() {" + spins + "}",
			noAim + "does not return: " + forEver},
		"in a loop": {armed, "AimWeapon1() { while (1)\n sleep 100; }",
			noAim + `does not return: AimWeapon1 has got no further than "sleep 100" at it.bos:2`},
		"by a fault": {armed, "AimWeapon1() { while (1) {} }",
			noAim + `ends with a fault at it.bos:1: runaway script`},
		"though the job is done": {armed, "AimWeapon1() { return 1; }\n Create() { while (1) {} }",
			"it does that, but Create ends with a fault at it.bos:2: runaway script"},
		"for want of a thread": {armed,
			"Create() { while (1) { start-script B(); sleep 0; } } B() { sleep 99999999; } AimWeapon1() { return 1; }",
			noAim + "cannot start, since no thread is free"},
		"a door that sticks": {factory, "Activate() { start-script Open(); } Open() {" + spins + "}", noYard + forEver},
		"a door that is stopped": {factory,
			"Activate() { start-script Open(); sleep 50;\n signal 4; } Open() { set-signal-mask 4; sleep 999; }",
			noYard + `Open is killed by "signal 4" at it.bos:2, in Activate`},
	} {
		mod := fstest.MapFS{}
		for path, text := range map[string]string{
			"modinfo.tdf":           "",
			"gamedata/sidedata.tdf": "[CANBUILD]{[it]{canbuild1=cart;}}",
			"weapons/w.tdf":         "[gun]{weapontype=BeamLaser;turret=1;range=300;}",
			"units/cart.fbi":        "[UNITINFO]{FootprintX=2;FootprintZ=2;MaxVelocity=2;}",
			"units/it.fbi":          "[UNITINFO]{FootprintX=2;FootprintZ=2;" + c.keys + "}",
			"scripts/it.bos":        "piece p;" + c.script,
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
		if !slices.ContainsFunc(report.Failures, func(f Failure) bool { return strings.HasPrefix(f.Cause, c.cause) }) {
			t.Errorf("%s: want the cause %s in %+v", name, c.cause, report.Failures)
		}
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
