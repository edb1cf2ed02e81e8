// Package inspect puts a state into words, whether it is tables or a tree.
package inspect

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// State is one side's state at one moment.
type State interface {
	// Owner returns the row that is shown for a path: the one that it is, or lies within.
	// That is "" for a path within no row. It is an error if no state could have the path.
	Owner(path string) (string, error)

	// Sheets describes an owner and then its children. It returns nil if there is no such owner.
	Sheets(owner string) []Sheet

	// Value returns that of a field, or nil if there is none. A row has a value that only
	// says that it is there.
	Value(path string) *Value

	// Search returns the first rows that have some text in their paths or labels. It is given
	// in lower case.
	Search(text string) []Entry

	// Spots places its rows on a map.
	Spots() []game.Spot

	// Units appends a key for each of its units to a list.
	Units(keys []Key) []Key
}

// Key names a unit more cheaply than its path does.
type Key struct {
	list string // the table, or else the whole path
	id   state.ID
	row  bool // of a table
}

// Path returns that of the unit.
func (k Key) Path() string {
	if k.row {
		return state.Path{Table: k.list, ID: k.id}.String()
	}
	return k.list
}

// Sheet is one row, or else a list of them.
type Sheet struct {
	Path, Label string
	Cells       []Cell
	Entries     []Entry // rows that are only named here
	More        int     // how many those leave out
}

// Cell is one field of a sheet.
type Cell struct {
	Name, Path string
	Value
}

// Value is that of a field.
type Value struct {
	Text string `json:"text"`           // as dump prints it
	Raw  string `json:"raw"`            // as its JSON has it
	Note string `json:"note,omitempty"` // in human units
	Link string `json:"link,omitempty"` // the row that it refers to

	Number *float64 `json:"number,omitempty"` // if it can be charted

	exact tree.Value // which also tells one NaN from another
}

// present is the value of a row.
var present = Value{Text: "present", Raw: "1"}

// Entry names a row or a list.
type Entry struct {
	Path  string `json:"path"`
	Label string `json:"label,omitempty"`
}

// Limits on what is shown at once.
const (
	maxEntries = 200 // of a list or a search
	maxSheets  = 16  // rows of a list that are shown whole with its parent
	maxCells   = 500 // of a sheet
)

// Words is what is known of a side's game. It is safe for concurrent use.
type Words struct {
	labeller replay.Labeller // may be nil
	game     *game.Game      // likewise
	schema   state.Schema
	position report.Position
	placed   []report.PositionTable
}

// NewWords takes an engine of the header's match, or nil. It never runs that.
func NewWords(h *replay.Header, e replay.Engine, position report.Position) *Words {
	w := &Words{game: game.Of(e, h), schema: h.Schema, position: position}
	w.labeller = replay.CapabilitiesOf(e).Labeller
	if e != nil {
		w.schema = withOwners(h.Schema, e.State().Schema)
	}
	if h.Schema != nil && !h.Schema.Nested() {
		w.placed = report.TablePositions(w.schema, position)
	}
	return w
}

// Game returns nil unless the side is of this module's own simulation.
func (w *Words) Game() *game.Game { return w.game }

// Of returns nil for a state that is unknown.
func (w *Words) Of(s desync.State) State {
	switch {
	case s.Tree != nil:
		return &nodes{s.Tree, w}
	case s.Tables.Schema == nil:
		return nil
	case s.Tables.Schema.Nested():
		return &nodes{s.Tables.Tree(), w}
	}
	s.Tables.Schema = w.schema
	return &tables{s.Tables, w}
}

// IsOfUnit reports whether a path lies within a row of the first table that has a position.
func (w *Words) IsOfUnit(path string) bool {
	p, err := w.schema.ParsePath(path)
	if err != nil || w.placed == nil {
		return w.placed == nil && strings.Contains(path, "[")
	}
	units := w.schema[w.placed[0].Index].Name
	return p.Table == units || w.schema[w.schema.Index(p.Table)].Owner == units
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
