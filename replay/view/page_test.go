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
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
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
	p.T.Helper()
	want := dumpedFields(p.T, dumped(p.T, path, p.tick(), d), row)
	if len(want) == 0 {
		p.T.Fatalf("dump shows no field of %s", row)
	}
	p.Until("the values of dump", func() (string, bool) {
		difference := cmp.Diff(want, p.fields(letter))
		return difference, difference == ""
	})
}

func TestPageNeedsOnlyItsServer(t *testing.T) {
	browser.Find(t)
	s := serve(t, view.Options{}, battle(t))
	p := open(t, s.url)
	p.waitForScan()
	p.See("h1", "match.rep")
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
	browser.Find(t)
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
	p.See("#legend", "side 0", "side 1")

	p.Do(chromedp.DragAndDropXY(400, 300, 300, 340))
	p.camera("dragged", func(c [3]float64) bool {
		return math.Abs((c[0]-fitted[0])*c[2]-100) < 12 && math.Abs((c[1]-fitted[1])*c[2]+40) < 12
	})
	must(chromedp.Call(p.Context, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseWheel, X: 400, Y: 300, DeltaX: 1, DeltaY: -300,
	}))(t)
	p.camera("nearer", func(c [3]float64) bool { return c[2] > 1.5*fitted[2] })
	p.Click(`[data-action="fitUnits"]`)
	p.camera("as at first", func(c [3]float64) bool { return c == fitted })
	p.Press("m")
	p.camera("further", func(c [3]float64) bool { return c[2] < fitted[2] })
	p.seeColours("deep")
}

func TestSelectedUnit(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	s := serve(t, view.Options{}, path)
	placeAt := func(tick uint32) (x, z float64) {
		s := dumped(t, path, tick, kbot.Driver{}).Snapshot
		return float64(field(t, s, "unit[2].x")) / 65536, float64(field(t, s, "unit[2].z")) / 65536
	}
	x, z := placeAt(20)
	p := open(t, fmt.Sprintf("%s#tick=20&camera=%v,%v,0.8", s.url, x, z))
	p.Click("figure canvas")
	p.See("#details .title", "unit[2]", "Jackal, side 0")
	p.See(".summary", "Orders", "patrol (")
	p.See("#legend", "orders", "route")
	p.seeColours("route", "good")

	p.Press("l")
	p.jump(170)
	x, z = placeAt(170)
	p.camera("on the unit", func(c [3]float64) bool { return math.Hypot(c[0]-x, c[1]-z) < 0.2 })
	target := field(t, dumped(t, path, 170, kbot.Driver{}).Snapshot, "weapon[2:0].target")
	p.See(".summary", fmt.Sprintf("Targets\nunit[%d]", target))
	p.seeColours("bad", "shot")
	ranges := evaluate[string](p,
		`import("./store.js").then(({state}) => JSON.stringify(state.tickView.sides[0].plan.ranges))`)
	if want := `[{"name":"repeater","radius":180,"weapon":true},{"name":"sight","radius":225}]`; ranges != want {
		t.Errorf("its ranges are %s; want %s", ranges, want)
	}
	p.Press("d")
	p.seeAddress("follow", "")
}

