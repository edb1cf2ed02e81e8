package arrays

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// AppendGame appends what never changes in a world, for readGame.
func AppendGame(buf []byte, w *sim.World) []byte {
	m, game := &message{buf, len(buf)}, w.Game()
	var teams []int
	for side := range uint8(w.Sides()) {
		teams = append(teams, int(w.Side(side).Team))
	}
	commandKinds := map[int]string{}
	for _, kind := range order.Kinds() {
		commandKinds[int(kind)] = kind.String()
	}
	var effectKinds []string
	for kind := range sim.EffectKinds {
		effectKinds = append(effectKinds, kind.String())
	}
	return m.finish(object{
		"teams": teams, "commandKinds": commandKinds, "effectKinds": effectKinds,
		"units": each(game.Units, unitType), "weapons": each(game.Weapons, weaponType),
		"features": each(game.Features, featureType), "map": m.ground(w.Map()),
	})
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func unitType(u *defs.Unit) object {
	return object{
		"name": u.Name, "title": u.Title, "health": u.Health,
		"width": u.Class.FootprintX * defs.CellSize, "depth": u.Class.FootprintZ * defs.CellSize,
		"metalCost": float(u.MetalCost), "energyCost": float(u.EnergyCost),
		"mobile": u.Mobile, "flies": u.Mobile && u.CanFly, "armed": slices.ContainsFunc(u.Mounts, defs.Mount.Shoots),
		"factory": u.Factory, "commander": u.Commander,
		"menu": each(u.Menu, indexOfUnit), "pieces": each(u.Model.Pieces, pieceType),
	}
}

func pieceType(p defs.Piece) object {
	numbers := func(v fixed.Vec3) [3]float32 { return [3]float32{float(v.X), float(v.Y), float(v.Z)} }
	return object{
		"name": p.Name, "parent": p.Parent,
		"offset": numbers(p.Offset), "center": numbers(p.Shape.Middle), "size": numbers(p.Shape.Size),
		"cuts": each(p.Shape.Cuts[:], func(cut uint8) float32 { return float32(cut) / defs.FullCut }),
	}
}

var flights = [...]string{
	defs.Straight: "straight", defs.Propelled: "propelled", defs.Ballistic: "ballistic",
	defs.Falling: "falling", defs.Instant: "instant",
}

func weaponType(w *defs.Weapon) object {
	return object{
		"name": w.Name, "flight": flights[w.Flight], "radius": float(w.AreaOfEffect / 2), "damage": float(w.Damage),
		"laser": w.Beam, "paralyzer": w.Paralyzer,
	}
}

func featureType(f *defs.Feature) object {
	return object{
		"name": f.Name, "width": f.FootprintX * defs.CellSize, "depth": f.FootprintZ * defs.CellSize,
		"height": float(f.Height), "flammable": f.Flammable, "reclaimable": f.Reclaimable, "geothermal": f.Geothermal,
	}
}

func (m *message) ground(g *defs.Map) object {
	layer := func(cells []uint8) object { // a map may leave a layer out
		return addArray(m, slices.Concat(cells, make([]uint8, len(g.Heights)-len(cells))))
	}
	return object{
		"columns": g.Width, "rows": g.Height, "cellSize": defs.CellSize, "seaLevel": g.SeaLevel,
		"heights": layer(g.Heights), "metal": layer(g.Metal),
		"voids": layer(each(g.Void, func(void bool) uint8 { return uint8(flag(void)) })),
	}
}
