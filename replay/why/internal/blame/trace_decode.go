package blame

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// Value is what a probe recorded.
type Value struct {
	Type     *probe.Type
	Address  uint64
	Elements uint64 // the address of a slice's elements
	Leaves   []int64
}

// equal reports whether two values have the same leaves.
func (v Value) equal(other Value) bool { return slices.Equal(v.Leaves, other.Leaves) }

// event is one entry of a trace. Its leaves are valid until the next event is read.
type event struct {
	kind     probe.Event
	site     *program.Site
	frame    int64
	stackEnd uint64 // when a call is entered
	Value
	typeNumber int
}

var errMalformed = errors.New("the trace is malformed")

// decoder reads the events of a trace.
type decoder struct {
	data    []byte
	program *program.Program
	types   []*probe.Type
	event
	err error
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.data)
	if size <= 0 {
		d.err = errMalformed
		return 0
	}
	d.data = d.data[size:]
	return n
}

// next reads an event, and reports whether there was one.
func (d *decoder) next() bool {
	if len(d.data) == 0 || d.err != nil {
		return false
	}
	head := d.number()
	d.kind = probe.Event(head & (1<<probe.EventBits - 1))
	d.site = d.program.Site(head >> probe.EventBits)
	d.frame += d.number()
	switch {
	case d.site == nil || d.kind != probe.Left && d.site.Role.IsStep() == (d.kind == probe.Value):
		d.err = errMalformed
	case d.kind == probe.Value:
		d.readValue()
	case d.kind == probe.Entered:
		d.stackEnd = uint64(d.number())
	}
	return d.err == nil
}

func (d *decoder) readValue() {
	d.typeNumber = int(d.number())
	if d.typeNumber == len(d.types) {
		size := min(max(int(d.number()), 0), len(d.data))
		d.types = append(d.types, new(probe.Type))
		if json.Unmarshal(d.data[:size], d.types[d.typeNumber]) != nil {
			d.err = errMalformed
		}
		d.data = d.data[size:]
	}
	if d.typeNumber < 0 || d.typeNumber >= len(d.types) {
		d.err = errMalformed
		return
	}
	d.Type = d.types[d.typeNumber]
	d.Address += uint64(d.number())
	d.Elements = 0
	if d.Type.Slice {
		d.Elements = uint64(d.number())
	}
	d.Leaves = d.Leaves[:0]
	for range d.Type.Leaves {
		d.Leaves = append(d.Leaves, d.number())
	}
}
