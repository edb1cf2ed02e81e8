// Package inspect describes a state for the viewer's page: its rows, their values and their places on the
// map. The state may be tables or a tree. For a match of package sim it adds what only the game's
// definitions tell, such as the ground, the size of a unit and where that unit is going.
package inspect

import (
	"iter"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// State is one side's state at one moment.
type State interface {
	// Value returns the value at a path, or nil if there is none. A row has the value "present".
	Value(path string) *Value

	// Contents returns what counts as a change of a path, or nil if there is no such path. Of a list, that is only
	// which rows it has. The result outlasts the state.
	Contents(path string) (contents *tree.Node, isList bool)

	// Spots places the state's rows on the map.
	Spots() []Spot

	// Plan returns nil unless the path is that of a unit of package sim.
	Plan(path string) *Plan

	// Outcome says how a match of package sim has ended, or returns "".
	Outcome() string

	// AppendUnits appends a key for each unit.
	AppendUnits(keys []UnitKey) []UnitKey

	// Entry describes a unit.
	Entry(unit UnitKey) Entry

	// Rows yields the rows that match a query.
	Rows(q Query) iter.Seq[Entry]

	// Fields yields the fields within a path that match a query.
	Fields(q Query, within string) iter.Seq[Entry]

	// owner returns the row that the page shows for a path: the row itself, or the one that the path lies
	// within. It is "" for a path within no row. It is an error if no state could have the path.
	owner(path string) (string, error)

	// outlines describes an owner and then its children. It returns nil if there is no such owner.
	outlines(owner string) []outline
}

// UnitKey identifies a unit, and is cheaper to make than the unit's path.
type UnitKey struct {
	name    string // of the table; in a tree, the whole path
	id      state.ID
	inTable bool
}

// Path returns the unit's path.
func (k UnitKey) Path() string {
	if k.inTable {
		return state.Path{Table: k.name, ID: k.id}.String()
	}
	return k.name
}

// Limits on what is shown at once.
const (
	PageSize    = 200 // fields, rows, lines or results of a search
	maxChildren = 16  // rows of a list that are shown in full with their parent
)

// Inspector describes the states of one side. It is safe for concurrent use.
type Inspector struct {
	Game *Game // nil unless the side is a match of package sim

	labeller   replay.Labeller // may be nil
	schema     state.Schema
	position   report.Position
	positioned []report.PositionTable // the first holds the units
}

// New takes an engine of the header's match, or nil. It never steps that engine.
func New(h *replay.Header, e replay.Engine, position report.Position) *Inspector {
	in := &Inspector{labeller: replay.CapabilitiesOf(e).Labeller, schema: h.Schema, position: position}
	if own, ok := e.(*kbot.Engine); ok {
		in.Game = &Game{defs: own.World().Game(), start: own.World()}
	}
	if e != nil {
		in.schema = withOwners(h.Schema, e.State().Schema)
	}
	if h.Schema != nil && !h.Schema.Nested() {
		in.positioned = report.TablePositions(in.schema, position)
	}
	return in
}

// Inspect returns nil for a state that is unknown.
func (in *Inspector) Inspect(s desync.State) State {
	switch {
	case s.Tree != nil:
		return &treeState{s.Tree, in.position}
	case s.Tables.Schema == nil:
		return nil
	case s.Tables.Schema.Nested():
		return &treeState{s.Tables.Tree(), in.position}
	}
	s.Tables.Schema = in.schema
	return &tableState{dump.Formatter{Snapshot: s.Tables, Labeller: in.labeller}, in}
}

// TreeValues counts the values of a state that is a tree, or is read as one. For any other it returns 0.
func (in *Inspector) TreeValues(s desync.State) (count int) {
	if t, isTree := in.Inspect(s).(*treeState); isTree {
		t.root.Values("", func(string, *tree.Node) { count++ })
	}
	return count
}

// IsInUnit reports whether a path lies within a unit. Where no table has a position, any row counts as one.
func (in *Inspector) IsInUnit(path string) bool {
	if in.positioned == nil {
		return strings.ContainsAny(path, "[.")
	}
	p, err := in.schema.ParsePath(path)
	units := in.schema[in.positioned[0].Index].Name
	return err == nil && (p.Table == units || in.schema[in.schema.Index(p.Table)].Owner == units)
}

// withOwners returns a file's schema with the owners of its tables, which format 1 does not state.
// They come from the engine's schema, which may have more fields and tables.
func withOwners(file, engine state.Schema) state.Schema {
	schema := slices.Clone(file)
	for _, table := range engine {
		child, owner := schema.Index(table.Name), schema.Index(table.Owner)
		if child >= 0 && owner >= 0 && schema[child].Child && !schema[owner].Child {
			schema[child].Owner = table.Owner
		}
	}
	return schema
}
