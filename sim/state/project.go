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
	copied    *rowCopier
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

	// steps has the runs after the first, and then the first of the next row. Where a row's last run meets that
	// one, the two are one copy.
	steps []byteRun
	fills bool // the runs cover the whole of a target row
}

type byteRun struct{ from, to, size int }

// appendRun joins a run to the last one if it can.
func appendRun(runs []byteRun, run byteRun) []byteRun {
	if n := len(runs) - 1; n >= 0 && run.from == runs[n].from+runs[n].size && run.to == runs[n].to+runs[n].size {
		runs[n].size += run.size
		return runs
	}
	return append(runs, run)
}

// planCopy matches the fields of two tables by name. It also returns the pairs whose bytes cannot be copied.
func planCopy(from, onto *Table) (c *rowCopier, converted [][2]*Field) {
	c = &rowCopier{runs: []byteRun{{size: onto.IDSize()}}, fromSize: from.RowSize, toSize: onto.RowSize}
	copied := onto.IDSize()
	for i := range onto.Fields {
		j := from.Index(onto.Fields[i].Name)
		if j < 0 {
			continue
		}
		source, target := &from.Fields[j], &onto.Fields[i]
		if source.Size != target.Size || source.Signed != target.Signed {
			converted = append(converted, [2]*Field{source, target})
			continue
		}
		c.runs = appendRun(c.runs, byteRun{source.Offset, target.Offset, source.Size})
		copied += source.Size
	}
	c.steps = appendRun(slices.Clone(c.runs[1:]), byteRun{c.fromSize, c.toSize, c.runs[0].size})
	c.fills = copied == c.toSize
	return c, converted
}

// apply converts rows into a buffer, and returns its contents. Bytes outside the runs are zero. A nil
// rowCopier returns the rows themselves.
func (c *rowCopier) apply(rows []byte, buffer *[]byte) []byte {
	if c == nil {
		return rows
	}
	count := len(rows) / c.fromSize
	out := slices.Grow((*buffer)[:0], count*c.toSize)[:count*c.toSize]
	*buffer = out
	if !c.fills {
		clear(out)
	}
	if count > 0 {
		copy(out, rows[:c.runs[0].size])
		for _, run := range c.steps {
			c.copyRun(out[run.to:], rows[run.from:], run.size)
		}
	}
	return out
}

// copyRun copies so many bytes from the start of each row. The last row may be cut short.
func (c *rowCopier) copyRun(to, from []byte, size int) {
	toSize, fromSize := c.toSize, c.fromSize
	for len(to) > toSize && len(from) > fromSize {
		copy(to, from[:size])
		to, from = to[toSize:], from[fromSize:]
	}
	copy(to, from[:min(size, len(from))])
}

// Project converts one state to another schema, as a [Projection] does.
func Project(s Snapshot, onto Schema) Snapshot {
	if s.Schema.SameLayout(onto) {
		return Snapshot{Schema: onto, Tables: s.Tables}
	}
	projected, _ := NewProjection(s.Schema, onto).Apply(s)
	return projected
}
