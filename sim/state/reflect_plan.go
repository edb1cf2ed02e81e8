package state

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// plan is how the objects of one type at one column are stored. Plans form a tree, which grows as the walk
// meets pointers, interfaces and lists that hold something.
type plan struct {
	parent   *plan
	children []*plan
	of       *goType
	role     role
	column   string // the objects' path without its keys, such as units[].target
	field    string // the last field on that path, such as Unit.target

	table *rowTable // whose rows have fields for the objects, or nil
	name  string    // of the objects within those rows

	cells  []cell // the values that have fields there
	loose  []cell // the others, which go to the table (objects)
	form   text   // of the loose values
	links  []link
	inner  []inner
	slots  int // how many of the links are pointers or interfaces
	values int // how many one object has

	follower *plan // of the chains that start at the objects; nil until there is one
	taken    int   // how many values its objects have in the last walk
}

// role is how the objects of a plan are reached.
type role int

const (
	asValue     role = iota // the world, or what an interface or a map's key holds
	asRow                   // an element of a list
	asTarget                // through a pointer in a field
	asRowTarget             // through a pointer that is itself an element of a list
	asFollower              // through a pointer, as a later object of a chain
)

// cell is one value of an object.
type cell struct {
	source source
	offset uintptr // within the object; for a slot, its number
	own    Field   // what the value is, under its name within the object
	field  *Field  // where it goes in a row of the plan's table; nil for a loose value
	direct bool    // the field takes any such value as it is

	overflow *plan // of the values that are out of the field's range; nil until there is one
}

// source is how a cell's value is read.
type source uint8

const (
	fromUint8 source = iota
	fromUint16
	fromUint32
	fromUint64
	fromInt8
	fromInt16
	fromInt32
	fromString
	fromSlot  // what the walk has found for a pointer or an interface
	fromEmpty // a row that is a struct without fields
	fromNone  // an object that has no other value, so that it still has a row
)

// link is a pointer, an interface or a list within an object.
type link struct {
	holder *plan
	of     *goType
	kind   reflect.Kind
	offset uintptr
	name   string // within the object
	field  string // such as Unit.target
	tag    string
	slot   int32 // of a pointer or an interface

	// These are nil until they are needed.
	target  *target                    // of a pointer
	targets map[unsafe.Pointer]*target // of an interface, by the first word of its value
	rows    *plan                      // of a list
	packed  *plan                      // of a list whose elements all go to the table (objects)
	keys    *plan                      // of a map whose keys are the only pointers to their objects
	shared  *plan                      // of the reference to a list that is stored elsewhere
}

// inner is an object itself or a struct within it, at which pointers may point.
type inner struct {
	of     *goType
	offset uintptr
	name   string
}

// newPlan compiles the plan for a type at a name within the objects of another plan.
func (c *capture) newPlan(parent *plan, of *goType, r role, name string, via *link) *plan {
	p := &plan{parent: parent, of: of, role: r, column: joinName(parent.column, name), field: via.field}
	switch r {
	case asRow:
		p.column += "[]"
		p.table = c.tableByName[p.column]
	case asFollower:
		p.column += "[]"
	default:
		p.table, p.name = parent.table, joinName(parent.name, name)
	}
	return c.compile(p, via.tag)
}

// compile fills in the values and the links of a plan.
func (c *capture) compile(p *plan, tag string) *plan {
	if p.parent != nil {
		p.parent.children = append(p.parent.children, p)
	}
	if strings.Count(p.column, ".")+strings.Count(p.column, "[]") >= tree.MaxDepth {
		c.fail(p.column, "the state is nested more than %d deep", tree.MaxDepth)
	}
	c.compilePart(p, link{holder: p, of: p.of, field: p.field, tag: tag})
	isRow := p.role == asRow || p.role == asRowTarget && strings.HasSuffix(p.column, "[]")
	switch {
	case isRow && p.of.Kind() == reflect.Struct && len(p.of.members) == 0:
		p.addCell(fromEmpty, 0, "", mixedField())
	case p.values == 0 && p.table == nil && (isRow || p.role == asFollower):
		p.addCell(fromNone, 0, "", mixedField())
	}
	p.setForm()
	c.err = cmp.Or(c.err, c.types.err)
	return p
}

