package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Compile turns sources into a game under the latest rules. The game keeps the sources, and its
// Warnings are those of log, which may not be nil, together with the compiler's own.
func Compile(s *Sources, log *Log) (*Game, error) {
	encoded := s.encode()
	if err := checkSize(len(encoded)); err != nil {
		return nil, err
	}
	game, err := newCompiler(s, LatestRevision, log).compile()
	if err != nil {
		return nil, err
	}
	game.Warnings, game.encoded = log.Finish(), encoded
	return game, nil
}

// compiler turns sources into definitions. It reads nothing else, so a decoded
// game equals the loaded one.
type compiler struct {
	*Sources
	*Log
	game  *Game
	rules *Ruleset
	reads *reading // nil unless a definition is being shown

	programs map[string]*cob.Program
	empty    *cob.Program
	classOf  map[string]MoveClass
	tags     map[string]Categories
	members  map[string][]int // of each armour group, by Unit.Index
	victims  []*tdf.Section   // what a key of [DAMAGE] may name
	guessed  map[*Weapon]bool // the weapons without a velocity of their own

	shieldArmours map[string]int // by armour group, the index among a weapon's victims that stands for its shields
}

func newCompiler(s *Sources, revision int, log *Log) *compiler {
	game := &Game{Rules: revision, Profile: s.Profile, Ruleset: RulesetOf(revision, s.Profile), sources: s}
	c := &compiler{
		Sources: s, Log: log, game: game, rules: &game.Ruleset,
		programs: map[string]*cob.Program{}, empty: cob.Link(nil, s.Profile),
		classOf: map[string]MoveClass{}, tags: map[string]Categories{},
		members: map[string][]int{}, guessed: map[*Weapon]bool{},
		victims: s.Tables[ArmorTable], shieldArmours: map[string]int{},
	}
	if c.rules.damageNamesUnits {
		c.victims = slices.Concat(s.Tables[UnitTable], s.Tables[ArmorTable])
	}
	return c
}

func (c *compiler) compile() (*Game, error) {
	s := c.Sources
	for _, script := range s.Scripts {
		file, err := cob.Parse(script.Code)
		if err != nil {
			return nil, fmt.Errorf("the game's script %q: %w", script.Name, err)
		}
		c.programs[script.Name] = cob.Link(file, s.Profile)
	}
	c.declare()
	c.readClasses()
	c.readTags()
	c.readArmor()
	if c.rules.RecoilShields {
		c.enrolShields()
	}
	if c.rules.RecoilDamage {
		c.readModRules()
	}
	for i, w := range c.game.Weapons {
		c.readWeapon(w, c.keys(s.Tables[WeaponTable][i]))
	}
	for i, f := range c.game.Features {
		k := c.keys(s.Tables[FeatureTable][i])
		c.readFeature(f, k)
		if c.rules.RecoilVolumes {
			readFeatureHeight(f, k)
		}
	}
	for i, u := range c.game.Units {
		c.readUnit(u, c.keys(s.Tables[UnitTable][i]))
	}
	c.readMenus()
	c.findFactories()
	c.readSides()
	c.warnOfIgnoredKeys()
	return c.game, nil
}

func (c *compiler) keys(s *tdf.Section) keys {
	return keys{
		Section: s, Log: c.Log, reads: c.reads,
		rules: c.rules, spring: c.rules.springKeys, recoil: c.rules.recoilKeys,
	}
}

// declare makes every definition before any is filled in, since they refer to
// one another.
func (c *compiler) declare() {
	g := c.game
	for i, s := range c.Tables[UnitTable] {
		g.Units = append(g.Units, &Unit{Index: i, Name: s.Name})
	}
	for i, s := range c.Tables[WeaponTable] {
		g.Weapons = append(g.Weapons, &Weapon{Index: i, Name: s.Name})
	}
	for i, s := range c.Tables[FeatureTable] {
		g.Features = append(g.Features, &Feature{Index: i, Name: s.Name})
	}
}

// refer follows the reference that a key holds, if it holds one.
func refer[T any](c *compiler, k keys, key string, t Table, lookUp func(string) *T) *T {
	name := k.text(key)
	if name == "" {
		return nil
	}
	found := lookUp(tdf.Canonical(name))
	if found == nil {
		c.Undefined(k.At(key), tableKinds[t].name, name, c.Tables[t])
	}
	return found
}

func (c *compiler) weapon(k keys, key string) *Weapon {
	return refer(c, k, key, WeaponTable, c.game.Weapon)
}

func (c *compiler) feature(k keys, key string) *Feature {
	return refer(c, k, key, FeatureTable, c.game.Feature)
}

func (c *compiler) readMenus() {
	for _, menu := range c.Tables[MenuTable] {
		builder := c.game.Unit(menu.Name)
		for _, item := range menu.NumberedFields("canbuild") {
			if product := c.game.Unit(item.Value); builder != nil && product != nil {
				builder.Menu = append(builder.Menu, product)
			}
		}
	}
}

// findFactories marks the structures that build on a pad of their own. Any other builder builds
// where it is told to.
func (c *compiler) findFactories() {
	for i, u := range c.game.Units {
		if c.rules.yardsMakeFactories {
			u.Factory = !u.Mobile && u.Builder && c.Tables[UnitTable][i].Value("yardmap") != ""
			if !u.Builder && len(u.Menu) > 0 {
				c.Warn(c.Tables[UnitTable][i].At("workertime"),
					"the unit has a build menu, but without Builder and WorkerTime it builds nothing")
			}
		} else {
			u.Factory = !u.Mobile && slices.ContainsFunc(u.Menu, func(product *Unit) bool { return product.Mobile })
		}
	}
}

func (c *compiler) readSides() {
	g := c.game
	for _, s := range c.Tables[SideTable] {
		if s.Value("commander") == "" {
			c.Warn(s.At("commander"), "side %q has no commander; ignoring it", s.Name)
		} else if commander := refer(c, c.keys(s), "commander", UnitTable, g.Unit); commander != nil {
			commander.Commander = true
			g.Sides = append(g.Sides, Side{s.Name, commander})
		}
	}
	if len(g.Sides) > 0 {
		return
	}
	// Without side data, each side that a commander names starts with its first.
	for i, u := range g.Units {
		if u.Commander {
			g.Sides = append(g.Sides, Side{cmp.Or(tdf.Canonical(c.Tables[UnitTable][i].Value("side")), u.Name), u})
		}
	}
	slices.SortStableFunc(g.Sides, func(a, b Side) int { return strings.Compare(a.Name, b.Name) })
	g.Sides = slices.CompactFunc(g.Sides, func(a, b Side) bool { return a.Name == b.Name })
}
