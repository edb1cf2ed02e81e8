package kbot

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// KeepsStates returns an error unless two values of Header.Game give each
// type the same number.
func (Driver) KeepsStates(old, game []byte) error {
	a, _, err := decodeGame(old)
	if err != nil {
		return err
	}
	b, _, err := decodeGame(game)
	if err != nil {
		return err
	}
	sameUnit := func(p, q *defs.Unit) bool { return p.Name == q.Name }
	sameWeapon := func(p, q *defs.Weapon) bool { return p.Name == q.Name }
	sameFeature := func(p, q *defs.Feature) bool { return p.Name == q.Name }
	if slices.EqualFunc(a.Units, b.Units, sameUnit) &&
		slices.EqualFunc(a.Weapons, b.Weapons, sameWeapon) &&
		slices.EqualFunc(a.Features, b.Features, sameFeature) {
		return nil
	}
	return errors.New("the replay goes on from a stored state, in which types are numbered, " +
		"so the game data must not add, drop or rename a unit, weapon or feature")
}
