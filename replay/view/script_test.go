package view_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/debugger"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// slips records 120 ticks of the scripts with slips, with some files in place of their own.
// Units 1, 2 and 3 have the scripts spinner, killer and stuck.
func slips(t testing.TB, files map[string]string, pokes ...string) string {
	const folder = "../../testdata/script-slips/"
	layers := []fs.FS{os.DirFS("../../sim/gamedata/builtin"), os.DirFS(folder + "game"), folderOf(files)}
	game := must(gamedata.Load(layers...))(t)
	s := must(scenario.Parse("s.yaml", must(os.ReadFile(folder+"s.yaml"))(t), scenario.Options{Game: game}))(t)
	s.Ticks = 120
	return record(t, s, replay.EvidenceFields, pokes...)
}

func folderOf(files map[string]string) fs.FS {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

// moment is a place that the page can be at. The server's reply to a search has this form too.
type moment struct {
	Tick   uint32
	Select string
	Stop   int
}

func (m moment) query() string {
	return fmt.Sprintf("tick=%d&select=%s&stop=%d", m.Tick, url.QueryEscape(m.Select), m.Stop)
}

func ask[Reply any](t testing.TB, s *server, route string) (reply Reply) {
	t.Helper()
	status, body := s.request(t, "GET", "api/"+route)
	if status != http.StatusOK {
		t.Fatalf("%s gives %d: %s", route, status, body)
	}
	check(t, json.Unmarshal([]byte(body), &reply))
	return reply
}

// findStop returns the zero moment and a notice if the search finds none.
func (s *server) findStop(t testing.TB, from moment, query string) (found moment, notice string) {
	reply := ask[struct {
		moment
		Text string
	}](t, s, "stop?"+from.query()+"&"+query)
	return reply.moment, reply.Text
}

type call struct {
	debugger.Place
	Locals []cob.Variable
}

type scriptView struct {
	Type    int
	Problem string
	CanStep bool
	Statics []cob.Variable
	Thread  struct {
		Kind, Text string
		Calls      []call
	}
}

func (s *server) script(t testing.TB, at moment) scriptView {
	return ask[struct{ Script scriptView }](t, s, "tick?script=1&"+at.query()).Script
}

// tracedStop is a stop of a straight traced run.
type tracedStop struct {
	moment
	kind    string
	life    int // tells apart the threads that have had a slot
	calls   []call
	statics []cob.Variable
}

// traceStraight runs a replay once from start to end, and returns the stops of each unit.
func traceStraight(t testing.TB, path string) map[uint32][]tracedStop {
	stops, lives, tick := map[uint32][]tracedStop{}, map[string]int{}, uint32(0)
	note := func(script *kbot.Script, e *cob.Event) {
		unit := e.Memory.Owner
		stop := tracedStop{moment: moment{tick, fmt.Sprintf("thread[%d:%d]", unit, e.Thread.Slot), 1}}
		switch {
		case e.Kind == cob.Started || e.Kind == cob.Asked:
			stop.kind = "start"
			lives[stop.Select]++
		case e.Kind == cob.Returns || e.Kind == cob.Killed || e.Kind == cob.Fails && e.Fault.EndsThread():
			stop.kind = "end"
		case e.Kind == cob.Runs && script.BeginsLine(e.From, e.PC):
			stop.kind, stop.statics = "pass", script.StaticsOf(e.Memory)
			for _, frame := range e.Stack() {
				at := script.Locate(frame.PC)
				place := debugger.Place{File: cob.ShortName(at.File), Line: at.Line}
				stop.calls = append(stop.calls, call{place, script.Locals(frame)})
			}
		default:
			return
		}
		if own := stops[unit]; own != nil && own[len(own)-1].Tick == tick {
			stop.Stop = own[len(own)-1].Stop + 1
		}
		stop.life = lives[stop.Select]
		stops[unit] = append(stops[unit], stop)
	}
	r := openReplay(t, path)
	e := must(kbot.OpenTraced(r.Header(), func(scripts *kbot.Scripts) cob.Tracer {
		return func(e *cob.Event) { note(scripts.Of(e.Program), e) }
	}))(t)
	p := replay.NewPlayhead(r.Stretches()[0], e)
	for tick = 1; tick <= r.Last(); tick++ {
		check(t, p.Step(t.Context()))
	}
	return stops
}

// checkTrace compares a unit's stops with the entries of cob trace --lines.
func checkTrace(t testing.TB, r *replay.Reader, unit uint32, stops []tracedStop) {
	kinds := map[script.Kind]string{
		script.Started: "start", script.Asked: "start", script.Line: "pass",
		script.Returns: "end", script.Killed: "end",
	}
	var got, want []string
	options := script.TraceOptions{Unit: unit, Ticks: replay.Span{Last: r.Last()}, Lines: true}
	trace := must(script.NewTrace(t.Context(), r, options))(t)
	must(trace.Run(t.Context(), func(e script.Entry) error {
		if kind := kinds[e.Kind]; kind != "" {
			text := fmt.Sprintln(e.Tick, debugger.ThreadPath(unit, *e.Thread), kind)
			if kind == "pass" {
				text += e.At.Place()
			}
			want = append(want, text)
		}
		return nil
	}))(t)
	for _, stop := range stops {
		text := fmt.Sprintln(stop.Tick, stop.Select, stop.kind)
		if stop.kind == "pass" {
			text += fmt.Sprintf("%s:%d", stop.calls[0].File, stop.calls[0].Line)
		}
		got = append(got, text)
	}
	if difference := cmp.Diff(want, got); difference != "" || got == nil {
		t.Fatalf("unit %d has %d stops (-trace +stops):\n%s", unit, len(got), difference)
	}
}

// nearestStop returns the first of some stops that a function accepts, or the zero moment.
func nearestStop(stops []tracedStop, accepts func(tracedStop) bool) moment {
	if i := slices.IndexFunc(stops, accepts); i >= 0 {
		return stops[i].moment
	}
	return moment{}
}

// TestStepsAreThoseOfAStraightRun goes both ways from random stops, in both dialects.
func TestStepsAreThoseOfAStraightRun(t *testing.T) {
	for name, game := range map[string]*defs.Game{
		"original": must(gamedata.Builtin())(t), "spring": must(gamedata.BuiltinSpring())(t),
	} {
		t.Run(name, func(t *testing.T) {
			match := must(scenario.Scene("melee", scenario.Options{Game: game}))(t)
			match.Ticks = 300
			path := record(t, match, replay.EvidenceHash)
			s, byUnit := serve(t, view.Options{}, path), traceStraight(t, path)
			units := slices.Sorted(maps.Keys(byUnit))
			for i := 0; i < len(units); i += 13 {
				checkTrace(t, openReplay(t, path), units[i], byUnit[units[i]])
			}
			rapid.Check(t, func(r *rapid.T) {
				stops := byUnit[rapid.SampledFrom(units).Draw(r, "unit")]
				i := rapid.IntRange(0, len(stops)-1).Draw(r, "stop")
				if rapid.Bool().Draw(r, "from the end") {
					i = len(stops) - 1 - i
				}
				checkStop(t, s, stops, i)
			})
		})
	}
}

func checkStop(t testing.TB, s *server, stops []tracedStop, i int) {
	own, earlier := stops[i], slices.Clone(stops[:i])
	slices.Reverse(earlier)
	shown := s.script(t, own.moment)
	got, want := []any{shown.Thread.Kind, shown.Problem}, []any{own.kind, ""}
	if own.kind == "pass" {
		got, want = append(got, shown.Thread.Calls, shown.Statics), append(want, own.calls, own.statics)
	}
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Fatalf("at %v (-want +got):\n%s", own.moment, difference)
	}
	expect := func(from moment, query string, want moment) {
		if got, notice := s.findStop(t, from, query); got != want || (notice == "") == (want == moment{}) {
			t.Fatalf("from %v, %s gives %v and %q; want %v", from, query, got, notice, want)
		}
	}
	isOfLife := func(other tracedStop) bool { return other.Select == own.Select && other.life == own.life }
	isStart := func(other tracedStop) bool { return other.kind == "start" }
	isOfLine := func(other tracedStop) bool {
		return other.kind == "pass" && other.calls[0].Place == own.calls[0].Place
	}
	for way, ahead := range map[string][]tracedStop{"way=after": stops[i+1:], "way=before": earlier} {
		expect(own.moment, way+"&starts=1", nearestStop(ahead, isStart))
		next := nearestStop(ahead, isOfLife)
		expect(own.moment, way, next)
		if next != (moment{}) {
			expect(next, map[string]string{"way=after": "way=before", "way=before": "way=after"}[way], own.moment)
		}
		if own.kind == "pass" {
			line := fmt.Sprintf("%s&file=%s&line=%d", way, url.QueryEscape(own.calls[0].File), own.calls[0].Line)
			expect(own.moment, line, nearestStop(ahead, isOfLine))
		}
	}
}

