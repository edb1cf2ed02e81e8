package arrays

import (
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// none is a reference to no type.
const none = -1

// AppendView appends a view, for readView.
func AppendView(buf []byte, v *sim.View) []byte {
	m := &message{buf, len(buf)}
	var dead []sim.UnitView
	for i := range v.Effects {
		if was := v.Effects[i].Was; was != nil {
			dead = append(dead, *was)
		}
	}
	var listed partCounts
	return m.finish(object{
		"tick": v.Tick, "side": v.Side, "over": v.Over, "winner": v.Winner,
		"windSpeed": v.WindSpeed, "windHeading": radians(v.WindHeading),

		"sides":      addTable(m, v.Sides, sideRowOf),
		"units":      addTable(m, v.Units, listed.unitRowOf),
		"dead":       addTable(m, dead, listed.unitRowOf),
		"pieces":     m.addPieces(v.Units, dead),
		"commands":   m.addCommands(v.Units),
		"production": m.addProduction(v.Units),
		"blips":      addTable(m, v.Blips, blipRowOf),
		"shots":      addTable(m, v.Shots, shotRowOf),
		"features":   addTable(m, v.Features, featureRowOf),
		"effects":    m.addEffects(v.Effects),
		"fog": object{
			"columns": v.Sight.Columns, "rows": v.Sight.Rows, "tileSize": sim.TileSize,
			"bits": object{
				"sight": addArray(m, v.Sight.Bits), "radar": addArray(m, v.Radar.Bits),
				"explored": addArray(m, v.Explored.Bits),
			},
		},
	})
}

type sideRow struct {
	Allied, Defeated                               int32
	Metal, MetalStorage, MetalIncome, MetalUse     float32
	Energy, EnergyStorage, EnergyIncome, EnergyUse float32
}

func sideRowOf(s *sim.SideView) sideRow {
	return sideRow{
		flag(s.Allied), flag(s.Defeated),
		float(s.Metal.Stock), float(s.Metal.Storage), float(s.Metal.Income), float(s.Metal.Demand),
		float(s.Energy.Stock), float(s.Energy.Storage), float(s.Energy.Income), float(s.Energy.Demand),
	}
}

type unitRow struct {
	ID, Carrier, Job                           uint32
	Type, Side, Health                         int32
	X, Y, Z, Heading, Built                    float32
	Airborne, Active, Stunned, Cloaked, Stowed int32
	MoveMode, FireMode, Rounds                 int32

	FirstPiece, FirstCommand, CommandCount, FirstBatch, BatchCount int32
}

// partCounts is how many rows the units so far have in other tables.
type partCounts struct{ pieces, commands, batches int32 }

func (listed *partCounts) unitRowOf(u *sim.UnitView) unitRow {
	row := unitRow{
		ID: u.ID, Carrier: u.Carrier, Job: u.Job, Type: int32(u.Type.Index), Side: int32(u.Side), Health: u.Health,
		X: float(u.Pos.X), Y: float(u.Pos.Y), Z: float(u.Pos.Z), Heading: radians(u.Heading), Built: float(u.Built),
		Airborne: flag(u.Airborne), Active: flag(u.Active), Stunned: flag(u.Stunned),
		Cloaked: flag(u.Cloaked), Stowed: flag(u.Stowed),
		MoveMode: int32(u.MoveMode), FireMode: int32(u.FireMode), Rounds: u.Rounds,
		FirstPiece: listed.pieces, FirstCommand: listed.commands, CommandCount: int32(len(u.Commands)),
		FirstBatch: listed.batches, BatchCount: int32(len(u.Production)),
	}
	listed.pieces += int32(len(u.Pieces))
	listed.commands += row.CommandCount
	listed.batches += row.BatchCount
	return row
}

type pieceRow struct {
	Matrix [12]float32
	Hidden int32
}

func (m *message) addPieces(lists ...[]sim.UnitView) object {
	t := newTable[pieceRow](m)
	for _, units := range lists {
		for i := range units {
			for j := range units[i].Pieces {
				p := &units[i].Pieces[j]
				t.add(pieceRow{Hidden: flag(p.Hidden), Matrix: [...]float32{
					float(p.Right.X), float(p.Right.Y), float(p.Right.Z),
					float(p.Up.X), float(p.Up.Y), float(p.Up.Z),
					float(p.Forward.X), float(p.Forward.Y), float(p.Forward.Z),
					float(p.Pos.X), float(p.Pos.Y), float(p.Pos.Z),
				}})
			}
		}
	}
	return t.finish()
}

type commandRow struct {
	Kind, Product, Auto int32
	Target              uint32
	X, Z                float32
}

func (m *message) addCommands(units []sim.UnitView) object {
	t := newTable[commandRow](m)
	for i := range units {
		for _, c := range units[i].Commands {
			row := commandRow{
				int32(c.Kind), indexOfUnit(c.Product), flag(c.Auto), c.Target, float(c.At.X), float(c.At.Z),
			}
			if c.Lost {
				row.X, row.Z = float32(math.NaN()), float32(math.NaN())
			}
			t.add(row)
		}
	}
	return t.finish()
}

func indexOfUnit(t *defs.Unit) int32 {
	if t == nil {
		return none
	}
	return int32(t.Index)
}

type batchRow struct{ Type, Count int32 }

func (m *message) addProduction(units []sim.UnitView) object {
	t := newTable[batchRow](m)
	for i := range units {
		for _, b := range units[i].Production {
			t.add(batchRow{indexOfUnit(b.Type), int32(b.Count)})
		}
	}
	return t.finish()
}

type blipRow struct {
	ID   uint32
	Side int32
	X, Z float32
}

func blipRowOf(b *sim.Blip) blipRow {
	return blipRow{b.ID, int32(b.Side), float(b.At.X), float(b.At.Z)}
}

type shotRow struct {
	ID                        uint32
	Weapon                    int32
	X, Y, Z, VelX, VelY, VelZ float32
}

func shotRowOf(s *sim.Shot) shotRow {
	return shotRow{
		s.ID, int32(s.Weapon.Index),
		float(s.Pos.X), float(s.Pos.Y), float(s.Pos.Z), float(s.Vel.X), float(s.Vel.Y), float(s.Vel.Z),
	}
}

type featureRow struct {
	ID                     uint32
	Type, Remains, Burning int32
	X, Y, Z                float32
}

func featureRowOf(f *sim.FeatureView) featureRow {
	return featureRow{
		f.ID, int32(f.Type.Index), indexOfUnit(f.Remains), flag(f.Burning),
		float(f.Pos.X), float(f.Pos.Y), float(f.Pos.Z),
	}
}

type effectRow struct {
	Kind, Weapon, Piece, Value int32
	Unit, Shot                 uint32
	X, Y, Z, ToX, ToY, ToZ     float32
}

func (m *message) addEffects(effects []sim.Effect) object {
	deaths, sounds := int32(0), []string{}
	added := addTable(m, effects, func(e *sim.Effect) effectRow {
		row := effectRow{
			int32(e.Kind), none, int32(e.Piece), e.Value, e.Unit, e.Shot,
			float(e.At.X), float(e.At.Y), float(e.At.Z), float(e.To.X), float(e.To.Y), float(e.To.Z),
		}
		if e.Weapon != nil {
			row.Weapon = int32(e.Weapon.Index)
		}
		switch e.Kind {
		case sim.Death:
			row.Value = deaths
			deaths++
		case sim.Sound:
			if !slices.Contains(sounds, e.Sound) {
				sounds = append(sounds, e.Sound)
			}
			row.Value = int32(slices.Index(sounds, e.Sound))
		}
		return row
	})
	added["sounds"] = sounds
	return added
}
