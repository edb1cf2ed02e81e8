package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

// duel has orders at the ticks 7 and 1013, and then the victory of team 0.
const duel = `
ticks: 4000
map: {size: [256, 256]}
victory: annihilation
units:
  - {name: hunters, type: jackal, at: [300, 300], count: 4}
  - {name: prey, type: jackal, side: 1, at: [1800, 300]}
orders:
  - {tick: 7, kind: move, units: hunters, at: [300, 1800]}
  - {tick: 1013, kind: attack, units: hunters, target: prey}
`

func recordDuel(t *testing.T) string {
	return record(t, must(scenario.Parse("duel.yaml", []byte(duel), scenario.Options{}))(t), replay.EvidenceFields)
}

func TestMarksLeadToTheirTicks(t *testing.T) {
	browser.Find(t)
	path := recordDuel(t)
	p := open(t, serve(t, view.Options{}, path).url)
	p.Press("o")
	p.seeTick(7)
	p.Press("k")
	p.See("#notices", "1 death at tick", "unit[5]")
	p.Press("k")
	p.See("#notices", "No death is known after tick")
	p.Press("O")
	p.seeTick(1013)
	p.Press(kb.End)
	p.See(".outcome", "Team 0 has won.")

	p.waitForScan()
	at := evaluate[[2]float64](p, `{
		const lane = document.querySelector("svg.orders").getBoundingClientRect();
		[lane.x + lane.width * 1013 / document.getElementById("scrubber").max + 3, lane.y + lane.height / 2];
	}`)
	must(chromedp.Call(p.Context, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseMoved, X: at[0], Y: at[1],
	}))(t)
	p.See("#tooltip", "at tick 1013: ", "attack")
	p.Do(chromedp.MouseClickXY(at[0], at[1]))
	p.settle()
	p.seeTick(1013)
	p.seeExactly(".outcome", "")
}

func TestTheNextDifference(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return jsonLog(t, 50, func(tick int) string { return fmt.Sprintf(`"gold":%d`, oneIf(isB && tick%20 == 9)) })
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	for _, c := range []struct {
		key  string
		want uint32
	}{{"x", 29}, {"x", 49}, {"X", 29}, {"X", 9}} {
		p.Press(c.key)
		p.seeTick(c.want)
	}
	p.Wait(`document.querySelector(".spread .differing").getAttribute("d").split("M").length - 1 === 3`)
	p.Press("X")
	p.See("#notices", "The files show no difference before tick 9.")
}

func TestTheCameraHoldsTheAction(t *testing.T) {
	browser.Find(t)
	p := open(t, serve(t, view.Options{}, recordDuel(t)).url)
	p.jump(1000)
	p.camera("further south", func(c [3]float64) bool { return c[1] > 800 })
	p.Press(strings.Repeat("w", 15))
	p.See("#notices", "No unit is in sight.")
	p.Click("#notices .offer")
	p.seeExactly("#notices", "")

	parked := jsonLog(t, 2, func(int) string {
		unit := func(i int) string { return fmt.Sprintf(`{"x":%d,"y":%[1]d}`, i) }
		return `"units":[{"x":-1e6,"y":-1e6},` + list(9, unit) + `]`
	})
	open(t, serve(t, view.Options{}, parked).url).camera("on the others", func(c [3]float64) bool { return c[0] == 4 })
}

func TestSearch(t *testing.T) {
	browser.Find(t)
	s := serve(t, view.Options{}, recordDuel(t))
	p := open(t, s.url+"#tick=3999&select=unit[2]")
	p.waitForScan()
	for text, want := range map[string]string{
		"UNIT[3].HEALTH": "unit[3].health",
		"unit[3].hea":    "unit[3].hea",
		"topspee":        "unit[2].topSpeed",
		"Unit.Kills":     "unit[2].kills",
		"5":              "unit[5]\nJackal, side 1; died at tick",
		"side 1":         "unit[5]",
	} {
		p.enter("/", text)
		p.See("#results .current", want)
		evaluate[chromedp.Void](p, `{ const box = document.getElementById("search"); box.value = ""; box.blur(); }`)
	}
	p = open(t, serve(t, view.Options{}, battle(t)).url)
	p.enter("/", "piece")
	p.See("#results", "The search stops at 200.")
}

func TestTheSelectedUnitsEventsComeFirst(t *testing.T) {
	browser.Find(t)
	p := open(t, serve(t, view.Options{}, battle(t)).url+"#select=unit[33]")
	p.Press("o")
	p.seeOnScreen(".events li")
	p.Press("n")
	p.See("#details", "In tick 1")
	p.See(".events li:first-child.selected", "33")
}

func TestKeysReachEverything(t *testing.T) {
	browser.Find(t)
	p := open(t, serve(t, view.Options{}, battle(t)).url)
	p.Press("\t\t\t\t")
	p.Wait(`document.activeElement.id === "play"`)
	for _, panel := range []string{"#tools", "search", "#details", "footer"} {
		p.Press(kb.F6)
		p.Wait(`document.activeElement.closest(%s)`, panel)
	}
	p.Press("uuuU")
	p.See("#details h2", "unit[2]")

	evaluate[chromedp.Void](p, `document.getElementById("speed").focus()`)
	p.Press(kb.ArrowDown + kb.ArrowRight + kb.ArrowRight)
	p.seeTick(2)
	evaluate[chromedp.Void](p, `document.getElementById("speed").focus()`)
	p.Press(" ")
	p.Wait("document.body.dataset.tick > 9")
	for _, tick := range []uint32{2, 1, 0} {
		evaluate[chromedp.Void](p, "history.back()")
		p.seeTick(tick)
		p.seePaused()
	}
}

func TestNothingBreaksOrOverprints(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return jsonLog(t, 101, func(tick int) string {
			return `"units":[` + list(6, func(i int) string {
				cooldown := oneIf(isB && tick > 9)
				return fmt.Sprintf(`{"id":%d,"x":%d,"y":0,"attackCooldownRemaining":%d}`, i, i/5, cooldown)
			}) + `]`
		})
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	p.Wait(`document.querySelector("tr.differs th a").getClientRects().length === 1`)
	overprinted := evaluate[[]string](p, `(async () => {
		const {paint} = await import("./store.js"); // first, so that no other redraw can come between
		const boxes = [...document.querySelectorAll(".ruler span")].map((label) => label.getBoundingClientRect());
		const flag = document.querySelector(".first-bad").getBoundingClientRect();
		boxes.push(new DOMRect(flag.x, flag.y, flag.width, 15));
		CanvasRenderingContext2D.prototype.fillText = function (text, left, top) {
			const {width} = this.measureText(text);
			boxes.push(new DOMRect(left - width / 2, top - 6, width, 12));
		};
		paint();
		const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		return boxes.filter((a) => boxes.some((b) => meet(a, b))).map((box) => JSON.stringify(box));
	})()`)
	if len(overprinted) > 0 {
		t.Errorf("these labels overprint: %s", overprinted)
	}
	for _, size := range [][2]int64{{400, 700}, {200, 100}, {420, 720}} {
		p.Do(chromedp.EmulateViewport(size[0], size[1]))
		p.Press("v")
		p.settle()
	}
	p.seeOnScreen("#play")
	p.seeOnScreen("#search")
}
