package desync_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// The logs are shaped like real games', and their answers are model-labelled.
func TestLogsGiveTheirAnswers(t *testing.T) {
	hexTicks := desync.Options{Logs: desync.Logs{TickPattern: `check: (?P<hex>\w+)`}}
	for _, c := range []struct {
		name    string
		options desync.Options
		want    []string
	}{
		{name: "banner-block", want: []string{"tick 1300", "life (line 10): 60 in a, 59 in b"}},
		{name: "bare-outline",
			want: []string{"tick 64", `.Place "vec2(12.5f, 3.0f)" "vec2(12.5f, 3.25f)" lines 9 and 9`}},
		{name: "call-trace", want: []string{"tick 411", "at (line 9): Farm.Hen.Wander in a, Farm.Egg.Spoil in b"}},
		{name: "constant-hash", want: []string{"Same: 200", "the hash never changes"}},
		{name: "cpu-trace", want: []string{"Diverged at line 10.", "R1 40 41 lines 10 and 10 That is the whole"}},
		{name: "draw-log", want: []string{"tick 3", "(only in b)", `caller "tooltip" line 13`}},
		{name: "event-rows", want: []string{"tick 5", "x 25 26 lines 16 and 16"}},
		{name: "hash-only", want: []string{"tick 4", "nodes are in another order (red, blue in a; blue, red in b)"}},
		{name: "hash-sign", want: []string{"tick 3", `target "Crate # 7" "Crate # 8" lines 11 and 11`}},
		{name: "hex-ticks", want: []string{"tick 18", `px "00C6" "00C7" lines 20 and 20`}},
		{name: "inserted-row",
			want: []string{`things[1] (only in b) a b kind "ripple" line 4 x 99 line 4 That is the`}},
		{name: "local-ids", want: []string{"tick 2", "only the ids differ (4g1 against 4g2)", "--ignore id"}},
		{"local-ids", desync.Options{Fields: replay.Fields{Ignore: []string{"id"}}},
			[]string{"tick 7", "bugs[1] a b x 35 36"}},
		{name: "one-line-state", want: []string{"tick 6", "ore 30 31 lines 7 and 7", "it notices at once"}},
		{name: "part-hashes", want: []string{"tick 4", `boats crc "0x11ba75bf" "0x9c9d8fd4" lines 10 and 10`}},
		{name: "prefixed-log", want: []string{"tick 5", "baeecefa 191b93fb lines 5 and 6", "--skip 'WARN slow draw'"}},
		{name: "shifted-hashes", want: []string{"Diverged", "b's tick N is a's tick N+1"}},
		{name: "tick-in-title", want: []string{"tick 481", "A.002.Body.X 5 6 lines 18 and 18"}},
		{name: "tick-in-value", want: []string{"Diverged at line 2. No tick was found"}},
		{"tick-in-value", hexTicks, []string{"tick 43783, after 4 identical", "87707c15", "lines 9 and 6"}},
		{name: "turn-script", want: []string{"tick 4", `hash "ad95dab9ad95dab9" "d5b19365d5b19365" lines 17 and 17`}},
	} {
		paths := must(filepath.Glob("testdata/logs/" + c.name + "/[ab].*"))
		a, b := string(must(os.ReadFile(paths[0]))), string(must(os.ReadFile(paths[1])))
		contains(t, outcome(t, a, b, c.options), c.want...)
	}
}

