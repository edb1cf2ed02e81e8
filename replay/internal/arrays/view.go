package arrays

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// none is a reference to no type.
const none = -1

// AppendView appends a view, for readView.
func AppendView(buf []byte, v *sim.View) []byte {
	m := &message{buf, len(buf)}
	var dead []sim.UnitView
	for _, e := range v.Effects {
		if e.Was != nil {
			dead = append(dead, *e.Was)
		}
	}
	var listed listedParts
	return m.finish(object{
		"tick": v.Tick, "side": v.Side, "over": v.Over, "winner": v.Winner,
		"windSpeed": v.WindSpeed, "windHeading": radians(v.WindHeading),

		"sides":      m.sides(v.Sides),
		"units":      m.units(v.Units, &listed),
		"dead":       m.units(dead, &listed),
		"pieces":     m.pieces(listed.pieces, v.Units, dead),
		"commands":   m.commands(listed.commands),
		"production": m.production(listed.batches),
		"blips":      m.blips(v.Blips),
		"shots":      m.shots(v.Shots),
		"features":   m.features(v.Features),
		"effects":    m.effects(v.Effects),
		"fog": object{
			"columns": v.Sight.Columns, "rows": v.Sight.Rows, "tileSize": sim.TileSize,
			"bits": object{"sight": m.tiles(&v.Sight), "radar": m.tiles(&v.Radar), "explored": m.tiles(&v.Explored)},
		},
	})
}

// listedParts is the lists of the units that have been written, end to end.
type listedParts struct {
	pieces   int // only counted, as there are many
	commands []sim.CommandView
	batches  []sim.BatchView
}

func (m *message) sides(sides []sim.SideView) object {
	t := newTable(m, sides)
	t.flags("allied", func(s *sim.SideView) bool { return s.Allied })
	t.flags("defeated", func(s *sim.SideView) bool { return s.Defeated })
	resource := func(name string, of func(*sim.SideView) *sim.Resource) {
		t.floats(name, func(s *sim.SideView) float32 { return float(of(s).Stock) })
		t.floats(name+"Storage", func(s *sim.SideView) float32 { return float(of(s).Storage) })
		t.floats(name+"Income", func(s *sim.SideView) float32 { return float(of(s).Income) })
		t.floats(name+"Use", func(s *sim.SideView) float32 { return float(of(s).Demand) })
	}
	resource("metal", func(s *sim.SideView) *sim.Resource { return &s.Metal })
	resource("energy", func(s *sim.SideView) *sim.Resource { return &s.Energy })
	return t.columns
}

func (m *message) units(units []sim.UnitView, listed *listedParts) object {
	t := newTable(m, units)
	t.ids("id", func(u *sim.UnitView) uint32 { return u.ID })
	t.ints("type", func(u *sim.UnitView) int { return u.Type.Index })
	t.ints("side", func(u *sim.UnitView) int { return int(u.Side) })
	t.vectors("x", "y", "z", func(u *sim.UnitView) *fixed.Vec3 { return &u.Pos })
	t.floats("heading", func(u *sim.UnitView) float32 { return radians(u.Heading) })
	t.ints("health", func(u *sim.UnitView) int { return int(u.Health) })
	t.floats("built", func(u *sim.UnitView) float32 { return float(u.Built) })
	t.ids("carrier", func(u *sim.UnitView) uint32 { return u.Carrier })
	t.ids("job", func(u *sim.UnitView) uint32 { return u.Job })
	t.flags("airborne", func(u *sim.UnitView) bool { return u.Airborne })
	t.flags("active", func(u *sim.UnitView) bool { return u.Active })
	t.flags("stunned", func(u *sim.UnitView) bool { return u.Stunned })
	t.flags("cloaked", func(u *sim.UnitView) bool { return u.Cloaked })
	t.flags("stowed", func(u *sim.UnitView) bool { return u.Stowed })
	t.ints("moveMode", func(u *sim.UnitView) int { return int(u.MoveMode) })
	t.ints("fireMode", func(u *sim.UnitView) int { return int(u.FireMode) })
	t.ints("rounds", func(u *sim.UnitView) int { return int(u.Rounds) })
	t.ints("firstPiece", func(u *sim.UnitView) int {
		listed.pieces += len(u.Pieces)
		return listed.pieces - len(u.Pieces)
	})
	t.ints("firstCommand", func(u *sim.UnitView) int { return join(&listed.commands, u.Commands) })
	t.ints("commandCount", func(u *sim.UnitView) int { return len(u.Commands) })
	t.ints("firstBatch", func(u *sim.UnitView) int { return join(&listed.batches, u.Production) })
	t.ints("batchCount", func(u *sim.UnitView) int { return len(u.Production) })
	return t.columns
}

// join appends items to a list, and returns where they start.
func join[T any](list *[]T, items []T) int {
	*list = append(*list, items...)
	return len(*list) - len(items)
}

