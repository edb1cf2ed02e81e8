package scenario

import "math"

func (f *file) readTriggers(v value) {
	for _, item := range v.list("a trigger") {
		f.readTrigger(item)
	}
}

func (f *file) readTrigger(v value) {
	m := v.mapping("when", "for", "every", "do")
	when := m.need("when")
	when.key = "the condition"
	t := trigger{
		hold:  uint32(m.get("for").whole(1, math.MaxInt32, 1)),
		every: uint32(m.get("every").whole(1, math.MaxInt32, 0)),
	}
	t.when, _ = f.readCondition(when)
	items := m.need("do").oneOrList("an order of a trigger")
	if len(items) == 0 {
		m.get("do").mismatch("at least one order")
	}
	for _, item := range items {
		orders, _ := f.readOrder(item)
		if item.given() {
			t.do = append(t.do, givenBy(f.atLine(item.node.Line), orders)...)
		}
	}
	if v.given() {
		t.line = v.node.Line
		f.triggers = append(f.triggers, t)
	}
}