// Each pair differs in a way that a reader which guesses would pass or misplace.
func TestMisleadingDumpsAreNotPassed(t *testing.T) {
	// lines writes a form for the ticks 0 to 4, with $ as 1 from a tick on.
	lines := func(form string, from int) (text string) {
		for tick := range 5 {
			text += strings.NewReplacer("TICK", fmt.Sprint(tick), "$",
				fmt.Sprint(min(tick/from, 1))).Replace(form) + "\n"
		}
		return text
	}
	const plain, never = `{"tick":TICK,"x":$}`, 9
	for _, c := range []struct{ before, form, after, want string }{
		{"", `{"tick":TICK,"entity":1,"hp":$}` + "\n" + `{"tick":TICK,"entity":2,"hp":9}`, "", "Diverged at tick 3"},
		{"tick,type,id,hp\n", "TICK,unit,1,$\nTICK,unit,2,9\nTICK,hut,1,9\nTICK,hut,2,9", "", "Diverged at tick 3"},
		{"", `{"step":16,"frameNo":TICK,"x":$}`, "", "Diverged at tick 3"},
		{"", plain, lines(plain, never), "this is in pass 1"},
		{`{"frames":[`, plain + ",", `{"tick":5}]}`, "Diverged at tick 3"},
		{"", `{"tick":TICK,"x":123456789.0000000002$}`, "", "Diverged at tick 3"},
		{"", `2026-01-01 12:0$:0TICK.123 INFO {"tick":TICK,"x":0}`, "", "Same: 5 identical ticks"},
	} {
		a, b := c.before+lines(c.form, never)+c.after, c.before+lines(c.form, 3)+c.after
		contains(t, outcome(t, a, b, desync.Options{}), c.want)
	}
	contains(t, outcome(t, ticksOf(0, 1, 2), ticksOf(0), desync.Options{}), "Same until b ends")
	const rows, gap = "tick,id,x\n1,1,5\n2,1,6\n3,1,7\n9,2,5\n", "tick,id,x\n1,1,5\n9,2,5\n"
	contains(t, outcome(t, rows, gap, desync.Options{}), "Diverged at tick 2")
}

func TestWhatStandsRoundTheTicksCounts(t *testing.T) {
	const ticks = "tick 1 x=1\ntick 2 x=2\n"
	const prose = "Log: asked for 'cpu,frame,log'\nLog: pid 1\n"
	for _, c := range []struct{ a, b, want string }{
		{"spawn: tank\nroll: 5\n" + ticks, "roll: 5\nspawn: tank\n" + ticks, "are in another order; --from 1"},
		{"at x=1.5 hp=100\n" + ticks, "at x=1.5 hp=7\n" + ticks, "The setup first differs on line 1"},
		{"unit 1 has 9\nunit 2 has 9\n" + ticks, "unit 1 has 9\nunit 2 has 8\n" + ticks, "first differs on line 2"},
		{"00:01:21.5 car 7 is in\n", "00:09:41.1 car 7 is in\n", "Diverged at line 1."},
		{"14:01:21.5 car 7 is in\n", "14:09:41.1 car 7 is in\n", "Left out the clock or level before each line"},
		{"Log: pid 1\n" + prose, "Log: pid 2\n" + prose, "Diverged at line 1."},
		{"Team,Start Time [s]\nAway,1\n", `"Team","Start Time [s]"` + "\n" + `"Away","1"` + "\n", "Same: 1"},
	} {
		contains(t, outcome(t, c.a, c.b, desync.Options{}), c.want)
	}
	a := imported(t, "spawn: tank\nroll: 5\n"+ticks, desync.ImportOptions{})
	contains(t, outcome(t, a, "roll: 5\nspawn: tank\n"+ticks, desync.Options{}), "were in another order")
}

