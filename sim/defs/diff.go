package defs

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Difference is one thing on which two games or two maps disagree. Its text is
// safe to print.
type Difference struct {
	Path string // such as "weapon[emg].damage.default" or "map.height[12,40]"
	A, B string // "(absent)" on the side that lacks it
}

const (
	absent  = "(absent)"
	present = "(defined)"
)

type differences []Difference

func (d *differences) compare(path, a, b string) {
	if a != b {
		*d = append(*d, Difference{tdf.Plain(path), tdf.Plain(a), tdf.Plain(b)})
	}
}

// align walks two lists that are sorted by name, and passes nil for an item that one lacks.
func align[T any](a, b []*T, nameOf func(*T) string, visit func(name string, a, b *T)) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && nameOf(a[0]) < nameOf(b[0]):
			visit(nameOf(a[0]), a[0], nil)
			a = a[1:]
		case len(a) == 0 || nameOf(b[0]) < nameOf(a[0]):
			visit(nameOf(b[0]), nil, b[0])
			b = b[1:]
		default:
			visit(nameOf(a[0]), a[0], b[0])
			a, b = a[1:], b[1:]
		}
	}
}

// both reports whether both sides have an item, and notes it if only one has.
func (d *differences) both(path string, a, b bool) bool {
	d.compare(path, choose(a, present, absent), choose(b, present, absent))
	return a && b
}

// Diff lists where the sources of two games differ: definitions that only one
// has, keys with their values as written, each script's first differing
// instruction, and pieces of models. It is empty exactly when the two encode alike.
func (g *Game) Diff(other *Game) []Difference {
	a, b := g.sources, other.sources
	dialect := func(p cob.Profile) string { return choose(p == cob.Spring, "spring", "original") }
	var d differences
	d.compare("dialect", dialect(a.Profile), dialect(b.Profile))
	for t, kind := range tableKinds {
		align(a.Tables[t], b.Tables[t], sectionName, func(name string, a, b *tdf.Section) {
			d.sections(kind.name+"["+name+"]", a, b)
		})
	}
	align(a.Scripts, b.Scripts, nameOfScript, func(name string, a, b *Script) {
		if path := "script[" + name + "]"; d.both(path, a != nil, b != nil) && !bytes.Equal(a.Code, b.Code) {
			d.scripts(path, a.Code, b.Code)
		}
	})
	align(a.Models, b.Models, nameOfModel, func(name string, a, b *NamedModel) {
		if path := "model[" + name + "]"; d.both(path, a != nil, b != nil) {
			d.models(path, a.Model, b.Model)
		}
	})
	return d
}

func sectionName(s *tdf.Section) string { return s.Name }

func (d *differences) sections(path string, a, b *tdf.Section) {
	if !d.both(path, a != nil, b != nil) {
		return
	}
	fields := func(s *tdf.Section) (list []*tdf.Field) {
		for i := range s.Fields {
			list = append(list, &s.Fields[i])
		}
		return list
	}
	value := func(f *tdf.Field) string {
		switch {
		case f == nil:
			return absent
		case f.Value == "" || f.Value == absent || f.Value != tdf.Plain(f.Value) || strings.HasPrefix(f.Value, `"`):
			return strconv.Quote(f.Value) // so that values that differ never print alike
		}
		return f.Value
	}
	align(fields(a), fields(b), func(f *tdf.Field) string { return f.Key }, func(key string, a, b *tdf.Field) {
		d.compare(path+"."+key, value(a), value(b))
	})
	align(a.Sections, b.Sections, sectionName, func(name string, a, b *tdf.Section) {
		d.sections(path+"."+name, a, b)
	})
}

// scripts names the first thing on which two COB files differ. What follows an
// inserted instruction differs only by having moved, so it is not listed.
func (d *differences) scripts(path string, a, b []byte) {
	before := len(*d)
	fileA, errA := cob.Parse(a)
	fileB, errB := cob.Parse(b)
	if errA == nil && errB == nil {
		d.compare(path+".pieces", strings.Join(fileA.Pieces, " "), strings.Join(fileB.Pieces, " "))
		d.compare(path+".statics", strconv.Itoa(fileA.Statics), strconv.Itoa(fileB.Statics))
		d.compare(path+".scripts", scriptNames(fileA), scriptNames(fileB))
		d.code(path, fileA.Disassemble().Scripts, fileB.Disassemble().Scripts)
	}
	for i := 0; len(*d) == before; i++ {
		if i >= min(len(a), len(b)) {
			d.compare(path+".size", strconv.Itoa(len(a)), strconv.Itoa(len(b)))
		} else if a[i] != b[i] {
			d.compare(fmt.Sprintf("%s.byte[%d]", path, i), strconv.Itoa(int(a[i])), strconv.Itoa(int(b[i])))
		}
	}
}

func scriptNames(f *cob.File) string {
	names := make([]string, len(f.Scripts))
	for i, s := range f.Scripts {
		names[i] = s.Name
	}
	return strings.Join(names, " ")
}

func (d *differences) code(path string, a, b []cob.Section) {
	for s := 0; s < min(len(a), len(b)) && a[s].Name == b[s].Name; s++ {
		if i := firstEdit(a[s], b[s]); i >= 0 {
			d.compare(fmt.Sprintf("%s.%s[%d]", path, a[s].Name, i), instructionOf(a[s], i), instructionOf(b[s], i))
			return
		}
	}
}

