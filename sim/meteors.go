package sim

import "github.com/kbot-replay/kbot-replay/fixed"

// dropMeteors runs the map's showers. Each has a middle of its own, and the first starts with the match.
func (w *World) dropMeteors() {
	m, g := &w.terrain.Meteors, &w.global
	if m.Weapon == "" {
		return
	}
	age := int32((g.Tick - 1) % uint32(m.Duration+m.Interval))
	if age == 0 {
		g.Shower.X = fixed.FromInt(g.WeatherRng.Draw(w.terrain.size.X.Floor()))
		g.Shower.Z = fixed.FromInt(g.WeatherRng.Draw(w.terrain.size.Z.Floor()))
	}
	if age > m.Duration || age%m.Gap != 0 {
		return
	}
	distance := fixed.FromInt(g.WeatherRng.Draw(m.Radius))
	heading := fixed.Angle(g.WeatherRng.Draw(fullTurn))
	if at := g.Shower.Add(fixed.Along(heading, distance)); w.terrain.contains(at) {
		w.explode(w.game.Weapon(m.Weapon), at.At(w.terrain.surface(at)))
	}
}
