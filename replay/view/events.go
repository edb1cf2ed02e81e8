package view

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
)

// event is an order of a tick, or something that happened in it.
type event struct {
	Text     string `json:"text"`
	Phase    string `json:"phase"`
	Order    bool   `json:"order,omitempty"`
	Selected bool   `json:"selected,omitempty"` // it involves the selected row
}

// maxEvents is how many events of a side are listed. Those of the selected row are always listed.
const maxEvents = 200

// addEvents lists the orders and the events of a view's tick.
func (v *viewer) addEvents(t *tickView) {
	explainer, _ := v.options.Driver.(replay.Explainer)
	rowText := t.selected[:strings.IndexByte(t.selected, ']')+1] // the first row of the path, or ""
	for i, c := range v.tickCursors.cursors {
		side := &t.Sides[i]
		row, err := c.Header.Schema.ParsePath(t.selected)
		canExplain := err == nil && explainer != nil && v.options.Driver.Name() == c.Header.Engine
		for _, o := range c.orders(t.Tick) {
			selected := canExplain && explainer.OrderTouches(o, row.Table, row.ID)
			side.addEvent(event{Text: c.DescribeOrder(o), Order: true, Selected: selected})
		}
		events, known := c.events(t.Tick)
		side.EventsKnown = known
		for _, e := range events {
			listed := event{Text: e.String(), Phase: e.Phase()}
			if row.Table != "" {
				listed.Selected = e.Touches(row.Table, row.ID)
			} else { // a row of a tree can only be looked for in the event's text
				listed.Selected = rowText != "" && strings.Contains(listed.Text, rowText)
			}
			side.addEvent(listed)
		}
	}
}

func (s *sideView) addEvent(e event) {
	if len(s.Events) < maxEvents || e.Selected {
		s.Events = append(s.Events, e)
	} else {
		s.MoreEvents++
	}
}
