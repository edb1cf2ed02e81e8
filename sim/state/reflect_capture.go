package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Limits on a reflected state, besides those of a tree.
const (
	maxObjects    = 1 << 20 // that have a path of their own
	maxAddresses  = 2 << 20 // of the structs that pointers may point to, and the pointers that wait to be followed
	maxStateBytes = 480 << 20
)

// capture turns the graph of a game's objects into tables. What it keeps from one state to the next is a cache:
// it changes no table but that of the strings, which may have some to spare.
type capture struct {
	schema      Schema
	types       *goTypes
	described   map[string]bool // see [describer]
	tables      []rowTable      // those of the schema, up to (objects)
	tableByName map[string]*rowTable
	root        *plan
	wasGraph    bool    // see [graphMark]
	formed      []*plan // those of the structs that have loose values

	top      *place
	places   int // how many there are
	strings  stringSet
	epoch    int                          // counts the times that the places and the strings have been dropped, from 1
	needed   cacheSize                    // by the first state of the epoch
	textRows []byte                       // the table of the strings
	listed   int                          // how many of the strings it has
	noted    struct{ leftOut, forms int } // how many of those it has notes on

	walk
	pointedTypes int // how many types pointers are known to point to
	err          error
	scratch      []byte // storage for reuse
	result       [][]byte
}

type cacheSize struct{ places, textBytes int }

func newCapture(schema Schema, types *goTypes, root reflect.Type, described map[string]bool) *capture {
	c := &capture{schema: schema, types: types, described: described, tableByName: map[string]*rowTable{}}
	c.tables = make([]rowTable, schema.Objects()+1)
	for i := range c.tables {
		c.tables[i] = rowTable{Table: &schema[i], fields: schema[i].fieldsByName()}
		c.tableByName[schema[i].Name] = &c.tables[i]
	}
	c.result = make([][]byte, len(schema))
	c.root = c.compile(&plan{of: types.of(root), table: &c.tables[0]}, "")
	c.dropCaches()
	return c
}

// take returns a view of the state of a world.
func (c *capture) take(world unsafe.Pointer) (Snapshot, error) {
	if c.cachesHaveGrown() {
		c.dropCaches()
	}
	c.err = nil
	for known := -1; known != c.pointedTypes && c.err == nil; {
		known = c.pointedTypes
		c.walkFrom(world)
	}
	if c.err == nil {
		c.writeTables()
	}
	if c.err != nil {
		c.walk = walk{} // it may be large
		c.formed = nil
		c.root = c.compile(&plan{of: c.root.of, table: c.root.table}, "")
		c.dropCaches()
		return Snapshot{}, c.err
	}
	c.wasGraph = c.wasGraph || len(c.found) > foundNil+1 || len(c.result[c.schema.Objects()]) > 0
	c.writeStrings()
	c.needed = cmp.Or(c.needed, cacheSize{c.places, len(c.textRows)})
	return Snapshot{Schema: c.schema, Tables: c.result}, nil
}

// cachesHaveGrown reports whether most of the places or the strings may be those of earlier states.
func (c *capture) cachesHaveGrown() bool {
	const sparePlaces, spareBytes = 4 << 10, 64 << 10
	return c.places > 2*c.needed.places+sparePlaces || len(c.textRows) > 2*c.needed.textBytes+spareBytes
}

func (c *capture) dropCaches() {
	c.top, c.places = new(place), 1
	c.strings = stringSet{}
	c.textRows, c.listed = nil, 0
	c.noted.leftOut, c.noted.forms = 0, 0
	c.needed = cacheSize{}
	c.epoch++
}

// writeStrings adds the new strings to their table. Those include notes on the whole run, which outlast the caches.
func (c *capture) writeStrings() {
	leftOut := c.types.skips.leftOut
	for _, name := range leftOut[c.noted.leftOut:] {
		if !slices.Contains(c.schema[0].Skipped, name) {
			c.strings.add(leftOutMark + name)
		}
	}
	for _, p := range c.formed[c.noted.forms:] {
		c.strings.add(formNote(c.hashOf(&p.form), p.of.String()))
	}
	if c.wasGraph {
		c.strings.add(graphMark)
	}
	c.noted.leftOut, c.noted.forms = len(leftOut), len(c.formed)
	for _, text := range c.strings.list[c.listed:] {
		c.textRows = appendTextRows(c.textRows, text)
	}
	c.listed = len(c.strings.list)
	c.result[len(c.result)-1] = slices.Clip(c.textRows)
}

func (c *capture) fail(path, format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf("%.200s: %s", path, fmt.Sprintf(format, args...)))
}

// failAtLimit fails the capture, and names the part of the state that has the most values.
func (c *capture) failAtLimit(limit int, of string) {
	if c.err != nil {
		return
	}
	largest := c.root
	for _, o := range c.objects {
		if o.plan.taken > largest.taken {
			largest = o.plan
		}
	}
	c.fail(cmp.Or(tree.Field(largest.column), c.root.of.Name()),
		"the state passes the limit of %d %s, with at least %d values here; Skip can leave out %s",
		limit, of, largest.taken, cmp.Or(largest.field, "a field"))
}
