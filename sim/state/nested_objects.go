package state

// A schema is fixed before the match starts, so it can have no fields for a type that turns up behind an
// interface, or for every path through a graph. Such objects are stored in the table (objects), as a series of
// values that fills as many rows as it needs. A string of the state, the object's form, says what each value is.

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// ObjectTable is the name of the table that holds the objects which have no fields in a reflected schema.
const ObjectTable = "(objects)"

// A row of (objects) has these fields after its id. The id's slot counts the rows of one object.
const (
	objectKeyAt    = 6
	objectLinkAt   = objectKeyAt + 8
	objectFormAt   = objectLinkAt + 8
	objectCountAt  = objectFormAt + 8 // how many of its values are in use
	objectValuesAt = objectCountAt + 1

	valuesPerRow    = 16
	objectRowSize   = objectValuesAt + 8*valuesPerRow
	maxObjectValues = valuesPerRow << 16
)

func newObjectTable() Table {
	t := newListTable(ObjectTable)
	t.Child = true
	t.Fields = append(t.Fields, Field{Name: "(form)", Size: 8, Signed: true, Format: String})
	t.Fields = append(t.Fields, Field{Name: "(count)", Size: 1})
	for i := range valuesPerRow {
		t.Fields = append(t.Fields, Field{Name: "(" + strconv.Itoa(i) + ")", Size: 8, Signed: true, Format: Bits})
	}
	t.Owner = ""
	t.pack()
	return t
}

// Objects returns the position of the table (objects), or -1.
func (s Schema) Objects() int {
	if i := len(s) - trailingTables - 1; i > 0 && s[i].Name == ObjectTable {
		return i
	}
	return -1
}

// WithoutObjects returns a schema without the table (objects).
func (s Schema) WithoutObjects() Schema {
	return slices.DeleteFunc(slices.Clone(s), func(t Table) bool { return t.Name == ObjectTable })
}

// objectOwner returns the owner in the ids of an object's rows, unless another object has taken that.
func objectOwner(pathHash uint64) uint32 { return uint32(maxPlainRoot + pathHash%(maxPlainRoot/2)) }

// A packed list stores its elements one after another, as one object. Its path ends in a name such as "(from 0)",
// which gives the position of the first.
const packedPrefix = "(from "

func packedName(first int) string { return packedPrefix + strconv.Itoa(first) + ")" }

// cutPacked splits the path of a packed list. It reports false for any other path.
func cutPacked(path string) (list string, first int, ok bool) {
	list, last := tree.Cut(path)
	digits, ok := strings.CutPrefix(last.Key, packedPrefix)
	first, err := strconv.Atoi(strings.TrimSuffix(digits, ")"))
	return list, first, ok && !last.Row && err == nil
}

// Form says what the values of an object are. A state holds it as JSON.
type Form struct {
	Column string  `json:"column"` // the object's path without its keys, such as ents[].value
	Fields []Field `json:"fields"` // without offsets; a packed list has them once for each element
}

// FieldColumn returns the column of one of the form's fields, such as ents[].value.pos.x.
func (f *Form) FieldColumn(field int) string { return joinName(f.Column, f.Fields[field].Name) }

// OrderColumn returns the column that stands for the order of the list whose rows the objects are.
func (f *Form) OrderColumn() string { return nestedPath(f.Column, tree.Order) }

// parseForm reads a form. In place of one that is missing or malformed, it returns one that names nothing.
func parseForm(text string) *Form {
	form := new(Form)
	isOddSize := func(f Field) bool { return f.Size < 1 || f.Size > 8 }
	err := json.Unmarshal([]byte(text), form)
	if err == nil && len(form.Fields) > 0 && !slices.ContainsFunc(form.Fields, isOddSize) {
		return form
	}
	return &Form{Column: ObjectTable}
}

// ObjectRow is a row of the table (objects).
type ObjectRow struct {
	Form  *Form  // it has no fields if the state lacks its text
	Key   uint64 // the hash of the object's path
	Link  int64  // the object's place in the order of its list; 0 if that is the natural one
	First int    // how many of the object's values are in its earlier rows

	values []byte
}

// Len returns how many values the row has.
func (r *ObjectRow) Len() int { return len(r.values) / 8 }

// Raw returns one of the row's values.
func (r *ObjectRow) Raw(i int) int64 { return int64(binary.LittleEndian.Uint64(r.values[8*i:])) }

// ObjectReader reads the table (objects) of a series of states. The zero ObjectReader is ready to use.
type ObjectReader struct {
	forms map[uint64]*Form
}

