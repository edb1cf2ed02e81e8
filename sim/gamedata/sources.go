package gamedata

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdo"
	"github.com/kbot-replay/kbot-replay/sim/internal/revision"
)

// An encoded game is, in the primitives of codec.go:
//
//	game      "KGAM", version, profile, seven lists of sections, list of scripts, list of models
//	section   name, list of (key, value), list of sections
//	script    name, COB file
//	model     name, height, list of (name, parent, offset x y z, center x y z, solid)
//
// Every list but that of a model's pieces ascends by name or key.
const (
	gameMagic   = "KGAM"
	gameVersion = 1
)

// table is a kind of definition. The values are the order of the stored lists.
type table int

const (
	units table = iota
	weapons
	features
	classes
	sides
	menus
	armor
	tableCount
)

var tableKinds = [tableCount]struct {
	name  string
	limit int
}{
	units:    {"unit", maxUnits},
	weapons:  {"weapon", maxWeapons},
	features: {"feature", maxDefinitions},
	classes:  {"class", maxDefinitions},
	sides:    {"side", maxDefinitions},
	menus:    {"menu", maxDefinitions},
	armor:    {"armor", maxDefinitions},
}

// sources are a game's files once it is settled which of them count. Each list
// is sorted by name.
type sources struct {
	profile cob.Profile
	tables  [tableCount][]*tdf.Section
	scripts []*script
	models  []*model
}

type script struct {
	name  string
	code  []byte       // a COB file
	lines []ScriptLine // which are not encoded
}

type model struct {
	name string
	*Model
}

func nameOfScript(s *script) string { return s.name }
func nameOfModel(m *model) string   { return m.name }

func validName(name string) bool {
	return name != "" && len(name) <= maxNameBytes && name == canonical(name)
}

// checkCounts and checkSize make sure that whatever loads can also be decoded.
func (s *sources) checkCounts() error {
	entries := 0
	for t, kind := range tableKinds {
		if len(s.tables[t]) > kind.limit {
			return fmt.Errorf("the game has %d %s definitions; the limit is %d",
				len(s.tables[t]), kind.name, kind.limit)
		}
		entries += countEntries(s.tables[t])
	}
	if entries > maxEntries {
		return fmt.Errorf("the game has %d sections and keys; the limit is %d", entries, maxEntries)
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
	if encodedBytes > maxSourceBytes {
		return fmt.Errorf("the game takes %d bytes when encoded; the limit is %d", encodedBytes, maxSourceBytes)
	}
	return nil
}

// Encode returns the game's sources, from which [DecodeUnder] compiles the same
// definitions. Comments, line ends, the order and letter case of keys, and which
// file or archive held what do not change the bytes. The game must come from
// this package, and changes to its definitions are not stored.
func (g *Game) Encode() []byte { return g.sources.encode() }

func (s *sources) encode() []byte {
	e := newEncoder(gameMagic, gameVersion)
	e.bool(s.profile == cob.Spring)
	for _, sections := range s.tables {
		e.sections(sections)
	}
	e.count(len(s.scripts))
	for _, script := range s.scripts {
		e.text(script.name)
		e.bytes(script.code)
	}
	e.count(len(s.models))
	for _, m := range s.models {
		e.text(m.name)
		e.int(int64(m.Height))
		e.count(len(m.Pieces))
		for _, p := range m.Pieces {
			e.text(p.Name)
			e.int(int64(p.Parent))
			e.vector(p.Offset)
			e.vector(p.Center)
			e.bool(p.Solid)
		}
	}
	return e.data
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
	if !revision.Known(rules) {
		return nil, fmt.Errorf("this build has rules revisions 1 to %d, and not %d", revision.Latest, rules)
	}
	if err := checkSize(len(data)); err != nil {
		return nil, err
	}
	d := gameDecoder{newDecoder("game", gameMagic, gameVersion, data), maxEntries, maxGamePieces}
	s := &sources{}
	if d.bool() {
		s.profile = cob.Spring
	}
	for t, kind := range tableKinds {
		s.tables[t] = named(&d, kind.limit, func(name string) *tdf.Section { return d.section(name, 1) })
	}
	s.scripts = named(&d, maxUnits, func(name string) *script {
		return &script{name: name, code: slices.Clone(d.bytes())}
	})
	s.models = named(&d, maxUnits, d.model)
	d.require(len(s.tables[units]) > 0, "it has no units")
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
		d.require(validName(name), "a name is not valid")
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

func (d *gameDecoder) model(name string) *model {
	m := &Model{Height: fixed.Num(d.int("a height", 0, maxSize*fixed.One))}
	m.Pieces = make([]Piece, d.count("the number of pieces", min(tdo.MaxPieces, d.piecesLeft)))
	d.piecesLeft -= len(m.Pieces)
	d.require(len(m.Pieces) > 0, "a model has no pieces")
	for i := range m.Pieces {
		last := int64(i - 1) // only the root has no parent
		m.Pieces[i] = Piece{d.text(), int(d.int("a parent", min(last, 0), last)), d.vector(), d.vector(), d.bool()}
		d.require(m.Pieces[i].Name == canonical(m.Pieces[i].Name), "a piece's name is not valid")
	}
	return &model{name, m}
}
