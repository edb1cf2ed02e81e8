package replay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The game of TestVerdictsAreTrue is small enough for the test to keep every state, and has faults
// that are made to heal, and to cancel in a sketch.

// world is its state, with every field that any build has.
type world struct {
	tick  uint32
	time  int64
	units map[uint32]unit
}

type unit map[string]int64

func newWorld() world {
	w := world{units: map[uint32]unit{}}
	for _, id := range []uint32{1, 2, 3, 5, 28} { // the last two have the same weight in a sketch
		w.units[id] = unit{"vx": 3, "hp": 100}
	}
	return w
}

func (w world) clone() world {
	w.units = maps.Clone(w.units)
	for id, u := range w.units {
		w.units[id] = maps.Clone(u)
	}
	return w
}

// build is one program that runs the game.
type build struct {
	fields []string // of a unit
	wide   bool     // hp has 8 bytes
	clock  int64    // what it adds to the time
	faults []fault
}

// fault changes a state at one tick, and may undo that at a later one.
type fault struct {
	kind        string
	from, until uint32
}

var faultKinds = []string{"hp", "vx", "signs", "swap", "extra", "mana", "luck", "overflow"}

func (b build) apply(kind string, w *world, sign int64) {
	switch kind {
	case "hp":
		w.units[2]["hp"] += sign
	case "vx":
		w.units[3]["vx"] += sign
	case "signs": // as when two floats change their sign
		w.units[1]["vx"] ^= -1 << 31
		w.units[2]["vx"] ^= -1 << 31
	case "swap":
		w.units[5]["hp"] -= 10 * sign
		w.units[28]["hp"] += 10 * sign
	case "extra":
		w.units[7] = unit{}
		if sign < 0 {
			delete(w.units, 7)
		}
	case "overflow":
		if b.wide {
			w.units[3]["hp"] += sign << 32
		}
	default:
		w.units[1][kind] += sign
	}
}

func (b build) step(w *world) {
	w.tick++
	w.time = int64(w.tick) + b.clock
	w.units[1]["hp"] = int64(w.tick % 7)
	w.units[2]["mana"] = int64(w.tick % 5)
	for _, f := range b.faults {
		switch w.tick {
		case f.from:
			b.apply(f.kind, w, 1)
		case f.until:
			b.apply(f.kind, w, -1)
		}
	}
}

func (b build) schema() state.Schema {
	units := state.Table{Name: "unit", RowSize: 4}
	for _, name := range b.fields {
		f := state.Field{Name: name, Offset: units.RowSize, Size: 4, Signed: true}
		if name == "hp" && b.wide {
			f.Size = 8
		}
		units.Fields, units.RowSize = append(units.Fields, f), units.RowSize+f.Size
	}
	type worldRow struct {
		ID, Tick uint32
		Time     int64
	}
	return state.Schema{state.Describe[worldRow]("world"), units}
}

func snapshot(schema state.Schema, w world) state.Snapshot {
	top := schema[0].NewRow(0)
	schema[0].Fields[0].Set(top, int64(w.tick))
	schema[0].Fields[1].Set(top, w.time)
	var units []byte
	for _, id := range slices.Sorted(maps.Keys(w.units)) {
		row := schema[1].NewRow(state.RootID(id))
		for _, f := range schema[1].Fields {
			f.Set(row, w.units[id][f.Name])
		}
		units = append(units, row...)
	}
	return state.Snapshot{Schema: schema, Tables: [][]byte{top, units}}
}

// dump writes a state as a line of JSON.
func (b build) dump(to *bytes.Buffer, w world) {
	var units []unit
	for _, id := range slices.Sorted(maps.Keys(w.units)) {
		u := unit{"id": int64(id)}
		for _, name := range b.fields {
			u[name] = w.units[id][name]
		}
		units = append(units, u)
	}
	list, _ := json.Marshal(units)
	fmt.Fprintf(to, `{"tick":%d,"time":%d,"unit":%s}`+"\n", w.tick, w.time, list)
}

func (build) Name() string { return "truth" }
func (build) Rules() int   { return 1 }

func (b build) Open(*replay.Header) (replay.Engine, error) {
	return &truthEngine{build: b, layout: b.schema(), now: newWorld()}, nil
}

type truthEngine struct {
	build
	layout state.Schema
	now    world
}

func (e *truthEngine) State() state.Snapshot { return snapshot(e.layout, e.now) }

func (e *truthEngine) Step([]replay.Order) error {
	e.step(&e.now)
	return nil
}

func (e *truthEngine) Restore(s state.Snapshot) error {
	top := s.Schema[0].Fields
	e.now = world{uint32(top[0].Get(s.Row(0, 0))), top[1].Get(s.Row(0, 0)), map[uint32]unit{}}
	for n := range s.Len(1) {
		u := unit{}
		for _, f := range s.Schema[1].Fields {
			u[f.Name] = f.Get(s.Row(1, n))
		}
		e.now.units[s.Schema[1].ID(s.Row(1, n)).Root()] = u
	}
	return nil
}
