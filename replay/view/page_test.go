package view_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func field(t testing.TB, s state.Snapshot, path string) int64 {
	return must(s.Get(must(s.Schema.ParsePath(path))(t)))(t)
}

func rows(s state.Snapshot, table string) int { return s.Len(s.Schema.Index(table)) }

// seeDump waits until the inspector shows a row of a side as dump does.
func (p *tab) seeDump(letter, path, row string, d replay.Driver) {
	p.t.Helper()
	want := dumpedFields(p.t, dumped(p.t, path, p.tick(), d), row)
	if len(want) == 0 {
		p.t.Fatalf("dump shows no field of %s", row)
	}
	p.until("the values of dump", func() (string, bool) {
		difference := cmp.Diff(want, p.fields(letter))
		return difference, difference == ""
	})
}

func TestPageNeedsOnlyItsServer(t *testing.T) {
	findBrowser(t)
	s := serve(t, view.Options{}, battle(t))
	p := open(t, s.url)
	p.waitForScan()
	p.see("h1", "match.rep")
	loaded := evaluate[[]string](p, `performance.getEntriesByType("resource").map((entry) => entry.name)`)
	for _, address := range loaded {
		if !strings.HasPrefix(address, s.url) {
			t.Errorf("the page loads %s", address)
		}
	}
	if len(loaded) < 10 {
		t.Errorf("the page loads only %q", loaded)
	}
}

func TestMap(t *testing.T) {
	findBrowser(t)
	path := showcase(t)
	p := open(t, serve(t, view.Options{}, path).url+"#tick=150")
	s := dumped(t, path, 150, kbot.Driver{}).Snapshot
	want := fmt.Sprintf("The map at tick 150: %d units, %d projectiles, %d features, 0 differing",
		rows(s, "unit"), rows(s, "projectile"), rows(s, "feature"))
	if got := p.attribute("figure canvas", "aria-label"); got != want || strings.Contains(got, " 0 projectiles") {
		t.Errorf("the map is %q; want %q, with projectiles", got, want)
	}
	fitted := p.camera("placed", anywhere)
	p.seeColours("side-0", "side-1", "low", "shot")
	p.see("#legend", "side 0", "side 1")

	p.do(chromedp.DragAndDropXY(400, 300, 300, 340))
	p.camera("dragged", func(c [3]float64) bool {
		return math.Abs((c[0]-fitted[0])*c[2]-100) < 12 && math.Abs((c[1]-fitted[1])*c[2]+40) < 12
	})
	must(chromedp.Call(p.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseWheel, X: 400, Y: 300, DeltaX: 1, DeltaY: -300,
	}))(t)
	p.camera("nearer", func(c [3]float64) bool { return c[2] > 1.5*fitted[2] })
	p.click(`[data-action="fitUnits"]`)
	p.camera("as at first", func(c [3]float64) bool { return c == fitted })
	p.press("m")
	p.camera("further", func(c [3]float64) bool { return c[2] < fitted[2] })
	p.seeColours("deep")
}

func TestSelectedUnit(t *testing.T) {
	findBrowser(t)
	path := battle(t)
	s := serve(t, view.Options{}, path)
	placeAt := func(tick uint32) (x, z float64) {
		s := dumped(t, path, tick, kbot.Driver{}).Snapshot
		return float64(field(t, s, "unit[2].x")) / 65536, float64(field(t, s, "unit[2].z")) / 65536
	}
	x, z := placeAt(20)
	p := open(t, fmt.Sprintf("%s#tick=20&camera=%v,%v,0.8", s.url, x, z))
	p.click("figure canvas")
	p.see("#details .title", "unit[2]", "Jackal, side 0")
	p.see(".summary", "Orders", "patrol (")
	p.see("#legend", "orders", "route")
	p.seeColours("route", "good")

	p.press("l")
	p.jump(170)
	x, z = placeAt(170)
	p.camera("on the unit", func(c [3]float64) bool { return math.Hypot(c[0]-x, c[1]-z) < 0.2 })
	target := field(t, dumped(t, path, 170, kbot.Driver{}).Snapshot, "weapon[2:0].target")
	p.see(".summary", fmt.Sprintf("Targets\nunit[%d]", target))
	p.seeColours("bad", "shot")
	ranges := evaluate[string](p,
		`import("./store.js").then(({state}) => JSON.stringify(state.tickView.sides[0].plan.ranges))`)
	if want := `[{"name":"repeater","radius":180,"weapon":true},{"name":"sight","radius":225}]`; ranges != want {
		t.Errorf("its ranges are %s; want %s", ranges, want)
	}
	p.press("d")
	p.seeAddress("follow", "")
}

