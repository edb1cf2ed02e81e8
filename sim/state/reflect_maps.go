package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// keyName is where a row of a map stores its key, if the path does not tell all of that.
const keyName = "(object)"

// lateMap is a map that is not empty. One whose keys may be pointers is visited last, when their targets have homes.
type lateMap struct {
	list
	value reflect.Value
}

// meetMap visits the map at an address, now or later.
func (c *capture) meetMap(l *link, at unsafe.Pointer, holder element) {
	identity := *(*unsafe.Pointer)(at)
	if identity == nil {
		return
	}
	value := reflect.NewAt(l.of.Type, at).Elem()
	m := lateMap{list{l, holder, identity, value.Len()}, value}
	switch {
	case m.length == 0 || c.isShared(m.list):
	case mayPoint(l.of.Key()):
		c.lateMaps = append(c.lateMaps, m)
	default:
		c.visitMap(m)
	}
}

// mayPoint reports whether a map's key may be or hold a pointer.
func mayPoint(key reflect.Type) bool {
	switch key.Kind() {
	case reflect.Struct:
		for f := range key.Fields() {
			if mayPoint(f.Type) {
				return true
			}
		}
	case reflect.Array:
		return mayPoint(key.Elem())
	}
	return key.Kind() == reflect.Pointer || key.Kind() == reflect.Interface
}

// copyEntries is the only function in the core that iterates over a map. It returns the keys and the values
// as two slices, in no fixed order.
func copyEntries(m reflect.Value) (keys, values reflect.Value) {
	keys = reflect.MakeSlice(reflect.SliceOf(m.Type().Key()), m.Len(), m.Len())
	values = reflect.MakeSlice(reflect.SliceOf(m.Type().Elem()), m.Len(), m.Len())
	for i, entry := 0, m.MapRange(); entry.Next(); i++ {
		keys.Index(i).SetIterKey(entry)
		values.Index(i).SetIterValue(entry)
	}
	return keys, values
}

// visitMap visits the entries of a map in the order of their keys.
func (c *capture) visitMap(m lateMap) {
	l, where := m.link, c.member(c.placeOf(m.holder), m.link.name)
	if m.length > maxObjects {
		c.addObject(object{plan: c.rowPlan(l)}, m.length) // so that the error names this map
		c.failAtLimit(maxObjects, "objects")
		return
	}
	keys, values := copyEntries(m.value)
	keyType := c.types.of(l.of.Key())
	keyAt := func(i int) unsafe.Pointer { return unsafe.Add(keys.UnsafePointer(), uintptr(i)*keyType.size) }
	k, read := where.keyedRows(), c.keyReader(keyType)
	k.keys, k.links = k.keys[:0], nil
	nameless, lossy := make([]bool, m.length), make([]bool, m.length)
	for i := range m.length {
		c.keyIsNameless, c.keyIsLossy = false, false
		k.keys = append(k.keys, read(keyAt(i)))
		nameless[i], lossy[i] = c.keyIsNameless, c.keyIsLossy
	}
	k.sort()
	if k.repeat != nil || slices.Contains(nameless, true) {
		c.nameByContents(k.withoutOwnKey(nameless), keys, values, where)
		k.sort()
	}
	switch {
	case c.keyErr != nil:
		c.fail(where.String(), "%v", c.keyErr)
	case k.repeat != nil:
		c.fail(where.String(), "two keys read %s", k.repeat)
	}
	if l.of.element.isInterface() {
		held := unsafe.Slice((*interfaceWords)(values.UnsafePointer()), m.length)
		k.order = slices.DeleteFunc(k.order, func(i int) bool { return c.isLeftOut(&c.rowPlan(l).links[0], &held[i]) })
	}
	origins := slices.Clone(k.order)
	m.first, m.length = k.arrange(values).UnsafePointer(), len(origins)
	index := c.visitKeyed(m.list, where, k)
	for position, i := range origins {
		if (lossy[i] || nameless[i]) && c.err == nil {
			c.visitKey(l, keyType, keyAt(i), element{index, int32(position)})
		}
	}
}

// withoutOwnKey also marks the sorted entries whose key another has as nameless, and returns the positions of all
// that are.
func (k *keyedRows) withoutOwnKey(nameless []bool) (positions []int) {
	for n, i := range k.order[1:] {
		if before := k.order[n]; k.keys[i] == k.keys[before] {
			nameless[i], nameless[before] = true, true
		}
	}
	for i := range nameless {
		if nameless[i] {
			positions = append(positions, i)
		}
	}
	return positions
}

// arrange puts the keys of a map in their order, so that each keeps its position from tick to tick. It returns
// the values in the same order.
func (k *keyedRows) arrange(values reflect.Value) reflect.Value {
	keys, arranged := slices.Clone(k.keys), reflect.MakeSlice(values.Type(), len(k.order), len(k.order))
	for position, i := range k.order {
		arranged.Index(position).Set(values.Index(i))
		k.keys[position], k.order[position] = keys[i], position
	}
	k.keys = k.keys[:len(k.order)]
	return arranged
}

