package state

// Projection lays the states of one schema out in another. It matches tables and fields by name,
// leaves out what the other schema lacks, and gives zero for what only that has. It is for one
// goroutine.
type Projection struct {
	onto   Schema
	tables []projectedTable
	result [][]byte
}

// projectedTable is how the rows of one table are made.
type projectedTable struct {
	source    int // the table that they come from, or -1
	unchanged bool
	copies    []fieldRun
	converted [][2]*Field // from and to, where the size or the sign differs
	rows      []byte
}

// fieldRun is some neighbouring fields that are copied together.
type fieldRun struct{ from, to, size int }

// NewProjection takes two valid schemas.
func NewProjection(from, onto Schema) *Projection {
	p := &Projection{onto: onto, tables: make([]projectedTable, len(onto)), result: make([][]byte, len(onto))}
	for i := range onto {
		t := &p.tables[i]
		t.source = from.Index(onto[i].Name)
		if t.source < 0 || from[t.source].Child != onto[i].Child {
			t.source = -1
			continue
		}
		t.plan(&from[t.source], &onto[i])
	}
	return p
}

func (t *projectedTable) plan(from, onto *Table) {
	t.unchanged = Schema{*from}.SameLayout(Schema{*onto})
	t.copies = []fieldRun{{size: onto.IDSize()}}
	for i := range onto.Fields {
		j := from.Index(onto.Fields[i].Name)
		if j < 0 {
			continue
		}
		source, target, last := &from.Fields[j], &onto.Fields[i], &t.copies[len(t.copies)-1]
		switch {
		case source.Size != target.Size || source.Signed != target.Signed:
			t.converted = append(t.converted, [2]*Field{source, target})
		case source.Offset == last.from+last.size && target.Offset == last.to+last.size:
			last.size += source.Size
		default:
			t.copies = append(t.copies, fieldRun{source.Offset, target.Offset, source.Size})
		}
	}
}

// Apply returns a view of a state in the other schema, which is good until the next call or until
// that state changes. It is not exact if a value is too large for its new field.
func (p *Projection) Apply(s Snapshot) (projected Snapshot, exact bool) {
	exact = true
	for i := range p.tables {
		switch t := &p.tables[i]; {
		case t.source < 0:
		case t.unchanged:
			p.result[i] = s.Tables[t.source]
		default:
			exact = t.fill(s, p.onto[i].RowSize) && exact
			p.result[i] = t.rows
		}
	}
	return Snapshot{Schema: p.onto, Tables: p.result}, exact
}

func (t *projectedTable) fill(s Snapshot, rowSize int) (exact bool) {
	exact = true
	count := s.Len(t.source)
	t.rows = append(t.rows[:0], make([]byte, count*rowSize)...)
	for n := range count {
		from, to := s.Row(t.source, n), t.rows[n*rowSize:]
		for _, run := range t.copies {
			copy(to[run.to:], from[run.from:run.from+run.size])
		}
		for _, fields := range t.converted {
			value := fields[0].Get(from)
			fields[1].Set(to, value)
			exact = exact && fields[1].Get(to) == value
		}
	}
	return exact
}
