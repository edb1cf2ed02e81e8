package lint_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/cob/lint"
)

// header is the first line of every source.
const header = "piece base, turret, barrel, flare; static-var a, b;\n"

func compile(t testing.TB, source string) (*cob.File, cob.Symbols) {
	t.Helper()
	var symbols cob.Symbols
	files := fstest.MapFS{"tank.bos": {Data: []byte(header + source)}}
	file, _, err := bos.Compile(files, "tank.bos", bos.Options{Symbols: &symbols})
	if err != nil {
		t.Fatal(err)
	}
	return file, symbols
}

// tank is a unit whose model has the header's pieces and some more.
func tank(weapons int, more ...string) lint.Unit {
	u := lint.Unit{Name: "tank", Model: "tank", Pieces: append([]string{"base", "turret", "barrel", "flare"}, more...)}
	for range weapons {
		u.Weapons = append(u.Weapons, lint.Weapon{Name: "gun", Aimed: true})
	}
	return u
}

func original(units ...lint.Unit) *lint.Game { return &lint.Game{Profile: cob.Original, Units: units} }
func spring(units ...lint.Unit) *lint.Game   { return &lint.Game{Profile: cob.Spring, Units: units} }

// example is a source with one slip, whose "line: message" holds want, or with none if that is "".
type example struct {
	source string
	game   *lint.Game
	want   string
}

// check also holds each example to the same verdict without its source.
func check(t *testing.T, kind lint.Kind, examples []example) {
	t.Helper()
	for _, e := range examples {
		file, symbols := compile(t, e.source)
		slips, bare := lint.Check(file, symbols, e.game), lint.Check(file, cob.Symbols{}, e.game)
		switch {
		case len(bare) != len(slips):
			t.Errorf("%s\ngives %v, but without source %v", e.source, slips, bare)
		case e.want == "" && len(slips) == 0:
		case e.want == "" || len(slips) != 1 || slips[0].Kind != kind || slips[0].File != "tank.bos" ||
			!strings.Contains(fmt.Sprintf("%d: %s", slips[0].Line, slips[0].Message), e.want):
			t.Errorf("%s\ngives %v, want %q", e.source, slips, e.want)
		}
	}
}

const (
	body = "() { hide flare; }\n"
	aim  = "(h, p) { turn turret to y-axis h speed <90>; return 1; }\n"
)

func TestCallInName(t *testing.T) {
	var examples []example
	for wrong, right := range map[string]string{
		"Aimprimary": "AimPrimary", "AimPrimery": "AimPrimary", "AimPirmary": "AimPrimary", "create": "Create",
		"StartMoveing": "StartMoving", "Start_Moving": "StartMoving", "SetSFXOccupy": "setSFXoccupy",
		"Aim_Weapon_2": "AimWeapon2", "AimWeapon01": "AimWeapon1", "AimWepon12": "AimWeapon12", "Aim3": "AimWeapon3",
		"AimWeapon": "AimWeapon1", "AimPrimary1": "AimWeapon1", "FireQuaternary": "FireWeapon4", "illed": "Killed",
		"ShotPrimary": "Shot1", "QueryNanoPeice": "QueryNanoPiece", "Destory": "Destroy",
	} {
		want := fmt.Sprintf("2: %q is not the call-in %q", wrong, right)
		examples = append(examples, example{wrong + body, nil, want})
	}
	for _, name := range []string{
		"Create", "Destroy", "AimWeapon32", "MoveRate4", "GetSpeed", "Activatescr", "Do", "Stop", "TargetHeading", "_",
		"ShowWeapon",
	} {
		examples = append(examples, example{name + body, nil, ""})
	}
	check(t, lint.CallInName, append(examples, []example{
		{"Aimprimary" + aim, original(tank(1)), `never runs, and weapon 1 of "tank" ("gun") has no aim script`},
		{"activate" + body + "Create() { call-script activate(); }", nil, ""},
		{"activate" + body, &lint.Game{Lua: map[string]bool{"activate": true}}, ""},
		{"AimWeapon1" + aim + "Aimprimary" + aim, nil, ""},
		{"Firesecondary" + body, original(tank(0)), ""},
		{"Startmoving() { return 0; }", nil, ""},
	}...))
}

