package desync_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

func diffTexts(t testing.TB, a, b string) (*desync.Report, error) {
	return desync.Diff(t.Context(), save(t, []byte(a)), save(t, []byte(b)), desync.Options{Driver: stock})
}

const capture = `{"type":"join_accept","joinAccept":{"playerSlot":0,"tickRate":30,"inputDelay":3,"seed":1,"tick":0}}
{"type":"command","command":{"tick":5,"orders":[{"Kind":3,"UnitIDs":[1]}]}}
{"type":"command","command":{"tick":5,"orders":[{"Kind":3,"UnitIDs":[2]}]}}
{"type":"hash","hash":{"tick":8,"hash":"80"}}
{"type":"ack","ack":{"confirmedTick":8}}
{"type":"novelty"}
{"type":"hash","hash":{"tick":16,"hash":"160"}}
{"type":"snapshot","snapshot":{"tick":20,"hash":"200","runtimeRng":7,"units":[` +
	`{"id":1,"name":"tank","x":65536,"cob":{"hidden":[0,2],"threads":[{"id":4,"pc":9},{"id":6,"pc":1}]}},` +
	`{"id":2,"name":"tank","x":5}]}}
{"type":"hash","hash":{"tick":24,"hash":"240"}}
`

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(capture) }

func TestCapturesThatSayTheSame(t *testing.T) {
	lines := strings.SplitAfter(capture, "\n")
	for name, b := range map[string]string{
		"as Windows saves it": "\ufeff" + edited("\n", "\r\n\r\n"),
		"in another order": edited(`{"id":4,"pc":9},{"id":6,"pc":1}`,
			`{"id":6,"pc":1},{"id":4,"pc":9}`, `[0,2]`, `[2,0]`),
		"with zeros spelt": edited(`"x":5`, `"x":5,"stallTicks":0,"queue":[],"cob":{"static":[0,0]}`),
		"a backstop": edited(`"runtimeRng":7,`, ``,
			`,"cob":{"hidden":[0,2],"threads":[{"id":4,"pc":9},{"id":6,"pc":1}]}`, ``),
		"commands joined":      edited(`[1]}]}}`+"\n"+`{"type":"command","command":{"tick":5,"orders":[`, `[1]},`),
		"commands sent again":  strings.Join(slices.Concat(lines[:3], lines), ""),
		"begun late":           strings.Join(lines[2:], ""),
		"a piece hidden twice": edited(`[0,2]`, `[0,2,2]`),
		"a hash sent twice":    capture + lines[len(lines)-2],
		"another seat":         edited(`"playerSlot":0`, `"playerSlot":1`),
	} {
		if r, err := diffTexts(t, capture, b); err != nil || r.Result != desync.Same {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestCapturesThatDiffer(t *testing.T) {
	r := must(diffTexts(t, capture,
		edited(`"160"`, `"161"`, `"200"`, `"201"`, `"runtimeRng":7`, `"runtimeRng":8`, `65536`, `65537`,
			`[0,2]`, `[2]`, `{"id":4,"pc":9},`, ``, `{"id":2,"name":"tank","x":5}`, `{"id":3,"name":"jeep"}`)))
	diverged(t, r, desync.CauseState, 16)
	contains(t, textOf(r), "Diverged by tick 16 (0:00.53); they last agree at tick 8.")
	equal(t, "changes", changes(r.Later.Changes), []string{
		"runtimeRng 7 8", "units[1].x 65536 65537", "units[1].cob.hidden[0] 1 null",
		"units[1].cob.threads[4] 1 0", "units[1].cob.threads[4].pc 9 null",
		"units[2] 1 0", `units[2].name "tank" null`, "units[2].x 5 null", "units[3] 0 1", `units[3].name null "jeep"`,
	})

	// kbot's hash leaves out most fields, so snapshots differ where it agrees.
	r = must(diffTexts(t, capture, edited(`"pc":9`, `"pc":10`)))
	diverged(t, r, desync.CauseState, 20)
	equal(t, "fields", r.Fields, []string{"units.cob.threads.pc"})

	// A zero on a stack is state, and so is each of two threads with one id.
	diverged(t, must(diffTexts(t, capture, edited(`"pc":9`, `"pc":9,"stack":[0]`))), desync.CauseState, 20)
	twins := edited(`"id":4`, `"id":6`)
	diverged(t, must(diffTexts(t, twins, strings.Replace(twins, `"pc":9`, `"pc":8`, 1))), desync.CauseState, 20)

	// Two clients hear the same from their host, but confirm their own hashes.
	diverged(t, must(diffTexts(t, capture, edited(`"confirmedTick":8`, `"confirmedTick":8,"hash":"81"`))),
		desync.CauseState, 8)

	diverged(t, must(diffTexts(t, capture, edited(`"UnitIDs":[2]`, `"UnitIDs":[3]`))), desync.CauseOrders, 5)
	equal(t, "cause", must(diffTexts(t, capture, edited(`"seed":1`, `"seed":2`))).Cause, desync.CauseSetup)
}

func TestKeysOutsideTheProtocolCount(t *testing.T) {
	for _, c := range []struct {
		after, field string
		tick         uint32
	}{
		{`"runtimeRng":7`, "mana", 20},
		{`"x":5`, "units.mana", 20},
		{`"hash":"160"`, "messages.hash.mana", 16},
	} {
		r := must(diffTexts(t, edited(c.after, c.after+`,"mana":1`), edited(c.after, c.after+`,"mana":2`)))
		diverged(t, r, desync.CauseState, c.tick)
		equal(t, "fields", r.Fields, []string{c.field})
	}
}

func TestAllOfACaptureIsAccountedFor(t *testing.T) {
	lines := strings.SplitAfter(capture, "\n")
	hash, snapshot := lines[3], lines[7]
	twice := func(line, old, now string) string { return edited(line, line+strings.Replace(line, old, now, 1)) }
	repeated := edited(`"hash":"80"`, `"hash":"80","z":1,"z":1`)
	for name, c := range map[string]struct {
		a, b string
		want replay.Result
	}{
		"a second hash":           {capture, twice(hash, `"80"`, `"81"`), desync.Partial},
		"one on both sides":       {twice(hash, `"80"`, `"81"`), twice(hash, `"80"`, `"81"`), desync.Same},
		"a second snapshot":       {capture, twice(snapshot, `65536`, `1`), desync.Partial},
		"second ones that differ": {twice(snapshot, `65536`, `2`), twice(snapshot, `65536`, `1`), desync.Partial},
		"a key in a command":      {capture, edited(`"tick":5`, `"tick":5,"z":1`), desync.Diverged},
		"a fourth weapon":         {capture, edited(`"x":5`, `"x":5,"weapons":[{},{},{},{"px":1}]`), desync.Diverged},
		"a repeated key":          {repeated, strings.Replace(repeated, `"160"`, `"161"`, 1), desync.Diverged},
		"no units, either way":    {edited(`[2]}`, `[]}`), edited(`[2]}`, `null}`), desync.Same},
	} {
		r, err := diffTexts(t, c.a, c.b)
		if r == nil || r.Result != c.want {
			t.Errorf("%s: want %s; got %+v, %v", name, c.want, r, err)
		}
	}
	equal(t, "left out", must(diffTexts(t, capture, edited(snapshot, "", lines[6], ""))).LeftOut,
		[]string{"the hash of 1 tick and 1 snapshot that only a holds"})
}

func TestHashesDoNotHealWhatOnlySnapshotsShow(t *testing.T) {
	r := must(diffTexts(t, capture, edited(`"pc":9`, `"pc":10`)))
	equal(t, "aftermath", r.Afterwards,
		&desync.Aftermath{States: new(uint32(20)), Unconfirmed: new(uint32(24)), Last: 24, Spread: r.Afterwards.Spread})

	snapshot := strings.Replace(strings.SplitAfter(capture, "\n")[7], `"tick":20`, `"tick":30`, 1)
	r = must(diffTexts(t, capture+snapshot, strings.ReplaceAll(capture+snapshot, `"pc":9`, `"pc":10`)))
	equal(t, "agree again, though the later snapshots differ", r.Afterwards.AgreeAgain, nil)
	r = must(diffTexts(t, capture+snapshot, edited(`"pc":9`, `"pc":10`)+snapshot))
	equal(t, "agree again", r.Afterwards.AgreeAgain, new(uint32(30)))
}

func TestBadCapturesAreErrors(t *testing.T) {
	for b, want := range map[string]string{
		"\n":                                "it is empty",
		"tick,hash\n":                       "one is a wire capture and one a dump",
		"\x00\x01":                          "it is binary",
		capture[:len(capture)-9]:            ":9: ",
		`{"type":"leave"}`:                  "no hash and no snapshot",
		string(toyMatch(3)):                 "give two of a kind",
		edited(`"160"`, `"one"`):            "the two agree up to tick 8",
		edited(`"id":2`, `"id":1`):          "two units have the id 1",
		`{"tick":99,"hash":"1","units":[]}`: "no tick in common",
	} {
		_, err := diffTexts(t, capture, b)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestACaptureCutAnywhereIsNoDesync(t *testing.T) {
	a, b := save(t, []byte(capture)), save(t, nil)
	for at := range len(capture) - 1 {
		check(os.WriteFile(b, []byte(capture[:at]), 0o600))
		if r, err := desync.Diff(t.Context(), a, b, desync.Options{}); err == nil && r.Result != desync.Prefix {
			t.Fatalf("cut at %d:\n%s", at, textOf(r))
		}
	}
}

// The folder rejoin holds both sides of a real desync of kbot-engine.
func TestRealRejoin(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("KBOT_WIRE"))
	if len(dirs) == 0 {
		t.Skip("set KBOT_WIRE to a folder of kbot's captures")
	}
	in := func(name string) string { return filepath.Join(dirs[0], "rejoin", name) }
	r := diff(t, in("authority.jsonl"), in("client.jsonl"))
	snapshots := diff(t, in("authority.json"), in("client.json"))
	diverged(t, r, desync.CauseState, 184)
	diverged(t, snapshots, desync.CauseState, 200)
	equal(t, "the last tick that agrees, and that of the fields",
		[]uint32{*r.LastSame, r.Later.Tick}, []uint32{176, 200})
	equal(t, "changes", changes(r.Later.Changes), changes(snapshots.Changes))
	contains(t, strings.Join(snapshots.Fields, " "), "runtimeRng", "units.weapons.lastFireMs", "units.health")
}

func FuzzCapture(f *testing.F) {
	f.Add(capture)
	f.Add(edited(`"200"`, `"1"`, `"id":2`, `"id":1`))
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := diffTexts(t, capture, text); err == nil {
			textOf(r)
			check(r.WriteHTML(new(strings.Builder)))
		}
		if r, err := diffTexts(t, text, text); err == nil && r.Result != desync.Same {
			t.Fatalf("it differs from itself:\n%s", textOf(r))
		}
	})
}
