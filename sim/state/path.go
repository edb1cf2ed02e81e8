package state

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Path names one field of one row or, with no Field, the whole row.
type Path struct {
	Table string
	ID    ID
	Field string
}

// String gives "unit[17].health", "piece[17:3].hidden" or "unit[17]".
func (p Path) String() string {
	text := p.Table + "[" + p.ID.String() + "]"
	if p.Field != "" {
		text += "." + p.Field
	}
	return text
}

var pathSyntax = regexp.MustCompile(`^(\w+)\[(\d+)(?::(\d+))?\](?:\.(\w+))?$`)

// ParsePath reads a path and checks its names against the schema.
func (s Schema) ParsePath(text string) (Path, error) {
	m := pathSyntax.FindStringSubmatch(text)
	if m == nil {
		return Path{},
			fmt.Errorf("%q is not a path; want table[id].field, as in unit[17].health or piece[17:3].hidden", text)
	}
	root, err := strconv.ParseUint(m[2], 10, 32)
	slot, slotErr := strconv.ParseUint("0"+m[3], 10, 16)
	if err != nil || slotErr != nil {
		return Path{}, fmt.Errorf("%s: the id is out of range", text)
	}
	p := Path{m[1], RootID(uint32(root)), m[4]}
	if m[3] != "" {
		p.ID = ChildID(uint32(root), uint16(slot))
	}
	_, _, err = s.resolve(p)
	return p, err
}

// resolve finds a path's table, and its field if it names one.
func (s Schema) resolve(p Path) (table int, field *Field, err error) {
	table = s.Index(p.Table)
	if table < 0 {
		names := make([]string, len(s))
		for i := range s {
			names[i] = s[i].Name
		}
		return 0, nil, fmt.Errorf("%s: there is no table %q%s", p, p.Table, suggestOrList(p.Table, names))
	}
	t := &s[table]
	if _, child := p.ID.Slot(); child != t.Child {
		example := RootID(p.ID.Root())
		if t.Child {
			example = ChildID(p.ID.Root(), 0)
		}
		return 0, nil, fmt.Errorf("%s: rows of %s are named like %s[%s]", p, t.Name, t.Name, example)
	}
	if p.Field == "" {
		return table, nil, nil
	}
	if i := t.Index(p.Field); i >= 0 {
		return table, &t.Fields[i], nil
	}
	names := make([]string, len(t.Fields))
	for i := range t.Fields {
		names[i] = t.Fields[i].Name
	}
	return 0, nil, fmt.Errorf("%s: table %s has no field %q%s", p, t.Name, p.Field, suggestOrList(p.Field, names))
}

func (s Snapshot) findField(p Path) (*Field, []byte, error) {
	table, field, err := s.Schema.resolve(p)
	if err != nil {
		return nil, nil, err
	}
	if field == nil {
		return nil, nil, fmt.Errorf("%s is a row; name one of its fields", p)
	}
	i, found := s.Find(table, p.ID)
	if !found {
		return nil, nil, fmt.Errorf("there is no row %s", Path{Table: p.Table, ID: p.ID})
	}
	return field, s.Row(table, i), nil
}

// Get returns the raw value of a field.
func (s Snapshot) Get(p Path) (int64, error) {
	field, row, err := s.findField(p)
	if err != nil {
		return 0, err
	}
	return field.Get(row), nil
}

// Set changes a field, and refuses a value that the field cannot hold. Use it
// on a clone, never on a view of an engine's tables.
func (s Snapshot) Set(p Path, value int64) error {
	field, row, err := s.findField(p)
	if err != nil {
		return err
	}
	if !field.Holds(value) {
		return fmt.Errorf("%s cannot hold %d", p, value)
	}
	field.Set(row, value)
	return nil
}

func suggestOrList(name string, known []string) string {
	if hint := words.Suggest(name, known); hint != "" {
		return hint
	}
	return "; there are " + strings.Join(known, ", ")
}

// HasRow reports whether a state, which may be the zero Snapshot, has a row.
func HasRow(s Snapshot, row Path) bool {
	table := s.Schema.Index(row.Table)
	if table < 0 {
		return false
	}
	_, found := s.Find(table, row.ID)
	return found
}
