package fields

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// LeftOut returns [Filter.Ignored], plus a note for each --ignore that matched nothing. It returns an error if
// an --only matched nothing, or if every field was left out.
func (c *Filter) LeftOut() (list []string, err error) {
	if c == nil {
		return nil, nil
	}
	fields := slices.Sorted(maps.Keys(c.fields))
	for _, p := range c.only {
		if c.matched[p] == none {
			return nil, fmt.Errorf("--only %q matches no field%s", p.glob, words.Suggest(p.glob, fields))
		}
	}
	if !slices.ContainsFunc(fields, func(field string) bool { return c.fields[field] != none }) {
		return nil, errors.New("every field is left out, so nothing was compared")
	}
	list = c.Ignored()
	for _, p := range c.ignore {
		if c.matched[p] == none {
			list = append(list, fmt.Sprintf("nothing for --ignore %q, which matches no field%s",
				p.glob, words.Suggest(p.glob, fields)))
		}
	}
	return list, nil
}

// Ignored lists the fields that were seen and not compared.
func (c *Filter) Ignored() (list []string) {
	if c == nil {
		return nil
	}
	groups := map[string]*group{}
	for _, field := range slices.Sorted(maps.Keys(c.fields)) {
		head, _, _ := strings.Cut(field, ".")
		groups[head] = cmp.Or(groups[head], new(group))
		groups[head][c.fields[field]] = append(groups[head][c.fields[field]], field)
	}
	for _, head := range slices.Sorted(maps.Keys(groups)) {
		list = append(list, groups[head].leftOut(head)...)
	}
	return list
}

// group holds the fields whose paths start with one name, by their extent.
type group [all + 1][]string

// leftOut lists what is left out of a group. If that is nearly all of it, it names the exceptions instead.
func (g *group) leftOut(head string) []string {
	const few = 4
	const inSomeRows = " in some rows"
	compared := slices.Concat(g[some], g[all])
	var list []string
	switch {
	case compared == nil && len(g[none]) > 1:
		return []string{head}
	case len(g[none]) > few && len(compared) <= few:
		list = []string{"all of " + head + " but " + strings.Join(compared, " and ")}
	default:
		list = slices.Clone(g[none])
	}
	if len(g[some]) > few {
		return append(list, head+inSomeRows)
	}
	for _, field := range g[some] {
		list = append(list, field+inSomeRows)
	}
	return list
}

// Recording is a replay, as far as a filter needs it.
type Recording interface {
	Schema() state.Schema
	Keyframes() []uint32
	State(tick uint32) (state.Snapshot, error)
}

// notRecorded follows the name of a field that was left out when a file was recorded.
const notRecorded = " (not recorded)"

// Shorten returns a list of what is left out for a report that is not to be long. Unless the list fits on one
// line, it counts the fields that were not recorded, and names the flag that lists them.
func Shorten(leftOut []string, flag string) []string {
	const lineWidth = 80
	others := slices.DeleteFunc(slices.Clone(leftOut), func(what string) bool {
		return strings.HasSuffix(what, notRecorded)
	})
	count := len(leftOut) - len(others)
	if count < 2 || len(strings.Join(leftOut, ", ")) <= lineWidth {
		return leftOut
	}
	return append(others, fmt.Sprintf("%d fields and types that are not recorded (%s lists them)", count, flag))
}

// lastState returns the last stored state of a recording that has the table (objects). Its strings tell of all that
// the recorder has met there. For any other recording it returns a state without rows.
func lastState(r Recording) state.Snapshot {
	if keyframes := r.Keyframes(); r.Schema().Objects() >= 0 {
		if last, err := r.State(keyframes[len(keyframes)-1]); err == nil { // the comparison reports any damage
			return last
		}
	}
	return state.Snapshot{Schema: r.Schema(), Tables: make([][]byte, len(r.Schema()))}
}

// Choice is the fields of some recordings that are compared.
type Choice struct {
	Filter  *Filter
	LeftOut []string

	// Unshared is the selected fields that cannot be compared, since the builds of the recordings declare a type in
	// the table (objects) differently.
	Unshared []string
}

// ForBuilds is [ForRecordings] for recordings that different builds may have made.
func ForBuilds(f Fields, recordings ...Recording) (c Choice, err error) {
	last := lastStates(recordings)
	c.Filter, c.LeftOut, err = forStates(f, recordings, last)
	if err != nil {
		return c, err
	}
	for _, other := range last[1:] {
		for _, column := range state.UnsharedFields(last[0], other) {
			if !slices.Contains(c.Unshared, column) && (c.Filter == nil || c.Filter.extentOf(column) != none) {
				c.Unshared = append(c.Unshared, column)
			}
		}
	}
	if c.Unshared != nil {
		c.LeftOut = append(c.LeftOut, words.Some(c.Unshared, 2)+", which only one build has")
		c.Filter, _, err = forStates(Fields{slices.Concat(f.Ignore, c.Unshared), f.Only}, recordings, last)
	}
	return c, err
}

