package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	maxExpectations = 1000
	maxConditions   = 5000 // of expectations and triggers together, with those under "all"
)

var (
	timingKeys = []string{string(atTick), string(byTick), string(untilTick)}
	boundsKeys = []string{"equals", "min", "max"}
)

// conditionForm is a kind of condition. The first of its keys says which kind it is.
type conditionForm struct {
	keys []string
	read func(*file, mapping) condition
}

// conditionForms lists the kinds of condition, for expectations and triggers alike.
func conditionForms() []conditionForm {
	return []conditionForm{
		{[]string{"is", "units"}, (*file).readStatus},
		{[]string{"near", "within", "units"}, (*file).readNearness},
		{append([]string{"field", "units"}, boundsKeys...), (*file).readField},
		{append([]string{"type", "side", "near", "within"}, boundsKeys...), (*file).readCount},
		{append([]string{"side", "near", "within"}, boundsKeys...), (*file).readCount},
		{[]string{"winner"}, (*file).readWinner},
		{[]string{"all"}, (*file).readAll},
	}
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
	c, m := f.readCondition(v, timingKeys...)
	if !v.given() {
		return
	}
	e := expectation{line: v.node.Line, timing: timing(m.oneOf(timingKeys...)), condition: c}
	if e.timing != atEnd {
		e.tick = f.tick(m.get(string(e.timing)))
	}
	f.expectations = append(f.expectations, e)
}

// readCondition reads a condition, which may have further keys.
func (f *file) readCondition(v value, further ...string) (condition, mapping) {
	f.conditionCount++
	if f.conditionCount > maxConditions {
		v.fail("there are more than %d conditions", maxConditions)
	}
	forms := conditionForms()
	var kinds, keys []string
	for _, form := range forms {
		kinds, keys = append(kinds, form.keys[0]), append(keys, form.keys...)
	}
	slices.Sort(keys)
	m := v.mapping(slices.Concat(further, slices.Compact(keys))...)
	kind := slices.Index(kinds, conditionKind(m, kinds))
	if kind < 0 || !v.given() {
		v.fail("%s needs one of the keys %s", v.key, strings.Join(kinds, ", "))
		return condition{}, m
	}
	v.key = fmt.Sprintf("%s with %q", v.key, kinds[kind])
	m = v.mapping(slices.Concat(further, forms[kind].keys)...)
	return forms[kind].read(f, m), m
}

// conditionKind returns the key that says which kind a condition is, or "". In a count of units, "side"
// and "near" only narrow the count.
func conditionKind(m mapping, kinds []string) string {
	var narrowing []string
	switch {
	case m.get("units").given():
		narrowing = []string{"side"}
	case m.get("type").given():
		narrowing = []string{"side", "near"}
	case m.get("side").given():
		narrowing = []string{"near"}
	}
	return m.oneOf(slices.DeleteFunc(slices.Clone(kinds), func(key string) bool {
		return slices.Contains(narrowing, key)
	})...)
}

func (f *file) readAll(m mapping) condition {
	var parts []condition
	for _, item := range m.get("all").list("a condition") {
		if f.isInAll {
			m.fail(`"all" cannot be within another "all"; list the conditions together`)
		}
		f.isInAll = true
		part, _ := f.readCondition(item)
		f.isInAll = false
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		m.get("all").mismatch("at least one condition")
	}
	return allOf(parts)
}

// subject returns the units that a condition is about, and what the file calls them.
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
	area := f.circle(m)
	return condition{fmt.Sprintf("%s to be %v", name, area), ofEach(ids, near(area))}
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
	if id := path.ID.Root(); err == nil && path.Table == "world" && id != 0 {
		err = fmt.Errorf("there is no world[%d]; the only row is world[0]", id)
	} else if err == nil && path.Table == "side" && int(id) >= len(f.Setup.Sides) {
		err = fmt.Errorf("there is no side[%d]; the match has %s", id, words.Count(len(f.Setup.Sides), "side"))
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

// readCount reads a condition on how many finished units a side has: of a type, near a point, or both.
func (f *file) readCount(m mapping) condition {
	t, side := f.unitType(m.get("type")), f.side(m.get("side"))
	what, isPlaced := "of "+m.get("type").text("its units"), m.get("near").given() || m.get("within").given()
	var area circle
	if isPlaced {
		area = f.circle(m)
		what += " " + area.String()
	}
	b := bounds{1, math.MaxInt64, &state.Field{Size: 4}}
	if !isPlaced || slices.ContainsFunc(boundsKeys, func(key string) bool { return m.get(key).given() }) {
		b = readBounds(m, b.field)
	}
	counts := func(u sim.UnitInfo) bool {
		return u.Side == side && u.WorkLeft == 0 && (t == nil || u.Type == t) && (!isPlaced || area.holds(u))
	}
	return condition{fmt.Sprintf("side %d to have %v %s", side, b, what), countWithin(counts, b)}
}

func (f *file) circle(m mapping) circle {
	return circle{f.place(m.need("near")), fixed.Num(m.need("within").decimal(0, math.MaxInt16))}
}

func (f *file) readWinner(m mapping) condition {
	team := int(f.winner(m.get("winner")))
	f.wantsWinner = m.value
	if team == order.Draw {
		return condition{"a draw", wonBy(team)}
	}
	return condition{fmt.Sprintf("team %d to have won", team), wonBy(team)}
}

// checkWinner refuses a condition on the winner of a match that nothing can end.
func (f *file) checkWinner() {
	if f.wantsWinner.node != nil && f.Setup.Victory == "" && !f.canEnd {
		f.wantsWinner.fail(`nobody can win a match that has no rule of "victory", and no order "end"`)
	}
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
