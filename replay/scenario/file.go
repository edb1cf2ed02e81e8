package scenario

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// MaxFileBytes is the size of the largest scenario file.
const MaxFileBytes = 1 << 20

// ReadText reads the text of a scenario file. Of a file that is too large, it reads only enough for
// [Parse] to say so.
func ReadText(file io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
}

const maxStock = 1_000_000_000

// Parse reads a YAML scenario file, as docs/reference/scenarios.md describes it. Its errors
// begin with the name and the line.
func Parse(name string, text []byte, opts Options) (*Scenario, error) {
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("%s: the file is larger than a scenario may be, which is %d bytes", name, MaxFileBytes)
	}
	if opts.Units != 0 {
		return nil, fmt.Errorf("%s: %w", name, errNotSized)
	}
	s, err := newScenario(name, opts)
	if err == nil {
		err = s.read(text, opts)
	}
	if err == nil {
		err = s.applyGameOptions(opts)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// file is a scenario file being read.
type file struct {
	*Scenario
	groups         map[string][]uint32 // the ids of the starting units, by the name given them
	idCount        int                 // how many unit ids the file has named so far
	orderCount     int                 // how many orders it has given so far
	conditionCount int                 // how many conditions it has had so far
	makesUnits     bool                // units can appear after tick 0
	isInAll        bool                // the conditions under an "all" are being read
	canEnd         bool                // an order ends the match
	unknownID      value               // the first id that no starting unit has
	wantsWinner    value               // a condition on the winner
}

func (s *Scenario) read(text []byte, opts Options) error {
	root, err := parseDocument(s.Name, text)
	if err != nil {
		return err
	}
	top := root.mapping(slices.Concat(topKeys, optionKeys)...)
	f := &file{Scenario: s, groups: map[string][]uint32{}}
	if seed := top.get("seed").whole(0, math.MaxUint32, 1); opts.Seed == nil {
		s.Setup.Seed = uint32(seed)
	}
	s.Ticks = uint32(top.get("ticks").whole(0, math.MaxInt32, int64(s.Ticks)))
	s.Setup.UnitLimit = int32(top.get("unit-limit").whole(0, sim.MaxUnits, 0))
	f.readVictory(top.get("victory"))
	s.Setup.Sight = oneOf(top.get("sight"), sim.Sights())
	s.Setup.Mapped = top.get("mapped").flag()
	f.readSides(top.get("sides"))
	if err := f.readMap(top.get("map"), opts); err != nil {
		return err
	}
	for _, v := range top.get("units").list("a unit") {
		f.readUnit(v)
	}
	f.readOrders(top.get("orders"))
	f.readTriggers(top.get("triggers"))
	f.readExpectations(top.get("expect"))
	f.checkIDs()
	f.checkWinner()
	f.warnOfDefeat()
	return root.doc.err
}

// warnOfDefeat points out the sides that the victory rule would defeat at once.
func (f *file) warnOfDefeat() {
	lacks := map[sim.Victory]string{sim.LastStanding: "units", sim.LastCommander: "commander"}[f.Setup.Victory]
	for side := range f.Setup.Sides {
		if lacks != "" && !slices.ContainsFunc(f.Setup.Units, func(p sim.Placement) bool {
			return int(p.Side) == side && (f.Setup.Victory == sim.LastStanding || f.Game.Unit(p.Type).Commander)
		}) {
			f.Warnings = append(f.Warnings,
				fmt.Sprintf("%s: side %d starts with no %s, so the victory rule puts it out after a second",
					f.Name, side, lacks))
		}
	}
}

func (f *file) readVictory(v value) {
	switch rule := sim.Victory(strings.ToLower(v.text("none"))); rule {
	case sim.LastStanding, sim.LastCommander:
		f.Setup.Victory = rule
	case "none":
	default:
		v.mismatch(fmt.Sprintf("none, %s or %s", sim.LastStanding, sim.LastCommander))
	}
}

func (f *file) readSides(v value) {
	if !v.given() {
		f.Setup.Sides = twoSides(1000)
		return
	}
	sides := v.list("a side")
	if len(sides) == 0 || len(sides) > sim.MaxSides {
		v.mismatch(fmt.Sprintf("a list of 1 to %d sides", sim.MaxSides))
		return
	}
	for i, item := range sides {
		side := item.mapping("team", "metal", "energy", "bot", "difficulty")
		f.Setup.Sides = append(f.Setup.Sides, sim.Side{
			Team:   uint8(side.get("team").whole(0, sim.MaxSides-1, int64(i))),
			Metal:  int32(side.get("metal").whole(0, maxStock, 1000)),
			Energy: int32(side.get("energy").whole(0, maxStock, 1000)),

			Difficulty: oneOf(side.get("difficulty"), sim.Difficulties()),
		})
		if side.get("bot").flag() {
			f.Bots, f.makesUnits = append(f.Bots, uint8(i)), true
		} else if difficulty := side.get("difficulty"); difficulty.given() {
			difficulty.fail(`only a side with "bot: true" has a difficulty`)
		}
	}
}

// oneOf reads one of some words, or gives "" if v is absent.
func oneOf[Word ~string](v value, known []Word) Word {
	word := Word(strings.ToLower(v.text("")))
	if v.given() && !slices.Contains(known, word) {
		v.mismatch(fmt.Sprintf("one of %q", known))
	}
	return word
}

// readUnit places one unit, or a square block of them that spreads east and south.
func (f *file) readUnit(v value) {
	m := v.mapping("name", "type", "side", "at", "heading", "count")
	t, at := f.unitType(m.need("type")), f.place(m.need("at"))
	side, heading := f.side(m.get("side")), m.get("heading").heading()
	count := int32(m.get("count").whole(1, sim.MaxUnits, 1))
	name := f.groupName(m.get("name"))
	if len(f.Setup.Units)+int(count) > sim.MaxUnits {
		v.fail("there are more than %d units", sim.MaxUnits)
	}
	if !v.given() {
		return
	}
	columns := squareSide(count)
	pitch := (max(t.Class.FootprintX, t.Class.FootprintZ) + 1) * site.Cell
	for i := range count {
		dx, dz := i%columns*pitch, i/columns*pitch
		if at.X.Floor()+dx >= f.Map.Width*site.Cell || at.Z.Floor()+dz >= f.Map.Height*site.Cell ||
			!site.Footprint(t, at.Add(point(dx, dz))).On(f.Map) {
			v.fail("%s would stand over the edge of the map, which is %d by %d",
				t.Name, f.Map.Width*site.Cell, f.Map.Height*site.Cell)
			return
		}
		id := f.addUnit(t, side, at.Add(point(dx, dz)), heading)
		if name != "" {
			f.groups[name] = append(f.groups[name], id)
		}
	}
}

func (f *file) groupName(v value) string {
	name := strings.ToLower(v.text(""))
	if _, err := strconv.Atoi(name); err == nil {
		v.mismatch("a name that cannot be taken for a unit's id")
	}
	return name
}

// unitType returns nil only if v is absent or the document has failed.
func (f *file) unitType(v value) *defs.Unit {
	name := v.text("")
	t := f.Game.Unit(name)
	if t == nil && v.given() {
		v.fail("the game has no unit type %.40q%s", name, suggest(name, f.Game.Units, func(t *defs.Unit) string {
			return t.Name
		}))
	}
	return t
}

// suggest is [words.Suggest] for a list of definitions.
func suggest[T any](name string, known []T, nameOf func(T) string) string {
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = nameOf(k)
	}
	slices.Sort(names)
	return words.Suggest(strings.ToLower(name), names)
}

