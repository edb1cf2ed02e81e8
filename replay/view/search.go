package view

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// results is what a search has found.
type results struct {
	Entries []inspect.Entry `json:"entries"`
	Remarks []string        `json:"remarks"` // say what it has not looked at

	isFull bool
}

// search answers a query with the parameters "text" and "row", which is the path of the row that the page shows.
func (v *viewer) search(ctx context.Context, tick uint32, query url.Values) (*results, error) {
	t, err := v.seekTick(ctx, tick, "")
	if err != nil {
		return nil, err
	}
	v.files.Complete(t.Tick, t.states)
	states := v.inspect(t.states)
	text := strings.TrimSpace(query.Get("text"))
	q, r := inspect.NewQuery(text), &results{Entries: []inspect.Entry{}, Remarks: []string{}}
	r.addFrom(states, func(s inspect.State) iter.Seq[inspect.Entry] { return s.Rows(q) })
	for unit := range v.absentUnits(t.Tick, q) {
		r.add(unit)
	}
	if row := query.Get("row"); row != "" {
		r.addFrom(states, func(s inspect.State) iter.Seq[inspect.Entry] { return s.Fields(q, row) })
	}
	r.addFrom(states, func(s inspect.State) iter.Seq[inspect.Entry] { return s.Fields(q, "") })
	r.putFirst(text, states)
	v.addRemarks(r, t.Tick, states)
	return r, nil
}

// addFrom adds what each known state has. It drops the label of an entry that the sides describe differently.
func (r *results) addFrom(states inspect.States, find func(inspect.State) iter.Seq[inspect.Entry]) {
	for _, s := range states.Known() {
		for e := range find(s) {
			if i := r.indexOf(e.Path); i >= 0 && r.Entries[i].Label != e.Label {
				r.Entries[i].Label = "not the same in a and b"
			}
			if !r.add(e) {
				break
			}
		}
	}
}

// add takes an entry that is new, and reports whether there was room.
func (r *results) add(e inspect.Entry) bool {
	switch {
	case r.indexOf(e.Path) >= 0:
	case len(r.Entries) < inspect.PageSize:
		r.Entries = append(r.Entries, e)
	default:
		r.isFull = true
		return false
	}
	return true
}

func (r *results) indexOf(path string) int {
	return slices.IndexFunc(r.Entries, func(e inspect.Entry) bool { return e.Path == path })
}

// putFirst starts the results with the path that the user has typed, if there is one.
func (r *results) putFirst(text string, states inspect.States) {
	i := r.indexOf(text)
	if i < 0 && slices.ContainsFunc(states.Known(), func(s inspect.State) bool { return s.Value(text) != nil }) {
		r.Entries = slices.Insert(r.Entries, 0, inspect.Entry{Path: text})
		return
	}
	if i < 0 {
		i = slices.IndexFunc(r.Entries, func(e inspect.Entry) bool { return strings.EqualFold(e.Path, text) })
	}
	if i > 0 {
		first := r.Entries[i]
		r.Entries = slices.Insert(slices.Delete(r.Entries, i, i+1), 0, first)
	}
}

// absentUnits yields the units that match a query, and that some side has only before or after a tick.
func (v *viewer) absentUnits(tick uint32, q inspect.Query) iter.Seq[inspect.Entry] {
	isMatch := func(e inspect.Entry) bool {
		return q.MatchesRow(e) || strings.HasPrefix(string(q), strings.ToLower(e.Path)+".")
	}
	var units []inspect.Entry
	lives := map[string][2][]life{}
	for side, s := range v.sides {
		for _, l := range s.scan.findLives(isMatch) {
			both, isListed := lives[l.Path]
			if !isListed {
				units = append(units, l.Entry)
			}
			both[side] = append(both[side], l)
			lives[l.Path] = both
		}
	}
	return func(yield func(inspect.Entry) bool) {
		for _, unit := range units {
			fate := v.fateOf(lives[unit.Path], tick)
			if fate == nil {
				continue
			}
			unit.Label = strings.TrimPrefix(unit.Label+"; "+fate.Text, "; ")
			if !yield(unit) {
				return
			}
		}
	}
}

func (v *viewer) addRemarks(r *results, tick uint32, states inspect.States) {
	if r.isFull {
		r.Remarks = append(r.Remarks, fmt.Sprintf("The search stops at %d. Type more to narrow it.", inspect.PageSize))
	}
	for side, s := range states {
		if s == nil {
			r.Remarks = append(r.Remarks, fmt.Sprintf("The state%s is unknown at %s %d.", v.inSide(side), v.noun, tick))
		}
	}
	if scanned := v.scanned.Load(); scanned < 100 {
		r.Remarks = append(r.Remarks, fmt.Sprintf("Units of other ticks are known for the first %d%% so far.", scanned))
	}
}
