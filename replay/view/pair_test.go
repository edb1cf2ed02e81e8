package view_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

// seeDiff waits until the tab Differences lists what diff does for the tick.
func (p *tab) seeDiff(a, b string, o desync.Options) {
	p.T.Helper()
	o.Tick = new(p.tick())
	want := make(map[string][2]string)
	for _, c := range diffed(p.T, a, b, o).Changes {
		want[c.Path] = [2]string{c.A.Text, c.B.Text}
	}
	if len(want) == 0 {
		p.T.Fatal("diff finds no change")
	}
	p.Click(`#tabs a[href*="tab=differences"]`)
	p.Until("the changes of diff", func() (string, bool) {
		difference := cmp.Diff(want, evaluate[map[string][2]string](p, `Object.fromEntries(
			[...document.querySelectorAll(".differences [data-path]")].map((line) =>
				[line.dataset.path, [...line.querySelectorAll("td.a, td.b")].map((cell) => cell.firstChild.data)]))`))
		return difference, difference == ""
	})
}

func TestTwoRuns(t *testing.T) {
	browser.Find(t)
	a, b := battle(t), battle(t, "50:unit[7].x+=655360")
	report := textOf(t, diffed(t, a, b, desync.Options{}).WriteText)
	s := serve(t, view.Options{}, a, b)
	p := open(t, s.url)
	p.seeTick(50)
	verdict, _, _ := strings.Cut(report, "\n")
	if got := strings.Join(strings.Fields(p.Text("#verdict")), " "); got != verdict {
		t.Errorf("the verdict is %q; want %q", got, verdict)
	}
	p.See("#details h2", "unit[7]")
	p.See(`tr.differs[data-path="unit[7].x"] th`, "≠")
	p.seeDump("a", a, "unit[7]", kbot.Driver{})
	p.See("#agreement", "≠ different")
	commands := strings.Join(strings.Fields(p.Text(`[aria-label="Copy"]`)), " ")
	if commands != "Copy path dump a trace a diff link" {
		t.Errorf("it offers %q; want no dump of b, which this build does not reproduce", commands)
	}
	p.See(".first-bad", "50")
	p.See("#legend", "differs", "place in b")
	p.Wait(`document.querySelector("figure canvas").ariaLabel.endsWith(" 1 differing")`)
	p.Wait(`document.querySelector("svg.spread .counts").getAttribute("d").length > 100`)

	p.Press(kb.ArrowLeft)
	p.See("#agreement", "= same")
	p.jump(256)
	p.choose("side[0]")
	p.seeDump("a", a, "side[0]", kbot.Driver{})
	p.seeDump("b", b, "side[0]", kbot.Driver{})
	p.jump(53)
	p.seeDiff(a, b, desync.Options{})
	p.Click(`[value="split"]`)
	p.See("figcaption", "a "+a, "b "+b)
	p.Press("b")
	p.seeTick(50)

	p.Click(`#tabs a[href*="tab=report"]`)
	p.See("pre", report)
	page := textOf(t, diffed(t, a, b, desync.Options{}).WriteHTML)
	if got := evaluate[string](p, `fetch("report.html").then((reply) => reply.text())`); got != page {
		t.Error("report.html is not the page of diff --html")
	}
}

func TestSideThatCannotBeRun(t *testing.T) {
	browser.Find(t)
	a := battle(t)
	b := onOtherBuild(t, a, inState)
	report := diffed(t, a, b, desync.Options{})
	p := open(t, serve(t, view.Options{}, a, b).url)
	p.seeTick(faultTick)
	p.See("#notices", "The state of b at tick 40 is unknown: this build does not reproduce tick 40.", "--engine-b")
	p.See("#details", "a’s values", "The files prove that this row differs")
	p.seeDump("a", a, report.SomeOwners[0], kbot.Driver{})
	p.Click(`#tabs a[href*="tab=differences"]`)
	p.See("#details", report.Remark, "unit.health", report.SomeOwners[0])
	p.waitForScan()
	p.See("#lane-names", "b unknown")
	p.Click(`#notices a[href*="tick=100"]`)
	p.seeTick(100)
	p.Wait(`document.getElementById("notices").innerText === ""`)

	o := desync.Options{EngineB: otherBuild(inState)}
	p = open(t, serve(t, view.Options{Options: o}, a, b).url)
	p.seeDiff(a, b, o)
	p.jump(70)
	p.choose("unit[5]")
	p.seeDump("b", b, "unit[5]", faulty{fault: inState})
	if notices := p.Text("#notices"); notices != "" {
		t.Errorf("with both engines it says %q", notices)
	}
}

