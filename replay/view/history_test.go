package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

func (p *tab) seeExactly(selector, want string) {
	p.T.Helper()
	p.Until(fmt.Sprintf("%q as %s", want, selector), func() (string, bool) {
		found := strings.Join(strings.Fields(p.Text(selector)), " ")
		return found, found == want
	})
}

func TestAHistoryHasNoValueWhereASideHasNoState(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return jsonLog(t, 41-20*oneIf(isB), func(tick int) string { return fmt.Sprintf(`"gold":%d`, (tick+5)/10) })
	})
	p := open(t, serve(t, view.Options{}, logs...).url+"#tick=30&select=gold")
	p.seeExactly("#history table", "tick 15 a2 b2 tick 25 a3 bunknown tick 35 a4 bunknown")
	p.See("#history", "Of these 41 ticks, the state is known at 21 in b.")
	p.Wait(`document.querySelector("#history path.b").getAttribute("d").endsWith("H500")`)
	p.jump(0)
	p.See("#history tr:first-child", "tick 5")

	path := battle(t)
	o := view.Options{Options: desync.Options{EngineB: otherBuild(dies)}}
	p = open(t, serve(t, o, path, onOtherBuild(t, path, inState)).url+"#tick=70&select=world[0].tick")
	p.See("#history .current", "a70", "bunknown")
}

func TestAFieldThatOnlyOneBuildHasIsNotMarked(t *testing.T) {
	browser.Find(t)
	type unit struct{ ID, Health int }
	type armoured struct{ ID, Health, Armour int }
	a := recordGame(t, func(tick int) []unit { return []unit{{1, tick}} })
	b := recordGame(t, func(tick int) []armoured { return []armoured{{1, 2 * tick, 7}} })
	p := open(t, serve(t, view.Options{}, a, b).url+"#tick=20&select=Units[1].Armour")
	p.seeExactly("tr.differs th", "Health≠")
	p.See(`[data-path="Units[1].Armour"]`, "absent", "7")
}

func TestAChartShowsOneBit(t *testing.T) {
	browser.Find(t)
	path := jsonLog(t, 10, func(tick int) string {
		return fmt.Sprintf(`"rng":%d,"speed":%v,"gold":5`,
			1<<63+uint64(oneIf(tick > 4)), []string{"0.75", "0.7500000000000001"}[oneIf(tick > 4)])
	})
	p := open(t, serve(t, view.Options{}, path).url)
	for field, want := range map[string]string{
		"rng":   "from 9223372036854775808 to 9223372036854775809",
		"speed": "from 0.75 to 0.7500000000000001",
	} {
		p.choose(field)
		p.seeExactly("#history .range", want)
		p.Wait(`document.querySelector("#history path.a").getAttribute("d").match(/^M0 0.92H.*L[\d.]+ 0.08/)`)
	}
	p.choose("gold")
	p.See("#history", "constant", "It does not change in these ticks.")
}

func TestTheNextChangeOfARowOrATable(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	p := open(t, serve(t, view.Options{}, path).url+"#select=unit")
	p.Press("]")
	p.Wait("document.body.dataset.tick > 0")
	died := p.tick()
	unitsAt := func(tick uint32) int { return rows(dumped(t, path, tick, kbot.Driver{}).Snapshot, "unit") }
	if unitsAt(died-1) != 40 || unitsAt(died) == 40 {
		t.Errorf("it goes to tick %d, which is not that of the first death", died)
	}
	p.Press("[")
	p.See("#notices", fmt.Sprintf("No row of unit comes or goes before tick %d.", died))
	p.choose("world[0]")
	p.Press("[")
	p.seeTick(died - 1)

	p = open(t, serve(t, view.Options{}, fleet(t, "x", "y", 0)).url+"#select=ships")
	p.Press("]")
	p.seeTick(80)
	p.choose("ships[s1]")
	p.Press("]")
	p.seeTick(85)
}

func TestAHistoryHasTheStatesThatAreRebuilt(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return jsonLog(t, 300, func(tick int) string {
			return fmt.Sprintf(`"gold":%d,"hex":"0E%02d"`, oneIf(isB && tick >= 200), tick/100)
		})
	})
	p := open(t, serve(t, view.Options{}, logs[0], imported(t, logs[1], replay.EvidenceFields)).url+"#select=gold")
	p.seeExactly("#history table", "tick 200 a0 b1")
	p.Press("]")
	p.seeTick(200)
	p.waitForScan()
	p.seeExactly("#lane-names", "orders deaths differs")
	p.choose("hex")
	p.Wait(`document.querySelector("#history path.a")?.getAttribute("d").split("v").length - 1 === 3`)
}

func TestATickThatOneLogLacksDiffers(t *testing.T) {
	browser.Find(t)
	logs := pairOf(func(isB bool) string {
		return logOf(t, "log.jsonl", 9, func(tick int) string {
			return []string{fmt.Sprintf(`{"tick":%d,"gold":1}`, tick), ""}[oneIf(isB && tick == 4)]
		})
	})
	p := open(t, serve(t, view.Options{}, logs...).url)
	p.seeTick(4)
	p.See("#agreement", "≠ different")
}
