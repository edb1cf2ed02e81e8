package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

// seeOnScreen waits until the element of a selector is not scrolled away, or covered.
func (p *tab) seeOnScreen(selector string) {
	p.T.Helper()
	p.Wait(`((target) => {
		const box = target.getBoundingClientRect();
		return target.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(document.querySelector(%s))`, selector)
}

func (p *tab) seeUnits(count int) {
	p.T.Helper()
	p.Wait(`document.querySelector("figure canvas").ariaLabel.includes(%s)`, fmt.Sprintf(": %d units", count))
}

func TestTheFirstDifferenceIsOnTheScreen(t *testing.T) {
	browser.Find(t)
	for path, shape := range map[string]struct {
		whole, item string
	}{
		"units.700.hp":   {`"units":{%s}`, `"%d":{"hp":%d,"x":%[1]d,"y":0}`},
		"heights[700]":   {`"heights":[%s]`, `%[2]d`},
		"cells[700].hp":  {`"cells":[%s]`, `{"n":%d,"hp":%d}`},
		"stock.ore700":   {`"stock":{%s}`, `"ore%d":%d`},
		"a[0].b[700][1]": {`"a":[{"b":[%s]}]`, `[%d,%d]`},
	} {
		logs := pairOf(func(isB bool) string {
			return jsonLog(t, 4, func(tick int) string {
				item := func(i int) string { return fmt.Sprintf(shape.item, i, oneIf(isB && i == 700 && tick >= 2)) }
				return fmt.Sprintf(shape.whole, list(1000, item))
			})
		})
		p := open(t, serve(t, view.Options{}, logs...).url)
		p.seeExactly("#history table", "tick 2 a0 b1")
		p.seeOnScreen(fmt.Sprintf(`tr.differs[data-path=%q][data-side="b"] .value`, path))
	}
}

func TestAListHasTheRowsOfBothSidesInPages(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		unit := func(i int) string {
			return fmt.Sprintf(`{"id":%d,"hp":%d}`, 2*i+oneIf(isB && i == 3), oneIf(isB && i == 450))
		}
		return jsonLog(t, 2, func(int) string { return `"units":[` + list(500+oneIf(isB), unit) + `]` })
	})
	p := open(t, serve(t, view.Options{}, logs...).url+"#select=units")
	p.See("#details .title", "500 rows in a; 501 rows in b")
	p.See(".pager", "1 to 200 of 502; 4 ≠")
	p.seeExactly("li.differs", "units[7]≠ only in b units[6]≠ only in a")
	p.Click(".pager a:last-child")
	p.seeExactly("li.differs", "units[900]≠ units[1000]≠ only in b")
	p.Click(".pager a")
	p.See(".pager", "201 to 400")
}

func TestBothOrdersOfRowsAreShown(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return jsonLog(t, 4, func(tick int) string {
			ids := []string{"s1 s2 s3", "s1 s3 s2"}[oneIf(isB && tick >= 2)]
			return `"ships":[` + list(3, func(i int) string { return `{"id":"` + strings.Fields(ids)[i] + `"}` }) + `]`
		})
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	p.seeExactly(`tr.differs[data-path="ships.(order)"]`, "(order)≠ a s1, s2, s3 b s1, s3, s2")
	p.seeExactly(".absence", "")
	p.See("#history table", "tick 2")
}

func TestRowsWithoutIDsArePairedAsInTheReport(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		extra := []string{"", `{"blast":9},`}[oneIf(isB)]
		return jsonLog(t, 2, func(int) string {
			return fmt.Sprintf(`"log":[%s{"hit":1},{"hit":2},{"hit":%d}]`, extra, 3+oneIf(isB))
		})
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	p.seeExactly(`tr.differs[data-path="log[2].hit"]`, "hit≠ a 3 b 4")
	p.choose("log")
	p.seeExactly(".entries", "log[0]≠ only in b log[0 of a] log[1] log[2]≠")
}

