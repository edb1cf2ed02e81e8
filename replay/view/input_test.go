package view_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func TestWrongTicksAndRows(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	s := serve(t, view.Options{}, path)
	p := open(t, s.url+"#tick=9999&select=unit[2]")
	p.seeTick(600)
	p.See("#notices", "There is no tick 9999: the ticks go from 0 to 600.")

	moments := must(desync.Trace(t.Context(), path, "unit[2].health", 0, 600, kbot.Driver{}))(t).Moments
	died := moments[len(moments)-1].Tick
	p.See("#details", fmt.Sprintf("unit[2] died at tick %d.", died))
	p.Click(".absence a")
	p.seeTick(died - 1)
	p.seeDump("a", path, "unit[2]", kbot.Driver{})

	p.enter("g", "-5\r")
	p.See("#notices", "“-5” is not a tick.")
	p.seeTick(died - 1)
	p.enter("/", "no such thing")
	p.See("#results", "Nothing matches")
	p.Press(kb.Escape)
	for hash, want := range map[string]string{
		"tick=soon":                   "“soon” is not a tick.",
		"tick=1&select=unit[999]":     "There is no unit[999] at tick 1.",
		"tick=2&select=unit[1].helth": `did you mean "health"?`,
		"tick=3&select=units":         `did you mean "unit"?`,
		"tick=4&phase=lunch":          `Tick 4 has no phase "lunch".`,
		"tick=0&phase=orders":         "no step leads to tick 0",
		"tick=5&camera=1e300,0,1e300": "40 rows",
		"tick=6&camera=0,0,1e-300":    "40 rows",
	} {
		evaluate[string](p, "location.hash = %s", hash)
		p.See("main", want)
	}
}

func TestNamesStayText(t *testing.T) {
	browser.Find(t)
	const markup = `<img src=x onerror=alert(1)><u>`
	dump := func(hull int) string {
		return write(t, "<u>&amp.jsonl", fmt.Appendf(nil,
			`{"tick":0,"ships":[{"id":%q,"kind":%[1]q,%[1]q:%d,"x":1,"y":2}]}`, markup, hull))
	}
	p := open(t, serve(t, view.Options{}, dump(1), dump(2)).url)
	isText := func(selector string) {
		t.Helper()
		p.See(selector, markup)
		if evaluate[bool](p, `document.querySelector("img, u") !== null`) {
			t.Errorf("%s has taken a name for markup", selector)
		}
	}
	p.See("#files", "<u>&amp.jsonl")
	isText("#history")
	for range 2 {
		isText("#details")
		p.Press("n")
	}
	p.enter("/", "img")
	isText("#results")

	mod := fstest.MapFS{"units/odd.fbi": {Data: []byte("[UNITINFO]{UnitName=odd;Name=" + markup + ";MaxDamage=5;}")}}
	game := must(gamedata.Load(mod))(t)
	s := must(scenario.Parse("odd.yaml", []byte("ticks: 2\nunits: [{type: odd, at: [99, 99]}]"),
		scenario.Options{Game: game}))(t)
	p = open(t, serve(t, view.Options{}, record(t, s, replay.EvidenceHash)).url+"#select=unit[1]")
	isText("#details .title")
	isText(".own")
}

// TestScrubbing delays the replies for some ticks, as a long seek would.
func TestScrubbing(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	slow := relayTo(t, serve(t, view.Options{}, path))
	p := open(t, slow.url+"#select=world[0]")
	evaluate[chromedp.Void](p, `{
		window.shown = new Set();
		new MutationObserver(() => {
			const inspected = document.querySelector('[data-path="world[0].tick"] .value').innerText;
			shown.add(document.getElementById("tick").value + "=" + inspected);
		}).observe(document.body, {attributes: true, childList: true, subtree: true});
		window.scrub = (tick) => {
			const scrubber = document.getElementById("scrubber");
			scrubber.value = tick;
			scrubber.dispatchEvent(new Event("input"));
		};
	}`)
	var late []*heldReply
	for _, tick := range []string{"111", "222"} {
		late = append(late, slow.hold("api/tick", "tick", tick))
		evaluate[chromedp.Void](p, "scrub(%s)", tick)
		p.See("#progress", "Running to tick "+tick)
		p.seeTick(0)
	}
	evaluate[chromedp.Void](p, "scrub(333)")
	p.seeTick(333)
	p.Wait(`document.getElementById("progress").hidden`)
	for _, reply := range late {
		<-reply.dropped
	}

	evaluate[chromedp.Void](p, `(async () => {
		for (let tick = 599; tick >= 340; tick -= 7) {
			scrub(tick);
			await new Promise((resolve) => setTimeout(resolve, 4));
		}
	})()`)
	p.seeTick(340)
	p.seeDump("a", path, "world[0]", kbot.Driver{})
	shown := evaluate[[]string](p, "[...shown]")
	for _, pair := range shown {
		if box, inspected, _ := strings.Cut(pair, "="); box != inspected {
			t.Errorf("tick %s has shown the state of tick %s", box, inspected)
		}
	}
	if !slices.Contains(shown, "340=340") {
		t.Errorf("only %q were shown", shown)
	}
}

func TestThePageWorksUnderItsSecret(t *testing.T) {
	browser.Find(t)
	open(t, serveEverywhere(t, battle(t)).url+"#tick=9").seeTick(9)
}

func TestOtherSitesInTheBrowser(t *testing.T) {
	browser.Find(t)
	s := serve(t, view.Options{}, battle(t))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><a href=%q>the viewer</a>`, s.url+"#tick=9")
	}))
	t.Cleanup(other.Close)
	p := newTab(t)
	p.Do(chromedp.Navigate(other.URL))
	if evaluate[bool](p, `fetch(%s, {mode: "no-cors"}).then(() => true, () => false)`, s.url+"api/session") {
		t.Error("a page of another origin gets an answer")
	}
	p.Until("the browser's own complaint", func() (string, bool) { return "none", p.TakeConsole() != nil })
	p.Click("a")
	p.seeTick(9)
}
