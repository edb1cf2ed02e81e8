package sim

import "github.com/kbot-replay/kbot-replay/fixed"

// fullWind is the speed at which a wind generator gives its all.
const fullWind = 5000

// changeWeather draws a new wind every 5 to 14 seconds.
func (w *World) changeWeather() {
	g, t := &w.global, w.terrain
	if g.Tick <= g.WindDeadline {
		return
	}
	g.WindDeadline = g.Tick + TicksPerSecond*uint32(5+g.WeatherRng.Draw(10))
	g.WindSpeed = t.MinWind + g.WeatherRng.Draw(t.MaxWind-t.MinWind)
	if g.WindSpeed != 0 {
		g.WindHeading = fixed.Angle(g.WeatherRng.Draw(1 << 16))
	}
	for i := range w.units {
		if u := w.actor(i); u.kind.WindGenerator > 0 && u.WorkLeft == 0 {
			w.tellWind(u)
		}
	}
}

func (w *World) tellWind(u actor) {
	w.start(u, u.kind.callIns[setDirection], w.scriptAngle(w.global.WindHeading-u.Heading))
	w.start(u, u.kind.callIns[setSpeed], w.global.WindSpeed*16)
}

// drift returns how far the wind carries a falling shot in a tick.
func (w *World) drift() fixed.Vec2 {
	along := fixed.Along(w.global.WindHeading, fixed.Num(w.global.WindSpeed))
	return along.Add(along)
}