func TestMissingPiece(t *testing.T) {
	other := func(more ...string) lint.Unit {
		u := tank(0, more...)
		u.Model = "other"
		return u
	}
	const hides = "piece sleve;\nCreate() { hide sleve; }"
	check(t, lint.MissingPiece, []example{
		{hides, original(tank(0, "sleeve")),
			`2: the model "tank" has no piece "sleve", for "hide sleve" at tank.bos:3; did you mean "sleeve"?`},
		{hides, original(tank(0, "wheel")), `does not declare yet: "wheel"`},
		{hides, original(tank(0), other()), "take it out of the script"},
		{hides, original(tank(0, "sleve"), other("sleeve")), `the model "other" has no piece "sleve"`},
		{"piece nano; QueryNanoPiece(p) { p = nano; }", original(tank(0)), `no piece "nano"`},
		{"piece hok; Create() { a = get 7(hok); }", original(tank(0, "hook")), `did you mean "hook"?`},
		{hides, original(tank(0, "sleve"), other()), ""},
		{hides, original(lint.Unit{Name: "box", Pieces: []string{"base"}}), ""},
		{hides, nil, ""},
		{"piece SLEEVE; Create() { hide sleeve; }", original(tank(0, "sleeve")), ""},
		{"piece sleve; Create" + body, original(tank(0, "sleeve")), ""},
		{"piece sleve; Unused() { hide sleve; }", original(tank(0, "sleeve")), ""},
		{"piece sleve; Create() { if (0) { hide sleve; } sleep 4; }", original(tank(0)), ""},
	})
}

func TestNoAimScript(t *testing.T) {
	const query = "QueryPrimary(p) { p = flare; }\n"
	fixedGun := tank(1)
	fixedGun.Weapons[0].Aimed = false
	check(t, lint.NoAimScript, []example{
		{"\n" + query, original(tank(1)), `3: weapon 1 of "tank" ("gun") has no aim script`},
		{"FireWeapon1" + body, original(tank(1)), "add AimWeapon1(heading, pitch)"},
		{"AimSecondary" + aim, original(tank(1)), `"AimSecondary" aims no weapon, so did you mean "AimWeapon1"?`},
		{"AimTurret" + aim + query, original(tank(1)), `"AimTurret" aims no weapon, so did you mean "AimPrimary"?`},
		{"AimPrimary" + aim, spring(tank(2)), "add AimSecondary("},
		{"AimPrimary" + aim, original(tank(2)), ""},
		{"AimWeapon1" + aim + query, original(tank(1)), ""},
		{query + "FirePrimary() { return 0; }", original(tank(1)), ""},
		{query, original(fixedGun), ""},
		{query + "Create() { emit-sfx 2048 + 0 from flare; }", spring(tank(1)), ""},
		{"Create" + body, spring(tank(1)), ""},
	})
}

func TestAimNeverReady(t *testing.T) {
	const turns = "AimPrimary(h, p) { turn turret to y-axis h speed <90>;\n"
	fake := tank(1)
	fake.Weapons[0].Aimed = false
	check(t, lint.AimNeverReady, []example{
		{turns + "}", nil, `3: "AimPrimary" aims but can only return 0`},
		{turns + "if (a) { return; } return 0; }", original(tank(1)), "can only return 0"},
		{turns + "if (a) { return 1; } return 0; }", nil, ""},
		{turns + "return a; }", nil, ""},
		{turns + "return 0; }", spring(fake), ""},
		{"AimPrimary(h, p) { return 0; }", nil, ""},
	})
}

func TestSignalOverlap(t *testing.T) {
	thread := func(name, n string) string {
		return fmt.Sprintf("%s() { signal %s; set-signal-mask %[2]s; sleep 1; }\n", name, n)
	}
	two, four := thread("Activate", "2"), thread("Deactivate", "4")
	check(t, lint.SignalOverlap, []example{
		{two + "Create() { signal 3; }", nil, `3: "signal 3" kills the thread that has run "set-signal-mask 2" at ` +
			"tank.bos:2, since 3 and 2 share a bit; give each signal a bit of its own, such as 4 in place of 3"},
		{two + four + thread("Create", "6"), nil, "such as 8 in place of 6; it also meets 1 other mask"},
		{two + four + "Create() { signal 5; }", nil, "since 5 and 4 share a bit"},
		{two + "Create() { set-signal-mask 3; sleep 1; }", nil, `lets "signal 2" at tank.bos:2 kill this thread`},
		{two + four + "Create() { signal 6; }", nil, ""},
		{two + four + "Create() { set-signal-mask 6; sleep 1; }", nil, ""},
		{two + thread("Create", "2 | 8"), nil, ""},
		{two + "Create() { signal 255; signal -1; }", nil, ""},
		{four + thread("Create", "3"), nil, ""},
		{two + "Unused() { signal 3; }", nil, ""},
	})
}

func TestOwnSignal(t *testing.T) {
	const first = "Create() { signal 1; set-signal-mask 1; sleep 1; }"
	check(t, lint.OwnSignal, []example{
		{"Create() { set-signal-mask 2;\nsignal 2; hide flare; }", nil, `3: "signal 2" kills its own thread`},
		{first, original(), "a call-in starts with mask 1"},
		{first, spring(), ""},
		{first, nil, ""},
		{"Create() { set-signal-mask 2; sleep 1; signal 2; }", nil, ""},
		{"Create() { set-signal-mask 2; if (a) { signal 2; } hide flare; }", nil, ""},
		{"Create() { set-signal-mask 2; set-signal-mask 0; signal 2; hide flare; }", nil, ""},
	})
}

