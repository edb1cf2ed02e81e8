package defs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Warning is a problem that did not stop the game from loading. Its text is
// safe to print.
type Warning struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // 0 if it is about the whole file
	Message string `json:"message"`
	// Damaged says that the file is cut off, corrupt or unreadable, so that the
	// game lacks some of what its author put there.
	Damaged bool `json:"damaged"`
	// Kind is that of a slip in a script, and "" for any other warning.
	Kind string `json:"kind,omitempty"`
}

// String gives the warning as file:line: message.
func (w Warning) String() string {
	if w.Line == 0 {
		return w.File + ": " + w.Message
	}
	return fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message)
}

// maxSuggestionWork bounds the search for near names, in pairs of letters, so
// that a game full of dangling references still loads quickly.
const maxSuggestionWork = 10_000_000

// maxMentions is how many references to one undefined name are listed.
const maxMentions = 3

// Log collects the warnings of loading and compiling a game. The zero Log is ready to use.
// Warn and Undefined do nothing on a nil one, which is what a decoded game is compiled with.
type Log struct {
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

// Add notes a warning. See [Warning] for damaged.
func (l *Log) Add(p tdf.Place, damaged bool, message string) {
	l.add(Warning{File: p.File, Line: p.Line, Message: message, Damaged: damaged})
}

// Slip notes a warning about a slip in a script.
func (l *Log) Slip(p tdf.Place, kind, message string) {
	l.add(Warning{File: p.File, Line: p.Line, Message: message, Kind: kind})
}

func (l *Log) add(w Warning) {
	if len(l.list) == maxWarnings {
		l.dropped++
		l.droppedDamage = l.droppedDamage || w.Damaged
		return
	}
	w.Message = tdf.Plain(w.Message)
	l.list = append(l.list, w)
}

// Warn notes a warning that is not about damage.
func (l *Log) Warn(p tdf.Place, format string, args ...any) {
	if l != nil {
		l.Add(p, false, fmt.Sprintf(format, args...))
	}
}

// Undefined reports a reference to a name that no section in known has.
func (l *Log) Undefined(p tdf.Place, kind, name string, known []*tdf.Section) {
	if l == nil {
		return
	}
	key := [2]string{kind, tdf.Canonical(name)}
	d := l.danglingByName[key]
	if d == nil {
		d = &dangling{last: -1, suggestion: l.suggest(key[1], known)}
		if l.danglingByName == nil {
			l.danglingByName = map[[2]string]*dangling{}
		}
		l.danglingByName[key], l.dangling = d, append(l.dangling, d)
	}
	d.count++
	if d.count <= maxMentions {
		l.Warn(p, "%s %.128q is not defined%s", kind, name, d.suggestion)
		if l.dropped == 0 {
			d.last = len(l.list) - 1
		}
	}
}

func (l *Log) suggest(name string, known []*tdf.Section) string {
	if l.suggestionWork > maxSuggestionWork || len(name) > tdf.MaxNameBytes {
		return ""
	}
	names := make([]string, len(known))
	for i, s := range known {
		names[i] = s.Name
		l.suggestionWork += int64((len(name) + 1) * (len(s.Name) + 1))
	}
	return words.Suggest(name, names)
}

// FirstDamage returns the first warning of damage that was added, or nil.
func (l *Log) FirstDamage() *Warning {
	if i := slices.IndexFunc(l.list, func(w Warning) bool { return w.Damaged }); i >= 0 {
		return &l.list[i]
	}
	return nil
}

// Finish returns the warnings in order. Nothing may be added after it.
func (l *Log) Finish() []Warning {
	for _, d := range l.dangling {
		if d.count > maxMentions && d.last >= 0 {
			l.list[d.last].Message += fmt.Sprintf(" (%d references in all)", d.count)
		}
	}
	slices.SortStableFunc(l.list, func(a, b Warning) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	if l.dropped == 0 {
		return slices.Compact(l.list)
	}
	more := fmt.Sprintf("%d more warnings are not listed", l.dropped)
	return append(slices.Compact(l.list), Warning{File: "game", Message: more, Damaged: l.droppedDamage})
}
