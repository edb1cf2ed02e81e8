package sketch

import (
	"cmp"
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Location is where two sketches of one layout differ.
type Location struct {
	Rows   []state.Path // every row that differs, in order, or none
	Owners []state.Path // every owner that differs, or none

	// When there are too many owners to list, these are some that do differ, and an
	// estimate of how many do. It is 0 if the sketches do not share the part by owner.
	Some  []state.Path
	About int

	a, b   *Sketch
	near   []state.Snapshot
	rows   []locatedRow
	owners []locatedOwner // only if the owner syndromes gave them
}

type locatedRow struct {
	table  int
	id     state.ID
	change uint64 // of its print; a missing row's print is zero
}

type locatedOwner struct {
	owner
	change uint64
}

// Locate compares two sketches of one layout. The near states are of that layout too,
// from either side and any tick. They only tell which rows and owners to try: up to
// [MaxRows] rows and [MaxOwners] owners are found without them.
func Locate(a, b *Sketch, near ...state.Snapshot) *Location {
	l := locate(a, b, near)
	for _, row := range l.rows {
		l.Rows = append(l.Rows, state.Path{Table: a.schema[row.table].Name, ID: row.id})
	}
	owners := l.ownersOfRows(l.rows)
	if l.rows == nil {
		owners = l.locatedOwners()
	}
	for _, o := range owners {
		l.Owners = append(l.Owners, o.path(a.schema))
	}
	if owners == nil && ShareOwners(a, b) && !a.Equal(b) {
		l.sample()
	}
	return l
}

// locate decodes the syndromes.
func locate(a, b *Sketch, near []state.Snapshot) *Location {
	l := &Location{a: a, b: b, near: near}
	sums := byRow.difference(a.rows[:], b.rows[:])
	if terms, ok := byRow.decode(sums); ok {
		l.rows = l.rowsAt(terms)
	}
	if ShareOwners(a, b) {
		l.owners = l.decodeOwners()
	}
	if l.rows == nil && l.owners != nil {
		l.rows = l.searchRows(sums)
	}
	return l
}

// rowsAt returns nil unless each term is that of a row that the schema allows.
func (l *Location) rowsAt(terms []term) (rows []locatedRow) {
	schema := l.a.schema
	for _, t := range terms {
		key := unscramble(t.locator - 1)
		row := locatedRow{int(key >> idBits), state.ID(key & (1<<idBits - 1)), t.change}
		if t.locator-1 > keyMask || row.table >= len(schema) {
			return nil
		}
		if table := &schema[row.table]; table.ID(table.NewRow(row.id)) != row.id {
			return nil
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(p, q locatedRow) int { return cmp.Or(p.table-q.table, cmp.Compare(p.id, q.id)) })
	return rows
}

func compareOwners(p, q owner) int { return cmp.Or(p.table-q.table, cmp.Compare(p.id, q.id)) }

func (l *Location) ownersOfRows(rows []locatedRow) (owners []owner) {
	for _, row := range rows {
		owners = append(owners, owner{ownerTable(l.a.schema, row.table), row.id.Root()})
	}
	slices.SortFunc(owners, compareOwners)
	return slices.Compact(owners)
}

func (l *Location) locatedOwners() (owners []owner) {
	for _, o := range l.owners {
		owners = append(owners, o.owner)
	}
	return owners
}

// decodeOwners returns nil unless the owner syndromes name owners that account for
// every table whose sums differ.
func (l *Location) decodeOwners() (owners []locatedOwner) {
	terms, _ := byOwner.decode(byOwner.difference(l.a.owners.syndromes[:], l.b.owners.syndromes[:]))
	for _, t := range terms {
		o, ok := l.ownerAt(t.locator)
		if !ok {
			return nil
		}
		owners = append(owners, locatedOwner{o, t.change})
	}
	for table := range l.differingTables() {
		owns := func(o locatedOwner) bool { return o.table == ownerTable(l.a.schema, table) }
		if !slices.ContainsFunc(owners, owns) {
			return nil
		}
	}
	slices.SortFunc(owners, func(p, q locatedOwner) int { return compareOwners(p.owner, q.owner) })
	return owners
}

// ownerAt names the owner of a locator. Where ids are wide, that takes a near state in
// which just one owner has it.
func (l *Location) ownerAt(x uint64) (found owner, ok bool) {
	tables := ownerTablesOf(l.a.schema)
	if !l.a.owners.wide && !l.b.owners.wide {
		return tables.at(x), x != 0
	}
	for _, table := range tables {
		for o := range l.nearOwners(table) {
			if at, _ := tables.locator(o); at != x {
				continue
			}
			if ok && o != found {
				return found, false
			}
			found, ok = o, true
		}
	}
	return found, ok
}

// differingTables yields the tables in which some column differs.
func (l *Location) differingTables() iter.Seq[int] {
	return func(yield func(int) bool) {
		for table := range l.a.schema {
			if !slices.Equal(l.a.table(table), l.b.table(table)) && !yield(table) {
				return
			}
		}
	}
}

// nearOwners yields the owners of a table in the near states, some more than once.
func (l *Location) nearOwners(table int) iter.Seq[owner] {
	return func(yield func(owner) bool) {
		for _, s := range l.near {
			for i := range s.Len(table) {
				if !yield(owner{table, s.Schema[table].ID(s.Row(table, i)).Root()}) {
					return
				}
			}
		}
	}
}

// nearRows returns the ids of the rows that an owner has in a table, in any near state.
func (l *Location) nearRows(table int, o owner) (ids []state.ID) {
	if ownerTable(l.a.schema, table) != o.table {
		return nil
	}
	if !l.a.schema[table].Child {
		return []state.ID{state.RootID(o.id)}
	}
	for _, s := range l.near {
		from, to := rowsOf(s, table, o.id)
		for i := from; i < to; i++ {
			ids = append(ids, s.Schema[table].ID(s.Row(table, i)))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
