package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Setup is how a match starts.
type Setup struct {
	Seed      uint32      `json:"seed"`
	Sides     []Side      `json:"sides"`
	Units     []Placement `json:"units,omitempty"`     // they get the ids from 1, in order
	UnitLimit int32       `json:"unitLimit,omitempty"` // for each side; 0 leaves only MaxUnits
	Victory   Victory     `json:"victory,omitempty"`   // without one the match never ends
	Sight     Sight       `json:"sight,omitempty"`     // without one, it is as in the game's own engine
	Mapped    bool        `json:"mapped,omitempty"`    // all ground is explored from the start
}

// Side is one player's start.
type Side struct {
	Team   uint8 `json:"team"` // sides of one team are allies; below MaxSides
	Metal  int32 `json:"metal"`
	Energy int32 `json:"energy"`

	Difficulty Difficulty `json:"difficulty,omitempty"` // of the bot that plays it; without one, Hard
}

// Difficulty is how strong a bot is. As in the original, it only scales the side's income.
type Difficulty string

// The difficulties.
const (
	Easy   Difficulty = "easy"   // half of its income
	Medium Difficulty = "medium" // 70%
	Hard   Difficulty = "hard"   // all of it
)

// Difficulties lists them, from the easiest.
func Difficulties() []Difficulty { return []Difficulty{Easy, Medium, Hard} }

// scale returns what a side gets of its income.
func (d Difficulty) scale(income fixed.Wide) fixed.Wide {
	const easy, medium = 50, 70
	switch d {
	case Easy:
		return share(income, easy, percent)
	case Medium:
		return share(income, medium, percent)
	}
	return income
}

// Sight says whether terrain hides what is behind it. By default it does so only in a Spring mod.
type Sight string

// The kinds of sight.
const (
	CircularSight Sight = "circular"
	TerrainSight  Sight = "terrain"
)

// Sights lists the kinds of sight.
func Sights() []Sight { return []Sight{CircularSight, TerrainSight} }

// Placement is a finished unit that stands on the map at tick 0.
type Placement struct {
	Type    string      `json:"type"`
	Side    uint8       `json:"side"`
	At      fixed.Vec2  `json:"at"`
	Heading fixed.Angle `json:"heading"`
}

// Victory says when a side is defeated. The last team left wins.
type Victory string

// The conditions of victory.
const (
	LastStanding  Victory = "annihilation" // a side is out when it has no units
	LastCommander Victory = "commander"    // a side is out when it has no commander
)

// These are mixed into the seed, since streams that shared it would draw the same numbers.
const (
	combatSalt  = 0x1b873592
	weatherSalt = 0x2c1b3c6c
)

// New returns a world at tick 0. It keeps game and terrain, which must not
// change afterwards.
func New(game *defs.Game, terrain *defs.Map, setup Setup) (*World, error) {
	b, err := NewBoard(game, terrain)
	if err != nil {
		return nil, err
	}
	return b.NewWorld(setup)
}

// NewWorld returns a world at tick 0.
func (b *Board) NewWorld(setup Setup) (*World, error) { return b.NewTracedWorld(setup, nil) }

// NewTracedWorld is [Board.NewWorld] with [World.Trace] from the start, when the first units run their Create scripts.
func (b *Board) NewTracedWorld(setup Setup, tracer cob.Tracer) (*World, error) {
	if err := setup.validate(); err != nil {
		return nil, err
	}
	w := &World{board: b.board, setup: setup}
	w.setup.Sides, w.setup.Units = slices.Clone(setup.Sides), nil
	w.caches = w.newCaches()
	w.planner = nav.NewPlanner()
	w.view = state.Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}
	w.script.w, w.listed = w, w.all()
	w.vm = cob.VM{Host: &w.script, RNG: &w.global.ScriptRng, LuaPorts: w.rules.RecoilPorts, Tracer: tracer}
	w.KeepEffects(false)
	w.global = global{
		NextUnit: 1, NextProjectile: 1, NextFeature: 1, Winner: -1,
		ScriptRng:  cob.NewRNG(setup.Seed << 1),
		CombatRng:  cob.NewRNG(setup.Seed<<1 ^ combatSalt),
		WeatherRng: cob.NewRNG(setup.Seed<<1 ^ weatherSalt),
	}
	w.seatSides()
	if err := w.populate(setup.Units); err != nil {
		return nil, err
	}
	w.settleEmissions()
	for team := range uint8(MaxSides) {
		w.look(team)
	}
	w.reserve()
	w.pack()
	return w, nil
}