func TestEndlessWait(t *testing.T) {
	const spins = "spin barrel around z-axis speed <60>;"
	const waits = "Activate() { wait-for-turn barrel around z-axis; }\n"
	const stops = "() { stop-spin barrel around z-axis; }"
	check(t, lint.EndlessWait, []example{
		{waits + "Create() {" + spins + "}", nil, `2: "wait-for-turn barrel around z-axis" never ends`},
		{waits + "Create() { turn barrel to z-axis 0 now;" + spins + "}", nil, `put "stop-spin" before it`},
		{waits + "Create() {" + spins + "} Killed" + stops, nil, "never ends"},
		{waits + "Create() {" + spins + "} Deactivate" + stops, nil, ""},
		{waits + "Create() {" + spins + "sleep 9; spin barrel around z-axis speed 0; }", nil, ""},
		{waits + "Create() {" + spins + "turn barrel to z-axis 0 speed 90; }", nil, ""},
		{waits + "Create() { spin barrel around y-axis speed <60>; }", nil, ""},
		{waits + "Unused() {" + spins + "}", nil, ""},
	})
}

func TestWrongWait(t *testing.T) {
	const turns = "Create() { turn turret to y-axis 9 speed 90;\n"
	const meant = `did you mean "wait-for-turn turret around y-axis"?`
	check(t, lint.WrongWait, []example{
		{turns + "wait-for-turn turret around x-axis; }", nil, `3: "wait-for-turn turret around x-axis" waits for a`},
		{turns + "wait-for-turn barrel around y-axis; }", nil, meant},
		{turns + "wait-for-move turret along y-axis; }", nil, meant},
		{turns + "wait-for-turn turret around y-axis; }", nil, ""},
		{turns + "wait-for-turn turret around x-axis; wait-for-turn turret around y-axis; }", nil, ""},
		{turns + "sleep 9; wait-for-turn turret around x-axis; }", nil, ""},
		{turns + "wait-for-turn barrel around x-axis; }", nil, ""},
		{turns + "wait-for-turn turret around x-axis; } Other() { turn turret to x-axis 1 speed 90; }", nil, ""},
	})
}

func TestBusyLoop(t *testing.T) {
	loop := func(code string) string { return "Quick" + body + "Slow() { sleep 9; } Create() {\n" + code + "}" }
	const want = "4: this loop can go round for ever"
	check(t, lint.BusyLoop, []example{
		{loop("while (TRUE) { signal 2; }"), nil, want},
		{loop("while (get 17) { }"), nil, want},
		{loop("while (TRUE) { if (a) { call-script Slow(); } }"), nil, want},
		{loop("while (TRUE) { if (a) { continue; } sleep 9; }"), nil, want},
		{loop("for (;;) { if (a > 3) { a = 0; } ++a; }"), nil, want},
		{loop("while (a < 3) { ++b; }"), nil, want},
		{loop("while (a) { call-script Quick(); }"), spring(), want},
		{loop("var m; while (TRUE) { m = a; if (m) { sleep 9; } }"), nil, want},
		{loop("while (TRUE) { if (a) { sleep 9; } if (!a) { hide flare; } }"), nil, want},
		{loop("var m; while (TRUE) { m = a; if (m) { sleep 9; } if (!m) { sleep 99; } }"), nil, ""},
		{loop("var m; while (TRUE) { m = a; if (m) { sleep 9; } if (!a) { sleep 99; } }"), nil, ""},
		{loop("var m; while (!m) { m = a; a = 1; }"), nil, ""},
		{loop("while (TRUE) { if (a > 1) { sleep 9; } if (a <= 1) { sleep 99; } }"), nil, ""},
		{loop("while (a) { call-script Quick(); }"), original(), ""},
		{loop("while (a) { call-script Slow(); }"), spring(), ""},
		{loop("for (a = 0; a < 9; ++a) { hide flare; }"), nil, ""},
		{loop("while (TRUE) { if (a) { sleep 9; } if (!a) { sleep 99; } }"), nil, ""},
		{loop("while (TRUE) { if (a) { sleep 9; } else { sleep 99; } }"), nil, ""},
		{loop("while (TRUE) { ++a; if (a > 9) { break; } }"), nil, ""},
		{loop("while (rand(0, 3)) { hide flare; }"), nil, ""},
		{loop("while (!get 18) { set 18 to 1; }"), nil, ""},
		{loop("while (FALSE) { hide flare; }"), nil, ""},
	})
}

func TestWithoutSourceASlipGivesItsScriptAndPC(t *testing.T) {
	file, _ := compile(t, "Create() { turn turret to y-axis 9 speed 90; wait-for-turn turret around x-axis; }")
	want := lint.Slip{Kind: lint.WrongWait, PC: 7, Message: `Create, pc 7: "wait-for-turn turret x" waits for a ` +
		`motion that nothing starts, and not for "turn turret y" at pc 4; ` +
		`did you mean "wait-for-turn turret around y-axis"?`}
	if got := lint.Check(file, cob.Symbols{}, nil); len(got) != 1 || got[0] != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