// firstEdit returns the first instruction in which two scripts differ, or -1. An inserted instruction also moves
// the targets of the jumps before it, so such a jump counts only if nothing else differs.
func firstEdit(a, b cob.Section) int {
	movedJump := -1
	for i := range max(len(a.Code), len(b.Code)) {
		switch x, y := instructionOf(a, i), instructionOf(b, i); {
		case withoutTarget(x) != withoutTarget(y):
			return i
		case x != y && movedJump < 0:
			movedJump = i
		}
	}
	return movedJump
}

func instructionOf(s cob.Section, i int) string {
	if i >= len(s.Code) {
		return absent
	}
	return s.Code[i].Text
}

func withoutTarget(instruction string) string {
	if name, _, _ := strings.Cut(instruction, " "); strings.HasPrefix(name, "jump") {
		return name
	}
	return instruction
}

func (d *differences) models(path string, a, b *Model) {
	vector := func(v fixed.Vec3) string { return v.X.String() + " " + v.Y.String() + " " + v.Z.String() }
	d.compare(path+".height", a.Height.String(), b.Height.String())
	d.compare(path+".radius", a.Sphere.Radius.String(), b.Sphere.Radius.String())
	d.compare(path+".middle", vector(a.Sphere.Middle), vector(b.Sphere.Middle))
	d.compare(path+".pieces", strconv.Itoa(len(a.Pieces)), strconv.Itoa(len(b.Pieces)))
	for i := range min(len(a.Pieces), len(b.Pieces)) {
		p, q := a.Pieces[i], b.Pieces[i]
		if p == q {
			continue
		}
		if p.Name != q.Name { // the pieces after it no longer pair up
			d.compare(fmt.Sprintf("%s.piece[%d]", path, i), p.Name, q.Name)
			return
		}
		piece := path + "." + p.Name
		d.compare(piece+".parent", strconv.Itoa(p.Parent), strconv.Itoa(q.Parent))
		d.compare(piece+".offset", vector(p.Offset), vector(q.Offset))
		d.compare(piece+".center", vector(p.Center), vector(q.Center))
		if a.hasShapes() && b.hasShapes() { // version 1 of the encoding has none
			d.compare(piece+".middle", vector(p.Shape.Middle), vector(q.Shape.Middle))
			d.compare(piece+".size", vector(p.Shape.Size), vector(q.Shape.Size))
			d.compare(piece+".cuts", fmt.Sprint(p.Shape.Cuts), fmt.Sprint(q.Shape.Cuts))
		}
		d.compare(piece+".solid", strconv.FormatBool(p.Solid), strconv.FormatBool(q.Solid))
	}
}

// maxListed is how many differences of one layer or list [Map.Diff] spells out.
const maxListed = 100

// Diff lists where two valid maps differ. It gives the first 100 differences in
// each layer or list and then counts the rest, and compares cells only if the
// sizes match. It is empty exactly when the two encode alike.
func (m *Map) Diff(other *Map) []Difference {
	var d differences
	a, b := m.settings(), other.settings()
	for i := range a {
		d.compare("map."+a[i][0], a[i][1], b[i][1])
	}
	if m.Width == other.Width && m.Height == other.Height {
		d.layers("map.height", m.Width, m.Heights, other.Heights)
		d.layers("map.metal", m.Width, m.Metal, other.Metal)
		d.layers("map.void", m.Width, m.voidBytes(), other.voidBytes())
	}
	compareLists(&d, "map.start", m.Starts, other.Starts, strconv.Itoa, func(s fixed.Vec2) string {
		return s.X.String() + "," + s.Z.String()
	})
	compareLists(&d, "map.feature", m.Features, other.Features, strconv.Itoa, func(f MapFeature) string {
		return fmt.Sprintf("%s at %d,%d", f.Name, f.X, f.Z)
	})
	return d
}

func (m *Map) settings() [][2]string {
	return [][2]string{
		{"name", m.Name},
		{"size", fmt.Sprintf("%d x %d", m.Width, m.Height)},
		{"seaLevel", fmt.Sprint(m.SeaLevel)},
		{"gravity", m.Gravity.String()},
		{"minWind", fmt.Sprint(m.MinWind)},
		{"maxWind", fmt.Sprint(m.MaxWind)},
		{"tidal", m.Tidal.String()},
		{"waterDamage", fmt.Sprint(m.WaterDamage)},
		{"shotsIgnoreWater", fmt.Sprint(m.ShotsIgnoreWater)},
		{"meteors", m.Meteors.String()},
	}
}

// layers takes an empty layer to be all zeros.
func (d *differences) layers(path string, width int32, a, b []byte) {
	size := max(len(a), len(b))
	fill := func(layer []byte) []byte { return slices.Concat(layer, make([]byte, size-len(layer))) }
	cell := func(i int) string { return fmt.Sprintf("%d,%d", i%int(width), i/int(width)) }
	compareLists(d, path, fill(a), fill(b), cell, func(value byte) string { return strconv.Itoa(int(value)) })
}

func compareLists[T comparable](d *differences, path string, a, b []T, index func(int) string, show func(T) string) {
	item := func(list []T, i int) string {
		if i >= len(list) {
			return absent
		}
		return show(list[i])
	}
	found := 0
	for i := range max(len(a), len(b)) {
		if i >= min(len(a), len(b)) || a[i] != b[i] {
			found++
			if found <= maxListed {
				d.compare(path+"["+index(i)+"]", item(a, i), item(b, i))
			}
		}
	}
	if found > maxListed {
		more := fmt.Sprintf("(%d more differ)", found-maxListed)
		*d = append(*d, Difference{path, more, more})
	}
}