func TestWhyBeside(t *testing.T) {
	browser.Find(t)
	a, b := battle(t), battle(t, "150:unit[7].health+=-8")
	report := &why.Report{
		Kind: why.Code, Tick: new(uint32(150)), Phase: "projectiles", Diff: diffed(t, a, b, desync.Options{}),
		Lines: []why.Line{{Text: "damage <<= 1", Role: why.Added, Entity: "unit[9]"}},
	}
	p := open(t, serve(t, view.Options{Why: report}, a, b).url+"#tick=3&tab=why")
	p.See("pre", textOf(t, report.WriteText))
	p.Click("#details .title a")
	p.seeTick(150)
	p.See("#phases .current", "projectiles")
	p.See("#notices", "The state of b at tick 150 is unknown: its phases cannot be told")

	p = open(t, serve(t, view.Options{Why: report}, a, a).url+"#tab=why")
	p.See("#details", "This report is of other runs")
}

func TestDumps(t *testing.T) {
	browser.Find(t)
	a, b := fleet(t, "x", "y", 0), fleet(t, "x", "y", 0.5)
	p := open(t, serve(t, view.Options{}, a, b).url)
	p.seeTick(50)
	p.See("#verdict", "Diverged by tick 50; they last agree at tick 45.")
	p.See("#details .title", "ships[s1]", "frigate")
	p.See(`[data-path="ships[s1].pos.x"]`, "≠", "22.5", "23")
	p.See(".children", "ships[s1].guns[0]", "heat 50")
	p.Wait(`document.querySelector("figure canvas").ariaLabel.match(/: 4 units.* 1 differing/)`)
	p.seeColours("side-0")
	p.Press(kb.ArrowRight)
	p.seeTick(55)
	p.seeDiff(a, b, desync.Options{})
	p.choose("ships[s1].hull")
	p.Press("]")
	p.seeTick(60)
	p.See("#notices", "changes between ticks 55 and 60")
	p.Click(`[data-path="ships[s1].escorts"] .value a`)
	p.See("#details h2", "ships[s0]")
	p.Press(kb.Escape)
	p.See(`[data-path="rng"]`, "9223372036854775859")
	p.jump(62)
	p.See("#notices", "it does not hold tick 62. The file holds tick 60 and tick 65.")
	p.Press(" ")
	p.seeTick(100)
	p.waitForScan()
	p.Wait(`document.querySelector("svg.deaths").ariaLabel === "1 death"`)
}

func TestPositionByName(t *testing.T) {
	browser.Find(t)
	path := fleet(t, "lon", "lat", 0)
	p := open(t, serve(t, view.Options{}, path).url)
	p.See("#notices", "There is no map.", "--position")
	p.Click(".entries a")
	p.See("#details", "ships[s3]")

	p = open(t, serve(t, view.Options{Position: [2]string{"pos.lon", "pos.lat"}}, path).url)
	p.camera("in the middle of the ships", func(c [3]float64) bool { return c[0] == 15 && c[1] == 10.5 })
}

func TestForeignRecordings(t *testing.T) {
	browser.Find(t)
	var paths []string
	for _, drift := range []float64{0, 0.5} {
		var lines, file bytes.Buffer
		for tick := range 300 {
			x := float64(tick)
			if tick >= 50 {
				x += drift
			}
			fmt.Fprintf(&lines, `{"tick":%d,"ships":[{"id":"s1","x":%v,"y":2},{"id":"s2","x":0.5,"y":9}]}`+"\n",
				tick, x+0.25)
		}
		must(desync.Import(t.Context(), &file, "dump", &lines, desync.ImportOptions{}))(t)
		paths = append(paths, write(t, "imported.rep", file.Bytes()))
	}
	p := open(t, serve(t, view.Options{}, paths...).url)
	p.seeTick(50)
	p.See("#notices", "The state of a at tick 50 is unknown", "The state of b at tick 50 is unknown")
	p.See("#details", "This is what the files prove.", "ships.x")
	p.See("#details", diffed(t, paths[0], paths[1], desync.Options{}).Remark)
	p.Press(kb.ArrowRight)
	p.seeTick(256)
	p.See(`[data-path="ships[s1].x"]`, "256.25", "256.75")
	p.seeDiff(paths[0], paths[1], desync.Options{})
	p.seeColours("side-0")
}

