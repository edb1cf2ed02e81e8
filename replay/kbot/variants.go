package kbot

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Variants returns two other matches that take the same orders, with which why looks for state that
// outlives a match. In the first, every unit has its id and its place, on higher ground with other
// metal. The second has another seed, and gives the ids to the starting units from last to first.
func (Driver) Variants(h *replay.Header) ([]*replay.Header, error) {
	setup, err := Setup(h)
	if err != nil {
		return nil, err
	}
	game, terrain, err := decodeGame(h.Game)
	if err != nil {
		return nil, err
	}
	for i := range terrain.Metal {
		terrain.Metal[i]++
		terrain.Heights[i] = min(terrain.Heights[i], math.MaxUint8-1) + 1
	}
	terrain.SeaLevel = min(terrain.SeaLevel+1, math.MaxUint8)
	otherGround, otherStart := *h, *h
	otherGround.Game = joinGame(game, terrain.Encode())

	setup.Seed++
	slices.Reverse(setup.Units)
	otherStart.Setup, err = json.Marshal(setup)
	return []*replay.Header{&otherGround, &otherStart}, err
}
