package testkit

import (
	"path/filepath"
	"slices"
)

// importing adds a package to the imports of a file that has a list of them.
func importing(file, path string) Edit { return Edit{file, "import (", "import (\n\t\"" + path + "\""} }

// member adds a field to sim.World, outside the tables.
func member(declaration string) Edit {
	return Edit{"sim/world.go", "\tcaches\n", "\tcaches\n\t" + declaration + "\n"}
}

// earlierMatch has the program play another match first, in the same process.
var earlierMatch = []Edit{{"cmd/kbot-replay/main.go", "\tcode := run(ctx, os.Args)", `
	if os.Args[1] == "record" {
		run(ctx, []string{os.Args[0], "record", "skirmish", "--seed", "5", "--ticks", "3000", "-o", "earlier.rep"})
	}
	code := run(ctx, os.Args)`}}

const (
	targetLoop = "\tfor i := range w.agenda.targeting.marked {"
	deathLoop  = "\tfor _, i := range w.dying {\n\t\tw.die("
	firstPhase = "\t{\"orders\", (*World).applyOrders},\n"
	nextPhase  = "\t{\"scripts\", (*World).runScripts},\n"
)

// Bugs are kinds of fault that lockstep games have shipped, by name.
var Bugs = map[string][]Edit{
	// Targets are chosen in the order of a map.
	"maporder": {{"sim/targeting.go", targetLoop, `	everyone := make(map[int]struct{})
	for i := range w.units {
		everyone[i] = struct{}{}
	}
	for i := range everyone {`}},

	// Deaths are handled in the order of a map.
	"deathorder": {{"sim/death.go", deathLoop, `	dead := make(map[int32]struct{})
	for _, i := range w.dying {
		dead[i] = struct{}{}
	}
	for i := range dead {
		w.die(`}},

	// Two goroutines choose targets, under a lock.
	"race": {importing("sim/targeting.go", "sync"), {"sim/targeting.go", targetLoop, `	var lock sync.Mutex
	var workers sync.WaitGroup
	for half := range 2 {
		workers.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			w.chooseTargetsOf(half, period)
		})
	}
	workers.Wait()
}

func (w *World) chooseTargetsOf(half int, period uint32) {
	for i := half * len(w.units) / 2; i < (half+1)*len(w.units)/2; i++ {`}},

	// A sort of candidates is dropped.
	"sort": {{"sim/targeting.go", "\tslices.Sort(candidates)\n", ""}},

	// One update of a cache is dropped.
	"stale": {{"sim/features.go", "\tw.stampFeature(f, -1)\n\tw.refit(area)\n", "\tw.stampFeature(f, -1)\n"}},

	// A deadline is kept outside the tables.
	"unsaved": {
		member("windDue uint32"),
		{"sim/weather.go", "g.Tick <= g.WindDeadline", "g.Tick <= w.windDue"},
		{"sim/weather.go", "\tg.WindSpeed = t.MinWind", "\tw.windDue = g.WindDeadline\n\tg.WindSpeed = t.MinWind"},
	},

	// A pooled row keeps three fields.
	"uninit": {
		member("recycled unit"),
		{"sim/death.go", "\t\tw.count(u, -1)\n", "\t\tw.count(u, -1)\n\t\tw.recycled = *u.unit\n"},
		{"sim/spawn.go", "append(w.units, unit{\n", `append(w.units, unit{
		Attacker: w.recycled.Attacker, Closest: w.recycled.Closest, Neglect: w.recycled.Neglect,
`},
	},

	// The wind outlives a match.
	"leftover": slices.Concat(earlierMatch, []Edit{
		{"sim/weather.go", "", "var prevailing fixed.Angle"},
		{"sim/weather.go", "Draw(fullTurn))\n", "Draw(fullTurn))\n\t\tprevailing = g.WindHeading\n"},
		{"sim/setup.go", "\tw.seatSides()\n", "\tw.global.WindHeading = prevailing\n\tw.seatSides()\n"},
	}),

	// A package-level memo is never cleared.
	"memo": slices.Concat(earlierMatch, []Edit{
		{"sim/economy.go", "", "var metalByUnit = make(map[uint32]int64)"},
		{"sim/economy.go", "metalUnder(u actor) (sum int64) {\n", `metalUnder(u actor) (sum int64) {
	if metalByUnit[u.ID] != 0 {
		return metalByUnit[u.ID]
	}
`},
		{"sim/economy.go", "\t}\n\treturn sum\n", "\t}\n\tmetalByUnit[u.ID] = sum\n\treturn sum\n"},
	}),

	// A read-only query fills a map that movement reads.
	"query": {
		importing("sim/world.go", "github.com/kbot-replay/kbot-replay/fixed"),
		member("surveyed map[nav.Cell]fixed.Num"),
		{"sim/query.go", "\tk := &w.kinds[t.Index]\n", "\tk := &w.kinds[t.Index]\n\tw.survey(k, at)\n"},
		{"sim/movement.go", "", `func (w *World) survey(k *kind, at fixed.Vec2) {
	if w.surveyed == nil {
		w.surveyed = make(map[nav.Cell]fixed.Num)
	}
	if corner := k.anchor(at); !k.Mobile && w.terrain.contains(at) && w.suitable(k, corner) {
		w.surveyed[corner] = w.terrain.ground(at)
	}
}`},
		{"sim/movement.go", "u.Pos.Y = w.level(k, u.footprint())",
			"u.Pos.Y = max(w.level(k, u.footprint()), w.surveyed[k.anchor(u.at())])"},
	},

	// A bot draws from the combat stream.
	"botrng": {
		{"sim/query.go", "", "func (w *World) Dice(n int) int { return int(w.global.CombatRng.Draw(int32(n))) }"},
		{"replay/scenario/internal/bot/mind.go", "return int(uint64(t.dice) * uint64(n) >> diceBits)",
			"return t.w.Dice(n)"},
	},

	// A range is 2 wu shorter, which also changes the draws.
	"falselead": {{"sim/targeting.go", "return u.near(e.at(), m.Weapon.Range) &&",
		"return u.near(e.at(), m.Weapon.Range-2*fixed.One) &&"}},

	// Positions pass through float32.
	"float": {{"sim/movement.go", "u.Heading, u.Speed)))\n", `u.Heading, u.Speed)))
	to = fixed.Vec2{X: fixed.Num(float32(to.X)), Z: fixed.Num(float32(to.Z))}
`}},

	// One formula each, in movement, damage and the VM.
	"offbyone": {{"sim/steering.go", "offCourse, u.kind.Acceleration\n", "offCourse, u.kind.Acceleration + 1\n"}},
	"damage":   {{"sim/damage.go", "*attackerRank) / percent\n", "*attackerRank) / percent * 9 / 8\n"}},
	"sleep": {{"cob/execute.go", "int64(max(cells[a], 0)) * tickRate / 1000",
		"(int64(max(cells[a], 0))*tickRate + 500) / 1000"}},

	// Seconds round to the nearest tick.
	"loader": {{"sim/defs/keys.go", "k.scaled(key, 0, 0, maxSeconds, ticksPerSecond, 1))",
		"k.scaled(key, 0, 0, maxSeconds, 2*ticksPerSecond, 1)+1) / 2"}},

	// A tick's orders are applied last to first.
	"orderseq": {{"sim/orders.go", "for n := range w.inbox {", "for n := range slices.Backward(w.inbox) {"}},

	// Orders are applied after the weapons fire.
	"orderlate": {{"sim/world.go", firstPhase, ""}, {"sim/world.go", nextPhase, firstPhase + nextPhase}},

	// Orders are recorded in another order than they were applied.
	"orderrec": {{"replay/scenario/record.go", "\treturn encoded, nil\n",
		"\tslices.Reverse(encoded)\n\treturn encoded, nil\n"}},

	// An index is out of range for a veteran unit.
	"crash": {{"sim/damage.go", "*attackerRank) / percent\n",
		"*attackerRank) / percent\n\tdamage += []int64{0}[attackerRank]\n"}},

	// The rules revision goes up, with the change of damage.
	"rules2": {
		{"sim/defs/rules.go", "const LatestRevision = ", "const LatestRevision = 1 + "},
		{"sim/damage.go", "*attackerRank) / percent\n", "*attackerRank) / percent * 9 / 8\n"},
	},
}

// UnevenGame copies the built-in game to dir, with a reload that is no whole number of
// ticks. The bug "loader" needs that.
func UnevenGame(root, dir string) error {
	edit := Edit{"weapons/guns.tdf", "reloadtime=0.4;", "reloadtime=0.42;"}
	return CopySource(filepath.Join(root, "sim", "gamedata", "builtin"), dir, []Edit{edit})
}
