package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// An encoded game is, in the primitives of codec.go:
//
//	game      "KGAM", version, profile, a list of sections for each Table, list of scripts, list of models
//	section   name, list of (key, value), list of sections
//	script    name, COB file
//	model     name, height, radius, middle x y z, list of pieces
//	piece     name, parent, offset x y z, center x y z, shape, solid
//	shape     middle x y z, size x y z, 8 cuts
//
// Every list but that of a model's pieces ascends by name or key. Version 1 lacks the RuleTable, a model's
// radius and middle, and a piece's shape. A game that has none of those is encoded in that version, so that
// each has one encoding.
const (
	gameMagic   = "KGAM"
	gameVersion = 2
)

// Table is a kind of definition. The values are the order of the stored lists.
type Table int

// The kinds of definition.
const (
	UnitTable Table = iota
	WeaponTable
	FeatureTable
	ClassTable
	SideTable
	MenuTable
	ArmorTable
	RuleTable // the sections of a Spring mod's modrules
	tableCount
)

var tableKinds = [tableCount]struct {
	name  string
	limit int
}{
	UnitTable:    {"unit", maxUnits},
	WeaponTable:  {"weapon", maxWeapons},
	FeatureTable: {"feature", maxDefinitions},
	ClassTable:   {"class", maxDefinitions},
	SideTable:    {"side", maxDefinitions},
	MenuTable:    {"menu", maxDefinitions},
	ArmorTable:   {"armor", maxDefinitions},
	RuleTable:    {"modrules", maxDefinitions},
}

// Sources are a game's files once it is settled which of them count. They are what a replay stores.
// Each list is sorted by name, and every name passes [tdf.ValidName].
type Sources struct {
	Profile cob.Profile
	Tables  [tableCount][]*tdf.Section
	Scripts []*Script
	Models  []*NamedModel
}

// Script is the code of a unit script.
type Script struct {
	Name    string
	Code    []byte      // a COB file, which the caller must not change
	Symbols cob.Symbols // none without its source, or in a decoded game
}

// NamedModel is a model with the name that units know it by.
type NamedModel struct {
	Name string
	*Model
}

func nameOfScript(s *Script) string    { return s.Name }
func nameOfModel(m *NamedModel) string { return m.Name }

// CheckCounts returns an error if there are more definitions or keys than [DecodeUnder] accepts.
func (s *Sources) CheckCounts() error {
	entries := 0
	for t, kind := range tableKinds {
		if len(s.Tables[t]) > kind.limit {
			return fmt.Errorf("the game has %d %s definitions; the limit is %d",
				len(s.Tables[t]), kind.name, kind.limit)
		}
		entries += countEntries(s.Tables[t])
	}
	if entries > MaxEntries {
		return fmt.Errorf("the game has %d sections and keys; the limit is %d", entries, MaxEntries)
	}
	return nil
}

func countEntries(sections []*tdf.Section) (n int) {
	for _, s := range sections {
		n += 1 + len(s.Fields) + countEntries(s.Sections)
	}
	return n
}

func checkSize(encodedBytes int) error {
	if encodedBytes > MaxSourceBytes {
		return fmt.Errorf("the game takes %d bytes when encoded; the limit is %d", encodedBytes, MaxSourceBytes)
	}
	return nil
}

// Encode returns the game's sources, from which [DecodeUnder] compiles the same
// definitions. Comments, line ends, the order and letter case of keys, and which
// file or archive held what do not change the bytes. The game must come from
// this package, and changes to its definitions are not stored.
func (g *Game) Encode() []byte {
	if g.encoded == nil {
		return g.sources.encode()
	}
	return slices.Clone(g.encoded)
}

// version returns the first version of the encoding that can hold the sources.
func (s *Sources) version() int64 {
	hasShape := func(m *NamedModel) bool { return m.Sphere != Sphere{} || m.hasShapes() }
	return choose[int64](slices.ContainsFunc(s.Models, hasShape) || len(s.Tables[RuleTable]) > 0, gameVersion, 1)
}

func (m *Model) hasShapes() bool {
	return slices.ContainsFunc(m.Pieces, func(p Piece) bool { return p.Shape != Shape{} })
}

// roughSize is a little more than the encoding of most games takes.
func (s *Sources) roughSize() (size int) {
	const bytesPerEntry, bytesPerPiece = 24, 64
	for _, sections := range s.Tables {
		size += bytesPerEntry * countEntries(sections)
	}
	for _, script := range s.Scripts {
		size += len(script.Name) + len(script.Code)
	}
	for _, m := range s.Models {
		size += bytesPerPiece * len(m.Pieces)
	}
	return size
}

// tablesIn returns how many tables a version of the encoding has.
func tablesIn(version int64) Table { return choose(version == 1, RuleTable, tableCount) }

func (s *Sources) encode() []byte {
	version := s.version()
	e := newEncoder(gameMagic, version)
	e.data = slices.Grow(e.data, s.roughSize())
	e.bool(s.Profile == cob.Spring)
	for _, sections := range s.Tables[:tablesIn(version)] {
		e.sections(sections)
	}
	e.count(len(s.Scripts))
	for _, script := range s.Scripts {
		e.text(script.Name)
		e.bytes(script.Code)
	}
	e.count(len(s.Models))
	for _, m := range s.Models {
		e.text(m.Name)
		e.int(int64(m.Height))
		if version > 1 {
			e.int(int64(m.Sphere.Radius))
			e.vector(m.Sphere.Middle)
		}
		e.count(len(m.Pieces))
		for _, p := range m.Pieces {
			e.text(p.Name)
			e.int(int64(p.Parent))
			e.vector(p.Offset)
			e.vector(p.Center)
			if version > 1 {
				e.shape(p.Shape)
			}
			e.bool(p.Solid)
		}
	}
	return e.data
}

