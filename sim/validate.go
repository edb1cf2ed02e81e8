package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// validate checks what a tick relies on and the schema cannot express: indexes
// into the game's definitions, positions, and the shape of each unit's lists.
// Any other value of any field is harmless.
func (w *World) validate(t *tables) error {
	if err := w.validateGlobal(t); err != nil {
		return err
	}
	for i := range t.units {
		if err := w.validateUnit(t, i); err != nil {
			return fmt.Errorf("unit[%d]: %w", t.units[i].ID, err)
		}
	}
	for i := range t.projectiles {
		p := &t.projectiles[i]
		switch {
		case p.ID == 0 || p.ID >= t.global.NextProjectile:
			return fmt.Errorf("projectile[%d]: ids run from 1 to below nextProjectile", p.ID)
		case int(p.Weapon) >= len(w.game.Weapons) || int(p.Side) >= len(t.sides):
			return fmt.Errorf("projectile[%d]: the match has no weapon %d or no side %d", p.ID, p.Weapon, p.Side)
		}
	}
	for _, f := range t.faults {
		if f.ID/faultsPerType >= uint32(len(w.kinds)) {
			return fmt.Errorf("fault[%d]: the game has no unit type %d", f.ID, f.ID/faultsPerType)
		}
	}
	return w.validateFeatures(t)
}

func (w *World) validateGlobal(t *tables) error {
	g := &t.global
	switch n := len(t.sides); {
	case !g.ScriptRng.Valid() || !g.CombatRng.Valid() || !g.WeatherRng.Valid():
		return errors.New("world[0]: the state of a random stream must be from 1 to 2^31-2")
	case g.NextUnit == 0 || g.NextProjectile == 0 || g.NextFeature == 0:
		return errors.New("world[0]: ids start at 1")
	case n != len(w.setup.Sides) || int(t.sides[n-1].ID) != n-1:
		return fmt.Errorf("table side: want the ids 0 to %d", len(w.setup.Sides)-1)
	case len(t.units) > MaxUnits || len(t.projectiles) > maxProjectiles || len(t.features) > maxFeatures:
		return fmt.Errorf("the limits are %d units, %d projectiles and %d features",
			MaxUnits, maxProjectiles, maxFeatures)
	}
	return nil
}

func (w *World) validateUnit(t *tables, i int) error {
	u := &t.units[i]
	switch {
	case u.ID == 0 || u.ID >= t.global.NextUnit:
		return errors.New("ids run from 1 to below nextUnit")
	case int(u.Type) >= len(w.kinds) || int(u.Side) >= len(t.sides):
		return fmt.Errorf("the match has no unit type %d or no side %d", u.Type, u.Side)
	case !w.terrain.contains(u.Pos.Flat()):
		return fmt.Errorf("position %s, %s is off the map", u.Pos.X, u.Pos.Z)
	}
	k := &w.kinds[u.Type]
	switch {
	case u.WorkLeft < 0 || u.WorkLeft > k.BuildTime:
		return fmt.Errorf("workLeft is %d; want 0 to %d", u.WorkLeft, k.BuildTime)
	case u.Airborne && !k.flies:
		return fmt.Errorf("a %s cannot be airborne", k.Name)
	case !t.weapons.numbered(i, len(k.mounts)):
		return fmt.Errorf("a %s has %d weapon rows", k.Name, len(k.mounts))
	case !t.conditions.numbered(i, int(flag(w.rules.RecoilDamage))),
		!t.guns.numbered(i, len(k.mounts)*int(flag(w.rules.RecoilGunnery))):
		return errors.New("its condition or gun rows are not those that the rules give it")
	case !t.commands.listed(i, maxQueue) || !t.batches.listed(i, maxQueue) || !t.passengers.listed(i, maxPassengers) ||
		!t.waypoints.listed(i, maxWaypoints) || !t.accounts.numbered(i, 0) && !t.accounts.numbered(i, resources):
		return errors.New("its command, production, cargo, route or account rows are too many or misnumbered")
	}
	for _, c := range t.commands.Of(i) {
		if c.Task == taskBuild && int(c.Detail) >= len(w.kinds) {
			return fmt.Errorf("it is to build type %d, which the game does not have", c.Detail)
		}
	}
	for _, b := range t.batches.Of(i) {
		if int(b.Type) >= len(w.kinds) || b.Count == 0 {
			return fmt.Errorf("it cannot produce %d of type %d", b.Count, b.Type)
		}
	}
	var m cob.Memory
	t.recall(&m, i)
	return k.Script.ValidateSorted(&m)
}

func (w *World) validateFeatures(t *tables) error {
	// The ground's origin only ever has rows that have passed here.
	if n := len(t.features); n == 0 || w.origin.hasRows(t.features) && t.features[n-1].ID < t.global.NextFeature {
		return nil
	}
	placed := slices.EqualFunc(t.features, w.origin.features, samePlacing)
	if !placed {
		if w.covered == nil {
			w.covered = new(nav.NewBitmap(w.terrain.Width, w.terrain.Height))
		}
		w.covered.Clear()
	}
	for i := range t.features {
		f := &t.features[i]
		switch {
		case f.ID == 0 || f.ID >= t.global.NextFeature:
			return fmt.Errorf("feature[%d]: ids run from 1 to below nextFeature", f.ID)
		case int(f.Type) >= len(w.game.Features) || int(f.Remains) > len(w.kinds):
			return fmt.Errorf("feature[%d]: the game has no feature type %d or no unit type %d",
				f.ID, f.Type, int(f.Remains)-1)
		case !placed && !w.cover(w.featureArea(f)):
			return fmt.Errorf("feature[%d]: it is off the map or overlaps another", f.ID)
		}
	}
	return nil
}

// cover marks an area in w.covered, unless it is off the map or some of it is marked.
func (w *World) cover(area nav.Rect) bool {
	if w.terrain.clip(area) != area || w.covered.Any(area) {
		return false
	}
	for c := range area.Cells {
		w.covered.Set(c, true)
	}
	return true
}
