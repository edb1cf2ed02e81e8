package gamedata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/internal/revision"
)

// compiler turns sources into definitions. It reads nothing else, so a decoded
// game equals the loaded one.
type compiler struct {
	*sources
	*warnings
	game  *Game
	old   revision.Old
	reads *reading // nil unless a definition is being shown

	programs map[string]*cob.Program
	empty    *cob.Program
	classOf  map[string]MoveClass
	tags     map[string]Categories
	members  map[string][]int // of each armour group, by Unit.Index
	victims  []*tdf.Section   // what a key of [DAMAGE] may name
	guessed  map[*Weapon]bool // the weapons without a velocity of their own
}

func newCompiler(s *sources, rules int, w *warnings) *compiler {
	c := &compiler{
		sources: s, warnings: w, game: &Game{Rules: rules, Profile: s.profile, sources: s}, old: revision.Of(rules),
		programs: map[string]*cob.Program{}, empty: cob.Link(nil, s.profile),
		classOf: map[string]MoveClass{}, tags: map[string]Categories{},
		members: map[string][]int{}, guessed: map[*Weapon]bool{},
		victims: s.tables[armor],
	}
	if c.damageNamesUnits() {
		c.victims = slices.Concat(s.tables[units], s.tables[armor])
	}
	return c
}

func (c *compiler) compile() (*Game, error) {
	s := c.sources
	for _, script := range s.scripts {
		file, err := cob.Parse(script.code)
		if err != nil {
			return nil, fmt.Errorf("the game's script %q: %w", script.name, err)
		}
		c.programs[script.name] = cob.Link(file, s.profile)
	}
	c.declare()
	c.readClasses()
	c.readTags()
	c.readArmor()
	for i, w := range c.game.Weapons {
		c.readWeapon(w, c.keys(s.tables[weapons][i]))
	}
	for i, f := range c.game.Features {
		c.readFeature(f, c.keys(s.tables[features][i]))
	}
	for i, u := range c.game.Units {
		c.readUnit(u, c.keys(s.tables[units][i]))
	}
	c.readMenus()
	c.findFactories()
	c.readSides()
	c.warnOfIgnoredKeys()
	return c.game, nil
}

func (c *compiler) keys(s *tdf.Section) keys {
	spring := c.profile == cob.Spring
	return keys{
		Section: s, warnings: c.warnings, reads: c.reads, old: c.old,
		spring: spring, recoil: spring && !c.old.OriginalKeys,
	}
}

// declare makes every definition before any is filled in, since they refer to
// one another.
func (c *compiler) declare() {
	g := c.game
	for i, s := range c.tables[units] {
		g.Units = append(g.Units, &Unit{Index: i, Name: s.Name})
	}
	for i, s := range c.tables[weapons] {
		g.Weapons = append(g.Weapons, &Weapon{Index: i, Name: s.Name})
	}
	for i, s := range c.tables[features] {
		g.Features = append(g.Features, &Feature{Index: i, Name: s.Name})
	}
}

// refer follows the reference that a key holds, if it holds one.
func refer[T any](c *compiler, k keys, key string, t table, lookUp func(string) *T) *T {
	name := k.text(key)
	if name == "" {
		return nil
	}
	found := lookUp(canonical(name))
	if found == nil {
		c.undefined(at(k.Section, key), tableKinds[t].name, name, c.tables[t])
	}
	return found
}

func (c *compiler) weapon(k keys, key string) *Weapon {
	return refer(c, k, key, weapons, c.game.Weapon)
}

func (c *compiler) feature(k keys, key string) *Feature {
	return refer(c, k, key, features, c.game.Feature)
}

func (c *compiler) readFeature(f *Feature, k keys) {
	f.FootprintX, f.FootprintZ = k.footprint()
	f.Height = k.length("height", 0, maxSize)
	f.Health = k.integer(k.newer("health", "damage"), 0, 0, maxHealth)
	f.Metal = k.integer("metal", 0, 0, maxCost)
	f.Energy = k.integer("energy", 0, 0, maxCost)
	f.Indestructible = k.flag("indestructible")
	f.Blocking = k.flagOr("blocking", k.spring)
	f.Reclaimable = k.flagOr("reclaimable", k.spring && !f.Indestructible)
	f.Geothermal = k.flag("geothermal")
	f.Flammable = k.flag(k.either("flamable", "flammable"))
	f.Dead = c.feature(k, "featuredead")
	f.Reclaimed = c.feature(k, "featurereclamate")
	f.Burnt = c.feature(k, "featureburnt")
	f.SparkTime = k.ticks("sparktime")
	f.SpreadChance = k.integer("spreadchance", 0, 0, 100)
	f.BurnWeapon = c.weapon(k, "burnweapon")
}

func (c *compiler) readMenus() {
	for _, menu := range c.tables[menus] {
		builder := c.game.Unit(menu.Name)
		for _, item := range inOrder(menu.Fields, "canbuild", fieldKey) {
			if product := c.game.Unit(item.Value); builder != nil && product != nil {
				builder.Menu = append(builder.Menu, product)
			}
		}
	}
}

// findFactories marks the structures that build on a pad of their own. In Spring those are the
// builders that have a yard map; any other builds where it is told to.
func (c *compiler) findFactories() {
	for i, u := range c.game.Units {
		if c.profile == cob.Spring && !c.old.MenusMakeFactories {
			u.Factory = !u.Mobile && u.Builder && c.tables[units][i].Value("yardmap") != ""
			if !u.Builder && len(u.Menu) > 0 {
				c.warn(at(c.tables[units][i], "workertime"),
					"the unit has a build menu, but without Builder and WorkerTime it builds nothing")
			}
		} else {
			u.Factory = !u.Mobile && slices.ContainsFunc(u.Menu, func(product *Unit) bool { return product.Mobile })
		}
	}
}

func (c *compiler) readSides() {
	g := c.game
	for _, s := range c.tables[sides] {
		if s.Value("commander") == "" {
			c.warn(at(s, "commander"), "side %q has no commander; ignoring it", s.Name)
		} else if commander := refer(c, c.keys(s), "commander", units, g.Unit); commander != nil {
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
			g.Sides = append(g.Sides, Side{cmp.Or(canonical(c.tables[units][i].Value("side")), u.Name), u})
		}
	}
	slices.SortStableFunc(g.Sides, func(a, b Side) int { return strings.Compare(a.Name, b.Name) })
	g.Sides = slices.CompactFunc(g.Sides, func(a, b Side) bool { return a.Name == b.Name })
}
