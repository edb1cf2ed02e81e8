package sketch

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Location is where two sketches of one layout differ.
type Location struct {
	Rows   []state.Path // every row that differs, in order, or none
	Owners []state.Path // every owner that differs, or none

	// When too many owners differ to list, Some holds examples, and About estimates their number.
	// About is 0 unless the sketches [ShareOwners].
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
	change uint64 // in its fingerprint, which is zero for a missing row
}

type locatedOwner struct {
	owner
	change uint64
}

// Locate finds the rows and owners in which two sketches of one layout differ. The near states have that layout
// too, and may be from either side and any tick. They only suggest which rows and owners to try: up to [MaxOwners]
// owners are found without them, and so are [MaxRows] rows, or 3 if a sketch is from a replay of format 3.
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
		l.sampleOwners()
	}
	return l
}

// locate decodes the syndromes.
func locate(a, b *Sketch, near []state.Snapshot) *Location {
	l := &Location{a: a, b: b, near: near}
	sums := modRow.difference(shared(a.rowSyndromes(), b.rowSyndromes()))
	if terms, ok := modRow.decode(sums); ok {
		l.rows = l.rowsAt(terms)
	}
	if ShareOwners(a, b) {
		l.owners = l.decodeOwners()
	}
	if 2*len(l.rows) == len(sums) && !slices.Equal(l.ownersOfRows(l.rows), l.locatedOwners()) {
		l.rows = nil // no syndrome was left as a check, and the owners do not confirm them
	}
	if l.rows == nil && l.owners != nil {
		l.rows = l.searchRows(sums)
	}
	return l
}

// rowsAt returns the rows that some terms stand for, or nil if any is impossible in the schema.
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

// decodeOwners returns the owners that the owner syndromes name, or nil if those do not explain every table
// whose sums differ.
func (l *Location) decodeOwners() (owners []locatedOwner) {
	terms, _ := modOwner.decode(modOwner.difference(shared(l.a.ownerSyndromes(), l.b.ownerSyndromes())))
	for _, t := range terms {
		o, ok := l.ownerAt(t.locator)
		if !ok {
			return nil
		}
		owners = append(owners, locatedOwner{o, t.change})
	}
	for _, table := range l.differingTables() {
		owns := func(o locatedOwner) bool { return o.table == ownerTable(l.a.schema, table) }
		if !slices.ContainsFunc(owners, owns) {
			return nil
		}
	}
	slices.SortFunc(owners, func(p, q locatedOwner) int { return compareOwners(p.owner, q.owner) })
	return owners
}

// ownerAt returns the owner with a locator. If ids are wide, exactly one owner in the near states must have it.
func (l *Location) ownerAt(x uint64) (found owner, ok bool) {
	tables := ownerTablesOf(l.a.schema)
	if !l.a.owners.wide && !l.b.owners.wide {
		return tables.at(x), x != 0
	}
	for _, table := range tables {
		for _, o := range l.nearOwners(table) {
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

// differingTables returns the tables in which some column differs.
func (l *Location) differingTables() (tables []int) {
	for table := range l.a.schema {
		if !slices.Equal(l.a.table(table), l.b.table(table)) {
			tables = append(tables, table)
		}
	}
	return tables
}

// nearOwners returns the owners of a table in the near states, with repeats.
func (l *Location) nearOwners(table int) (owners []owner) {
	for _, s := range l.near {
		for i := range s.Len(table) {
			owners = append(owners, owner{table, s.Schema[table].ID(s.Row(table, i)).Root()})
		}
	}
	return owners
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
