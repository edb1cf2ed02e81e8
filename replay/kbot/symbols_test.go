package kbot

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// gameOfScripts returns a Spring game with a unit for each script: u0, u1 and so on.
func gameOfScripts(t *testing.T, sources ...string) *defs.Game {
	mod := fstest.MapFS{"modinfo.tdf": {}}
	for i, source := range sources {
		mod[fmt.Sprintf("units/u%d.fbi", i)] = &fstest.MapFile{Data: []byte("[UNITINFO]{}")}
		mod[fmt.Sprintf("scripts/u%d.bos", i)] = &fstest.MapFile{Data: []byte(source)}
	}
	game, err := gamedata.Load(mod)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func TestSymbolsComeBackAsTheyWere(t *testing.T) {
	// Both have the same code.
	game := gameOfScripts(t,
		"static-var a; // caf\xe9\r\nF(x) { if (x) { a = 1; } }", "static-var b;\n\nF(y) { if (y) b = 1; }")
	stored := NewScripts(game, EncodeSymbols(game))
	for _, u := range game.Units {
		want, _ := game.Script(u)
		ignored := cmpopts.IgnoreFields(cob.Signature{}, "Column")
		if diff := cmp.Diff(want.Symbols, stored.Of(u.Script).Symbols, ignored); diff != "" {
			t.Errorf("%s: %s", u.Name, diff)
		}
	}
}

func TestSymbolsThatMakeNoSenseAreNotUsed(t *testing.T) {
	game := gameOfScripts(t, "F() { sleep 1; }")
	file, _ := game.Script(game.Units[0])
	for _, entry := range []string{
		`7`, `{"files":["a"],"steps":[0,1,1]}`, `{"files":["a"],"steps":[0,0,0]}`,
		`{"files":["a"],"steps":[2,0,1,-1,0,0]}`,
		`{"files":["a"],"scripts":[{"file":-1,"line":1}]}`,
	} {
		symbols := json.RawMessage(fmt.Sprintf(`{%q:%s}`, keyOf(file.Code), entry))
		if got := NewScripts(game, symbols).Of(game.Units[0].Script); got.Sources != nil {
			t.Errorf("%s gives %+v", entry, got.Symbols)
		}
	}
}

func TestTheLinesOfFormat2AreRead(t *testing.T) {
	_, e := openFormat2(t, "showcase.rep")
	script := e.Scripts().Of(e.World().Game().Unit("jackal").Script)
	at := script.Locate(int32(script.Program.Scripts()[script.Program.Script("Create")].Entry))
	if !strings.HasPrefix(at.Place(), "jackal.bos:") || at.Text() != at.Instruction {
		t.Errorf("Create starts with %v", at)
	}
}

func TestCellsAreNamedThroughCalls(t *testing.T) {
	game := gameOfScripts(t, `static-var s0, s1, s2, s3, s4;
		Create() { var a; a = 1; s4 = 5; set 111 to 3; call-script Deep(2); }
		Deep(n) { var p, q; q = 6; sleep 9000; }`)
	w, err := sim.New(game, gamedata.FlatMap(32, 32), sim.Setup{
		Sides: []sim.Side{{}}, Units: []sim.Placement{{Type: "u0"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"thread[1:0].pc":     "Deep: sleep 9000 at u0.bos:3",
		"thread[1:0].cells0": "a in Create",
		"thread[1:0].cells1": "", // the way back to Create
		"thread[1:0].cells3": "n",
		"stack[1:0].cells1":  "q",
		"stack[1:0].cells2":  "",
		"stack[1:98].cells1": "LUA1",
		"static[1:1].cells0": "s4",
		"static[1:1].cells1": "",
	} {
		field, err := w.State().Schema.ParsePath(path)
		if err != nil {
			t.Fatal(err)
		}
		value, err := w.State().Get(field)
		if got := NewEngine(w).Capabilities().Labeller.Explain(w.State(), field, value); got != want || err != nil {
			t.Errorf("%s is %q, want %q (%v)", path, got, want, err)
		}
	}
}
