package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

const (
	tileShift = 16 + 5 // sensors work in tiles of 32 wu
	minSight  = 5      // tiles
)

// sensorMaps is scratch space for one team's look at the map. What the team
// learns is kept in the units' Seen and Detected fields.
type sensorMaps struct {
	sight, radar, sonar, radarJam, sonarJam nav.Bitmap
}

func newSensorMaps(m *defs.Map) *sensorMaps {
	tiles := func() nav.Bitmap { return nav.NewBitmap((m.Width+1)/2, (m.Height+1)/2) }
	return &sensorMaps{tiles(), tiles(), tiles(), tiles(), tiles()}
}

func tileOf(at fixed.Vec2) nav.Cell {
	return nav.Cell{X: int32(at.X >> tileShift), Z: int32(at.Z >> tileShift)}
}

// updateSight lets the teams take turns to look, so each does about twice a second.
func (w *World) updateSight() { w.look(uint8(w.global.Tick % MaxSides)) }

func (w *World) look(team uint8) {
	var friends sideSet
	var foes int32
	for side, s := range w.setup.Sides {
		if s.Team == team {
			friends |= 1 << side
		} else {
			foes += w.census.units[side]
		}
	}
	if friends == 0 || foes == 0 {
		return
	}
	if w.sensed == nil {
		w.sensed = newSensorMaps(w.terrain.Map)
	}
	w.sweep(friends)
	m, bit, targeting := w.sensed, uint16(1)<<team, w.census.upgrades > 0 && w.upgraded(friends)
	for i := range w.units {
		u := w.actor(i)
		if friends.has(u.Side) {
			continue
		}
		tile, above := tileOf(u.at()), u.top() >= w.terrain.sea
		hidden := u.kind.Stealth || u.Carrier != 0
		radar := above && !hidden && m.radar.Get(tile) && !m.radarJam.Get(tile)
		silent := u.kind.Stealth && !u.kind.SonarFindsStealth || u.kind.SonarStealth || u.Carrier != 0
		sonar := u.Pos.Y <= w.terrain.sea && w.terrain.sea > 0 && !silent && m.sonar.Get(tile) && !m.sonarJam.Get(tile)
		seen := !u.Cloaked && (above || sonar) && lit(&m.sight, u)
		u.Seen = u.Seen&^bit | bit*uint16(flag(seen))
		u.Detected = u.Detected&^bit | bit*uint16(flag(radar || sonar))
		u.Tracked = u.Tracked&^bit | bit*uint16(flag(seen || sonar && !above || radar && targeting))
	}
}

// sweep fills the maps with what some sides' sensors cover, and what the others jam.
func (w *World) sweep(friends sideSet) {
	m := w.sensed
	for _, b := range []*nav.Bitmap{&m.sight, &m.radar, &m.sonar, &m.radarJam, &m.sonarJam} {
		b.Clear()
	}
	for i := range w.units {
		u := w.actor(i)
		if u.WorkLeft > 0 || u.Carrier != 0 {
			continue
		}
		k, tile := u.kind, tileOf(u.at())
		cover := func(b *nav.Bitmap, radius fixed.Num) {
			if radius > 0 && u.Stun == 0 && (u.Active || !k.OnOffable) {
				b.FillDisc(tile, int32(radius>>tileShift))
			}
		}
		if friends.has(u.Side) {
			m.sight.FillDisc(tile, max(int32(k.Sight>>tileShift), minSight))
			cover(&m.radar, k.Radar)
			cover(&m.sonar, k.Sonar)
		} else {
			cover(&m.radarJam, k.RadarJam)
			cover(&m.sonarJam, k.SonarJam)
		}
	}
}

// upgraded reports whether some sides can shoot at radar contacts.
func (w *World) upgraded(friends sideSet) bool {
	for i := range w.units {
		if u := w.actor(i); u.kind.TargetingUpgrade && friends.has(u.Side) &&
			u.able() && (u.Active || !u.kind.OnOffable) {
			return true
		}
	}
	return false
}

// lit reports whether any corner of a unit's box is in sight.
func lit(sight *nav.Bitmap, u actor) bool {
	nw, se := tileOf(u.at().Sub(u.kind.half)), tileOf(u.at().Add(u.kind.half))
	return sight.Get(nw) || sight.Get(se) || sight.Get(nav.Cell{X: nw.X, Z: se.Z}) ||
		sight.Get(nav.Cell{X: se.X, Z: nw.Z})
}

func (w *World) sees(side uint8, u actor) bool {
	return !w.hostile(side, u.Side) || u.Seen>>w.team(side)&1 != 0
}

// canTrack reports whether a side knows a unit's place well enough to shoot at it.
func (w *World) canTrack(side uint8, u actor) bool {
	return !w.hostile(side, u.Side) || u.Tracked>>w.team(side)&1 != 0
}
