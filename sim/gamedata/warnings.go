package gamedata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/text"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxSuggestionWork bounds the search for near names, in pairs of letters, so
// that a game full of dangling references still loads quickly.
const maxSuggestionWork = 10_000_000

// maxMentions is how many references to one undefined name are listed.
const maxMentions = 3

// warnings collects what a load has to say. A nil one discards everything.
type warnings struct {
	list           []Warning
	dropped        int
	droppedDamage  bool
	suggestionWork int64
	dangling       []*dangling
	danglingByName map[[2]string]*dangling // by kind and name
}

// dangling counts the references to an undefined name.
type dangling struct {
	count      int
	last       int // the index in list of the last one listed
	suggestion string
}

func newWarnings() *warnings { return &warnings{danglingByName: map[[2]string]*dangling{}} }

// place is a line of a file.
type place struct {
	file string
	line int
}

// at returns the place of a key, or of its section if the key is absent.
func at(s *tdf.Section, key string) place {
	if f := s.Field(key); f != nil {
		return place{s.FileOf(f), f.Line}
	}
	return place{s.File, s.Line}
}

func (w *warnings) add(p place, damaged bool, message string) {
	if len(w.list) == maxWarnings {
		w.dropped++
		w.droppedDamage = w.droppedDamage || damaged
		return
	}
	w.list = append(w.list, Warning{p.file, p.line, text.Plain(message), damaged})
}

func (w *warnings) warn(p place, format string, args ...any) {
	if w != nil {
		w.add(p, false, fmt.Sprintf(format, args...))
	}
}

// undefined reports a reference to a name that no section in known has.
func (w *warnings) undefined(p place, kind, name string, known []*tdf.Section) {
	if w == nil {
		return
	}
	key := [2]string{kind, canonical(name)}
	d := w.danglingByName[key]
	if d == nil {
		d = &dangling{last: -1, suggestion: w.suggest(key[1], known)}
		w.danglingByName[key], w.dangling = d, append(w.dangling, d)
	}
	d.count++
	if d.count <= maxMentions {
		w.warn(p, "%s %.128q is not defined%s", kind, name, d.suggestion)
		if w.dropped == 0 {
			d.last = len(w.list) - 1
		}
	}
}

func (w *warnings) suggest(name string, known []*tdf.Section) string {
	if w.suggestionWork > maxSuggestionWork || len(name) > maxNameBytes {
		return ""
	}
	names := make([]string, len(known))
	for i, s := range known {
		names[i] = s.Name
		w.suggestionWork += int64((len(name) + 1) * (len(s.Name) + 1))
	}
	return state.Suggest(name, names)
}

// finish returns the warnings in order. Nothing may be added after it.
func (w *warnings) finish() []Warning {
	for _, d := range w.dangling {
		if d.count > maxMentions && d.last >= 0 {
			w.list[d.last].Message += fmt.Sprintf(" (%d references in all)", d.count)
		}
	}
	slices.SortStableFunc(w.list, func(a, b Warning) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	if w.dropped == 0 {
		return slices.Compact(w.list)
	}
	more := fmt.Sprintf("%d more warnings are not listed", w.dropped)
	return append(slices.Compact(w.list), Warning{File: "game", Message: more, Damaged: w.droppedDamage})
}
