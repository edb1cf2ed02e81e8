package desync_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// outcome gives a report's text, or the error.
func outcome(t *testing.T, a, b string, o desync.Options) string {
	t.Helper()
	r, err := diffOf(t, a, b, o)
	if err != nil {
		return err.Error()
	}
	survivesJSON(t, r)
	return strings.Join(strings.Fields(textOf(r)), " ")
}

// ticksOf returns JSON lines in which x is the tick.
func ticksOf(ticks ...int) (dump string) {
	for _, tick := range ticks {
		dump += fmt.Sprintf(`{"tick":%d,"x":%[1]d}`+"\n", tick)
	}
	return dump
}

const table = "Tick,ID,x,hull\n1,s1,1.5,100\n1,s2,2,100\n2,s1,1.75,100\n2,s2,2,90\n"

func TestDumpsAreComparedWhereTheyMeet(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{ticksOf(0, 1, 2, 3), ticksOf(2, 3), "Same: 2 identical ticks, up to tick 3. a a b b starts at tick 2 " +
			"Left out 2 ticks that only a holds"},
		{ticksOf(0, 1, 2, 3, 4, 5), ticksOf(0, 2, 4), "Same: 3 identical ticks, up to tick 4."},
		{ticksOf(0, 1, 2, 3, 4, 5), ticksOf(0, 1, 2), "Same until b ends at tick 2"},
		{ticksOf(0, 2, 4), ticksOf(1, 3, 5), "no tick in common"},
		{ticksOf(0, 1), ticksOf(7, 8), "no tick in common"},
		{
			ticksOf(0, 2) + `{"tick":4,"x":0}`, ticksOf(0, 1, 2, 3, 4),
			"Diverged by tick 4; they last agree at tick 2.",
		},
		{ticksOf(0, 5, 10), ticksOf(0, 1, 5, 10), "Diverged at tick 1, after 1 identical tick."},
		{ticksOf(0, 2), ticksOf(0, 1, 2), "Diverged at tick 1,"},
		{
			ticksOf(0, 1, 2), ticksOf(0) + `{"tick":1,"x":9}` + ticksOf(2, 1, 2),
			"b has 2 earlier states of ticks that are written again later, the first of tick 1, and those were not",
		},
		{ticksOf(0, 1, 2, 0, 1), ticksOf(0, 1, 2, 0, 1), "Same: 5 identical ticks"},
		{ticksOf(0, 1, 0, 1), ticksOf(0) + `{"tick":1,"x":9}` + ticksOf(0, 1), "this is in pass 1"},
		{ticksOf(0, 1, 0, 1), ticksOf(0, 1, 0) + `{"tick":1,"x":9}`, "this is in pass 2"},
		{ticksOf(0, 1), `{"seed":2}` + "\n" + ticksOf(0, 1), "only b has seed, on line 1 outside its ticks"},
		{"Run 1 began\n1 ab\n2 cd\n", "Run 2 began\n1 ab\n2 cd\n", "Same: 2 identical ticks"},
		{"Run 1 began\n1 ab\n2 cd\n", "Run 2 began\n1 ab\n2 cd\n", "Title of a Run 1 began Title of b Run 2 began"},
		{"gold: 1\ntick: 1\nx: 1\ntick: 2\n", "gold: 2\ntick: 1\nx: 1\ntick: 2\n", "The setup differs."},
		{"x is 1\ntick 1\nx is 2\ntick 2\n", "x is 9\ntick 1\nx is 2\ntick 2\n", "The setup differs."},
		{"x: 1\ntick: 5\ny: 2\n", "x: 2\ntick: 5\ny: 2\n", "Diverged at tick 5"},
		{"tick: 1\nx: 1\ny: 2\n", "tick: 1\ny: 2\nx: 1\n", "The same lines are in another order"},
		{"tick: 1\n #.\n", "tick: 1\n  #.\n", "Diverged at tick 1"},
		{"tick,name\n1,a\n", "tick,name\n1,a \n", `name "a" "a "`},
		{`{"s":[{"id":4,"x":1},{"id":4,"x":2}]}`, `{"s":[{"id":4,"x":1},{"id":4,"x":3}]}`, "s[1] a b x 2 3"},
		{`{"frames":[` + ticksOf(0) + "," + ticksOf(1) + `],"won":1}`, `{"frames":[` + ticksOf(0) + "," + ticksOf(1) +
			`],"won":2}`, "The setup differs."},
		{`{"tick":1,"hash":4294967295}`, `{"tick":1,"hash":-1}`, "Lead the low 32 bits agree"},
		{`{"x":1e10,"y":1e+10,"z":-nan(ind)}`, `{"x":10000000000,"y":10000000000.0,"z":-nan}`, "Same: 1"},
		{"x 1e10\n", "x 10000000000\n", "Same: 1"},
		{"x 0e12\n", "x 0e13\n", "Diverged at line 1"},
		{`{"x":0.1}`, `{"x":0.10000000000000001}`, "x 0.1 0.10000000000000001"},
		{`{"x":1.00000000000000000001}`, `{"x":1.00000000000000000002}`, "Diverged at line 1"},
		{ticksOf(0, 1, 2), ticksOf(0, 1, 2) + `{"tick":1,"x":9}`, "Diverged at tick 1,"},
		{ticksOf(0, 1, 2), ticksOf(0, 1) + `{"tick":2,"x`, "b:3: it is cut off (the game did not finish writing it, " +
			"or the copy is incomplete); the two agree up to tick 1"},
		{ticksOf(0, 1, 2), `{"tick":0,"x":1}{"tick":1`, "b b cut off after tick 0"},
		{`{"seed":1}` + "\n" + ticksOf(0, 1), `{"seed":2}` + "\n" + ticksOf(0, 1), "The setup differs."},
		{table, table[:len(table)-2], "b:5: it is cut off"},
		{table, strings.Replace(table, "2,s1,", "2,s1,0,0\n2,s2,0,0\n2,s1,", 1), "Diverged at tick 2"},
		{table, table + "1,s1,1.5,100\n1,s2,2,100\n", "b has 1 earlier state"},
		{table, strings.TrimSpace(table), "Same: 2 identical ticks"},
		{table, table[:strings.LastIndex(table, "2,s2")], "row[s2] (only in a)"},
		{table, "Export\n\nsep=;\nID;hull;TICK;x;\ns1;100;1;1,50;\ns2;100;1;2,0;\n;;;;\n",
			"Same until b ends at tick 1"},
		{table, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(table)), "Same: 2"},
		{table, strings.ReplaceAll(strings.Replace(table, "hull", "HULL", 1), "\n", "\r"), "Same: 2"},
		{table, strings.Replace(table, ",90", `,"(90)"`, 1), `b:5: "(90)" is not a plain number`},
		{"tick: 1\nx: 1\n", "tick: 1\nx: 1 # so far\n", `x 1 "1 # so far"`},
		{`{"x":"\u00c5"}`, `{"x":"A\u030a"}`, `x "\u00c5" "A\u030a"`},
		{`{"t":1,"x":1}`, `{"x":1.0,"t":1e0}`, "Same: 1 identical record"},
		{`{"x":null}`, `{}`, "x null (absent)"},
		{`{"x":[]}`, `{"x":{}}`, "x [] {}"},
		{`{"x":1}`, `{"x":"1"}`, `x 1 "1"`},
		{`{"a.b":1,"a":{"b":2}}`, `{"a.b":2,"a":{"b":2}}`, `"a.b" 1 2`},
		{`{"x":"\u001b[31m"}`, `{"x":""}`, `x "\x1b[31m" ""`},
		{
			`{"tick":1,"hash":"1","units":[{"id":1,"x":0.5}]}`, `{"tick":1,"hash":"1","units":[{"id":1}]}`,
			"x 0.5 (absent)",
		},
		{
			`{"tick":1,"hash":"1","units":[{"id":1},{"id":2}]}`, `{"tick":1,"hash":"1","units":[{"id":2},{"id":1}]}`,
			"units.(order) 1, 2 2, 1 The same rows are in another order.",
		},
		{
			`{"tick":1,"id":1,"x":1}` + `{"tick":1,"id":2,"x":1}`,
			`{"tick":1,"id":1,"x":2}` + `{"tick":1,"id":2,"x":1}`,
			"row[1] a b x 1 2",
		},
		{
			`{"tick":1,"hash":1,"x":1,"y":1}{"tick":2,"hash":2,"x":1,"y":1}`,
			`{"tick":1,"hash":1,"x":1,"y":2}{"tick":2,"hash":3,"x":2,"y":2}`,
			"The game's hash it notices at tick 2, 1 tick later it misses y ",
		},
	} {
		contains(t, outcome(t, c.a, c.b, desync.Options{}), c.want)
	}
}