func (e *encoder) shape(s Shape) {
	e.vector(s.Middle)
	e.vector(s.Size)
	for _, cut := range s.Cuts {
		e.int(int64(cut))
	}
}

func (e *encoder) sections(list []*tdf.Section) {
	e.count(len(list))
	for _, s := range list {
		e.text(s.Name)
		e.count(len(s.Fields))
		for _, f := range s.Fields {
			e.text(f.Key)
			e.text(f.Value)
		}
		e.sections(s.Sections)
	}
}

// DecodeUnder compiles a game from what [Game.Encode] gave, for a revision of the rules, under
// which its worlds then run. It is safe on any bytes, and keeps no reference to them.
func DecodeUnder(rules int, data []byte) (*Game, error) {
	if rules < 1 || rules > LatestRevision {
		return nil, fmt.Errorf("this build has rules revisions 1 to %d, and not %d", LatestRevision, rules)
	}
	if err := checkSize(len(data)); err != nil {
		return nil, err
	}
	d := gameDecoder{newDecoder("game", gameMagic, gameVersion, data), MaxEntries, MaxGamePieces}
	s := &Sources{}
	if d.bool() {
		s.Profile = cob.Spring
	}
	for t, kind := range tableKinds[:tablesIn(d.version)] {
		s.Tables[t] = named(&d, kind.limit, func(name string) *tdf.Section { return d.section(name, 1) })
	}
	s.Scripts = named(&d, maxUnits, func(name string) *Script {
		return &Script{Name: name, Code: slices.Clone(d.bytes())}
	})
	s.Models = named(&d, maxUnits, d.model)
	d.require(len(s.Tables[UnitTable]) > 0, "it has no units")
	d.require(d.err != nil || d.version == s.version(), "an earlier version would hold it")
	if err := d.finish(); err != nil {
		return nil, err
	}
	return newCompiler(s, rules, nil).compile()
}

// gameDecoder keeps track of how much more a game may hold.
type gameDecoder struct {
	*decoder
	entriesLeft, piecesLeft int
}

// named reads a list of definitions, each of which starts with its name.
func named[T any](d *gameDecoder, limit int, read func(name string) T) []T {
	var previous string
	list := make([]T, d.count("the number of definitions", limit))
	for i := 0; i < len(list) && d.err == nil; i++ {
		name := d.text()
		d.require(tdf.ValidName(name), "a name is not valid")
		d.after(&previous, name, i == 0)
		list[i] = read(name)
	}
	return list
}

func (d *gameDecoder) entries() int {
	n := d.count("the number of sections or keys", d.entriesLeft)
	d.entriesLeft -= n
	return n
}

func (d *gameDecoder) section(name string, depth int) *tdf.Section {
	d.require(depth <= tdf.MaxDepth, "sections nest too deep")
	var previous string
	s := &tdf.Section{Name: name, Fields: make([]tdf.Field, d.entries())}
	for i := range s.Fields {
		s.Fields[i] = tdf.Field{Key: d.text(), Value: d.text()}
		d.after(&previous, s.Fields[i].Key, i == 0)
	}
	for i := range d.entries() {
		name := d.text()
		d.after(&previous, name, i == 0)
		if d.err != nil {
			break
		}
		s.Sections = append(s.Sections, d.section(name, depth+1))
	}
	return s
}

func (d *gameDecoder) model(name string) *NamedModel {
	m := &Model{Height: fixed.Num(d.int("a height", 0, MaxSize*fixed.One))}
	if d.version > 1 {
		m.Sphere = Sphere{fixed.Num(d.int("a radius", 0, MaxSize*fixed.One)), d.vector()}
	}
	m.Pieces = make([]Piece, d.count("the number of pieces", min(MaxPieces, d.piecesLeft)))
	d.piecesLeft -= len(m.Pieces)
	d.require(len(m.Pieces) > 0, "a model has no pieces")
	for i := range m.Pieces {
		last := int64(i - 1) // only the root has no parent
		p := &m.Pieces[i]
		*p = Piece{Name: d.text(), Parent: int(d.int("a parent", min(last, 0), last))}
		p.Offset, p.Center = d.vector(), d.vector()
		if d.version > 1 {
			p.Shape = d.shape()
		}
		p.Solid = d.bool()
		d.require(p.Name == tdf.Canonical(p.Name), "a piece's name is not valid")
	}
	return &NamedModel{name, m}
}

func (d *gameDecoder) shape() Shape {
	s := Shape{Middle: d.vector(), Size: d.vector()}
	for edge := range s.Cuts {
		s.Cuts[edge] = uint8(d.int("a cut", 0, FullCut))
	}
	return s
}

// ScriptName gives the name under which a unit's script is stored: its path in scripts/,
// without the usual extension.
func ScriptName(unit *tdf.Section) string { return assetName(unit, "script", ".cob") }

// ModelName is ScriptName for its model, in objects3d/.
func ModelName(unit *tdf.Section) string { return assetName(unit, "objectname", ".3do") }

func assetName(unit *tdf.Section, key, extension string) string {
	return cmp.Or(strings.TrimSuffix(tdf.Canonical(unit.Value(key)), extension), unit.Name)
}