// Rows yields the rows of a state's table (objects), if it has one. A row is valid until the next.
func (r *ObjectReader) Rows(s Snapshot) iter.Seq[*ObjectRow] {
	var lookup stringLookup
	find := func() stringLookup {
		if lookup == nil {
			lookup = lookupOf(stringsOf(s))
		}
		return lookup
	}
	return r.rows(s, find)
}

// rows is [ObjectReader.Rows], with the strings in which to look up a new form.
func (r *ObjectReader) rows(s Snapshot, lookup func() stringLookup) iter.Seq[*ObjectRow] {
	return func(yield func(*ObjectRow) bool) {
		table := s.Schema.Objects()
		if table < 0 {
			return
		}
		var row ObjectRow
		for data := range slices.Chunk(s.Tables[table], objectRowSize) {
			row = r.read(data, lookup)
			if !yield(&row) {
				return
			}
		}
	}
}

func (r *ObjectReader) read(data []byte, lookup func() stringLookup) ObjectRow {
	le := binary.LittleEndian
	hash := le.Uint64(data[objectFormAt:])
	form := r.forms[hash]
	if form == nil {
		if r.forms == nil {
			r.forms = map[uint64]*Form{}
		}
		form = parseForm(lookup()[hash])
		r.forms[hash] = form
	}
	return ObjectRow{
		Form:   form,
		Key:    le.Uint64(data[objectKeyAt:]),
		Link:   int64(le.Uint64(data[objectLinkAt:])),
		First:  valuesPerRow * int(le.Uint16(data[4:])),
		values: data[objectValuesAt:][:8*min(int(data[objectCountAt]), valuesPerRow)],
	}
}

// objectPath returns the path of an object. One that the strings lack gets a name from its column and its hash.
func (d stringLookup) objectPath(r *ObjectRow) string {
	if path, known := d[r.Key]; known || r.Key == 0 {
		return path
	}
	list := strings.TrimSuffix(strings.ReplaceAll(r.Form.Column, "[]", "[?]"), "[?]")
	return list + "[?" + strconv.FormatUint(r.Key, 16) + "]"
}

// value returns the field of one of the row's values, and the path of the element that it belongs to.
func (r *ObjectRow) value(i int, path string) (f Field, element string) {
	n, fields := r.First+i, r.Form.Fields
	list, first, packed := cutPacked(path)
	switch {
	case packed && len(fields) > 0:
		return fields[n%len(fields)], tree.Join(list, tree.Step{Key: strconv.Itoa(first + n/len(fields)), Row: true})
	case n < len(fields):
		return fields[n], path
	}
	return Field{Name: "?" + strconv.Itoa(n), Size: 8, Signed: true}, path
}

// addObjects adds the objects of a state to the drafts of its tree.
func (all drafts) addObjects(s Snapshot, lookup stringLookup) {
	for row := range new(ObjectReader).rows(s, func() stringLookup { return lookup }) {
		path := lookup.objectPath(row)
		for i := range row.Len() {
			f, element := row.value(i, path)
			all.at(element).link |= row.Link
			if v := lookup.decode(&f, row.Raw(i)); v.Kind != tree.None {
				all.at(joinName(element, f.Name)).value = v
			}
		}
	}
}

// nameObject is [Snapshot.Name] for a path in the table (objects). Its id may be that of an owner.
func (s Snapshot) nameObject(p Path, others []Snapshot) string {
	texts := stringsOf(s, others...)
	slot, _ := p.ID.Slot()
	i, found := s.Find(s.Schema.Objects(), ChildID(p.ID.Root(), slot))
	if !found {
		isOwner := func(path string) bool { return objectOwner(hashString(path)) == p.ID.Root() }
		if at := slices.IndexFunc(texts, isOwner); at >= 0 {
			return withoutPacked(texts[at])
		}
		return ObjectTable + "[?]"
	}
	lookup := lookupOf(texts)
	row := new(ObjectReader).read(s.Row(s.Schema.Objects(), i), func() stringLookup { return lookup })
	path := lookup.objectPath(&row)
	if value, err := strconv.Atoi(strings.Trim(p.Field, "()")); err == nil && 0 <= value && value < valuesPerRow {
		f, element := row.value(value, path)
		return joinName(element, f.Name)
	}
	if p.Field == tree.Order {
		return nestedPath(path, tree.Order)
	}
	return withoutPacked(path)
}

func withoutPacked(path string) string {
	if list, _, packed := cutPacked(path); packed {
		return list
	}
	return path
}
