package sketch

// The columns of the table (objects) mix the fields of many types. So a sketch and a digest also have a sum for
// each field that its objects have, under the name that its own column would have had.

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// namedSums holds a sum for each of some fields. A field that it lacks has the sum 0.
type namedSums struct {
	names []string // copies share this, so it is only ever appended to
	sums  []uint64
}

// maxNames is how many fields get a sum of their own. The rest share one, which is named after the table.
const maxNames = 1 << 14

func (n namedSums) clone() namedSums { return namedSums{slices.Clip(n.names), slices.Clone(n.sums)} }

// differing returns the fields whose sums differ, in the order of their names.
func (n namedSums) differing(other namedSums) (list []Column) {
	changes := make(map[string]uint64, len(n.names))
	for i, name := range n.names {
		changes[name] += n.sums[i]
	}
	for i, name := range other.names {
		changes[name] -= other.sums[i]
	}
	maps.DeleteFunc(changes, func(_ string, change uint64) bool { return change == 0 })
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		list = append(list, Column{state.ObjectTable, name})
	}
	return list
}

// objectSummer computes the contents of each field of the objects in a series of states.
type objectSummer struct {
	namedSums
	reader    state.ObjectReader
	positions map[string]int
	forms     map[*state.Form]*summedForm
}

// summedForm says to which sums the values of a form are added.
type summedForm struct {
	fields []summedField
	order  int // -1 until an object is out of its natural order
}

type summedField struct {
	position int
	kind     uint64
}

// update returns the contents for a state. They are valid until the next call.
func (o *objectSummer) update(s state.Snapshot) namedSums {
	clear(o.sums)
	if s.Schema.Objects() >= 0 {
		o.add(s)
	}
	return o.namedSums
}

func (o *objectSummer) add(s state.Snapshot) {
	var form *summedForm
	var last *state.Form
	for row := range o.reader.Rows(s) {
		if row.Form != last {
			form, last = o.formOf(row.Form), row.Form
		}
		if row.Link != 0 && row.First == 0 {
			if form.order < 0 {
				form.order = o.positionOf(row.Form.OrderColumn())
			}
			o.sums[form.order] += mix(seedOf(row.Key) + uint64(row.Link))
		}
		element, field := row.First/len(form.fields), row.First%len(form.fields)
		seed := seedOf(row.Key + uint64(element))
		for i := range row.Len() {
			if field == len(form.fields) {
				element, field = element+1, 0
				seed = seedOf(row.Key + uint64(element))
			}
			f := form.fields[field]
			o.sums[f.position] += mix(seed + f.kind + uint64(row.Raw(i)))
			field++
		}
	}
}

func (o *objectSummer) formOf(form *state.Form) *summedForm {
	if summed := o.forms[form]; summed != nil {
		return summed
	}
	if o.forms == nil {
		o.forms, o.positions = map[*state.Form]*summedForm{}, map[string]int{}
	}
	summed := &summedForm{order: -1}
	for i := range form.Fields {
		kind := form.Fields[i].Value(0).Kind
		summed.fields = append(summed.fields, summedField{o.positionOf(form.FieldColumn(i)), seedOf(uint64(kind))})
	}
	if summed.fields == nil {
		summed.fields = []summedField{{position: o.positionOf(state.ObjectTable)}}
	}
	o.forms[form] = summed
	return summed
}

func (o *objectSummer) positionOf(name string) int {
	position, known := o.positions[name]
	switch {
	case known:
		return position
	case len(o.names) >= maxNames && name != state.ObjectTable:
		return o.positionOf(state.ObjectTable)
	}
	o.positions[name] = len(o.names)
	o.names, o.sums = append(o.names, name), append(o.sums, 0)
	return len(o.names) - 1
}

// shorten sets the sums to the low 16 bits of some contents, which is all that a sketch keeps.
func (n *namedSums) shorten(contents namedSums) {
	n.names, n.sums = contents.names, n.sums[:0]
	for _, sum := range contents.sums {
		n.sums = append(n.sums, uint64(uint16(sum)))
	}
}

// namedEncoder packs the named sums of a series of sketches. For each tick it stores how many have changed, and
// for each of those the change in its number, its name if that number is new, and its 16 bits.
type namedEncoder struct {
	data     []byte
	previous []uint64 // by position in the sums
	numbers  []int    // likewise, the number of each name in this series plus 1, or 0
	named    int
}

func (e *namedEncoder) add(n namedSums) {
	e.previous = append(e.previous, make([]uint64, len(n.sums)-len(e.previous))...)
	e.numbers = append(e.numbers, make([]int, len(n.sums)-len(e.numbers))...)
	changed := 0
	for i, sum := range n.sums {
		if sum != e.previous[i] {
			changed++
		}
	}
	e.data = binary.AppendUvarint(e.data, uint64(changed))
	last := 0
	for i, sum := range n.sums {
		if sum == e.previous[i] {
			continue
		}
		isNew := e.numbers[i] == 0
		if isNew {
			e.named++
			e.numbers[i] = e.named
		}
		e.data = binary.AppendVarint(e.data, int64(e.numbers[i]-last))
		if isNew {
			e.data = sized.Append(e.data, n.names[i])
		}
		e.data = le.AppendUint16(e.data, uint16(sum))
		e.previous[i], last = sum, e.numbers[i]
	}
}

// finish appends the series to b as sized bytes, and starts a new one.
func (e *namedEncoder) finish(b []byte) []byte {
	b = sized.Append(b, e.data)
	*e = namedEncoder{data: e.data[:0], previous: e.previous[:0], numbers: e.numbers[:0]}
	return b
}

// readTick applies the changes of one tick, as a [namedEncoder] wrote them, and returns the data after them.
func (n *namedSums) readTick(data []byte) (rest []byte, ok bool) {
	changed, size := binary.Uvarint(data)
	if size <= 0 {
		return nil, false
	}
	data = data[size:]
	number := int64(0)
	for range changed {
		step, size := binary.Varint(data)
		number += step
		if size <= 0 || number < 1 || number > int64(min(len(n.names), maxNames)+1) {
			return nil, false
		}
		data = data[size:]
		if int(number) > len(n.names) {
			var name []byte
			name, data, _ = sized.Cut(data)
			n.names, n.sums = append(n.names, string(name)), append(n.sums, 0)
		}
		if len(data) < 2 {
			return nil, false
		}
		n.sums[number-1], data = uint64(le.Uint16(data)), data[2:]
	}
	return data, true
}

// PlacesDiffer reports whether two sketches differ in where they store some object: in a pointer, or in the tables
// for what has no column. If their schemas lack [state.SamePlaces], such a difference may be one of layout alone.
func PlacesDiffer(a, b *Sketch) bool { return placesDiffer(a.schema, b.schema, Columns(a, b)) }

func placesDiffer(a, b state.Schema, columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool {
		isPointer := func(s state.Schema) bool {
			t := &s[s.Index(c.Table)]
			return c.Field != "" && t.Fields[t.Index(c.Field)].Format == state.Mixed
		}
		return c.Table[0] == '(' || isPointer(a) || isPointer(b)
	})
}