// life steps on from a moment for as long as it can, and returns what the page says on the way.
func (s *server) life(t testing.TB, at moment) (told []string) {
	for {
		next, notice := s.findStop(t, at, "way=after")
		if notice != "" {
			return append(told, notice)
		}
		at = next
		told = append(told, fmt.Sprint(at.Tick, " ", s.script(t, at).Thread.Text))
	}
}

func endsWith(t testing.TB, told []string, want ...string) {
	t.Helper()
	if difference := cmp.Diff(want, told[max(len(told)-len(want), 0):]); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func TestHowThreadsEnd(t *testing.T) {
	const stuck = `piece base;
Loop() { while (TRUE) { } }
Quit() {
	set-signal-mask 4;
	signal 12;
}
Answer() {
	sleep 100;
	return 7;
}
Create() { start-script Loop(); start-script Quit(); start-script Answer(); }`
	s := serve(t, view.Options{}, slips(t, map[string]string{"scripts/stuck.bos": stuck}))
	passOf := func(tick uint32, unit, line string) moment {
		found, _ := s.findStop(t, moment{Tick: tick, Select: unit}, line)
		return found
	}
	endsWith(t, s.life(t, passOf(6, "unit[2]", "file=killer.bos&line=23")),
		"14 It is about to run line 24.",
		`16 It has mask 0x2, and is killed by signal 0x3 from thread[2:0] in Fidget: `+
			`"signal SIG_MOVE" at killer.bos:9.`,
		"The thread ends here.")
	endsWith(t, s.life(t, moment{Tick: 60, Select: "thread[1:0]"}),
		"The thread runs no further line up to tick 120, the last. "+
			"It still waits for a turn of sleeve around y that never ends while the piece spins.")
	endsWith(t, s.life(t, passOf(0, "unit[3]", "way=before&file=stuck.bos&line=4")),
		"0 It kills itself with signal 0xc, since its mask is 0x4.", "The thread ends here.")
	endsWith(t, s.life(t, passOf(0, "unit[3]", "way=before&file=stuck.bos&line=8")),
		"3 It is about to run line 9.", "3 It returns 7.", "The thread ends here.")
	lastRound := passOf(0, "unit[3]", "way=before&file=stuck.bos&line=2")
	endsWith(t, s.life(t, lastRound), "0 It fails: runaway script.", "The thread ends here.")
	if lastRound.Stop < 10000 {
		t.Errorf("the runaway's last pass is %v", lastRound)
	}
}

func TestSearchesThatFindNothing(t *testing.T) {
	s := serve(t, view.Options{}, slips(t, nil))
	const line = "select=unit[2]&file=killer.bos&line="
	for query, want := range map[string]string{
		line + "3":                     "There is no code at killer.bos:3; the nearest is at killer.bos:7.",
		line + "26":                    "There is no further pass of killer.bos:26 up to tick 120, the last.",
		line + "26&tick=99&way=before": "There is no earlier pass of killer.bos:26 back to tick 0, the first.",
		line + "-1":                    `"-1" is not the number of a line.`,

		"select=unit[2]&file=other.bos&line=1": `The unit's script has no file "other.bos".`,
		"select=thread[2:0]&stop=1&way=before": "The thread starts here.",
		"select=unit[2]&tick=120&starts=1":     "There is no further start of a thread up to tick 120, the last.",
		"select=thread[2:1]&tick=17":           "There is no thread[2:1] here.",
		"select=unit[99]":                      "There is no unit[99] at tick 0.",
		"select=side[0]":                       "Select a unit or one of its threads to see its script.",
	} {
		if got := ask[struct{ Text string }](t, s, "stop?"+query).Text; got != want {
			t.Errorf("%s gives %q; want %q", query, got, want)
		}
	}
}

func TestStepFromAPhase(t *testing.T) {
	s := serve(t, view.Options{}, slips(t, nil))
	from := moment{Tick: 14, Select: "thread[2:1]"} // the phase weapons starts it, and the phase scripts runs it
	for query, want := range map[string]string{
		"phase=weapons&way=before": "The game starts it.",
		"phase=weapons&way=after":  "It is about to run line 19.",
		"phase=scripts&way=before": "It is about to run line 24.",
	} {
		if found, _ := s.findStop(t, from, query); s.script(t, found).Thread.Text != want {
			t.Errorf("%s goes to %v; want the stop where %q", query, found, want)
		}
	}
}

func TestNoStepsThatAreNotChecked(t *testing.T) {
	path := slips(t, nil)
	other := serve(t, view.Options{}, onOtherBuild(t, path, inState))
	const want = "Stepping is unavailable: this build does not reproduce tick 40."
	endsWith(t, other.life(t, moment{Tick: 36, Select: "thread[2:0]"}), "37 It is about to run line 10.", want)
	if shown := other.script(t, moment{40, "unit[2]", 1}); shown.Thread.Kind != "" || shown.Problem != want {
		t.Errorf("a stop of the bad tick is %+v", shown)
	}
	if found, notice := other.findStop(t, moment{Tick: 40, Select: "thread[1:0]"}, "way=before"); notice != want {
		t.Errorf("a step back through the bad tick gives %v and %q", found, notice)
	}

	external := serve(t, view.Options{Options: desync.Options{EngineA: otherBuild(inState)}}, path)
	at := moment{Tick: 20, Select: "thread[2:0]"}
	shown := external.script(t, at)
	isRefused := !shown.CanStep && strings.HasPrefix(shown.Problem, "Stepping is unavailable")
	if !isRefused || shown.Thread.Calls[0].Line != 10 {
		t.Errorf("with an engine, the thread is %+v", shown)
	}
	endsWith(t, external.life(t, at), shown.Problem)
}

func TestScriptsWithoutText(t *testing.T) {
	code, _, err := bos.Compile(folderOf(map[string]string{"a.bos": "Create() { sleep 100; return 3; }"}), "a.bos",
		bos.Options{})
	check(t, err)
	stale := serve(t, view.Options{}, slips(t, map[string]string{"scripts/killer.cob": string(code.Encode())}))
	endsWith(t, stale.life(t, moment{Select: "thread[2:0]"}),
		"3 It is about to run instruction 3.", "3 It is about to run instruction 5.", "3 It returns 3.",
		"The thread ends here.")

	format2 := serve(t, view.Options{}, "../../testdata/released/66f3e87/battle.rep")
	for s, want := range map[*server]string{stale: "killer.bos is not used: ", format2: "The replay has line numbers"} {
		at, _ := s.findStop(t, moment{Select: "unit[2]"}, "way=after")
		shown := s.script(t, at)
		listing := ask[debugger.Listing](t, s, fmt.Sprint("listing?type=", shown.Type))
		now := shown.Thread.Calls[0]
		isPresent := func(l debugger.Line) bool { return l.Number == now.Line && l.HasCode && l.Text != "" }
		hasLine := func(f debugger.File) bool { return f.Name == now.File && slices.ContainsFunc(f.Lines, isPresent) }
		if !strings.HasPrefix(listing.Remark, want) || !slices.ContainsFunc(listing.Files, hasLine) {
			t.Errorf("the listing says %q; want %q, and the instructions of %+v", listing.Remark, want, now)
		}
	}
}

func TestSearchForAVariable(t *testing.T) {
	s := serve(t, view.Options{}, slips(t, nil))
	for text, want := range map[string]string{"Scann": "static[1:0].cells0", "wanted": "thread[1:0].cells3"} {
		found := ask[struct{ Entries []struct{ Path string } }](t, s, "search?tick=60&row=unit[1]&text="+text).Entries
		if !slices.Contains(found, struct{ Path string }{want}) {
			t.Errorf("%q finds %v; want %s", text, found, want)
		}
	}
}

func TestSteppingInThePage(t *testing.T) {
	browser.Find(t)
	const markup = `<img src="x"> </code>`
	spinner := string(must(os.ReadFile("../../testdata/script-slips/game/scripts/spinner.bos"))(t))
	files := map[string]string{
		"scripts/spinner.bos": spinner + `#include "muzzle.h"`,
		"scripts/muzzle.h":    "// " + markup + "\nAimFromPrimary(at)\n{\n\tat = sleeve;\n\tshots = 1;\n}\n",
	}
	a, b := slips(t, files), slips(t, files, "50:static[1:0].cells0=77")
	p := open(t, serve(t, view.Options{}, a, b).url+"#tick=60&select=unit[1]")
	p.See(`.head[data-path="static[1:0]"]`, "scanning 1 ≠ 77")
	p.Click(`.head[data-path="thread[1:0]"] a`)
	p.See(".present", "18", "wait-for-turn sleeve around y-axis;")
	p.See(".situation", "At the end of tick 60", "never ends while the piece spins")
	p.See(".calls", "AimPrimary", "tries\t1")
	p.Click(`.runs a[aria-current="false"]`)
	p.See(".statics", "scanning\t77")
	p.Click(`.runs a[aria-current="false"]`)
	p.See(".statics", "scanning\t1")

	for _, line := range []string{"18", "17", "16", "15", "14"} {
		p.Press("J")
		p.See(".situation", "It is about to run line "+line)
	}
	p.See(".calls", "tries\t0")
	tick := p.tick()
	p.Click(`[data-action="nextLine"]`)
	p.See(".calls", "tries\t1")
	link := p.copied(func() { p.Click(`[data-action="copyLink"]`) })
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	p.See(".situation", fmt.Sprintf("In phase scripts of tick %d", tick), "It is about to run line 15")

	p.Click(`[data-line="12"]`)
	p.See("#notices", "There is no further pass of spinner.bos:12")
	p.Click(`[data-line="4"]`)
	p.See("#notices", "There is no code at spinner.bos:4; the nearest is at spinner.bos:7.")
	p.Press("H")
	p.seeTick(0)
	p.See(".statics", "scanning\t0")
	p.Press("Y")
	p.See(".situation", "As the match is set up", "The game starts it")
	p.See(".calls", "Create")

	evaluate[chromedp.Void](p, `{
		const chooser = document.getElementById("source-file");
		chooser.value = "muzzle.h";
		chooser.dispatchEvent(new Event("change"));
	}`)
	p.See("#source-lines", markup)
	p.Click(`[data-line="5"]`)
	p.See(".calls", "AimFromPrimary", "at\t2")
	p.seeAddress("line", "muzzle.h:5")
}
