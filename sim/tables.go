package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/internal/rows"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// tables holds all the state. Root tables are in id order. Every child table
// belongs to the units, and is indexed by a unit's position in units.
type tables struct {
	global      global
	sides       []side
	units       []unit
	projectiles []projectile
	features    []feature
	faults      []fault
	explored    []strip

	weapons    children[weapon]
	conditions children[condition]
	guns       children[gun]
	commands   children[command]
	waypoints  children[waypoint]
	batches    children[batch]
	passengers children[passenger]
	accounts   children[account]
	pieces     children[cob.Piece]
	statics    children[cob.Static]
	threads    children[cob.Thread]
	stacks     children[cob.Stack]
	motions    children[cob.Motion]
}

// storage is a table of any row type.
type storage interface {
	describe(name string) (state.Table, state.Padding)
	bytes() []byte
	load(data []byte, units []unit) error

	// These follow units as they come and go. Only child tables act on them.
	AddOwner()
	DropOwners(positions []int32)
}

type namedTable struct {
	name string
	storage
}

const tableCount = 20

// all lists the tables in the schema's order. Units come before their children,
// which need them to load.
func (t *tables) all() [tableCount]namedTable {
	return [...]namedTable{
		{"world", &t.global},
		{"side", root[side]{&t.sides}},
		{"unit", root[unit]{&t.units}},
		{"weapon", &t.weapons},
		{"command", &t.commands},
		{"route", &t.waypoints},
		{"production", &t.batches},
		{"cargo", &t.passengers},
		{"account", &t.accounts},
		{"piece", &t.pieces},
		{"static", &t.statics},
		{"thread", &t.threads},
		{"stack", &t.stacks},
		{"motion", &t.motions},
		{"condition", &t.conditions},
		{"gun", &t.guns},
		{"projectile", root[projectile]{&t.projectiles}},
		{"feature", root[feature]{&t.features}},
		{"fault", root[fault]{&t.faults}},
		{"explored", root[strip]{&t.explored}},
	}
}

var (
	schema, paddings = describeTables()
	validator        = state.NewValidator(schema)
)

func describeTables() (s state.Schema, paddings [tableCount]state.Padding) {
	s = make(state.Schema, tableCount)
	for i, t := range new(tables).all() {
		s[i], paddings[i] = t.describe(t.name)
	}
	return s, paddings
}

// Schema returns the layout of a world's state.
func Schema() state.Schema {
	own, _ := describeTables() // the caller may change it
	return own
}

// State returns a view of the whole state, good until the next Step or Restore.
// Its Hash is the hash of the tick.
func (w *World) State() state.Snapshot {
	for i := range w.listed {
		w.view.Tables[i] = w.stripped[i].of(w.listed[i].bytes(), paddings[i])
	}
	return w.view
}

// strippedTable is a table without its padding. It is made again only when the table has changed,
// since comparing is quicker than copying row by row.
type strippedTable struct{ structs, rows []byte }

func (s *strippedTable) of(structs []byte, padding state.Padding) []byte {
	if padding == (state.Padding{}) {
		return structs
	}
	if !bytes.Equal(structs, s.structs) {
		s.structs = append(s.structs[:0], structs...)
		padding.Strip(structs, &s.rows)
	}
	return s.rows
}

// pack brings every table to its canonical form.
func (w *World) pack() {
	for i := range w.listed {
		w.listed[i].bytes()
	}
}

// Restore makes s the world's state. It must come from a world with the same
// game, map and setup. If s is not a state that a tick can safely run on, Restore
// says why and leaves the world as it was.
func (w *World) Restore(s state.Snapshot) error {
	if !schema.SameLayout(s.Schema) {
		return fmt.Errorf("the state has other tables or fields than this build's (rules revision %d)", Rules)
	}
	if err := validator.Validate(s.Tables); err != nil {
		return err
	}
	for i, t := range w.spare.all() {
		if err := t.load(paddings[i].Insert(s.Tables[i], &w.padded), w.spare.units); err != nil {
			return fmt.Errorf("table %s: %w", t.name, err)
		}
	}
	if err := w.validate(&w.spare); err != nil {
		return err
	}
	w.tables, w.spare = w.spare, w.tables
	w.emissions = w.emissions[:0] // a tick that panicked may have left some
	w.effects.reset()
	w.events, w.vm.Clock = w.events[:0], w.global.Tick
	w.rebuildCaches()
	return nil
}

