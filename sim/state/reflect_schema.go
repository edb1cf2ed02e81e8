package state

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// describer adds tables and fields to a shape for Go types. An object that gets no fields is stored in the
// table (objects).
type describer struct {
	*homeColumns
	types      *goTypes
	shape      Shape
	homesOnly  bool            // no struct is described at more than one pointer
	described  map[string]bool // the columns of the pointers whose targets have fields
	inProgress []*goType       // the types that are being described, to stop recursion
}

// maxRepeatedFields is the size up to which a schema describes a struct at each pointer to it. In a larger
// graph most pointers are references, which would leave those fields empty.
const maxRepeatedFields = 512

// describeWorld derives the shape of a game's state.
func describeWorld(types *goTypes, root *goType, hasOwnHash bool) (d *describer) {
	homes := findHomeColumns(root)
	for _, homesOnly := range []bool{false, true} {
		d = &describer{homeColumns: homes, types: types, homesOnly: homesOnly, described: map[string]bool{}}
		d.shape.reserved = 1 // for (objects)
		if hasOwnHash {
			d.shape.addField(d.shape.top(), ownHashName, Field{Size: 8, Signed: true, Format: Unsigned, OwnHash: true})
		}
		d.describe(d.shape.top(), "", root, "")
		if d.shape.fields <= maxRepeatedFields || types.err != nil {
			break
		}
	}
	return d
}

func (d *describer) describe(t *shapeTable, name string, of *goType, tag string) {
	if of.Kind() == reflect.Pointer || of.Kind() == reflect.Interface {
		d.add(t, name, mixedField()) // for nil, a path or the name of a type
	}
	if slices.Contains(d.inProgress, of) || d.shape.fields == maxShapeFields || len(name) > maxShapeName {
		return
	}
	d.inProgress = append(d.inProgress, of)
	switch {
	case of.Kind() == reflect.Struct:
		d.describeStruct(t, name, of)
	case isList(of.Type):
		if list := d.shape.listTable(t, name); list != nil {
			d.describe(list, "", of.element, tag)
		}
	case of.Kind() == reflect.Pointer:
		d.describePointer(t, name, of.element, tag)
	case of.Kind() == reflect.Interface:
	case isComplex(of.Type):
		d.add(t, joinName(name, "real"), mixedField())
		d.add(t, joinName(name, "imag"), mixedField())
	default:
		d.add(t, name, d.types.scalar(of.Type, joinName(t.Name, name), tag))
	}
	d.inProgress = d.inProgress[:len(d.inProgress)-1]
}

func (d *describer) add(t *shapeTable, name string, f Field) {
	if !t.has[name] {
		d.shape.addField(t, name, f)
	}
}

func (d *describer) describeStruct(t *shapeTable, name string, of *goType) {
	for _, m := range of.members {
		d.describe(t, joinName(name, m.Name), m.of, m.tag())
	}
	if len(of.members) == 0 && name == "" && t.Name != topTable {
		d.add(t, name, mixedField())
	}
}

// describePointer describes the target of a pointer, unless that is probably stored elsewhere.
func (d *describer) describePointer(t *shapeTable, name string, to *goType, tag string) {
	column := joinName(t.Name, name)
	onlyAtHome := to.Kind() == reflect.Struct && (d.homesOnly || d.isRow[to])
	if !t.has[name] || onlyAtHome && d.column[to] != column || to.Kind() == reflect.Pointer {
		return
	}
	d.described[column] = !slices.Contains(d.inProgress, to)
	d.describe(t, name, to, tag)
}

// homeColumns says at which pointers the structs of a game are most likely to belong.
type homeColumns struct {
	isRow  map[*goType]bool // the structs that some list holds or points to
	column map[*goType]string

	candidates []candidate
}

// candidate is a pointer that may be the home of its target.
type candidate struct {
	column string
	to     *goType
	rank   []int // the lowest wins
}

func findHomeColumns(root *goType) *homeColumns {
	h := &homeColumns{isRow: map[*goType]bool{}, column: map[*goType]string{root: ""}}
	h.findRows(root, map[*goType]bool{})
	h.search(root, "", nil)
	for len(h.candidates) > 0 {
		best := slices.MinFunc(h.candidates, func(a, b candidate) int { return slices.Compare(a.rank, b.rank) })
		h.column[best.to] = best.column
		h.search(best.to, best.column, nil)
		h.candidates = slices.DeleteFunc(h.candidates, func(c candidate) bool {
			_, hasHome := h.column[c.to]
			return hasHome
		})
	}
	return h
}

func (h *homeColumns) findRows(t *goType, seen map[*goType]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	for _, m := range t.members {
		h.findRows(m.of, seen)
	}
	if isList(t.Type) {
		row := t.element
		if row.Kind() == reflect.Pointer {
			row = row.element
		}
		h.isRow[row] = row.Kind() == reflect.Struct
	}
	h.findRows(t.element, seen)
}

// search adds the pointers within a type as candidates. Lists are those that lead to it from the last pointer.
func (h *homeColumns) search(t *goType, column string, lists []*goType) {
	if slices.Contains(lists, t) || len(column) > maxShapeName {
		return
	}
	for _, m := range t.members {
		h.search(m.of, joinName(column, m.Name), lists)
	}
	if isList(t.Type) {
		h.search(t.element, column+"[]", append(slices.Clip(lists), t))
	}
	if t.Kind() != reflect.Pointer {
		return
	}
	_, hasHome := h.column[t.element]
	inList := len(lists) > 0 && strings.HasSuffix(column, "[]")
	switch {
	case hasHome:
	case inList:
		h.candidates = append(h.candidates, candidate{column, t.element, rankList(column, lists[len(lists)-1])})
	case !h.isRow[t.element]:
		h.candidates = append(h.candidates, candidate{column, t.element, []int{0, strings.Count(column, "[]")}})
	}
}

// rankList ranks a list of pointers. It prefers one that is in few other lists, then one that is named after its
// rows as units is after Unit, and then a map, whose keys last longer than positions do.
func rankList(column string, list *goType) []int {
	name := strings.TrimRight(column[strings.LastIndexByte(column, '.')+1:], "[]")
	singular := strings.ToLower(cmp.Or(strings.TrimSuffix(name, "s"), name))
	rank := []int{1, strings.Count(column, "[]"), 1, 1}
	if strings.HasPrefix(strings.ToLower(list.element.element.Name()), singular) {
		rank[2] = 0
	}
	if list.Kind() == reflect.Map {
		rank[3] = 0
	}
	return rank
}