func (s *Setup) validate() error {
	switch {
	case len(s.Sides) == 0 || len(s.Sides) > MaxSides:
		return fmt.Errorf("the match has %d sides; want 1 to %d", len(s.Sides), MaxSides)
	case len(s.Units) > MaxUnits:
		return fmt.Errorf("the match starts with %d units; the limit is %d", len(s.Units), MaxUnits)
	case s.UnitLimit < 0:
		return errors.New("the unit limit is negative")
	case s.Victory != "" && s.Victory != LastStanding && s.Victory != LastCommander:
		return fmt.Errorf("victory is %q; want %q or %q", s.Victory, LastStanding, LastCommander)
	case s.Sight != "" && !slices.Contains(Sights(), s.Sight):
		return fmt.Errorf("sight is %.40q; want one of %q", s.Sight, Sights())
	}
	for i, side := range s.Sides {
		if side.Team >= MaxSides || side.Metal < 0 || side.Energy < 0 {
			return fmt.Errorf("side %d needs a team below %d, and metal and energy of 0 or more", i, MaxSides)
		}
		if side.Difficulty != "" && !slices.Contains(Difficulties(), side.Difficulty) {
			return fmt.Errorf("side %d has the difficulty %.40q; want one of %q", i, side.Difficulty, Difficulties())
		}
	}
	return nil
}

func (w *World) seatSides() {
	for i, s := range w.setup.Sides {
		base := w.baseStorage(uint8(i))
		w.sides = append(w.sides, side{
			ID:     uint32(i),
			Metal:  Resource{Stock: fixed.Wide(s.Metal) * fixed.One, Storage: base[metal]},
			Energy: Resource{Stock: fixed.Wide(s.Energy) * fixed.One, Storage: base[energy]},
		})
		for j, other := range w.setup.Sides {
			if other.Team != s.Team {
				w.enemies[i] |= 1 << j
			}
		}
	}
}

// populate places the map's features and the starting units. Maps may name
// features that the game lacks; those are left out.
func (w *World) populate(units []Placement) error {
	w.phase = "setup"
	for _, f := range w.terrain.Features {
		if def := w.game.Feature(f.Name); def != nil {
			w.placeFeature(def, nav.Cell{X: f.X, Z: f.Z}, w.owner(def))
		}
	}
	for i, p := range units {
		k := w.kindNamed(p.Type)
		if k == nil {
			return fmt.Errorf("starting unit %d: the game has no unit type %q%s", i+1, p.Type, w.suggestUnit(p.Type))
		}
		if reason := cmp.Or(w.whyNoRoom(p.Side), w.whyOffMap(p.At)); reason != "" {
			return fmt.Errorf("starting unit %d (%s, side %d, at %s, %s): %s",
				i+1, k.Name, p.Side, p.At.X, p.At.Z, reason)
		}
		w.spawn(k, p.Side, p.At, p.Heading)
	}
	return nil
}

// owner returns the first kind whose wreck a feature is, or nil.
func (w *World) owner(wreck *defs.Feature) *kind {
	for i := range w.kinds {
		if w.kinds[i].Corpse == wreck {
			return &w.kinds[i]
		}
	}
	return nil
}

func (w *World) suggestUnit(name string) string {
	names := make([]string, len(w.kinds))
	for i := range w.kinds {
		names[i] = w.kinds[i].Name
	}
	return words.Suggest(name, names)
}

// reserve makes room for a busy tick of the starting units, so that a steady
// tick does not allocate.
func (w *World) reserve() {
	const (
		spareUnits    = 16
		threadsEach   = 4
		motionsEach   = 4
		commandsEach  = 4
		waypointsEach = 12
		unitsToABlock = 2   // of wrecks
		crowd         = 256 // units, of which many may squeeze through one cell
	)
	n := len(w.units) + spareUnits
	w.threads.Reserve(threadsEach * n)
	w.motions.Reserve(motionsEach * n)
	w.commands.Reserve(commandsEach * n)
	w.waypoints.Reserve(waypointsEach * n)
	w.projectiles = slices.Grow(w.projectiles, 2*n)
	w.features = slices.Grow(w.features, n)
	w.explored = slices.Grow(w.explored, n)
	w.events = slices.Grow(w.events, n)
	w.featureAt.Reserve(n / unitsToABlock)
	if n >= crowd {
		w.movers.Reserve(bits.Len(crowd - 1))
	}
	w.agenda.reserve(spareUnits)
	w.found = make([]int32, 0, n)
	w.chosen = make([]int32, 0, n)
	w.dying = make([]int32, 0, n)
}