func TestTheMapFindsPositions(t *testing.T) {
	browser.Find(t)
	csv := logOf(t, "log.csv", 4, func(tick int) string {
		header := []string{"", "tick,id,pos.x,pos.y\n"}[oneIf(tick == 0)]
		return fmt.Sprintf("%s%d,1,5,%[2]d\n%[2]d,2,9,9", header, tick)
	})
	p := open(t, serve(t, view.Options{}, csv).url+"#tick=3&select=row[1].pos.y")
	p.seeUnits(2)
	p.seeExactly("tr.selected", "pos.y 3")
	p.See("#history", "from 0 to 3")

	late := jsonLog(t, 9, func(tick int) string {
		return `"things":[` + list(12, func(i int) string {
			return []string{`{"hp":1}`, fmt.Sprintf(`{"x":%d,"y":2}`, i)}[oneIf(i >= 10 && tick == 5)]
		}) + `]`
	})
	p = open(t, serve(t, view.Options{}, late).url)
	p.See("#notices", "The first has one at tick 5.")
	p.Click("#notices a")
	p.seeUnits(2)
	p.seeColours("side-0")
	serve(t, view.Options{Position: [2]string{"y", "x"}}, late)

	type body struct{ Pos struct{ X, Y float32 } }
	type tank struct{ Body *body }
	graph := recordGame(t, func(int) []any { return []any{&tank{new(body)}, &tank{new(body)}, new(body)} })
	open(t, serve(t, view.Options{}, graph).url).seeUnits(3)
}

func TestWhatIsNotComparedIsStillShown(t *testing.T) {
	browser.Find(t)
	o := view.Options{Options: desync.Options{Fields: replay.Fields{Only: []string{"ships.hull"}}}}
	p := open(t, serve(t, o, fleet(t, "x", "y", 0), fleet(t, "x", "y", 0.5)).url+"#tick=50&select=ships[s1]")
	p.seeUnits(4)
	p.See("#agreement", "= same")
	p.seeExactly(`[data-path="ships[s1].pos.x"]:not(.differs)`, "pos.x not compared a 22.5 b 23")
}

func TestEachTeamHasItsOwnColour(t *testing.T) {
	browser.Find(t)
	teams := strings.Fields("Athens Britons Carthage Gauls Han Iberians Kush Macedon Persia Rome")
	path := jsonLog(t, 2, func(int) string {
		return `"units":[` + list(len(teams), func(i int) string {
			return fmt.Sprintf(`{"x":%d,"y":0,"faction":%q}`, i, teams[i])
		}) + `]`
	})
	p := open(t, serve(t, view.Options{}, path).url)
	p.See("#legend", teams...)
	p.Wait(`new Set([...document.querySelectorAll("#legend rect")].map((r) => r.getAttribute("fill"))).size === 10`)
	p.seeColours("side-0", "side-9")
}

func TestTextLogsSideBySide(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return logOf(t, "game.log", 5, func(tick int) string {
			differs := isB && tick >= 3
			lines := list(600, func(i int) string {
				extra := []string{"", "spawned a wolf\n"}[oneIf(differs && i == 452)]
				return fmt.Sprintf("%sunit %d moves to %d west\n", extra, i, 40+oneIf(differs && i == 450))
			})
			return fmt.Sprintf("frame %d\n%s", tick, strings.ReplaceAll(lines, ",", ""))
		})
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	p.seeExactly(".lines .differs", "2258 unit 450 moves to 40 west 2258 unit 450 moves to 41 west")
	p.seeExactly(".lines .skipped", "2260 spawned a wolf (not compared)")
	p.seeExactly(".lines mark", "40 41")
	p.seeOnScreen(".lines mark")

	traces := pairOf(func(isB bool) string {
		return logOf(t, "cpu.log", 900, func(line int) string {
			extra := []string{"", "A:FF PC:0038\n"}[oneIf(isB && line == 700)]
			return fmt.Sprintf("%sA:%02X PC:%04X", extra, line%7, line)
		})
	})
	p = open(t, serve(t, view.Options{}, traces...).url)
	p.seeExactly(".lines .differs", "701 A:FF PC:0038")
	p.See("#details .title", "Lines of record 700")
	p.Click(`#tabs a[href*="tab=differences"]`)
	p.See("#details", "Different at record 700", "Only b has line 701.")
	p.jump(800)
	p.See("#details", "Not compared at record 800", "do not belong together")
}

func TestAFileWithFewStatesNamesTheRemedy(t *testing.T) {
	browser.Find(t)
	log := jsonLog(t, 300, func(tick int) string { return fmt.Sprintf(`"gold":%d`, tick) })
	p := open(t, serve(t, view.Options{}, imported(t, log, replay.EvidenceFields)).url)
	p.See("#banners", "has only 3 states of 300", "--evidence full")
	p = open(t, serve(t, view.Options{}, imported(t, log, replay.EvidenceFull)).url)
	p.waitForScan()
	p.seeExactly("#banners", "")
}
