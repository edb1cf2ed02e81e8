package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const maxExpectations = 1000

var (
	timingKeys = []string{string(atTick), string(byTick), string(untilTick)}
	boundsKeys = []string{"equals", "min", "max"}
)

// conditionForms lists the keys of each kind of condition. The first says which kind it is.
var conditionForms = []struct {
	keys []string
	read func(*file, mapping) condition
}{
	{[]string{"is", "units"}, (*file).readStatus},
	{[]string{"near", "within", "units"}, (*file).readNearness},
	{append([]string{"field", "units"}, boundsKeys...), (*file).readField},
	{append([]string{"type", "side"}, boundsKeys...), (*file).readCount},
	{[]string{"winner"}, (*file).readWinner},
}

func (f *file) readExpectations(v value) {
	items := v.list("an expectation")
	if len(items) > maxExpectations {
		v.fail("there are more than %d expectations", maxExpectations)
	}
	for _, item := range items {
		f.readExpectation(item)
	}
}

func (f *file) readExpectation(v value) {
	var kinds, keys []string
	for _, form := range conditionForms {
		kinds, keys = append(kinds, form.keys[0]), append(keys, form.keys...)
	}
	slices.Sort(keys)
	kind := slices.Index(kinds, v.mapping(slices.Concat(timingKeys, slices.Compact(keys))...).oneOf(kinds...))
	if kind < 0 {
		v.fail("an expectation needs one of the keys %s", strings.Join(kinds, ", "))
		return
	}
	v.key = fmt.Sprintf("an expectation with %q", kinds[kind])
	m := v.mapping(slices.Concat(timingKeys, conditionForms[kind].keys)...)
	e := expectation{line: v.node.Line, timing: timing(m.oneOf(timingKeys...))}
	if e.timing != atEnd {
		e.tick = f.tick(m.get(string(e.timing)))
	}
	e.condition = conditionForms[kind].read(f, m)
	f.expectations = append(f.expectations, e)
}

// subject returns the units that an expectation is about, and what the file calls them.
func (f *file) subject(v value) ([]uint32, string) {
	var names []string
	for _, item := range v.oneOrList("a unit") {
		name := item.text("")
		if f.groups[strings.ToLower(name)] == nil {
			name = "unit[" + name + "]"
		}
		names = append(names, name)
	}
	return f.unitIDs(v), strings.Join(names, ", ")
}

func (f *file) readStatus(m mapping) condition {
	ids, name := f.subject(m.need("units"))
	status := strings.ToLower(m.get("is").text(""))
	c := condition{name + " to be " + status, ofEach(ids, statuses[status])}
	if status == "dead" {
		c.test = allDead(ids)
	} else if statuses[status] == nil {
		m.get("is").mismatch("dead, " + strings.Join(slices.Sorted(maps.Keys(statuses)), ", "))
	}
	return c
}

func (f *file) readNearness(m mapping) condition {
	ids, name := f.subject(m.need("units"))
	point, distance := f.place(m.get("near")), fixed.Num(m.need("within").decimal(0, math.MaxInt16))
	claim := fmt.Sprintf("%s to be within %v wu of [%v, %v]", name, distance, point.X, point.Z)
	return condition{claim, ofEach(ids, near(point, distance))}
}

// readField takes a whole path, or with "units" the name of one of their fields.
func (f *file) readField(m mapping) condition {
	v, schema := m.get("field"), sim.Schema()
	text, name := v.text(""), v.text("")
	var ids []uint32
	if m.get("units").given() {
		ids, name = f.subject(m.get("units"))
		text, name = fmt.Sprintf("unit[%d].%s", append(ids, 1)[0], text), fmt.Sprintf("%s of %s", text, name)
	}
	path, err := schema.ParsePath(text)
	if err == nil && path.Field == "" {
		err = fmt.Errorf("%s is a row; name one of its fields", path)
	}
	if err != nil {
		v.fail("%v", err)
		return condition{}
	}
	table := &schema[schema.Index(path.Table)]
	b := readBounds(m, &table.Fields[table.Index(path.Field)])
	claim := fmt.Sprintf("%s to be %v", name, b)
	if ids == nil {
		return condition{claim, fieldsWithin([]state.Path{path}, b)}
	}
	var paths []state.Path
	for _, id := range ids {
		path.ID = state.RootID(id)
		paths = append(paths, path)
	}
	return condition{claim, fieldsWithin(paths, b)}
}

func (f *file) readCount(m mapping) condition {
	t, side := f.unitType(m.get("type")), f.side(m.get("side"))
	b := readBounds(m, &state.Field{Size: 4})
	return condition{fmt.Sprintf("side %d to have %v of %s", side, b, m.get("type").text("")), countWithin(t, side, b)}
}

func (f *file) readWinner(m mapping) condition {
	team := int(m.get("winner").whole(0, sim.MaxSides-1, 0))
	if f.Setup.Victory == "" && !f.canEnd {
		m.fail(`nobody can win a match that has no rule of "victory"`)
	}
	return condition{fmt.Sprintf("team %d to have won", team), wonBy(team)}
}

func readBounds(m mapping, field *state.Field) bounds {
	if m.oneOf("equals", "min") == "" && m.oneOf("equals", "max") == "" {
		m.fail(`%s needs "equals", "min" or "max"`, m.key)
	}
	m.oneOf("equals", "max")
	b := bounds{math.MinInt64, math.MaxInt64, field}
	b.least = readRaw(m.get("min"), field, readRaw(m.get("equals"), field, b.least))
	b.most = readRaw(m.get("max"), field, readRaw(m.get("equals"), field, b.most))
	if b.least > b.most {
		m.fail(`"min" is above "max"`)
	}
	return b
}

// readRaw reads a value of a field in the units that dump shows.
func readRaw(v value, field *state.Field, otherwise int64) int64 {
	const largest = 1 << 40
	switch {
	case !v.given():
		return otherwise
	case field.Format == state.Fixed:
		return int64(v.decimal(-largest, largest))
	case field.Format == state.Angle:
		return int64(v.heading())
	case field.Format == state.Flag && v.flag():
		return 1
	case field.Format == state.Flag, field.Format == state.Ref && v.text("") == field.Text(0):
		return 0
	case field.Format == state.Enum:
		i := slices.IndexFunc(field.Names, func(name string) bool { return strings.EqualFold(name, v.text("")) })
		if i < 0 {
			v.mismatch("one of " + strings.Join(field.Names, ", "))
		}
		return int64(i)
	}
	return v.whole(-largest, largest, 0)
}
