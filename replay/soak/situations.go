package soak

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// situation is a hash of a row or an event that ignores amounts. One is "a stunned jackal that waits
// for a route", wherever it is and for however long. Situations are what a soak measures its coverage in.
type situation uint64

// situations holds the first tick at which a match was seen in each situation.
type situations map[situation]uint32

// sampleEvery is the number of ticks between samples of the rows. It shares no factor with the
// periods of the game, so it hides nothing that happens only on certain ticks.
const sampleEvery = 7

// exactFields lists, for each table that is sampled, the fields whose values count and not only whether they are 0.
// Enums and flags always do. The tables of scripts are left out, since their situations have no end.
var exactFields = map[string][]string{
	"side":       nil,
	"unit":       {"type"},
	"weapon":     nil,
	"command":    {"stage"},
	"waypoint":   nil,
	"passenger":  nil,
	"account":    nil,
	"projectile": {"weapon"},
	"feature":    {"type"},
}

// add notes the situations of a world that has just taken a step.
func (seen situations) add(w *sim.World) {
	var key []byte
	note := func() {
		if s := situation(xxh3.Hash(key)); seen[s] == 0 {
			seen[s] = w.Tick()
		}
	}
	for _, e := range w.Events() {
		key = append(append(key[:0], e.Kind...), e.Reason...)
		key = appendType(appendType(key, w, e.Unit), w, e.Other)
		note()
	}
	if w.Tick()%sampleEvery != 0 {
		return
	}
	s := w.State()
	for _, table := range sampled() {
		layout := &s.Schema[table.index]
		for i := range s.Len(table.index) {
			row := s.Row(table.index, i)
			key = table.appendRow(append(key[:0], layout.Name...), row)
			if layout.Child {
				key = appendType(key, w, layout.ID(row).Root())
			}
			note()
		}
	}
}

func appendType(key []byte, w *sim.World, unit uint32) []byte {
	if u, ok := w.Unit(unit); ok {
		return append(key, u.Type.Name...)
	}
	return key
}

// sampledTable says which fields of a table make up a situation.
type sampledTable struct {
	index          int // in the schema
	exact, nonZero []*state.Field
}

var sampled = sync.OnceValue(func() (tables []sampledTable) {
	for i, table := range sim.Schema() {
		names, isSampled := exactFields[table.Name]
		if !isSampled {
			continue
		}
		t := sampledTable{index: i}
		for _, f := range table.Fields {
			switch {
			case f.Format == state.Enum || f.Format == state.Flag || slices.Contains(names, f.Name):
				t.exact = append(t.exact, &f)
			case f.Format == state.Ref || f.Format == "":
				t.nonZero = append(t.nonZero, &f)
			}
		}
		tables = append(tables, t)
	}
	return tables
})

func (t *sampledTable) appendRow(key, row []byte) []byte {
	for _, f := range t.exact {
		key = binary.AppendVarint(key, f.Get(row))
	}
	for _, f := range t.nonZero {
		key = binary.AppendVarint(key, int64(cmp.Compare(f.Get(row), 0)))
	}
	return key
}