func TestBadDumpsAreRefusedWithTheirLines(t *testing.T) {
	for _, c := range []struct{ dump, want string }{
		{"\x00\x01binary", "a: it is binary"},
		{"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b", "a: it is cut off"},
		{" \n", "a: it is empty"},
		{ticksOf(0) + `{"tick":1,"x":1,"x":2}`, "a:2: the key x is a duplicate"},
		{ticksOf(0) + `{"tick":1,"x":oops}` + "\n", `a:2: the JSON has "oops}" where a value should be`},
		{ticksOf(0) + `{"tick":1,"x":[1` + "\n" + ticksOf(2), "a:2: the JSON that starts here is not closed"},
		{`{"tick":0,"x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}", "a:1: values are nested past"},
	} {
		contains(t, outcome(t, c.dump, ticksOf(0, 1, 2), desync.Options{}), c.want)
	}
	contains(t, outcome(t, "1 ab\n2 cd\n", table, desync.Options{}), "one is a hash log and one holds states")
}

// Whatever does not fit the form of a file is still compared.
func TestNoRecordIsDropped(t *testing.T) {
	for _, dump := range []string{
		"\n\nDear reader, this is prose.\nIt goes on for $ lines.\n",
		ticksOf(0, 1) + `{"x":$}`,
		ticksOf(0, 1) + `{"tick":-1,"x":$}`,
		ticksOf(0, 1) + "exit code $\n",
		`{"t":0}` + "\n" + `{"t":$}`,
		table + "2,s1,0,$\n",
		table + "3,s1,$\n",
		table + "3,s1,0,0,$\n",
		table + "1,s3,0,$\n",
		"a:\n  b: 1\nc:\n\td: $\n",
		"tick,x,x\n1,2,$\n",
		"tick,unit,x\n1,1,$\n1,2,0\n",
		"tick: 1\nships:\n- id: 1\n  x: $\n- id: 1\n  x: 2\n",
		"x: $\ntick: 1\nx: 2\ntick: 2\n",
		"1 ab\n2 ab\n3 ab\n4 ab\n# oops $\n",
	} {
		a, b := strings.ReplaceAll(dump, "$", "7"), strings.ReplaceAll(dump, "$", "8")
		equal(t, dump, must(diffOf(t, a, b, desync.Options{})).Result, desync.Diverged)
		equal(t, dump, must(diffOf(t, a, strings.ReplaceAll(a, "\n", "\r\n"), desync.Options{})).Result, desync.Same)
	}
}

func TestOtherKeysCanBeNamed(t *testing.T) {
	o := desync.Options{Keys: desync.Keys{Tick: "t", ID: "uid"}}
	for _, a := range []string{
		`{"t":8,"row":[{"uid":3,"x":1}]}`, "T;UID;x\n8;3;1\n", "t: 8\nrow:\n  - uid: 3\n    x: 1\n",
	} {
		contains(t, outcome(t, a, strings.Replace(a, "1", "2", 1), o), "tick 8", "row[3] a b x 1 2")
	}
}

// More ticks than the index keeps in memory, with a rollback across its edge.
func TestLongDumps(t *testing.T) {
	var a, b strings.Builder
	for tick := range 200_000 {
		fmt.Fprintf(&a, "%d %d\n", 2*tick, tick)
		if tick == 135_000 {
			fmt.Fprintf(&a, "%d 0\n", 2*100_000)
		}
		fmt.Fprintf(&b, "%d %d\n%d 1\n", 2*tick, tick, 2*tick+1)
	}
	contains(
		t,
		outcome(t, a.String(), b.String(), desync.Options{}),
		"Diverged by tick 200000; they last agree at tick 199998.",
		"lines 135002 and 200001",
		"200000 ticks that only b holds",
	)
	contains(t, outcome(t, a.String()+"0 0\n", b.String(), desync.Options{}), "a:200002: it goes back to tick 0")
}

func TestFloatsAreComparedByTheirBits(t *testing.T) {
	const suspicion = "Suspicion floats a few ULPs apart are typical of a fused multiply-add"
	for _, c := range []struct {
		a, b, want string
		suspect    bool
	}{
		{"1", "1.0000000000000002", "bits 0x3ff0000000000000 0x3ff0000000000001 1 ULP apart", true},
		{"0.100000001", "0.300000012", "bits 0x3dcccccd 0x3e99999a as float32 That", false},
		{"0.1", "0.10000001", "bits 0x3dcccccd 0x3dccccce 1 ULP apart, as float32", true},
		{"0", "-0.0", "x 0 -0.0 lines 1 and 1 bits 0x0000000000000000 0x8000000000000000 zeros of either sign", false},
		{"NaN", "-nan", "x NaN NaN lines 1 and 1 bits 0x7ff8000000000000 0xfff8000000000000", false},
		{"1.5", "Infinity", "x 1.5 +Inf", false},
		{
			"9223372036854775859", "9223372036854775860",
			"x 9223372036854775859 9223372036854775860 lines 1 and 1 That", false,
		},
	} {
		text := outcome(t, `{"x":`+c.a+"}", `{"x":`+c.b+"}", desync.Options{})
		contains(t, text, c.want)
		equal(t, c.b+" is suspect", strings.Contains(text, suspicion), c.suspect)
	}
}

func TestFieldsCanBeChosenInDumps(t *testing.T) {
	const a = `{"tick":1,"time":5,"ships":[{"id":"s1","pos":{"x":1},"hull":9},{"id":"s2","pos":{"x":1},"hull":9}]}`
	const b = `{"tick":1,"time":6,"ships":[{"id":"s2","pos":{"x":2},"hull":9},{"id":"s1","pos":{"x":1},"hull":9}]}`
	for _, c := range []struct{ ignore, only, want string }{
		{
			"time x ships.(order)", "",
			"Same: 1 identical tick, up to tick 1. a a b b Left out ships.(order), ships.pos.x, time",
		},
		{"ti?e ships[s2]", "", "Left out ships.hull in some rows"},
		{"", "*.hull", "Same"},
		{"", "ships[s1]", "Same"},
		{"hull", "ships[*].pos", "ships[s2] a b pos.x 1 2 lines 1 and 1 That is the whole difference."},
		{"", "ships.hul", `--only "ships.hul" matches no field; did you mean "ships.hull"?`},
		{"", "ships[s9]", `--only "ships[s9]" matches no field`},
		{"tme", "", `nothing for --ignore "tme", which matches no field`},
		{"*", "", "every field is left out"},
		{"ships[", "", "is not a path"},
	} {
		fields := replay.Fields{Ignore: strings.Fields(c.ignore), Only: strings.Fields(c.only)}
		contains(t, outcome(t, a, b, desync.Options{Fields: fields}), c.want)
	}
}

func TestImportsAreComparedAsTheirDumpsAre(t *testing.T) {
	var usual desync.ImportOptions
	a := ticksOf(0, 1, 2, 3)
	extra := strings.Replace(a, `"x":2`, `"x":2,"y":0`, 1)
	for _, c := range []struct{ a, b, want string }{
		{
			imported(t, a, usual), imported(t, extra, usual),
			"Diverged by tick 2; it is not proved that they agree from tick 1 until then. a a b b Fields y",
		},
		{imported(t, a, usual), extra, "y (absent) 0"},
		{imported(t, ticksOf(0, 1, 2, 3, 4), usual), imported(t, ticksOf(0, 2, 4), usual), "Same: 3 identical ticks"},
		{imported(t, a, usual), imported(t, ticksOf(0, 1, 3), usual), "only a has 1 tick in the midst of the run"},
		{imported(t, "tick: 1\nx: 1\ny: 2\n", usual), imported(t, "tick: 1\ny: 2\nx: 1\n", usual), "in another order"},
		{imported(t, "1 ab\n2 cd\n", usual), imported(t, "1 0xAB\n2 0xCE\n", usual), "Diverged at tick 2"},
	} {
		contains(t, outcome(t, c.a, c.b, desync.Options{}), c.want)
	}
}

// sample returns a dump that follows a game's writer, and has values of our own.
func sample(game, player, n string) string {
	text := must(os.ReadFile("testdata/dumps/" + game + ".txt"))
	return strings.NewReplacer("$PLAYER", player, "$N", n).Replace(string(text))
}

func TestTheDumpsOfThreeGames(t *testing.T) {
	for _, c := range []struct {
		game string
		tick uint32
		want []string
	}{
		{"openra", 3142, []string{"Synced Traits[236].AutoTarget.nextScanTime 5 6"}},
		{"recoil", 30, []string{
			"units[17].mapSquare 5 6", "units[17].pieces[turret].rot 5 6", "units[17].weapons[0].weaponDir 5 6",
			"units[17].commandAI.commandQue.size()[1].params[0] 5 6",
		}},
		{"0ad", 20, []string{
			"entities[1].Timer.object.timers[0] 5 6", "entities[150].Position.x 5.5 6.5",
			"entities[150].RangeManager.key[1] 5 6",
		}},
	} {
		a, b := sample(c.game, "Ann", "5"), sample(c.game, "Bo", "6")
		full := desync.ImportOptions{Evidence: replay.EvidenceFull}
		r := must(diffOf(t, a, b, desync.Options{}))
		diverged(t, r, desync.CauseState, c.tick)
		equal(t, "changes", changes(r.Changes), c.want)
		contains(t, outcome(t, a, sample(c.game, "Bo", "5"), desync.Options{}), "Same", `Left out "`)
		equal(
			t,
			"changes of imports",
			len(must(diffOf(t, imported(t, a, full), imported(t, b, full), desync.Options{})).Changes),
			len(c.want),
		)
	}
}

func FuzzDumps(f *testing.F) {
	for _, dump := range []string{ticksOf(0, 1), "[" + ticksOf(0) + "]", table, "1 ab\n2 cd\n"} {
		f.Add(dump)
	}
	for _, game := range []string{"openra", "recoil", "0ad"} {
		f.Add(sample(game, "Ann", "5"))
	}
	f.Fuzz(func(t *testing.T, dump string) {
		if strings.Contains(dump, "kbot-rep") || len(dump) < 2 || dump[0] == 'Z' { // a replay, or the start of one
			return
		}
		r, err := diffOf(t, dump, dump, desync.Options{})
		if err != nil {
			return
		}
		var file strings.Builder
		if _, err := desync.Import(
			t.Context(),
			&file,
			"dump",
			strings.NewReader(dump),
			desync.ImportOptions{},
		); err == nil {
			r = must(diffOf(t, file.String(), dump, desync.Options{}))
		}
		if r.Result != desync.Same {
			t.Fatal(textOf(r))
		}
	})
}
