package feed

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// query is a claim on a table: TABLE[:FIELD[/STEP],...][@INTERVAL].
type query struct {
	table     int
	fields    []state.Field
	steps     []int64 // raw; 1 is lossless
	interval  time.Duration
	allFields bool // the claim names no fields, so it takes all that the observer may see
}

// parseQuery parses a claim. For a misspelt name, it suggests a table or one of the other topics.
func parseQuery(text string, schema state.Schema, others []string) (q query, err error) {
	text, interval, capped := strings.Cut(text, "@")
	name, list, narrowed := strings.Cut(text, ":")
	q.table = schema.Index(name)
	if q.table < 0 {
		return q, unknownTopic(name, schema, others)
	}
	if capped {
		q.interval, err = time.ParseDuration(interval)
		if err != nil || q.interval < 0 {
			return q, fmt.Errorf("%.40q is not an interval; write one such as @100ms", interval)
		}
	}
	table := &schema[q.table]
	if !narrowed {
		q.fields = table.Fields
		q.steps = slices.Repeat([]int64{1}, len(table.Fields))
		q.allFields = true
		return q, nil
	}
	for item := range strings.SplitSeq(list, ",") {
		if err := q.add(table, strings.TrimSpace(item)); err != nil {
			return q, err
		}
	}
	return q, nil
}

// keep removes the fields that are not allowed from a claim on all fields.
func (q *query) keep(allowed func(field string) bool) {
	q.fields = slices.DeleteFunc(slices.Clone(q.fields), func(f state.Field) bool { return !allowed(f.Name) })
	q.steps = q.steps[:len(q.fields)]
}

func unknownTopic(name string, schema state.Schema, others []string) error {
	if slices.Contains(others, name) {
		return fmt.Errorf("topic %q is not a table, so it takes no fields and no interval", name)
	}
	known := slices.Clone(others)
	for i := range schema {
		known = append(known, schema[i].Name)
	}
	hint := words.Suggest(name, known)
	if hint == "" {
		hint = "; the topics are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("there is no topic %.40q%s", name, hint)
}

// add parses FIELD[/STEP], and adds the field to the query.
func (q *query) add(table *state.Table, item string) error {
	name, stepText, rounded := strings.Cut(item, "/")
	i := table.Index(name)
	switch {
	case item == "id": // every row has it anyway
		return nil
	case i < 0:
		return fmt.Errorf("table %s has no field %.40q%s",
			table.Name, name, words.Suggest(name, fieldNames(table.Fields)))
	case slices.Contains(fieldNames(q.fields), name):
		return fmt.Errorf("field %s is named twice", name)
	}
	step := int64(1)
	if rounded {
		step = parseStep(table.Fields[i].Format, stepText)
		if step <= 0 {
			return fmt.Errorf(
				"%s cannot be rounded to steps of %.40q; a step is a positive number, and only amounts and "+
					"angles take one", name, stepText)
		}
	}
	q.fields, q.steps = append(q.fields, table.Fields[i]), append(q.steps, step)
	return nil
}

// parseStep parses a step in display units, and returns it in raw units. It returns 0 for a bad step.
func parseStep(format state.Format, text string) int64 {
	if format == "" {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		return 0
	}
	switch step, err := fixed.ParseWide(text); {
	case err == nil && format == state.Fixed:
		return int64(step)
	case err == nil && format == state.Angle:
		return int64(step) / 360
	}
	return 0
}

func fieldNames(fields []state.Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

// read returns the rows that are visible, with each value counted in steps.
func (q *query) read(s state.Snapshot, visible func(state.ID) bool) (Table, error) {
	n := s.Len(q.table)
	if n > maxCells/(len(q.fields)+1) {
		return Table{}, fmt.Errorf("%d rows of %d fields are more than the limit of %d values; claim fewer fields",
			n, len(q.fields), maxCells)
	}
	t := Table{Fields: q.fields, IDs: make([]state.ID, 0, n), Columns: make([][]int64, len(q.fields))}
	for f := range t.Columns {
		t.Columns[f] = make([]int64, 0, n)
	}
	for i := range n {
		row := s.Row(q.table, i)
		id := s.Schema[q.table].ID(row)
		if !visible(id) {
			continue
		}
		t.IDs = append(t.IDs, id)
		for f := range q.fields {
			value := q.fields[f].Get(row)
			if q.steps[f] > 1 {
				value = divRound(value, q.steps[f])
			}
			t.Columns[f] = append(t.Columns[f], value)
		}
	}
	return t, nil
}

// scale turns counts of steps into raw values, within each field's range.
func (t Table) scale(steps []int64) Table {
	t.Columns = slices.Clone(t.Columns)
	for f, step := range steps {
		if step == 1 {
			continue
		}
		least, most := int64(0), int64(math.MaxInt64)>>(63-min(max(8*t.Fields[f].Size, 8), 63))
		if t.Fields[f].Signed {
			most = math.MaxInt64 >> (64 - min(max(8*t.Fields[f].Size, 8), 64))
			least = -most - 1
		}
		column := make([]int64, len(t.IDs))
		for i, count := range t.Columns[f] {
			column[i] = min(max(fixed.MulDiv(count, step, 1), least), most)
		}
		t.Columns[f] = column
	}
	return t
}