func (*global) describe(name string) (state.Table, state.Padding) {
	return state.DescribePadded[global](name)
}

func (*global) AddOwner()          {}
func (*global) DropOwners([]int32) {}
func (g *global) bytes() []byte    { return state.Bytes(unsafe.Slice(g, 1)) }

func (g *global) load(data []byte, _ []unit) error {
	if len(data) != len(g.bytes()) || binary.LittleEndian.Uint32(data) != 0 {
		return fmt.Errorf("want one row, with id 0")
	}
	copy(g.bytes(), data)
	return nil
}

type root[Row any] struct{ rows *[]Row }

func (root[Row]) describe(name string) (state.Table, state.Padding) {
	return state.DescribePadded[Row](name)
}

func (root[Row]) AddOwner()          {}
func (root[Row]) DropOwners([]int32) {}
func (r root[Row]) bytes() []byte    { return state.Bytes(*r.rows) }

func (r root[Row]) load(data []byte, _ []unit) error {
	*r.rows = state.Load(*r.rows, data)
	return nil
}

type children[Row any] struct{ rows.Table[Row] }

func (*children[Row]) describe(name string) (state.Table, state.Padding) {
	t, padding := state.DescribePadded[Row](name)
	t.Owner = "unit"
	return t, padding
}

func (c *children[Row]) bytes() []byte { return state.Bytes(c.Pack()) }

func (c *children[Row]) load(data []byte, units []unit) error {
	list, at := state.Load(c.Pack(), data), 0
	c.Reset(list, len(units), func(i int) int32 {
		start, id := at, units[i].ID
		// Ids rise, so a row of the unit that is some way on vouches for those before it.
		const leap = 4
		for at+leap <= len(list) && idOf(&list[at+leap-1]).Owner == id && idOf(&list[at]).Owner == id {
			at += leap
		}
		for at < len(list) && idOf(&list[at]).Owner == id {
			at++
		}
		return int32(at - start)
	})
	if at < len(list) {
		return fmt.Errorf("a row belongs to unit[%d], which does not exist", idOf(&list[at]).Owner)
	}
	return nil
}

// childID is how every child row starts.
type childID struct {
	Owner uint32
	Slot  uint16
}

func idOf[Row any](row *Row) *childID { return (*childID)(unsafe.Pointer(row)) }

// insert puts a row at a position of a unit's list, whose slots count from 0.
func (c *children[Row]) insert(u actor, at int, row Row) {
	c.Append(u.i, row)
	list := c.Of(u.i)
	copy(list[at+1:], list[at:])
	list[at] = row
	renumber(list, u.ID, at)
}

// push adds a row to the end of such a list.
func (c *children[Row]) push(u actor, row Row) { c.insert(u, c.Len(u.i), row) }

// remove deletes a row of such a list.
func (c *children[Row]) remove(u actor, at int) {
	list := slices.Delete(c.Of(u.i), at, at+1)
	c.Truncate(u.i, len(list))
	renumber(list, u.ID, at)
}

func renumber[Row any](list []Row, owner uint32, from int) {
	for slot := from; slot < len(list); slot++ {
		id := idOf(&list[slot])
		id.Owner, id.Slot = owner, uint16(slot)
	}
}

// numbered reports whether a unit has n rows, in the slots from 0.
func (c *children[Row]) numbered(owner, n int) bool {
	list := c.Of(owner)
	return len(list) == n && (n == 0 || int(idOf(&list[n-1]).Slot) == n-1)
}

// listed reports whether a unit has at most limit rows, in the slots from 0.
func (c *children[Row]) listed(owner, limit int) bool {
	return c.numbered(owner, min(c.Len(owner), limit))
}