// tick reads one of the match's ticks.
func (f *file) tick(v value) uint32 {
	tick := uint32(v.whole(1, math.MaxInt32, 1))
	if tick > f.Ticks {
		v.fail(`tick %d is after the last tick, %d; raise "ticks"`, tick, f.Ticks)
	}
	return tick
}

func (f *file) side(v value) uint8 { return uint8(v.whole(0, int64(len(f.Setup.Sides)-1), 0)) }

// winner reads the team of some side, or "draw".
func (f *file) winner(v value) int8 {
	if v.is(yaml.ScalarNode) && strings.EqualFold(v.node.Value, "draw") {
		return order.Draw
	}
	var teams []string
	for _, side := range f.Setup.Sides {
		if v.is(yaml.ScalarNode) && strconv.Itoa(int(side.Team)) == v.node.Value {
			return int8(side.Team)
		}
		teams = append(teams, strconv.Itoa(int(side.Team)))
	}
	slices.Sort(teams)
	v.mismatch(fmt.Sprintf(`the team of a side (%s), or "draw"`, strings.Join(slices.Compact(teams), ", ")))
	return 0
}

// place reads a point on the map.
func (f *file) place(v value) fixed.Vec2 {
	x, z := v.pair("[x, z] in world units")
	return fixed.Vec2{
		X: fixed.Num(x.decimal(0, int64(f.Map.Width)*site.Cell)),
		Z: fixed.Num(z.decimal(0, int64(f.Map.Height)*site.Cell)),
	}
}
