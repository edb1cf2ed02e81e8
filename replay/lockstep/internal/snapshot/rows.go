package snapshot

import (
	"fmt"
	"iter"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// layout is a table's place in the state, and its fields by name.
type layout struct {
	index  int
	table  *state.Table
	fields map[string]*state.Field
}

var layouts = func() map[string]*layout {
	all, schema := map[string]*layout{}, sim.Schema()
	for i := range schema {
		l := &layout{i, &schema[i], map[string]*state.Field{}}
		for f := range l.table.Fields {
			l.fields[l.table.Fields[f].Name] = &l.table.Fields[f]
		}
		all[l.table.Name] = l
	}
	return all
}()

// row reads one row's fields by name.
type row struct {
	*layout
	data []byte
}

// rows yields the rows of a table.
func rows(s state.Snapshot, table string) iter.Seq[row] {
	return func(yield func(row) bool) {
		l := layouts[table]
		for i := 0; i < s.Len(l.index) && yield(row{l, s.Row(l.index, i)}); i++ {
		}
	}
}

// children yields the rows of a child table that belong to a unit.
func children(s state.Snapshot, table string, unit uint32) iter.Seq[row] {
	return func(yield func(row) bool) {
		l := layouts[table]
		for i, _ := s.Find(l.index, state.ChildID(unit, 0)); i < s.Len(l.index); i++ {
			if r := (row{l, s.Row(l.index, i)}); r.id() != unit || !yield(r) {
				return
			}
		}
	}
}

func (r row) field(name string) *state.Field {
	f := r.fields[name]
	if f == nil {
		panic(fmt.Sprintf("table %s has no field %s", r.table.Name, name))
	}
	return f
}

func (r row) id() uint32 { return r.table.ID(r.data).Root() }

func (r row) slot() int {
	slot, _ := r.table.ID(r.data).Slot()
	return int(slot)
}

func (r row) get(name string) int64       { return r.field(name).Get(r.data) }
func (r row) wide(name string) fixed.Wide { return fixed.Wide(r.get(name)) }
func (r row) ref(name string) uint32      { return uint32(r.get(name)) }
func (r row) word(name string) string     { return r.field(name).Text(r.get(name)) }