func TestFlagsChooseWhatIsRead(t *testing.T) {
	const log = "frame 1 x=1 at=0x10\nframe 2 x=2 at=0x10\nframe 3 x=3 at=0x10\n"
	warned := strings.Replace(log, "frame 2", "WARN slow by 5 ms\n  at Draw()\nframe 2", 1)
	late := log + "WARN frame 2 was slow\n"
	predicted := ticksOf(0) + `{"tick":1,"x":9}` + "\n" + ticksOf(1, 2, 3, 4, 5)
	for _, c := range []struct {
		a, b string
		logs desync.Logs
		want string
	}{
		{log, warned, desync.Logs{},
			`only b has lines like its line 2, "WARN slow by 5 ms", and they were not compared`},
		{log, late, desync.Logs{}, "only b has lines like its line 4"},
		{"go 1\ngo 2\n", "go 1\nWARN so slow\ngo 3\n", desync.Logs{}, "Diverged at line 2 of a and line 3 of b."},
		{log, warned, desync.Logs{Skip: []string{"WARN", "at Draw"}}, "Same: 3 identical ticks"},
		{log, warned, desync.Logs{Skip: []string{"WRAN"}}, "--skip WRAN matches nothing in a or b"},
		{log, strings.ReplaceAll(log, "0x10", "0x2c"), desync.Logs{Mask: []string{`0x\w+`}}, "Same: 3 identical ticks"},
		{log, log, desync.Logs{Mask: []string{"("}}, "--mask: error parsing regexp"},
		{log, log, desync.Logs{TickPattern: `x=(\d)`}, "--tick-pattern needs a group"},
		{log, log, desync.Logs{TickPattern: `y=(?P<tick>\d)`}, "finds no tick in it"},
		{log, strings.Replace(log, "x=1", "x=9", 1), desync.Logs{From: new(uint32(2))}, "1 tick outside --from 2"},
		{log, strings.Replace(log, "x=3", "x=9", 1), desync.Logs{To: new(uint32(2))}, "Same: 2 identical ticks"},
		{log, log, desync.Logs{From: new(uint32(9))}, "none of its 3 ticks is within --from 9"},
		{"go 1\ngo 2\n", "go 1\ngo 2\n", desync.Logs{To: new(uint32(1))}, "no line names a tick, so --to 1 has no"},
		{ticksOf(0, 1, 2, 3, 4, 5), predicted, desync.Logs{}, "Diverged at tick 1"},
		{ticksOf(0, 1, 2, 3, 4, 5), predicted, desync.Logs{Rollback: true}, "Same: 6 identical ticks"},
		{ticksOf(0, 1, 2, 0, 1), ticksOf(0, 1, 0, 1), desync.Logs{Pass: 2}, "Same: 2 identical ticks"},
	} {
		contains(t, outcome(t, c.a, c.b, desync.Options{Logs: c.logs}), c.want)
	}
	mistyped := desync.Options{Keys: desync.Keys{ID: "entitiy"}}
	contains(t, outcome(t, table, table, mistyped), `no record of a has the key "entitiy" that --id-key names`)
}

func TestKnownGamesHaveTheirOwnRules(t *testing.T) {
	const (
		local = "sim turn: 7\nrng: \"1\"\nentities:\n- id: 1\n  Health:\n    hp: $\n\n" +
			"- id: 9\n  type: local\n  Fade:\n    at: #\n"
		openTTD = "save: 00000000; 00; #.sav\nsync: 000ade1f; 00; 1; 2\nsync: 000ade20; 00; $; 4\n"
		warzone = "===== BEGIN gameTime=1100, 1 entries, CRC 0x1 =====\n[BT] #\n[move] droid4 = $\n"
		recoil  = "genState: #\nframe: 30, seed: 5\ngenState: $\n\tunits: 0\nframe: 31, seed: 5\n\tunits: 0\n"
		openRA  = "Game ID: 1 (Mod: # at Version 2)\nSync for net frame 9 -----\nSharedRandom: $ (7)\n"
	)
	for _, c := range []struct {
		log  string
		tick uint32
	}{{local, 7}, {openTTD, 0xade20}, {warzone, 1100}, {recoil, 30}, {openRA, 9}} {
		write := func(state, own string) string { return strings.NewReplacer("$", state, "#", own).Replace(c.log) }
		contains(t, outcome(t, write("1", "1"), write("1", "2"), desync.Options{}), "Same: ")
		diverged(t, must(diffOf(t, write("1", "1"), write("2", "2"), desync.Options{})), desync.CauseState, c.tick)
	}
}

