package state

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// plan is how the objects of one type at one column are stored. Plans form a tree, which grows as the walk
// meets pointers, interfaces and lists that hold something.
type plan struct {
	parent    *plan
	children  []*plan
	of        *goType
	role      role
	isPointer bool   // that type is
	column    string // the objects' path without its keys, such as units[].target
	field     string // the last field on that path, such as Unit.target

	table *rowTable // whose rows have fields for the objects, or nil
	name  string    // of the objects within those rows

	cells  []cell  // write the values that have fields there
	loose  []cell  // write the others, 8 bytes each, for the table (objects)
	fields []Field // of the loose values
	form   text    // likewise
	links  []link
	inner  []inner
	slots  int // how many of the links are pointers or interfaces
	values int // how many one object has

	// Which of the inner values have a type that pointers point to, when so many types had.
	pointedAs       int
	pointedStructs  []int32
	hasPointedValue bool // one that is no struct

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
	keys    *plan                      // of the keys of a map, where they are stored; see [keyName]
	shared  *plan                      // of the reference to a list that is stored elsewhere
	start   *plan                      // of the reference to a window's first element; see [startName]
}

// inner is an object itself or a field within it, at which pointers may point.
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
		p.field = parent.field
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
	p.isPointer = p.of.Kind() == reflect.Pointer
	c.compilePart(p, link{holder: p, of: p.of, field: p.field, tag: tag})
	isRow := p.role == asRow || p.role == asRowTarget && strings.HasSuffix(p.column, "[]")
	switch {
	case isRow && p.of.Kind() == reflect.Struct && len(p.of.members) == 0:
		p.addCell(cell{source: fromEmpty}, "", mixedField())
	case p.values == 0 && p.table == nil && (isRow || p.role == asFollower):
		p.addCell(cell{source: fromNone}, "", mixedField())
	}
	p.setForm()
	if p.fields != nil && p.of.Kind() == reflect.Struct {
		c.formed = append(c.formed, p)
	}
	c.err = cmp.Or(c.err, c.types.err)
	return p
}

// compilePart adds the object itself, or a field within it, to a plan.
func (c *capture) compilePart(p *plan, part link) {
	of := part.of
	part.kind = of.Kind()
	if of.size > 0 { // all values of no size may share an address
		p.inner = append(p.inner, inner{of, part.offset, part.name})
	}
	switch {
	case part.kind == reflect.Struct:
		for _, m := range of.members {
			name, offset := joinName(part.name, m.Name), part.offset+m.Offset
			c.compilePart(p, link{holder: p, of: m.of, offset: offset, name: name, field: m.fullName, tag: m.tag()})
		}
	case isList(of.Type):
		p.links = append(p.links, part)
	case part.kind == reflect.Pointer || part.kind == reflect.Interface:
		part.slot = int32(p.slots)
		p.addCell(cell{source: fromSlot, from: uintptr(p.slots)}, part.name, mixedField())
		p.slots++
		p.links = append(p.links, part)
	case isComplex(of.Type):
		half := Field{Size: int(of.size / 2), Signed: of.size == 16, Format: Float}
		p.addCell(cell{from: part.offset, size: uint32(half.Size)}, joinName(part.name, "real"), half)
		p.addCell(cell{from: part.offset + of.size/2, size: uint32(half.Size)}, joinName(part.name, "imag"), half)
	default:
		value := cell{from: part.offset, size: uint32(of.size)}
		switch {
		case part.kind == reflect.String:
			value.source = fromString
		case part.kind == reflect.Uintptr:
			value.source = fromUintptr
		case reflect.Zero(of.Type).CanInt() && of.size < 8:
			value.source = fromSigned
		}
		p.addCell(value, part.name, c.types.scalar(of.Type, part.field, part.tag))
	}
}

// addCell adds a value, which goes to its field if it has one.
func (p *plan) addCell(value cell, name string, own Field) {
	own.Name = cmp.Or(name, tree.Itself)
	p.values++
	var field *Field
	if p.table != nil {
		field = p.table.fields[joinName(p.name, name)]
	}
	switch {
	case field == nil:
		value.to = uint32(8 * len(p.fields))
		p.loose, p.fields = appendCell(p.loose, value), append(p.fields, own)
		return
	case field.Format != own.Format || own.Format == Enum || own.Format == Flag:
		value.check = &checkedValue{own: own, field: field, isFlag: field.Format == Flag}
	case value.source == fromSigned && field.Size < 8:
		value.source = fromBytes
	}
	value.to = uint32(field.Offset)
	p.cells = appendCell(p.cells, value)
}

func (p *plan) setForm() {
	encoded, _ := json.Marshal(Form{p.column, p.fields}) // it is only strings and numbers
	p.form = text{value: string(encoded)}
}

func (p *plan) findPointedTo(pointedTypes int) {
	p.pointedAs, p.pointedStructs = pointedTypes, nil
	for i, in := range p.inner {
		switch {
		case !in.of.pointedTo:
		case in.of.Kind() == reflect.Struct:
			p.pointedStructs = append(p.pointedStructs, int32(i))
		default:
			p.hasPointedValue = true
		}
	}
}

// valuePlan returns a plan for a single value at a column, which the walk supplies in a slot.
func valuePlan(column string) *plan {
	p := &plan{column: column, slots: 1}
	p.addCell(cell{source: fromSlot}, "", mixedField())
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
