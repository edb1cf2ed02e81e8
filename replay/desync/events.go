package desync

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// For how many rows the events are looked up, and for how many fields the phases that
// write them.
const (
	maxTracedRows   = 64
	maxTracedFields = 3
)

// orderPrefix marks an order among the events.
const orderPrefix = "order: "

// findEvents tells what happened in the tick, on the sides that were reproduced.
func (c *comparison) findEvents(sides [2]*tickState, at *position, d *difference) error {
	narrated := func(s *tickState) bool { return s.reproduced && s.step.Narrated }
	side := 0
	if !sides[0].reproduced || !narrated(sides[0]) && narrated(sides[1]) {
		side = 1
	}
	if !sides[side].reproduced {
		return nil
	}
	r, step := c.report, sides[side].step
	orders, err := at.stretches[side].Orders(at.tick)
	if err != nil {
		return c.sides[side].Wrap(err)
	}
	rows := slices.Concat(d.rows[:min(len(d.rows), maxTracedRows)], d.owners[:min(len(d.owners), maxTracedRows)])
	for _, line := range ordersTouching(c.driver, orders, rows) {
		r.Events = append(r.Events, orderPrefix+line)
	}
	if narrated(sides[0]) && narrated(sides[1]) {
		c.compareEvents(sides[0].step.Events, sides[1].step.Events, rows)
	} else {
		r.Events = append(r.Events, eventTexts(touching(step.Events, rows))...)
		r.EventsOf = letters[side]
	}
	if r.Phase == "" && r.Exact && len(r.Changes) <= maxTracedFields {
		r.Events = append(r.Events, describeWrites(step, r.Changes)...)
	}
	if r.Events == nil {
		r.EventsOf = ""
	}
	return nil
}

// compareEvents adds the events that only one side has, and then those of both that
// touch some rows.
func (c *comparison) compareEvents(a, b []replay.Event, rows []state.Path) {
	r := c.report
	ownA, shared := splitEvents(a, b)
	ownB, _ := splitEvents(b, a)
	r.A.OwnEvents, r.B.OwnEvents = eventTexts(ownA), eventTexts(ownB)
	r.Events = slices.Concat(r.Events, r.A.OwnEvents, r.B.OwnEvents, eventTexts(touching(shared, rows)))
}

// splitEvents sorts one side's events by whether the other has them too.
func splitEvents(events, others []replay.Event) (own, shared []replay.Event) {
	positions := unmatched(eventTexts(events), eventTexts(others))
	for i, event := range events {
		if _, found := slices.BinarySearch(positions, i); found {
			own = append(own, event)
		} else {
			shared = append(shared, event)
		}
	}
	return own, shared
}

func touching(events []replay.Event, rows []state.Path) []replay.Event {
	return slices.DeleteFunc(slices.Clone(events), func(event replay.Event) bool {
		return !slices.ContainsFunc(rows, func(row state.Path) bool { return event.Touches(row.Table, row.ID) })
	})
}

func eventTexts(events []replay.Event) (lines []string) {
	for _, event := range events {
		lines = append(lines, event.String())
	}
	return lines
}

// describeWrites says in which phases a step changes some fields.
func describeWrites(step *rerun.Step, changes []Change) (lines []string) {
	for _, change := range changes {
		var phases []string
		for _, w := range writes(step, change.Path) {
			phases = append(phases, w.phase)
		}
		if len(phases) > 0 {
			lines = append(lines, change.Path+" changes in phase "+strings.Join(phases, ", then in "))
		}
	}
	return lines
}