// visitKey stores the key of a map's row within that row.
func (c *capture) visitKey(l *link, of *goType, at unsafe.Pointer, row element) {
	if l.keys == nil {
		column := joinName(l.rows.column, keyName)
		l.keys = c.compile(&plan{parent: l.rows, of: of, column: column, field: l.field}, "")
	}
	where := c.member(c.placeOf(row), keyName)
	c.visitObject(c.addObject(object{at: at, plan: l.keys, place: where, parent: row.object}, 1))
}

// nameByContents gives keys to entries of a map whose own keys have no text, or the same. It
// numbers them in the order of their contents, as #0, #1 and so on.
func (c *capture) nameByContents(entries []int, keys, values reflect.Value, where *place) {
	type summarised struct {
		contents
		position int
	}
	all := make([]summarised, len(entries))
	for n, i := range entries {
		all[n].position = i
		c.addContents(&all[n].contents, keys.Index(i), 0)
		c.addContents(&all[n].contents, values.Index(i), 0)
	}
	slices.SortFunc(all, func(a, b summarised) int { return bytes.Compare(a.data, b.data) })
	for n, entry := range all {
		where.keyedRows().keys[entry.position] = rowKey{text: "#" + strconv.Itoa(n)}
		if n == 0 || !bytes.Equal(entry.data, all[n-1].data) {
			continue
		}
		if entry.partial {
			c.failAtTwins(where.String())
		}
		if c.twins == nil {
			c.twins = map[string]bool{}
		}
		for _, twin := range []int{n - 1, n} {
			c.twins[where.String()+"[#"+strconv.Itoa(twin)+"]"] = true
		}
	}
}

// checkNotTwin refuses a reference to an entry that equals another of its map, since either may come first.
func (c *capture) checkNotTwin(p *place) {
	for ; c.twins != nil && p != nil; p = p.parent {
		if p.isRow && strings.HasPrefix(p.key.text, "#") && c.twins[p.String()] {
			c.failAtTwins(p.parent.String())
		}
	}
}

func (c *capture) failAtTwins(path string) {
	c.fail(path, "two keys point to objects that look alike and are in no list, so they have no fixed order; "+
		"give their type a field ID, or leave the map out with Skip")
}

// contents is the values of an object, near enough to sort it by.
type contents struct {
	data    []byte
	partial bool // some were too far away
}

// Limits on contents.
const (
	maxContentsDepth = 3 // pointers
	maxContentsBytes = 4 << 10
)

// addContents adds a value that lies behind some number of pointers.
func (c *capture) addContents(to *contents, v reflect.Value, depth int) {
	addText := func(text string) { to.data = append(append(to.data, text...), 0) }
	switch kind := v.Kind(); {
	case !v.IsValid() || c.types.skips.leavesOut(v.Type(), v.Type().String()):
		addText("")
	case len(to.data) > maxContentsBytes || depth > maxContentsDepth || kind == reflect.Map && v.Len() > 0,
		kind == reflect.Struct && c.types.of(v.Type()).convert != nil:
		to.partial = true
	case kind == reflect.Struct:
		for _, m := range c.types.of(v.Type()).members {
			c.addContents(to, reflect.NewAt(m.Type, unsafe.Add(addressOf(v), m.Offset)).Elem(), depth)
		}
	case isList(v.Type()):
		addText(strconv.Itoa(v.Len()))
		for i := 0; i < v.Len() && !to.partial; i++ {
			c.addContents(to, v.Index(i), depth)
		}
	case kind == reflect.Interface || kind == reflect.Pointer:
		c.addTargetContents(to, v, depth)
	case kind == reflect.String:
		addText(v.String())
	case kind == reflect.Uintptr:
		to.data = binary.BigEndian.AppendUint64(to.data, min(v.Uint(), lowestAddress))
	default:
		memory := unsafe.Slice((*byte)(addressOf(v)), v.Type().Size())
		for part := range slices.Chunk(memory, 8) {
			raw := readUnsigned(unsafe.Pointer(&part[0]), uintptr(len(part)))
			if v.CanInt() { // whose size may depend on the target
				raw = uint64(v.Int())
			}
			to.data = binary.BigEndian.AppendUint64(to.data, raw)
		}
	}
}

func (c *capture) addTargetContents(to *contents, v reflect.Value, depth int) {
	if v.IsNil() {
		to.data = append(to.data, 0)
		return
	}
	to.data = append(to.data, v.Elem().Type().String()...)
	if v.Kind() == reflect.Interface {
		c.addContents(to, v.Elem(), depth)
		return
	}
	of := c.types.of(v.Type().Elem())
	c.notePointedTo(of)
	if home := c.homeOf(of, v.UnsafePointer()); home != nil {
		to.data = append(to.data, "&"+home.String()+"\x00"...)
		return
	}
	c.addContents(to, v.Elem(), depth+1)
}

// addressOf returns the address of a value, or of a copy if it has none.
func addressOf(v reflect.Value) unsafe.Pointer {
	if v.CanAddr() {
		return v.Addr().UnsafePointer()
	}
	own := reflect.New(v.Type())
	own.Elem().Set(v)
	return own.UnsafePointer()
}