// pieces writes those of some lists of units, which have so many in all.
func (m *message) pieces(count int, lists ...[]sim.UnitView) object {
	const numbers, vectorBytes = 12, 3 * wordBytes
	all := func(yield func(*sim.PieceView) bool) {
		for _, units := range lists {
			for i := range units {
				for j := range units[i].Pieces {
					yield(&units[i].Pieces[j])
				}
			}
		}
	}
	matrix, room := m.add("Float32Array", numbers*count, wordBytes)
	put := func(v *fixed.Vec3) {
		binary.LittleEndian.PutUint32(room, math.Float32bits(float(v.X)))
		binary.LittleEndian.PutUint32(room[wordBytes:], math.Float32bits(float(v.Y)))
		binary.LittleEndian.PutUint32(room[2*wordBytes:], math.Float32bits(float(v.Z)))
		room = room[vectorBytes:]
	}
	for p := range all {
		put(&p.Right)
		put(&p.Up)
		put(&p.Forward)
		put(&p.Pos)
	}
	hidden, room := m.add("Int32Array", count, wordBytes)
	for p := range all {
		room[0], room = byte(flag(p.Hidden)), room[wordBytes:]
	}
	return object{"length": count, "matrix": matrix, "hidden": hidden}
}

func (m *message) commands(commands []sim.CommandView) object {
	t := newTable(m, commands)
	unlessLost := func(c *sim.CommandView, n fixed.Num) float32 {
		if c.Lost {
			return float32(math.NaN())
		}
		return float(n)
	}
	t.ints("kind", func(c *sim.CommandView) int { return int(c.Kind) })
	t.floats("x", func(c *sim.CommandView) float32 { return unlessLost(c, c.At.X) })
	t.floats("z", func(c *sim.CommandView) float32 { return unlessLost(c, c.At.Z) })
	t.ids("target", func(c *sim.CommandView) uint32 { return c.Target })
	t.ints("product", func(c *sim.CommandView) int { return indexOfUnit(c.Product) })
	t.flags("auto", func(c *sim.CommandView) bool { return c.Auto })
	return t.columns
}

func indexOfUnit(t *defs.Unit) int {
	if t == nil {
		return none
	}
	return t.Index
}

func (m *message) production(batches []sim.BatchView) object {
	t := newTable(m, batches)
	t.ints("type", func(b *sim.BatchView) int { return b.Type.Index })
	t.ints("count", func(b *sim.BatchView) int { return int(b.Count) })
	return t.columns
}

func (m *message) blips(blips []sim.Blip) object {
	t := newTable(m, blips)
	t.ids("id", func(b *sim.Blip) uint32 { return b.ID })
	t.ints("side", func(b *sim.Blip) int { return int(b.Side) })
	t.floats("x", func(b *sim.Blip) float32 { return float(b.At.X) })
	t.floats("z", func(b *sim.Blip) float32 { return float(b.At.Z) })
	return t.columns
}

func (m *message) shots(shots []sim.Shot) object {
	t := newTable(m, shots)
	t.ids("id", func(s *sim.Shot) uint32 { return s.ID })
	t.ints("weapon", func(s *sim.Shot) int { return s.Weapon.Index })
	t.vectors("x", "y", "z", func(s *sim.Shot) *fixed.Vec3 { return &s.Pos })
	t.vectors("velX", "velY", "velZ", func(s *sim.Shot) *fixed.Vec3 { return &s.Vel })
	return t.columns
}

func (m *message) features(features []sim.FeatureView) object {
	t := newTable(m, features)
	t.ids("id", func(f *sim.FeatureView) uint32 { return f.ID })
	t.ints("type", func(f *sim.FeatureView) int { return f.Type.Index })
	t.ints("remains", func(f *sim.FeatureView) int { return indexOfUnit(f.Remains) })
	t.vectors("x", "y", "z", func(f *sim.FeatureView) *fixed.Vec3 { return &f.Pos })
	t.flags("burning", func(f *sim.FeatureView) bool { return f.Burning })
	return t.columns
}

func (m *message) effects(effects []sim.Effect) object {
	t := newTable(m, effects)
	t.ints("kind", func(e *sim.Effect) int { return int(e.Kind) })
	t.vectors("x", "y", "z", func(e *sim.Effect) *fixed.Vec3 { return &e.At })
	t.vectors("toX", "toY", "toZ", func(e *sim.Effect) *fixed.Vec3 { return &e.To })
	t.ids("unit", func(e *sim.Effect) uint32 { return e.Unit })
	t.ids("shot", func(e *sim.Effect) uint32 { return e.Shot })
	t.ints("piece", func(e *sim.Effect) int { return e.Piece })
	t.ints("weapon", func(e *sim.Effect) int {
		if e.Weapon == nil {
			return none
		}
		return e.Weapon.Index
	})
	deaths, sounds := 0, []string{}
	t.ints("value", func(e *sim.Effect) int {
		switch e.Kind {
		case sim.Death:
			deaths++
			return deaths - 1
		case sim.Sound:
			if !slices.Contains(sounds, e.Sound) {
				sounds = append(sounds, e.Sound)
			}
			return slices.Index(sounds, e.Sound)
		}
		return int(e.Value)
	})
	t.columns["sounds"] = sounds
	return t.columns
}

func (m *message) tiles(t *sim.Tiles) array {
	return m.words("Uint32Array", len(t.Bits), func(i int) uint32 { return t.Bits[i] })
}
