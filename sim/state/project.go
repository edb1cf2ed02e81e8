package state

import (
	"slices"
)

// Projection converts states from one schema to another. It matches tables and fields by name, drops those
// that the target lacks, and leaves zero those that only the target has. It is not safe for concurrent use.
type Projection struct {
	onto   Schema
	tables []projectedTable
	result [][]byte

	// layout is set if only the source has the table (objects). Its values then go through a tree.
	layout *Layout
}

// projectedTable is how the rows of one target table are made.
type projectedTable struct {
	source    int // the table that they come from, or -1
	unchanged bool
	copied    rowCopier
	converted [][2]*Field // from and to, where the size or the sign differs
	buffer    []byte
}

// NewProjection returns a projection between two valid schemas.
func NewProjection(from, onto Schema) *Projection {
	p := &Projection{onto: onto, tables: make([]projectedTable, len(onto)), result: make([][]byte, len(onto))}
	for i := range onto {
		t := &p.tables[i]
		t.source = from.Match(&onto[i])
		if t.source >= 0 {
			t.unchanged = sameLayout(from[t.source], onto[i])
			t.copied, t.converted = planCopy(&from[t.source], &onto[i])
		}
	}
	if from.Objects() >= 0 && onto.Nested() && onto.Objects() < 0 {
		p.layout = NewLayout(onto)
	}
	return p
}

// Apply returns a view of a state in the target schema, which is valid until the next call or until that
// state changes. It is not exact if a value is too large for its new field.
func (p *Projection) Apply(s Snapshot) (projected Snapshot, exact bool) {
	if p.layout != nil {
		return p.layout.Snapshot(sharedPart(s, p.onto).Tree()), true
	}
	projected, exact = Snapshot{Schema: p.onto, Tables: p.result}, true
	for i := range p.tables {
		switch t := &p.tables[i]; {
		case t.source < 0:
		case t.unchanged:
			p.result[i] = s.Tables[t.source]
		default:
			p.result[i] = t.copied.apply(s.Tables[t.source], &t.buffer)
			for _, fields := range t.converted {
				for n := range s.Len(t.source) {
					value := fields[0].Get(s.Row(t.source, n))
					fields[1].Set(projected.Row(i, n), value)
					exact = exact && fields[1].Truncate(value) == value
				}
			}
		}
	}
	return projected, exact
}

// rowCopier copies runs of bytes from rows of one layout to rows of another. The first run is the id.
type rowCopier struct {
	runs             []byteRun
	fromSize, toSize int
}

type byteRun struct{ from, to, size int }

// planCopy matches the fields of two tables by name. It also returns the pairs whose bytes cannot be copied.
func planCopy(from, onto *Table) (c rowCopier, converted [][2]*Field) {
	c = rowCopier{[]byteRun{{size: onto.IDSize()}}, from.RowSize, onto.RowSize}
	for i := range onto.Fields {
		j := from.Index(onto.Fields[i].Name)
		if j < 0 {
			continue
		}
		source, target, last := &from.Fields[j], &onto.Fields[i], &c.runs[len(c.runs)-1]
		switch {
		case source.Size != target.Size || source.Signed != target.Signed:
			converted = append(converted, [2]*Field{source, target})
		case source.Offset == last.from+last.size && target.Offset == last.to+last.size:
			last.size += source.Size
		default:
			c.runs = append(c.runs, byteRun{source.Offset, target.Offset, source.Size})
		}
	}
	return c, converted
}

// apply converts rows into a buffer, and returns its contents. Bytes outside the runs are zero. The zero
// rowCopier returns the rows themselves.
func (c *rowCopier) apply(rows []byte, buffer *[]byte) []byte {
	if c.runs == nil {
		return rows
	}
	count := len(rows) / c.fromSize
	*buffer = slices.Grow((*buffer)[:0], count*c.toSize)[:count*c.toSize]
	clear(*buffer)
	for n := range count {
		from, to := rows[n*c.fromSize:], (*buffer)[n*c.toSize:]
		for _, run := range c.runs {
			copy(to[run.to:], from[run.from:run.from+run.size])
		}
	}
	return *buffer
}

// Project converts one state to another schema, as a [Projection] does.
func Project(s Snapshot, onto Schema) Snapshot {
	if s.Schema.SameLayout(onto) {
		return Snapshot{Schema: onto, Tables: s.Tables}
	}
	projected, _ := NewProjection(s.Schema, onto).Apply(s)
	return projected
}