func TestTime(t *testing.T) {
	findBrowser(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url+"#select=side[0]")
	p.press(kb.ArrowRight + kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
	p.seeTick(2)
	p.click(`[aria-label="Next tick"]`)
	p.seeTick(3)
	p.jump(300)
	p.see("#clock", "of 600 · 0:10.00")

	p.click("#play")
	p.wait("document.body.dataset.tick > 305")
	p.press(" ")
	p.wait(`document.getElementById("play").ariaLabel === "Play"`)
	p.seeDump("a", path, "side[0]", kbot.Driver{})
	p.press(">>>> ")
	p.seeTick(600)
	p.wait(`document.getElementById("play").ariaLabel === "Play" && document.getElementById("speed").value === "16"`)

	p.click("#scrubber")
	p.wait("Math.abs(document.body.dataset.tick - 300) < 2")
	p.seeDump("a", path, "side[0]", kbot.Driver{})

	p.waitForScan()
	deaths := 40 - rows(dumped(t, path, 600, kbot.Driver{}).Snapshot, "unit")
	for lane, want := range map[string]string{"orders": "40 orders", "deaths": fmt.Sprint(deaths, " deaths")} {
		if got := p.attribute("svg."+lane, "aria-label"); got != want || p.attribute("svg."+lane+" path", "d") == "" {
			t.Errorf("the lane of %s has %q; want %q, with marks", lane, got, want)
		}
	}
}

func TestInspector(t *testing.T) {
	findBrowser(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url+"#tick=170")
	p.see("#details", "unit", "40 rows", "scriptRngDraws")
	for text, want := range map[string]string{"7": "unit[7]", "JACK": "unit[1]", "weapon[3": "weapon[3:0]"} {
		p.enter("/", text)
		p.see("#results", want)
		evaluate[chromedp.Void](p, `{ const box = document.getElementById("search"); box.value = ""; box.blur(); }`)
	}
	p.choose("unit[2]")
	p.seeDump("a", path, "unit[2]", kbot.Driver{})
	s := dumped(t, path, 170, kbot.Driver{}).Snapshot
	p.see(`[data-path="unit[2].z"] .raw`, fmt.Sprint(field(t, s, "unit[2].z")))
	p.see(`[data-path="unit[2].health"] .value`, "of 625")
	p.see(`[data-path="unit[2].topSpeed"] .value`, "wu/s")
	p.see(".children", "weapon[2:0]", "command[2:0]", "piece[2:0]", "thread[2:")

	thread := p.attribute(`.head[data-path^="thread["]`, "data-path")
	p.click(fmt.Sprintf(`[aria-label="Fields of %s"]`, thread))
	line := fmt.Sprintf(`[data-path="%s.pc"] .value`, thread)
	p.see(line, dumpedFields(t, dumped(t, path, 170, kbot.Driver{}), thread)[thread+".pc"])
	if text := p.text(line); !regexp.MustCompile(`^\d+ \(\w+: .+\) [\w/]+\.(bos|h):\d+$`).MatchString(text) {
		t.Errorf("a thread is at %q; want its function, its instruction and its line", text)
	}

	attacker := fmt.Sprintf("unit[%d]", field(t, s, "unit[2].attacker"))
	p.click(`[data-path="unit[2].attacker"] .value a`)
	p.see("#details h2", attacker)
	p.seeDump("a", path, attacker, kbot.Driver{})
}

func TestHistoryAndPhases(t *testing.T) {
	findBrowser(t)
	path := battle(t)
	trace := must(desync.Trace(t.Context(), path, "unit[2].health", 0, 600, kbot.Driver{}))(t)
	changes := slices.DeleteFunc(trace.Moments, func(m desync.Moment) bool { return m.Changes == nil })
	first, second := changes[1], changes[2]
	p := open(t, serve(t, view.Options{}, path).url+"#select=unit[2].health")
	p.see("#history", fmt.Sprintf("tick %d\t%s", first.Tick, first.Changes[0].To.Text))
	p.press("[")
	p.see("#notices", "unit[2].health does not change before tick 0.")
	p.click(`[aria-label="Next change"]`)
	p.seeTick(first.Tick)
	p.press("]")
	p.seeTick(second.Tick)
	p.click(`[aria-label="Previous change"]`)
	p.seeTick(first.Tick)

	const health = `[data-path="unit[2].health"]`
	p.click("#phase-mode")
	p.see("#phases .current", "(start)")
	p.see(health, first.Changes[0].From.Text)
	p.press(".")
	p.see("#phases .current", "orders")
	p.click(fmt.Sprintf(`#phases a[href*="phase=%s"]`, first.Phase))
	p.see("#phases .current", first.Phase+"●")
	p.see(health+".changed", first.Changes[0].To.Text)
	p.see(".events .current", first.Events[0])
	p.press(",")
	p.see(health+":not(.changed)", first.Changes[0].From.Text+" of")
	p.press("n")
	p.see("#details", fmt.Sprint("In tick ", first.Tick), first.Events[0])
}

func TestHabits(t *testing.T) {
	findBrowser(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url)
	p.jump(100)
	p.choose("unit[3]")
	placed := p.camera("placed", anywhere)
	p.press("+dddddddd")
	camera := p.camera("moved", func(c [3]float64) bool { return math.Abs((c[0]-placed[0])*c[2]-640) < 2 })
	address := p.copied(func() { p.click(`[data-action="copyLink"]`) })
	isAsLeft := func(p *tab) {
		t.Helper()
		p.seeTick(100)
		p.see("#details h2", "unit[3]")
		p.camera("as it was left", func(c [3]float64) bool { return c == camera })
	}
	p.jump(200)
	evaluate[chromedp.Void](p, "history.back()")
	isAsLeft(p)
	p.do(chromedp.Reload())
	isAsLeft(p)

	if got := p.copied(func() { p.press("c") }); got != "unit[3]" {
		t.Errorf("it copies the path %q", got)
	}
	if got, want := p.copied(func() { p.press("C") }), "kbot-replay dump "+path+" --tick 100 'unit[3]'"; got != want {
		t.Errorf("it copies the command %q; want %q", got, want)
	}
	p.press("?")
	p.see("dialog", "Play or pause", "Space", "Copy the path")
	p.press(kb.Escape)
	p.wait(`!document.querySelector("dialog").open`)

	background := `getComputedStyle(document.body).backgroundColor`
	p.wait(background + ` === "rgb(255, 255, 255)"`)
	p.press("t")
	p.wait(background + ` === "rgb(28, 32, 39)"`)
	p.seeColours("low")

	faults := evaluate[[]string](p, `[...document.querySelectorAll("button, input, select, canvas, a, footer, aside")]
		.filter((e) => e.checkVisibility() && !e.closest("#details"))
		.filter((e) => !(e.ariaLabel || e.innerText || e.labels?.length) ||
			e.getBoundingClientRect().right > innerWidth || e.getBoundingClientRect().bottom > innerHeight)
		.map((e) => e.outerHTML)`)
	if len(faults) > 0 {
		t.Errorf("these have no label, or lie outside the screen: %q", faults)
	}
	isAsLeft(open(t, address))
}
