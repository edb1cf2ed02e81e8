// Package game tells the viewer what the state of this module's own simulation stands for: the
// ground, the size of a unit, where it is going, and the units of its values. It reads states by
// the names of their fields, so they may come from any build.
package game

import (
	"sync"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// cellSize is the side of a map's cell, in world units.
const cellSize = 16

// Game is the definitions and the map of one match. It is safe for concurrent use.
type Game struct {
	*defs.Game
	ground *defs.Map
	header *replay.Header

	mu    sync.Mutex
	lines map[instruction]string // each is slow to find
}

// Of returns nil for an engine of another game, or none.
func Of(e replay.Engine, h *replay.Header) *Game {
	own, ok := e.(*kbot.Engine)
	if !ok {
		return nil
	}
	return &Game{Game: own.World().Game(), ground: own.World().Map(), header: h, lines: map[instruction]string{}}
}

// row reads the fields of one row by name. Whatever is not there reads as 0.
type row struct {
	table *state.Table
	data  []byte // nil if there is no such row
}

func rowAt(s state.Snapshot, table string, id state.ID) row {
	i := s.Schema.Index(table)
	if i < 0 {
		return row{}
	}
	n, found := s.Find(i, id)
	if !found {
		return row{}
	}
	return row{&s.Schema[i], s.Row(i, n)}
}

// rowsOf returns a unit's rows in a child table.
func rowsOf(s state.Snapshot, table string, unit uint32) (rows []row) {
	i := s.Schema.Index(table)
	if i < 0 {
		return nil
	}
	t := &s.Schema[i]
	for n, _ := s.Find(i, state.ChildID(unit, 0)); n < s.Len(i) && t.ID(s.Row(i, n)).Root() == unit; n++ {
		rows = append(rows, row{t, s.Row(i, n)})
	}
	return rows
}

func (r row) field(name string) *state.Field {
	if r.data == nil {
		return nil
	}
	if i := r.table.Index(name); i >= 0 {
		return &r.table.Fields[i]
	}
	return nil
}

func (r row) get(name string) int64 {
	if f := r.field(name); f != nil {
		return f.Get(r.data)
	}
	return 0
}

func (r row) text(name string) string {
	if f := r.field(name); f != nil {
		return f.Text(f.Get(r.data))
	}
	return ""
}

// definition returns the one of a list that a field of a row names, or nil.
func definition[Definition any](list []*Definition, r row, field string) *Definition {
	if i := r.get(field); r.data != nil && i >= 0 && i < int64(len(list)) {
		return list[i]
	}
	return nil
}

// typeOf returns that of a unit, or nil.
func (g *Game) typeOf(s state.Snapshot, unit uint32) *defs.Unit {
	return definition(g.Units, rowAt(s, "unit", state.RootID(unit)), "type")
}

// target returns the row that the target of a weapon, a command or a projectile is, if it has one.
func (g *Game) target(r row) (target state.Path, ok bool) {
	target = state.Path{Table: "unit", ID: state.RootID(uint32(r.get("target")))}
	switch r.table.Name {
	case "weapon":
		target.Table = r.text("lock")
	case "command":
		if task := r.text("task"); task == "salvage" || task == "resurrect" {
			target.Table = "feature"
		}
	case "projectile":
		if weapon := definition(g.Weapons, r, "weapon"); weapon != nil && weapon.Interceptor {
			target.Table = "projectile"
		}
	default:
		return target, false
	}
	return target, target.ID != 0 && target.Table != "none" && target.Table != "ground"
}

// TypeName returns the name of a unit's type in the game's files, or "".
func (g *Game) TypeName(s state.Snapshot, unit uint32) string {
	if t := g.typeOf(s, unit); t != nil {
		return t.Name
	}
	return ""
}
