package sim

import (
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
)

const (
	windSpin = 16 // what the speed is multiplied by for a script's SetSpeed

	leastWindSeconds = 5  // for which a wind holds
	moreWindSeconds  = 10 // of which a random number is added
)

func (w *World) changeWeather() {
	w.changeWind()
	w.dropMeteors()
}

// changeWind draws a new wind when the last has had its time.
func (w *World) changeWind() {
	g, t := &w.global, w.terrain
	if g.Tick <= g.WindDeadline {
		return
	}
	g.WindDeadline = g.Tick + TicksPerSecond*uint32(leastWindSeconds+g.WeatherRng.Draw(moreWindSeconds))
	g.WindSpeed = t.MinWind + g.WeatherRng.Draw(t.MaxWind-t.MinWind)
	if g.WindSpeed != 0 {
		g.WindHeading = fixed.Angle(g.WeatherRng.Draw(fullTurn))
	}
	for i := range w.units {
		if u := w.actor(i); u.kind.WindGenerator > 0 && u.WorkLeft == 0 {
			w.tellWind(u)
		}
	}
}

func (w *World) tellWind(u actor) {
	w.start(u, u.kind.callIns[callin.SetDirection], w.scriptAngle(w.global.WindHeading-u.Heading))
	w.start(u, u.kind.callIns[callin.SetSpeed], w.global.WindSpeed*windSpin)
}

// drift returns how far the wind carries a falling shot in a tick.
func (w *World) drift() fixed.Vec2 {
	along := fixed.Along(w.global.WindHeading, fixed.Num(w.global.WindSpeed))
	return along.Add(along)
}