func TestAFolderIsOneRun(t *testing.T) {
	dirs := [2]string{t.TempDir(), t.TempDir()}
	write := func(side int, name, text string) {
		check(os.WriteFile(filepath.Join(dirs[side], name), []byte(text), 0o600))
	}
	for side := range dirs {
		for tick := range 12 {
			write(side, fmt.Sprintf("tick_%d.json", tick), fmt.Sprintf(`{"x":%d}`, tick/11*side))
			write(side, fmt.Sprintf("tick_%d.dat", tick), "\x00")
		}
	}
	diverged(t, must(desync.Diff(t.Context(), dirs[0], dirs[1], desync.Options{})), desync.CauseState, 11)
	write(1, "tick_9.dat", "\x00\x01")
	diverged(t, must(desync.Diff(t.Context(), dirs[0], dirs[1], desync.Options{})), desync.CauseState, 9)
	equal(t, "states", must(desync.ImportFolder(t.Context(), new(bytes.Buffer), dirs[0],
		desync.ImportOptions{})).States, 12)

	write(0, "notes.txt", "none")
	equal(t, "a run", desync.IsRun(dirs[0]), false)
	f := must(desync.DiffFolders(t.Context(), dirs[0], dirs[1], desync.Options{}))
	equal(t, "files", [3]int{len(f.Pairs), len(f.Copies), len(f.OnlyA)}, [3]int{13, 11, 1})
}

func TestWhollyDifferentTicksGetAnAnswer(t *testing.T) {
	logs := [2][]byte{[]byte("tick 1\n"), []byte("tick 1\n")}
	for i := range 20_000 {
		logs[0], logs[1] = fmt.Appendf(logs[0], "  %d left\n", i), fmt.Appendf(logs[1], "  %d right\n", 2*i)
	}
	r := must(diffOf(t, string(logs[0])+"  1 more\n", string(logs[1]), desync.Options{}))
	equal(t, "line", *r.Line, [2]int{2, 2})
}

func TestLongTracesPartOnTheirLine(t *testing.T) {
	const steps = 150_000 // over 2 MB
	var trace strings.Builder
	for step := range steps {
		fmt.Fprintf(&trace, "A:%02X PC:%06d\n", step%256, step)
	}
	a := trace.String()
	contains(t, outcome(t, a, a, desync.Options{}), "Same: 150000 identical records")
	r := must(diffOf(t, a, strings.Replace(a, "PC:149990", "PC:149999", 1), desync.Options{}))
	equal(t, "line and count", [2]int64{int64(r.Line[0]), r.TicksSame}, [2]int64{149_991, 149_990})
}

// logShape writes a record of a tick. Its values are the only words that are 4 digits long.
type logShape struct {
	head, heading, record string
	tickless, isJSON      bool
}

var logShapes = map[string]logShape{
	"JSON lines":     {record: `{"frame":TICK,"what":"seen","x":X,"y":Y}`, isJSON: true},
	"JSON, ids":      {record: `{"tick":TICK,"id":X,"y":Y}`, isJSON: true},
	"CSV":            {head: "turn,x,y,caller", record: "TICK,X,Y,wolves"},
	"CSV, ids":       {head: "turn;id;y", record: "TICK;X;Y"},
	"CSV, no ticks":  {head: "x,y", record: "X,Y", tickless: true},
	"banner":         {heading: "**** START clock=TICK ****", record: "[herd] < goat = at(X,80),lifeY"},
	"title":          {heading: "#### SNAPSHOT OF FRAME TICK ####", record: "  Thing X is at Y"},
	"outline":        {heading: "frame: TICK", record: "  - pos: x=X y=Y"},
	"members":        {heading: "tick TICK", record: "kX: Y"},
	"prefix":         {record: "frame TICK boats x=X crc=0xY"},
	"hashes":         {record: "TICK: 0xXY"},
	"script":         {head: `begin {"seed":4}`, heading: "turn TICK 250", record: `cmd X {"to":Y}`},
	"trace":          {record: "80 STEP #$00 R0:X R1:Y", tickless: true},
	"trace, as JSON": {record: `{"a":X,"b":Y}`, tickless: true, isJSON: true},
}