// compilePart adds the object itself, or a field within it, to a plan.
func (c *capture) compilePart(p *plan, part link) {
	of := part.of
	part.kind = of.Kind()
	switch {
	case part.kind == reflect.Struct:
		if of.size > 0 {
			p.inner = append(p.inner, inner{of, part.offset, part.name})
		}
		for _, m := range of.members {
			name, offset := joinName(part.name, m.Name), part.offset+m.Offset
			c.compilePart(p, link{holder: p, of: m.of, offset: offset, name: name, field: m.fullName, tag: m.tag()})
		}
	case isList(of.Type):
		p.links = append(p.links, part)
	case part.kind == reflect.Pointer || part.kind == reflect.Interface:
		part.slot = int32(p.slots)
		p.addCell(fromSlot, uintptr(p.slots), part.name, mixedField())
		p.slots++
		p.links = append(p.links, part)
	case isComplex(of.Type):
		half := Field{Size: int(of.size / 2), Signed: of.size == 16, Format: Float}
		p.addCell(sourceOf(of.size/2, false), part.offset, joinName(part.name, "real"), half)
		p.addCell(sourceOf(of.size/2, false), part.offset+of.size/2, joinName(part.name, "imag"), half)
	case part.kind == reflect.String:
		p.addCell(fromString, part.offset, part.name, c.types.scalar(of.Type, part.field, part.tag))
	default:
		f := c.types.scalar(of.Type, part.field, part.tag)
		p.addCell(sourceOf(of.size, reflect.Zero(of.Type).CanInt()), part.offset, part.name, f)
	}
}

func sourceOf(size uintptr, signed bool) source {
	sizes := []uintptr{1, 2, 4, 8}
	if signed && size < 8 {
		return fromInt8 + source(slices.Index(sizes, size))
	}
	return fromUint8 + source(slices.Index(sizes, size))
}

func (p *plan) addCell(from source, offset uintptr, name string, own Field) {
	own.Name = cmp.Or(name, tree.Itself)
	value := cell{source: from, offset: offset, own: own}
	if p.table != nil {
		value.field = p.table.fields[joinName(p.name, name)]
	}
	p.values++
	if value.field == nil {
		p.loose = append(p.loose, value)
		return
	}
	value.direct = value.field.Format == own.Format && own.Format != Enum && own.Format != Flag
	p.cells = append(p.cells, value)
}

func (p *plan) setForm() {
	form := Form{Column: p.column}
	for _, value := range p.loose {
		form.Fields = append(form.Fields, value.own)
	}
	encoded, _ := json.Marshal(form) // it is only strings and numbers
	p.form = text{value: string(encoded)}
}

// valuePlan returns a plan for a single value at a column, which the walk supplies in a slot.
func valuePlan(column string) *plan {
	p := &plan{column: column, slots: 1}
	p.addCell(fromSlot, 0, "", mixedField())
	p.setForm()
	return p
}

// appendParts appends the part of a plan, and those below it. It also returns how many values they hold.
func (p *plan) appendParts(parts []Part) (_ []Part, values int) {
	own := len(parts)
	parts = append(parts, Part{Column: p.column, Field: p.field})
	if p.of.Kind() == reflect.Struct {
		parts[own].Type = typeNames(p.of.Type)[0]
	}
	if p.of.key != nil {
		parts[own].Key = p.of.key.Name
	}
	values = p.taken
	for _, child := range p.children {
		var below int
		parts, below = child.appendParts(parts)
		values += below
	}
	parts[own].Values = values
	return parts, values
}
