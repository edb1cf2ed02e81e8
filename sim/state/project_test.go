package state

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// someFields draws a schema that has some of the fields of each table, in any order.
func someFields(t *rapid.T, schema Schema) Schema {
	schema = slices.Clone(schema)
	for i := range schema {
		fields := slices.Clone(schema[i].Fields)
		if rapid.Bool().Draw(t, "shuffled") {
			fields = rapid.Permutation(fields).Draw(t, "order")
		}
		dropped := rapid.IntRange(0, len(fields)-1).Draw(t, "dropped")
		schema[i].Fields = slices.Delete(fields, dropped, dropped+rapid.IntRange(0, 1).Draw(t, "count"))
		schema[i].pack()
	}
	return schema
}

func TestProjectionMatchesCopyingEveryPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, onto := someFields(t, testSchema()), someFields(t, testSchema())
		p := NewProjection(from, onto)
		for range 2 { // the second state finds the buffers used
			s := anySnapshot(from).Draw(t, "state")
			source, want := values(s), map[Path]int64{}
			for path := range source {
				want[Path{path.Table, path.ID, ""}] = 1
				table := slices.IndexFunc(onto, func(t Table) bool { return t.Name == path.Table })
				for _, f := range onto[table].Fields {
					path.Field = f.Name
					want[path] = source[path]
				}
			}
			if got, exact := p.Apply(s); !exact || !maps.Equal(values(got), want) {
				t.Fatalf("%v becomes %v, want %v", source, values(got), want)
			}
		}
	})
}