func TestTime(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url+"#select=side[0]")
	p.Press(kb.ArrowRight + kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
	p.seeTick(2)
	p.Click(`[aria-label="Next tick"]`)
	p.seeTick(3)
	p.jump(300)
	p.See("#clock", "of 600 · 0:10.00")

	p.Click("#play")
	p.Wait("document.body.dataset.tick > 305")
	p.Press(" ")
	p.Wait(`document.getElementById("play").ariaLabel === "Play"`)
	p.seeDump("a", path, "side[0]", kbot.Driver{})
	p.Press(">>>> ")
	p.seeTick(600)
	p.Wait(`document.getElementById("play").ariaLabel === "Play" && document.getElementById("speed").value === "16"`)

	p.Click("#scrubber")
	p.Wait("Math.abs(document.body.dataset.tick - 300) < 2")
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
	browser.Find(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url+"#tick=170")
	p.See("#details", "unit", "40 rows", "scriptRngDraws")
	for text, want := range map[string]string{"7": "unit[7]", "JACK": "unit[1]", "weapon[3": "weapon[3:0]"} {
		p.enter("/", text)
		p.See("#results", want)
		evaluate[chromedp.Void](p, `{ const box = document.getElementById("search"); box.value = ""; box.blur(); }`)
	}
	p.choose("unit[2]")
	p.seeDump("a", path, "unit[2]", kbot.Driver{})
	s := dumped(t, path, 170, kbot.Driver{}).Snapshot
	p.See(`[data-path="unit[2].z"] .raw`, fmt.Sprint(field(t, s, "unit[2].z")))
	p.See(`[data-path="unit[2].health"] .value`, "of 625")
	p.See(`[data-path="unit[2].topSpeed"] .value`, "wu/s")
	p.See(".children", "weapon[2:0]", "command[2:0]", "piece[2:0]", "thread[2:")

	thread := p.attribute(`.head[data-path^="thread["]`, "data-path")
	p.Click(fmt.Sprintf(`[aria-label="Fields of %s"]`, thread))
	line := fmt.Sprintf(`[data-path="%s.pc"] .value`, thread)
	p.See(line, dumpedFields(t, dumped(t, path, 170, kbot.Driver{}), thread)[thread+".pc"])
	if text := p.Text(line); !regexp.MustCompile(`^\d+ \(\w+: .+ at [\w/]+\.(bos|h):\d+\)$`).MatchString(text) {
		t.Errorf("a thread is at %q; want its function, its statement and its line", text)
	}

	attacker := fmt.Sprintf("unit[%d]", field(t, s, "unit[2].attacker"))
	p.Click(`[data-path="unit[2].attacker"] .value a`)
	p.See("#details h2", attacker)
	p.seeDump("a", path, attacker, kbot.Driver{})
}

func TestHistoryAndPhases(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	trace := must(desync.Trace(t.Context(), path, "unit[2].health", 0, 600, kbot.Driver{}))(t)
	changes := slices.DeleteFunc(trace.Moments, func(m desync.Moment) bool { return m.Changes == nil })
	first, second := changes[1], changes[2]
	p := open(t, serve(t, view.Options{}, path).url+"#select=unit[2].health")
	p.See("#history", fmt.Sprintf("tick %d\t%s", first.Tick, first.Changes[0].To.Text))
	p.Press("[")
	p.See("#notices", "unit[2].health does not change before tick 0.")
	p.Click(`[aria-label="Next change"]`)
	p.seeTick(first.Tick)
	p.Press("]")
	p.seeTick(second.Tick)
	p.Click(`[aria-label="Previous change"]`)
	p.seeTick(first.Tick)

	const health = `[data-path="unit[2].health"]`
	p.Click("#phase-mode")
	p.See("#phases .current", "(start)")
	p.See(health, first.Changes[0].From.Text)
	p.Press(".")
	p.See("#phases .current", "orders")
	p.Click(fmt.Sprintf(`#phases a[href*="phase=%s"]`, first.Phase))
	p.See("#phases .current", first.Phase+"●")
	p.See(health+".changed", first.Changes[0].To.Text)
	p.See(".events .current", first.Events[0])
	p.Press(",")
	p.See(health+":not(.changed)", first.Changes[0].From.Text+" of")
	p.Press("n")
	p.See("#details", fmt.Sprint("In tick ", first.Tick), first.Events[0])
}

func TestHabits(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url)
	p.jump(100)
	p.choose("unit[3]")
	placed := p.camera("placed", anywhere)
	p.Press("+dddddddd")
	camera := p.camera("moved", func(c [3]float64) bool { return math.Abs((c[0]-placed[0])*c[2]-640) < 2 })
	address := p.copied(func() { p.Click(`[data-action="copyLink"]`) })
	isAsLeft := func(p *tab) {
		t.Helper()
		p.seeTick(100)
		p.See("#details h2", "unit[3]")
		p.camera("as it was left", func(c [3]float64) bool { return c == camera })
	}
	p.jump(200)
	evaluate[chromedp.Void](p, "history.back()")
	isAsLeft(p)
	p.Do(chromedp.Reload())
	isAsLeft(p)

	if got := p.copied(func() { p.Press("c") }); got != "unit[3]" {
		t.Errorf("it copies the path %q", got)
	}
	if got, want := p.copied(func() { p.Press("C") }), "kbot-replay dump "+path+" --tick 100 'unit[3]'"; got != want {
		t.Errorf("it copies the command %q; want %q", got, want)
	}
	p.Press("?")
	p.See("dialog", "Play or pause", "Space", "Copy the path")
	p.Press(kb.Escape)
	p.Wait(`!document.querySelector("dialog").open`)

	background := `getComputedStyle(document.body).backgroundColor`
	p.Wait(background + ` === "rgb(255, 255, 255)"`)
	p.Press("t")
	p.Wait(background + ` === "rgb(28, 32, 39)"`)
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
