package view_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/arrays"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/sim"
)

// TestScenesAndEffectsAreThoseOfAPlainRun asks for them out of order, and across a keyframe.
func TestScenesAndEffectsAreThoseOfAPlainRun(t *testing.T) {
	const fog = 1
	path := battle(t)
	r := openReplay(t, path)
	engine := must(kbot.Open(r.Header()))(t)
	playhead := replay.NewPlayhead(r.Stretches()[0], engine)
	engine.World().KeepEffects(true)
	scenes, effects := map[uint32][]byte{}, map[uint32][]byte{}
	for tick := uint32(1); tick <= 270; tick++ {
		check(t, playhead.Step(t.Context()))
		var v sim.View
		engine.World().View(&v, fog)
		if len(v.Effects) > 0 {
			effects[tick] = arrays.AppendView(nil, &sim.View{Tick: tick, Side: fog, Effects: v.Effects})
		}
		v.Effects = nil
		scenes[tick] = arrays.AppendView(nil, &v)
	}
	if len(effects) < 100 {
		t.Fatalf("only %d ticks have effects", len(effects))
	}

	s := serve(t, view.Options{}, path)
	for _, last := range []uint32{270, 20, 171, 170} {
		var byTick []struct{ Sides [][]byte }
		_, body := s.request(t, "GET", fmt.Sprintf("api/effects?from=%d&tick=%d&fog=%d", last-20, last, fog))
		check(t, json.Unmarshal([]byte(body), &byTick))
		for i := range uint32(21) {
			if tick := last - 20 + i; !slices.Equal(byTick[i].Sides[0], effects[tick]) {
				t.Errorf("the effects of tick %d differ", tick)
			}
		}
		var reply tickView
		_, body = s.request(t, "GET", fmt.Sprintf("api/tick?tick=%d&fog=%d", last, fog))
		check(t, json.Unmarshal([]byte(body), &reply))
		if !slices.Equal(reply.Sides[0].Scene, scenes[last]) {
			t.Errorf("the scene of tick %d differs", last)
		}
	}
}

func TestChosenPositionsAreDrawnAsSpots(t *testing.T) {
	o := view.Options{Position: report.Position{"goalX", "goalZ"}}
	if side := serve(t, o, battle(t)).tickView(t, 10, "").Sides[0]; side.Scene != nil || side.Spots == nil {
		t.Errorf("it has a scene of %d bytes, and %d spots", len(side.Scene), len(side.Spots))
	}
}

// picture returns the first map, once it has all that it is to have.
func (p *tab) picture() string {
	p.T.Helper()
	p.settle()
	return evaluate[string](p, `document.querySelector("figure canvas").toDataURL()`)
}

func TestATickLooksTheSameHoweverItIsReached(t *testing.T) {
	browser.Find(t)
	p := open(t, serve(t, view.Options{}, battle(t)).url+"#tick=160")
	p.seeColours("side-0")
	p.Press("+ ")
	p.Wait("document.body.dataset.tick > 170")
	p.Press(" ")
	p.seePaused()
	played, tick := p.picture(), p.tick()
	for way, reach := range map[string]struct {
		from uint32
		key  string
	}{
		"by a jump":      {tick, ""},
		"by a step":      {tick - 1, kb.ArrowRight},
		"by a step back": {tick + 1, kb.ArrowLeft},
	} {
		p.jump(5)
		p.jump(reach.from)
		p.Press(reach.key)
		p.seeTick(tick)
		if p.picture() != played {
			t.Errorf("tick %d looks different when it is reached %s", tick, way)
		}
	}
	count := evaluate[int](p, `import("./effects.js").then((m) => m.effectsAt(+%s, 0).length)`, fmt.Sprint(tick))
	if count == 0 {
		t.Errorf("tick %d shows no effects", tick)
	}
}

func TestFog(t *testing.T) {
	browser.Find(t)
	p := open(t, serve(t, view.Options{}, battle(t)).url+"#tick=1&fog=7")
	p.seeColours("side-0", "side-1")
	unfogged := p.pixels("low")
	for _, side := range []int{0, 1} {
		p.Press("e")
		p.seeAddress("fog", fmt.Sprint(side))
		p.settle()
		own, enemy := p.pixels(fmt.Sprint("side-", side)), p.pixels(fmt.Sprint("side-", 1-side))
		if ground := p.pixels("low"); own == 0 || enemy > 0 || ground >= unfogged {
			t.Errorf("side %d has %d pixels, its enemy %d, and the ground %d of %d", side, own, enemy, ground, unfogged)
		}
	}
	p.Do(chromedp.Reload())
	p.Wait(`document.getElementById("fog")?.value === "1"`)
	evaluate[chromedp.Void](p, `{
		const choice = document.getElementById("fog");
		choice.value = "";
		choice.dispatchEvent(new Event("change"));
	}`)
	p.seeAddress("fog", "")
	p.seeColours("side-0", "side-1")
}