// TestRebuiltRow has a row that only b has, and whose key only a later keyframe holds.
func TestRebuiltRow(t *testing.T) {
	browser.Find(t)
	var files [2]bytes.Buffer
	for side := range files {
		for tick := range 300 {
			mine := ""
			if side == 1 && tick >= 50 {
				mine = `,{"id":"late","fuse":3}`
			}
			fmt.Fprintf(&files[side], `{"tick":%d,"mines":[{"id":"early","fuse":%[1]d}%s]}`+"\n", tick, mine)
		}
	}
	var imported bytes.Buffer
	must(desync.Import(t.Context(), &imported, "b", &files[1], desync.ImportOptions{}))(t)
	s := serve(t, view.Options{}, write(t, "a.jsonl", files[0].Bytes()), write(t, "b.rep", imported.Bytes()))
	p := open(t, s.url)
	p.See("#details .title", "mines[late]", "only in b")
	p.See(`[data-path="mines[late].fuse"][data-side="b"]`, "3")
}

func TestDamagedFile(t *testing.T) {
	browser.Find(t)
	whole := battle(t)
	data := must(os.ReadFile(whole))(t)
	cut := write(t, "cut.rep", data[:len(data)-len(data)/4])
	r := openReplay(t, cut)
	p := open(t, serve(t, view.Options{}, cut).url+"#select=side[1]")
	p.See("#banners", r.Damage().Error(), fmt.Sprintf("It is shown up to tick %d.", r.Last()))
	p.Press(kb.End)
	p.seeTick(r.Last())
	p.seeDump("a", whole, "side[1]", kbot.Driver{})

	p = open(t, serve(t, view.Options{}, whole, cut).url+"#tick=600")
	p.See("#verdict", "Partial: no difference was found", "the two agree on the")
	p.See("#notices", "The state of b at tick 600 is unknown", "cut off")
	p.See("#agreement", "not compared")
}

func TestRingsThatAreNotAllSaySo(t *testing.T) {
	browser.Find(t)
	scene := must(scenario.Scene("battle", scenario.Options{Units: 200}))(t)
	scene.Ticks = 100
	a := record(t, scene, replay.EvidenceFields)
	b := onOtherBuild(t, a, inState)
	report := diffed(t, a, b, desync.Options{})
	p := open(t, serve(t, view.Options{}, a, b).url)
	want := fmt.Sprintf("The rings mark only %d of about %d rows", len(report.SomeOwners), report.OwnersAbout)
	p.See("#notices", want)
}

func TestAReportOfOtherRunsHasAWarningAndNoLinks(t *testing.T) {
	browser.Find(t)
	a, b := battle(t), battle(t, "150:unit[7].x+=655360")
	other := battle(t, "150:unit[7].x+=655360", "160:unit[9].x+=655360")
	report := &why.Report{Kind: why.Code, Tick: new(uint32(150)), Diff: diffed(t, a, b, desync.Options{})}
	for want, files := range map[string][]string{
		"This report is of other runs":           {a, other},
		"This report is of other runs: ":         {other},
		"This report has the runs the other way": {b, a},
	} {
		p := open(t, serve(t, view.Options{Why: report}, files...).url+"#tab=why")
		p.See(".absence", want)
		p.seeExactly("#details a", "")
	}
}

func TestAReportsLinksLeadToItsValues(t *testing.T) {
	browser.Find(t)
	a, b := battle(t), battle(t, "150:unit[7].health+=-8")
	p := open(t, serve(t, view.Options{}, a, b).url+"#tick=20&phase=orders&tab=report")
	p.Click("pre a")
	p.seeTick(150)
	p.seeAddress("phase", "")
	p.See("tr.differs", "health")
}
