package state

import "reflect"

// A window is a slice that starts within an array, or after the first element of another slice. Its place there is
// state, as a pointer's target is. Two slices that start at the same element are no windows of each other: whether
// append has moved one of them depends on its capacity, and so on the processor.

// startName is where a window stores the reference to its first element.
const startName = "(start)"

func (l *list) address() uintptr { return uintptr(l.first) }

func (l *list) end() uintptr { return l.address() + uintptr(l.length)*l.link.of.element.size }

// noteWindows adds a reference for each window among the lists that the walk has found.
func (c *capture) noteWindows() {
	order := make([]int32, 0, len(c.spans))
	addresses := make([]ID, 0, len(c.spans))
	for _, kind := range []reflect.Kind{reflect.Array, reflect.Slice} { // the sort keeps an array before its windows
		for i := range c.spans {
			if s := &c.spans[i]; s.link.kind == kind && s.link.of.element.sliced {
				order = append(order, int32(i))
				addresses = append(addresses, ID(s.address()))
			}
		}
	}
	furthest := make([]*span, len(c.types.known)) // for each type of element, the list that ends last so far
	for _, next := range sortByID(addresses) {
		s := &c.spans[order[next.index]]
		outer := &furthest[s.link.of.element.number]
		if *outer != nil && s.isWindowOf(*outer) {
			c.addWindow(s, *outer)
		}
		if *outer == nil || s.end() > (*outer).end() {
			*outer = s
		}
	}
}

// span is a slice or an array whose elements are stored.
type span struct {
	list
	object int32
}

// isWindowOf takes a list that starts no later.
func (s *span) isWindowOf(outer *span) bool {
	isInside := s.address() > outer.address() || outer.link.kind == reflect.Array
	return s.link.kind == reflect.Slice && isInside && s.address() < outer.end()
}

func (c *capture) addWindow(window, outer *span) {
	l := window.link
	if l.start == nil {
		l.start = valuePlan(joinName(joinName(l.holder.column, l.name), startName))
	}
	position := (window.address() - outer.address()) / l.of.element.size
	start := c.placeOf(element{outer.object, int32(position)})
	c.checkNotTwin(start)
	c.addValue(l.start, c.member(c.objects[window.object].place, startName), found{place: start})
}