// ForRecordings compiles a filter for some recordings, and returns its [Filter.LeftOut]. That list also has the
// fields which their schemas say were not recorded.
func ForRecordings(f Fields, recordings ...Recording) (c *Filter, leftOut []string, err error) {
	return forStates(f, recordings, lastStates(recordings))
}

func lastStates(recordings []Recording) (last []state.Snapshot) {
	for _, r := range recordings {
		last = append(last, lastState(r))
	}
	return last
}

func forStates(f Fields, recordings []Recording, last []state.Snapshot) (c *Filter, leftOut []string, err error) {
	c, err = New(f)
	if err != nil {
		return nil, nil, err
	}
	var schemas []state.Schema
	for _, r := range recordings {
		schemas = append(schemas, r.Schema())
	}
	var skipped []string
	for i, r := range recordings {
		c.seeSchema(r.Schema(), schemas)
		c.seeOtherValues(r)
		skipped = append(skipped, last[i].Skipped()...)
	}
	slices.Sort(skipped)
	leftOut, err = c.LeftOut()
	for _, name := range slices.Compact(skipped) {
		leftOut = append(leftOut, name+notRecorded)
	}
	return c, leftOut, err
}

// seeSchema records the fields of a schema as seen. A field that one of the other schemas lacks cannot be
// compared, so it does not satisfy an --only.
func (c *Filter) seeSchema(schema state.Schema, schemas []state.Schema) {
	for i := 0; c != nil && i < schema.Counted(); i++ {
		for _, f := range schema[i].Fields {
			column := schema.Column(schema[i].Name, f.Name)
			lacks := func(other state.Schema) bool { return state.Lacks(other, &schema[i], f.Name) }
			if f.Name == tree.RowKey || isOtherTable(column) || c.only != nil && slices.ContainsFunc(schemas, lacks) {
				continue
			}
			if f.Name != tree.Order || c.only == nil { // most lists are keyed by position, so their order is fixed
				c.columnExtent(column)
			}
			c.noteMatches(column, some)
		}
	}
}

// seeOtherValues records the fields that a schema does not name, such as those behind an interface. It
// looks for them in the last stored state, and in earlier ones for as long as a pattern has matched nothing.
func (c *Filter) seeOtherValues(r Recording) {
	if c == nil || !r.Schema().Nested() {
		return
	}
	other := slices.IndexFunc(r.Schema(), func(t state.Table) bool { return isOtherTable(t.Name) }) // or (objects)
	isUnmatched := func(p *pattern) bool { return c.matched[p] == none }
	for _, tick := range slices.Backward(r.Keyframes()) {
		stored, err := r.State(tick)
		if err == nil && stored.Len(other) > 0 { // the comparison reports any damage
			c.Prune(stored.Tree())
		}
		if !slices.ContainsFunc(slices.Concat(c.only, c.ignore), isUnmatched) {
			return
		}
	}
}

// CheckRowsFound returns an error if an --only names rows that no state given to [Filter.FindRows] has had.
func (c *Filter) CheckRowsFound() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.only {
		if c.matched[p] != all {
			return fmt.Errorf("--only %q matches no row", p.glob)
		}
	}
	return nil
}

// FindRows searches a state for the rows that --only names. It does nothing once all have been found.
func (c *Filter) FindRows(s state.Snapshot) {
	if c.CheckRowsFound() == nil {
		return
	}
	isNew := false
	for i := range s.Schema.Counted() {
		for n := range s.Len(i) {
			row := state.Path{Table: s.Schema[i].Name, ID: s.Schema[i].ID(s.Row(i, n))}
			if c.seenRows[row] {
				continue
			}
			c.seenRows[row], isNew = true, true
			for j := 0; j < len(s.Schema[i].Fields) && !s.Schema.Nested(); j++ {
				row.Field = s.Schema[i].Fields[j].Name
				c.SelectsPath(s.Schema, row)
			}
		}
	}
	if isNew && s.Schema.Nested() {
		c.Prune(s.Tree())
	}
}

// Lacking lists the selected fields of a schema that cannot be compared, since another schema lacks them.
func (c *Filter) Lacking(s, other state.Schema) (fields []string) {
	for i := range s.Counted() {
		for _, f := range s[i].Fields {
			column := s.Column(s[i].Name, f.Name)
			if state.Lacks(other, &s[i], f.Name) && (c == nil || c.extentOf(column) != none) {
				fields = append(fields, tree.Field(column))
			}
		}
	}
	return fields
}
