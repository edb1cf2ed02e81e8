package view_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

// shown is a value that the page gives for a path, at a tick of a side.
type shown struct {
	Side       int
	Tick       uint32
	Path, Text string
}

// readValues lists the values of the inspector, of the differences and of the history.
const readValues = `(() => {
	const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const tick = Number(document.body.dataset.tick);
	const whose = document.querySelector(".title .only")?.innerText.match(/^(.)’s values/)?.[1];
	const fields = all(".fields tr").flatMap((line) => [...(line.dataset.side ?? whose ?? "ab")].map((letter) => ({
		side: "ab".indexOf(letter), tick, path: line.dataset.path,
		text: (line.querySelector(".value span") ?? line.querySelector(".value")).textContent,
	})));
	const differences = all(".differences [data-path]").flatMap((line) =>
		[...line.querySelectorAll("td.a, td.b")].map((cell, side) =>
			({side, tick, path: line.dataset.path, text: cell.firstChild.data.replace("(absent)", "absent")})));
	const history = all("#history tr").flatMap((line) => [...line.cells].slice(1).map((cell, side) => ({
		side, tick: Number(line.cells[0].innerText.match(/\d+/)[0]),
		path: document.querySelector("#history h2").innerText, text: cell.title,
	})));
	return [...fields, ...differences, ...history].filter(({text}) => text !== "unknown");
})()`

// truth is a replay of a side, and an engine that gives every state of it.
type truth struct {
	path   string
	driver replay.Driver
}

// text returns what dump prints for a path, or "" if dump has no state for the tick.
func (side truth) text(t *testing.T, states map[uint32]*dump.State, tick uint32, path string) string {
	if states[tick] == nil {
		s, err := dump.Load(t.Context(), openReplay(t, side.path), tick, side.driver, nil)
		if err != nil {
			return ""
		}
		states[tick] = s
	}
	s := *states[tick]
	if s.Select(path) != nil {
		return "absent"
	}
	lines := strings.Split(strings.TrimSpace(textOf(t, s.WriteText)), "\n")
	_, value, _ := strings.Cut(strings.TrimSpace(lines[len(lines)-1]), " ")
	return strings.TrimPrefix(strings.TrimSpace(value), "= ")
}

func TestARandomWalkFindsNoFalseValue(t *testing.T) {
	browser.Find(t)
	match := battle(t)
	const poke = "50:unit[7].x+=655360"
	other, poked := onOtherBuild(t, match, inState), battle(t, poke)
	scene := must(scenario.Scene("battle", scenario.Options{Units: 40}))(t)
	scene.Ticks = 600
	pokedInFull := truth{record(t, scene, replay.EvidenceFull, poke), kbot.Driver{}}
	fleets := pairOf(func(isB bool) string {
		return jsonLog(t, 300-120*oneIf(isB), func(tick int) string {
			return `"ships":[` + list(5-tick/100, func(i int) string {
				return fmt.Sprintf(`{"id":%d,"x":%d,"y":%[1]d,"hull":%[3]d}`, i, tick/7, 90-oneIf(isB && tick > 30+9*i))
			}) + `]`
		})
	})
	texts := pairOf(func(isB bool) string {
		return logOf(t, "game.log", 200, func(tick int) string {
			state := fmt.Sprintf("frame %d\nbank\n  gold: %d\n  wood: %d", tick, tick/9, oneIf(isB && tick > 50))
			return []string{"", state}[oneIf(!isB || tick%4 == 0)]
		})
	})
	whole := func(log string) truth { return truth{imported(t, log, replay.EvidenceFull), nil} }
	for name, c := range map[string]struct {
		files  []string
		truths [2]truth
	}{
		"another build": {[]string{match, other}, [2]truth{{match, kbot.Driver{}}, {other, faulty{fault: inState}}}},
		"poked":         {[]string{match, poked}, [2]truth{{match, kbot.Driver{}}, pokedInFull}},
		"dumps":         {fleets, [2]truth{whole(fleets[0]), whole(fleets[1])}},
		"imported": {
			[]string{fleets[0], imported(t, fleets[1], replay.EvidenceFields)},
			[2]truth{whole(fleets[0]), whole(fleets[1])},
		},
		"text": {texts, [2]truth{whole(texts[0]), whole(texts[1])}},
	} {
		t.Run(name, func(t *testing.T) { walk(t, c.files, c.truths) })
	}
}

// walk presses keys and follows links, often without waiting, while replies come late and in any order.
func walk(t *testing.T, files []string, truths [2]truth) {
	steps := 25
	if os.Getenv("KBOT_LONG") != "" {
		steps = 400
	}
	random, delays := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(3, 4))
	slow := relayTo(t, serve(t, view.Options{}, files...))
	slow.delay = func() time.Duration { return time.Duration(delays.IntN(20)) * time.Millisecond }
	p := open(t, slow.url)
	keys := []string{kb.ArrowRight, kb.ArrowLeft, kb.End, kb.Escape, " ", "[", "]", "x", "X", "k", "K", "u", "n", "b"}
	states := [2]map[uint32]*dump.State{{}, {}}
	compared := 0
	for range steps {
		for range 1 + random.IntN(3) {
			switch random.IntN(4) {
			case 0:
				p.Press(keys[random.IntN(len(keys))])
			case 1:
				p.scrub(fmt.Sprint(random.IntN(300)))
			default:
				evaluate[chromedp.Void](p, `{
					const links = document.querySelectorAll(':is(#details, #history) a[href^="#"]');
					links[Math.floor(%s * links.length)]?.click();
				}`, fmt.Sprint(random.Float64()))
			}
		}
		evaluate[chromedp.Void](p, `import("./player.js").then(({playing, pause}) => void (playing && pause()))`)
		p.settle()
		p.Wait(`!document.querySelector("#history:not([hidden]) progress")`)
		for _, v := range evaluate[[]shown](p, readValues) {
			want := truths[v.Side].text(t, states[v.Side], v.Tick, v.Path)
			if v.Text != want && (v.Text != "present" || want == "absent") {
				t.Fatalf("at %s, the page shows %+v; dump has %q", p.address().Encode(), v, want)
			}
			compared++
		}
	}
	t.Logf("%d values", compared)
	if compared < steps {
		t.Error("that is too few")
	}
}
