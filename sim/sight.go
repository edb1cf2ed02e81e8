package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// Sensors work in tiles of 32 wu.
const (
	tileCells = 2
	tileWU    = tileCells * cellWU
	tileShift = cellShift + 1 // turns a fixed.Num into tiles
	minSight  = 5             // tiles
)

// sensorMaps is scratch space for one team's look at the map. What the team
// learns is kept in the units' Seen and Detected fields, and in its explored strips.
type sensorMaps struct {
	sight, airSight, radar, sonar, radarJam, sonarJam nav.Bitmap

	skyline     *skyline // nil unless terrain blocks sight
	hasAirSight bool     // aircraft in flight are looked for in airSight
}

// newSensorMaps leaves the maps that the match has no use for without cells.
func (w *World) newSensorMaps() *sensorMaps {
	tiles := func(needed bool) nav.Bitmap {
		if !needed {
			return nav.Bitmap{}
		}
		return nav.NewBitmap(w.terrain.tiles().W, w.terrain.tiles().H)
	}
	blocked := w.setup.Sight == TerrainSight || w.setup.Sight == "" && w.rules.RecoilSight
	war := w.enemies[0] != 0
	m := &sensorMaps{
		sight: tiles(true), radar: tiles(war), sonar: tiles(war), radarJam: tiles(war), sonarJam: tiles(war),
		hasAirSight: war && (blocked || w.rules.RecoilSight),
	}
	m.airSight = tiles(m.hasAirSight)
	if blocked {
		m.skyline = newSkyline(w.terrain)
	}
	return m
}

func (t *terrain) tiles() nav.Rect {
	return nav.Rect{W: (t.Width + 1) / tileCells, H: (t.Height + 1) / tileCells}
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
	if friends == 0 || foes == 0 && !w.explores() {
		return
	}
	w.sweep(friends)
	if w.explores() {
		w.explore(team, &w.sensed.sight)
	}
	if foes > 0 {
		w.spot(team, friends)
	}
}

// spot notes what a team's sweep shows of each enemy unit.
func (w *World) spot(team uint8, friends sideSet) {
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
		seen := !u.Cloaked && (above || sonar) && lit(m.sightOf(u), u)
		u.Seen = u.Seen&^bit | bit*uint16(flag(seen))
		u.Detected = u.Detected&^bit | bit*uint16(flag(radar || sonar))
		u.Tracked = u.Tracked&^bit | bit*uint16(flag(seen || sonar && !above || radar && targeting))
	}
}

// sweep fills the maps with what some sides' sensors cover, and what the others jam.
func (w *World) sweep(friends sideSet) {
	if w.sensed == nil {
		w.sensed = w.newSensorMaps()
	}
	m := w.sensed
	for _, b := range []*nav.Bitmap{&m.sight, &m.airSight, &m.radar, &m.sonar, &m.radarJam, &m.sonarJam} {
		b.Clear()
	}
	for i := range w.units {
		u := w.actor(i)
		if u.WorkLeft > 0 || u.Carrier != 0 {
			continue
		}
		k, tile := u.kind, tileOf(u.at())
		cover := func(b *nav.Bitmap, radius fixed.Num) {
			if radius > 0 && u.sensing() {
				b.FillDisc(tile, int32(radius>>tileShift))
			}
		}
		if !friends.has(u.Side) {
			cover(&m.radarJam, k.RadarJam)
			cover(&m.sonarJam, k.SonarJam)
			continue
		}
		cover(&m.sonar, k.Sonar)
		if m.skyline == nil {
			m.sight.FillDisc(tile, sightTiles(k.Sight))
			cover(&m.radar, k.Radar)
		} else {
			w.lookOverTerrain(u)
		}
		if m.hasAirSight {
			m.airSight.FillDisc(tile, w.airSightTiles(k))
		}
	}
}

// sensing reports whether a unit's radar, sonar and jammers are on.
func (u actor) sensing() bool { return u.Stun == 0 && (u.Active || !u.kind.OnOffable) }

func sightTiles(sight fixed.Num) int32 { return max(int32(sight>>tileShift), minSight) }

func (w *World) airSightTiles(k *kind) int32 {
	if w.rules.RecoilSight {
		return sightTiles(k.Eyes.AirSight)
	}
	return sightTiles(k.Sight)
}

// lookOverTerrain adds a unit's sight and radar where terrain blocks. In the original it blocks only sight.
func (w *World) lookOverTerrain(u actor) {
	m, k, tile := w.sensed, u.kind, tileOf(u.at())
	sightEye, radarEye := 2*u.ID, 2*u.ID+1
	height := u.top()
	if w.rules.RecoilSight {
		height = u.middle().Y + k.Eyes.SightHeight
	}
	m.skyline.light(&m.sight, m.skyline.viewFrom(tile, height, sightTiles(k.Sight)), sightEye)
	switch radius := int32(k.Radar >> tileShift); {
	case k.Radar == 0 || !u.sensing() || w.enemies[u.Side] == 0:
	case w.rules.RecoilSight:
		m.skyline.light(&m.radar, m.skyline.viewFrom(tile, u.middle().Y+k.Eyes.RadarHeight, radius), radarEye)
	default:
		m.radar.FillDisc(tile, radius)
	}
}

// sightOf returns the map in which a unit may be seen.
func (m *sensorMaps) sightOf(u actor) *nav.Bitmap {
	if u.Airborne && m.hasAirSight {
		return &m.airSight
	}
	return &m.sight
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
	return !w.hostile(side, u.Side) || u.Tracked>>w.team(side)&1 != 0 || w.rules.RecoilGunnery && w.isBlip(side, u)
}

// isBlip reports whether a side knows of an enemy only roughly, from radar or sonar.
func (w *World) isBlip(side uint8, u actor) bool { return (u.Detected&^u.Tracked)>>w.team(side)&1 != 0 }
