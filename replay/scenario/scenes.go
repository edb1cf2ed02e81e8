package scenario

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

type scene struct {
	name  string
	sized bool // it takes Options.Units
	build func(*Scenario, Options) error
}

var scenes = []scene{
	{"idle", true, idle},
	{"march", true, march},
	{"battle", true, battle},
	{"maze", true, maze},
	{"melee", false, melee},
	{"showcase", false, fromFile(showcaseFile)},
	{"skirmish", false, skirmish},
	{"capture-the-flag", false, fromFile(captureTheFlagFile)},
}

var errNotSized = errors.New("only idle, march, battle and maze take a number of units")

// Scenes returns the names of the built-in scenes.
func Scenes() (names []string) {
	for _, sc := range scenes {
		names = append(names, sc.name)
	}
	return names
}

// Scene returns the built-in scene of that name.
func Scene(name string, opts Options) (*Scenario, error) {
	i := slices.Index(Scenes(), name)
	if i < 0 {
		return nil, fmt.Errorf("%q is not a scene (%s)%s",
			name, strings.Join(Scenes(), ", "), words.Suggest(name, Scenes()))
	}
	if opts.Units != 0 && !scenes[i].sized {
		return nil, fmt.Errorf("%s: %w", name, errNotSized)
	}
	s, err := newScenario(name, opts)
	if err != nil {
		return nil, err
	}
	if err := scenes[i].build(s, opts); err != nil {
		return nil, fmt.Errorf("scene %s: %w", name, err)
	}
	if err := s.applyGameOptions(opts); err != nil {
		return nil, err
	}
	return s, nil
}

// The maps that need no file.
const (
	flatMap      = "flat"
	generatedMap = "generated"
)

// openMap sets s.Map by name. The size, in cells, is for a map that has no file.
func (s *Scenario) openMap(name string, width, height int32, opts Options) (err error) {
	switch strings.ToLower(name) {
	case flatMap:
		s.Map = gamedata.FlatMap(width, height)
	case generatedMap:
		starts := min(max(len(s.Setup.Sides), 2), 8)
		terrain := gamedata.Terrain{Seed: uint64(s.Setup.Seed), Width: width, Height: height, Starts: starts}
		s.Map, err = gamedata.GenerateMap(s.Game, terrain)
	default:
		if len(opts.Layers) == 0 {
			return fmt.Errorf("map %.80q is neither %q nor %q, and there is no game folder to look for it in%s",
				name, flatMap, generatedMap, words.Suggest(name, []string{flatMap, generatedMap}))
		}
		s.Map, err = gamedata.LoadMap(name, opts.Layers...)
	}
	if err != nil {
		return err
	}
	for _, problem := range s.Map.Problems(s.Game) {
		s.Warnings = append(s.Warnings, problem.String())
	}
	return nil
}

func twoSides(stock int32) []sim.Side {
	return []sim.Side{{Team: 0, Metal: stock, Energy: stock}, {Team: 1, Metal: stock, Energy: stock}}
}

func point(x, z int32) fixed.Vec2 { return fixed.Vec2{X: fixed.FromInt(x), Z: fixed.FromInt(z)} }

// squareSide returns the side of the smallest square that holds count units.
func squareSide(count int32) int32 { return int32(fixed.Sqrt(uint64(count-1))) + 1 }

//go:embed showcase.yaml
var showcaseFile []byte

//go:embed capture-the-flag.yaml
var captureTheFlagFile []byte

// fromFile builds a scene from a scenario file for the built-in game.
func fromFile(text []byte) func(*Scenario, Options) error {
	return func(s *Scenario, opts Options) error {
		if s.Game.Unit(lightTank) == nil {
			return errors.New("it is written for the built-in game; melee and skirmish suit any game")
		}
		return s.read(text, opts)
	}
}

func skirmish(s *Scenario, opts Options) error {
	s.Ticks = 45 * 60 * sim.TicksPerSecond
	s.Setup.Sides = twoSides(1000)
	s.Setup.Victory = sim.LastCommander
	s.Setup.UnitLimit = 250
	s.Bots = []uint8{0, 1}
	if err := s.openMap(cmp.Or(opts.Map, generatedMap), defaultMapCells, defaultMapCells, opts); err != nil {
		return err
	}
	factions := s.Game.Sides
	if len(factions) == 0 {
		return errors.New("the game has no commanders; name them in gamedata/sidedata.tdf or sidedata.lua")
	}
	room, err := site.NewRoom(s.Game, s.Map)
	if err != nil {
		return err
	}
	for _, side := range s.Bots {
		// Successive seeds pit different factions against each other.
		commander := factions[(uint64(s.Setup.Seed)+uint64(side))%uint64(len(factions))].Commander
		at, ok := room.Take(commander, start(s.Map, side))
		if !ok {
			return fmt.Errorf("map %q has no ground that %q can stand on", s.Map.Name, commander.Name)
		}
		s.addUnit(commander, side, at, fixed.Half)
	}
	return nil
}

// start returns where one of two sides begins: the map's choice, or else
// opposite corners.
func start(m *defs.Map, side uint8) fixed.Vec2 {
	if len(m.Starts) >= 2 {
		return m.Starts[side]
	}
	fifths := 1 + 3*int32(side)
	return point(m.Width*site.Cell*fifths/5, m.Height*site.Cell*fifths/5)
}