func TestACrowdHasASceneOnlyFromNearBy(t *testing.T) {
	browser.Find(t)
	const hasScene = `import("./store.js").then(({state}) => state.tickView.sides[0].scene !== undefined)`
	s := must(scenario.Scene("idle", scenario.Options{Units: 3100}))(t)
	s.Ticks = 2
	p := open(t, serve(t, view.Options{}, record(t, s, replay.EvidenceHash)).url+"#camera=1000,1000,0.4")
	p.jump(1)
	p.seeColours("side-0")
	if evaluate[bool](p, hasScene) {
		t.Error("it has a scene from afar")
	}
	p.Press("+")
	p.settle()
	if !evaluate[bool](p, hasScene) {
		t.Error("it has no scene from near by")
	}
}

// painterChecks uses draw/index.js as a game's page would. It gives a fact for each thing that should be true.
const painterChecks = `(async () => {
	const {Painter} = await import("./draw/index.js");
	const {readGame, readView} = await import("./draw/view.js");
	const {ask, askGame, bytesOf} = await import("./api.js");
	const game = readGame(await askGame("a"));
	const view = readView(bytesOf((await ask("tick", {tick: 150})).sides[0].scene));
	const effects = (await ask("effects", {from: 141, tick: 150}))
		.flatMap(({sides: [text]}) => text ? readView(bytesOf(text)) : []);
	const canvas = document.body.appendChild(document.createElement("canvas"));
	canvas.style.cssText = "width: 300px; height: 200px";
	const painter = new Painter(canvas, game);
	const {units} = view;
	const turretOf = (row) => game.units[units.type[row]].pieces.findIndex(({name}) => name === "turret");
	const row = units.id.findIndex((_, row) => turretOf(row) >= 0 && !units.carrier[row]);
	const onUnit = {x: units.x[row], z: units.z[row], zoom: 2};
	const picture = (camera, options) => (painter.draw(view, camera, options), canvas.toDataURL());
	const facts = {};

	const plain = picture(onUnit);
	facts["pick finds a unit"] = painter.pick(150, 100) === units.id[row] && painter.pick(-1e6, 0) === 0;
	painter.drawGhost(0, 0, onUnit);
	facts["a ghost shows"] = canvas.toDataURL() !== plain;
	facts["a selection shows"] = picture(onUnit, {selected: [units.id[row]]}) !== plain;
	view.pieces.matrix.set([0.6, 0, 0.8, 0, 1, 0, 0.8, 0, -0.6], 12 * (units.firstPiece[row] + turretOf(row)));
	facts["a turret turns"] = picture(onUnit) !== plain;

	const muzzles = effects.findLast((view) => view.effects.kind.includes(game.effectKinds.indexOf("muzzle")));
	const muzzle = muzzles.effects.kind.indexOf(game.effectKinds.indexOf("muzzle"));
	const onMuzzle = {x: muzzles.effects.x[muzzle], z: muzzles.effects.z[muzzle], zoom: 2};
	const [quiet, later] = [0, 41].map((age) => picture(onMuzzle, {tick: muzzles.tick + age}));
	painter.take(muzzles);
	const flashing = picture(onMuzzle, {tick: muzzles.tick});
	facts["an effect shows"] = flashing !== quiet;
	facts["an effect ends"] = picture(onMuzzle, {tick: muzzles.tick + 41}) === later;
	painter.take(muzzles);
	facts["a tick taken twice shows once"] = picture(onMuzzle, {tick: muzzles.tick}) === flashing;

	facts["each type has a portrait"] = game.units.every((_, type) => {
		const {data} = painter.portrait(type, 1).getContext("2d").getImageData(0, 0, 48, 48);
		return data.filter((byte, i) => i % 4 === 3 && byte === 255).length > 150;
	});
	return facts;
})()`

func TestPainter(t *testing.T) {
	browser.Find(t)
	withoutShapes := "../../testdata/released/66f3e87/showcase.rep"
	for _, path := range []string{showcase(t), withoutShapes} {
		p := open(t, serve(t, view.Options{}, path).url)
		facts := evaluate[map[string]bool](p, painterChecks)
		for _, fact := range slices.Sorted(maps.Keys(facts)) {
			if !facts[fact] {
				t.Errorf("with %s, it is not true that %s", path, fact)
			}
		}
	}
}
