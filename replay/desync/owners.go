package desync

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// ownerTable returns the table that names the owners of a table's rows. That is the
// table itself, unless one of the sides' files or engines states another.
func ownerTable(table string, a, b *tickState) string {
	for _, schema := range []state.Schema{a.schema, b.schema, a.labels.schema, b.labels.schema} {
		if i := schema.Index(table); i >= 0 && schema[i].Owner != "" {
			return schema[i].Owner
		}
	}
	return table
}

// ownersOfRows returns the owner of each differing row.
func (d *difference) ownersOfRows(a, b *tickState) (owners []state.Path) {
	var table, owner string
	for _, row := range d.rows {
		if row.Table != table {
			table = row.Table
			owner = d.noteOwnerTable(table, a, b)
		}
		owners = append(owners, state.Path{Table: owner, ID: state.RootID(row.ID.Root())})
	}
	return owners
}

// noteOwnerTable is ownerTable for a table that differs.
func (d *difference) noteOwnerTable(table string, a, b *tickState) string {
	owner := ownerTable(table, a, b)
	if owner == table || a.schema.Nested() { // whose paths start with their owners
		return owner
	}
	if d.OwnedBy == nil {
		d.OwnedBy = make(map[string]string)
	}
	d.OwnedBy[table] = owner
	return owner
}

// maxLabelledOwners is for how many owners a label is looked up, besides those of the rows.
const maxLabelledOwners = 64

// nameOwners sorts and labels some owners, of which it may be given one more than once.
func (d *difference) nameOwners(owners []state.Path, a, b *tickState) (names []string) {
	slices.SortFunc(owners, func(p, q state.Path) int {
		return cmp.Or(strings.Compare(p.Table, q.Table), cmp.Compare(p.ID, q.ID))
	})
	d.owners = slices.Compact(owners)
	for i, owner := range d.owners {
		if name := nameOf(owner, a, b); name != "" {
			names = append(names, name)
		}
		if i < maxLabelledOwners {
			d.noteLabel(owner.String(), labelOf(owner, a, b))
		}
	}
	return names
}

// rowsToMark returns the differing rows, or else the owners that are known to differ.
func (d *difference) rowsToMark() []state.Path {
	if len(d.rows) > 0 {
		return d.rows
	}
	return d.owners
}
