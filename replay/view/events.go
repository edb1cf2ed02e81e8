package view

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// event is an order of a tick, or something that happened in it.
type event struct {
	Text     string `json:"text"`
	Phase    string `json:"phase"`
	Order    bool   `json:"order,omitempty"`
	Selected bool   `json:"selected,omitempty"` // it has to do with the selected row
}

// listedEvents is how many are given for a side. Those of the selected row are the last to be left out.
const listedEvents = 200

// tell adds the orders and the events of a picture's tick.
func (v *viewer) tell(f *picture, selected string) {
	for i, c := range v.pictures.cursors {
		row, err := c.Header.Schema.ParsePath(selected)
		isRow := err == nil
		explainer, explains := v.options.Driver.(replay.Explainer)
		explains = explains && v.options.Driver.Name() == c.Header.Engine
		var events []event
		for _, o := range c.Orders(f.Tick) {
			touches := isRow && explains && explainer.OrderTouches(o, row.Table, row.ID)
			events = append(events, event{Text: c.DescribeOrder(o), Order: true, Selected: touches})
		}
		happened, known := c.Events(f.Tick)
		for _, e := range happened {
			events = append(events, event{Text: e.String(), Phase: e.Phase(), Selected: touches(e, selected, row)})
		}
		p := f.Sides[i]
		p.Events = firstEvents(events)
		p.MoreEvents = len(events) - len(p.Events)
		p.EventsKnown = known
	}
}

// touches takes the selected path as text, and as a row if it is one of a table.
func touches(e replay.Event, selected string, row state.Path) bool {
	if row.Table != "" {
		return e.Touches(row.Table, row.ID)
	}
	end := strings.IndexByte(selected, ']')
	return end >= 0 && strings.Contains(e.String(), selected[:end+1])
}

func firstEvents(events []event) []event {
	listed := 0
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool {
		listed++
		return listed > listedEvents && !e.Selected
	})
}