// draw returns the lines of a log, and the positions of those that are records.
func (s logShape) draw(t *rapid.T) (lines []string, records []int) {
	if s.head != "" {
		lines = append(lines, s.head)
	}
	for tick := range rapid.IntRange(4, 8).Draw(t, "ticks") {
		withTick := strings.NewReplacer("TICK", fmt.Sprint(tick+1))
		if s.heading != "" {
			lines = append(lines, withTick.Replace(s.heading))
		}
		for range rapid.IntRange(1, 4).Draw(t, "records") {
			x, y := 1000+len(lines), rapid.IntRange(2000, 2003).Draw(t, "y")
			records = append(records, len(lines))
			lines = append(lines,
				strings.NewReplacer("X", fmt.Sprint(x), "Y", fmt.Sprint(y)).Replace(withTick.Replace(s.record)))
		}
	}
	return lines, records
}

// spoilLog makes one change after the first record and before the last. It returns the first line that differs.
func spoilLog(t *rapid.T, lines []string, records []int) (spoilt []string, line int) {
	spoilt = slices.Clone(lines)
	which := rapid.IntRange(1, len(records)-2).Draw(t, "record")
	at := records[which]
	switch rapid.SampledFrom([]string{"change", "add", "drop", "move"}).Draw(t, "how") {
	case "change":
		digit := strings.Index(lines[at], "200") + rapid.IntRange(0, 3).Draw(t, "digit")
		spoilt[at] = lines[at][:digit] + rapid.SampledFrom([]string{"7", "8", "9"}).Draw(t, "to") + lines[at][digit+1:]
	case "add":
		spoilt = slices.Insert(spoilt, at, strings.Replace(lines[at], fmt.Sprint(1000+at), "1999", 1))
	case "drop":
		spoilt = slices.Delete(spoilt, at, at+1)
	default:
		spoilt = slices.Insert(slices.Delete(spoilt, at, at+1), records[which+1], lines[at])
	}
	return spoilt, at + 1
}

// saveAnotherWay changes nothing but the spelling.
func saveAnotherWay(t *rapid.T, s logShape, lines []string) string {
	var out bytes.Buffer
	ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
	clocked := !s.isJSON && !strings.ContainsAny(s.head, ",;") && rapid.Bool().Draw(t, "clocked")
	out.WriteString(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark"))
	for i, line := range lines {
		if clocked {
			fmt.Fprintf(&out, "[2026-01-02 10:07:%02d.120] ", i)
		}
		if s.isJSON {
			line = strings.ReplaceAll(line, `,"`, `.0, "`)
			line = strings.ReplaceAll(line, `".0`, `"`)
		}
		out.WriteString(line + ending)
	}
	var packed bytes.Buffer
	switch rapid.IntRange(0, 2).Draw(t, "container") {
	case 1:
		w := gzip.NewWriter(&packed)
		must(w.Write(out.Bytes()))
		check(w.Close())
		return packed.String()
	case 2:
		return string(zstd.EncodeTo(nil, out.Bytes()))
	}
	return out.String()
}

func TestOneChangeToALogIsFoundOnItsLine(t *testing.T) {
	for name, shape := range logShapes {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			lines, records := shape.draw(t)
			a := strings.Join(lines, "\n") + "\n"
			if r, err := diffOf(t, a, saveAnotherWay(t, shape, lines), desync.Options{}); err != nil ||
				r.Result != desync.Same {
				t.Fatalf("%s\ndiffers from itself: %v\n%+v", a, err, r)
			}
			spoilt, line := spoilLog(t, lines, records)
			r, err := diffOf(t, a, saveAnotherWay(t, shape, spoilt), desync.Options{})
			if err != nil || r.Result != desync.Diverged || !slices.Contains(r.Line[:], line) ||
				r.ByLine != shape.tickless {
				t.Fatalf("%s\n%s\nwant line %d: %v\n%+v", a, strings.Join(spoilt, "\n"), line, err, r)
			}
		}))
	}
}
