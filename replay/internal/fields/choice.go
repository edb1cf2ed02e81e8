// Package fields says which fields of a state are compared, and compares by those.
package fields

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Fields is described with its alias in package replay.
type Fields struct{ Ignore, Only []string }

// share is how much of what a path stands for is meant.
type share int

const (
	none share = iota
	some       // it depends on a key that the path does not give
	all
)

// Choice is compiled [Fields]. The nil Choice takes everything. It is for one goroutine.
type Choice struct {
	ignore, only []*pattern
	columns      map[string]share // a cache
	rowsMet      map[state.Path]bool
	*tally
}

// tally is what a choice and its clones have met.
type tally struct {
	mu      sync.Mutex
	fields  map[string]share
	matched map[*pattern]share // some, if it has matched a field but no row of that yet
}

// maxFields bounds the fields that are kept in mind, for a state whose names keep changing.
const maxFields = 1 << 14

// New returns nil if the fields leave nothing out.
func New(f Fields) (*Choice, error) {
	if len(f.Ignore)+len(f.Only) == 0 {
		return nil, nil
	}
	c := &Choice{tally: &tally{fields: map[string]share{}, matched: map[*pattern]share{}}}
	for i, glob := range slices.Concat(f.Ignore, f.Only) {
		p, err := compile(glob)
		if err != nil {
			return nil, err
		}
		if i < len(f.Ignore) {
			c.ignore = append(c.ignore, p)
		} else {
			c.only = append(c.only, p)
		}
	}
	return c.Clone(), nil
}

// Clone returns a Choice for another goroutine. What either meets counts for both.
func (c *Choice) Clone() *Choice {
	if c == nil {
		return nil
	}
	return &Choice{c.ignore, c.only, map[string]share{}, map[state.Path]bool{}, c.tally}
}

type pattern struct {
	glob        string
	sure, maybe *regexp.Regexp // maybe also takes a key that is not known
}

const anyKey = `\[[^\]]*\]`

var globPart = regexp.MustCompile(anyKey + `|(?s:.)`)

func compile(glob string) (*pattern, error) {
	if rest := regexp.MustCompile(anyKey).ReplaceAllString(glob, ""); glob == "" || strings.ContainsAny(rest, "[]") {
		return nil, fmt.Errorf("%q is not a path; want one such as unit.health, unit[17] or '*.x'", glob)
	}
	sure := "^"
	if !strings.ContainsAny(glob, ".[") {
		sure = `(?:^|\.)`
	}
	maybe := sure
	for _, part := range globPart.FindAllString(glob, -1) {
		expression := regexp.QuoteMeta(part)
		switch {
		case part == "*":
			expression = `(?:[^\[\]]|` + anyKey + `)*`
		case part == "?":
			expression = `[^\[\]]`
		case part == ".":
			expression = `(?:` + anyKey + `)*\.`
		case part == "[]" || part == "[*]":
			expression = anyKey
		case part[0] == '[':
			expression = strings.NewReplacer(`\*`, `[^\]]*`, `\?`, `[^\]?]`).Replace(expression)
			maybe += `(?:\[(?:[^\]]*\?[^\]]*)?\]|` + expression + `)`
			sure += expression
			continue
		}
		sure += expression
		maybe += expression
	}
	const end = `(?:$|[.\[])`
	p := &pattern{glob: glob}
	var err error
	p.sure, err = regexp.Compile(sure + end)
	if err == nil {
		p.maybe, err = regexp.Compile(maybe + end)
	}
	return p, err
}

func (p *pattern) of(path string) share {
	switch {
	case p.sure.MatchString(path):
		return all
	case p.maybe.MatchString(path):
		return some
	}
	return none
}

func greatest(patterns []*pattern, path string) (s share) {
	for _, p := range patterns {
		s = max(s, p.of(path))
	}
	return s
}

// of takes a path in which a key that is not known is empty, or has a "?".
func (c *Choice) of(path string) share {
	wanted := all
	if c.only != nil {
		wanted = greatest(c.only, path)
	}
	return min(wanted, all-greatest(c.ignore, path))
}

// NamesRows reports whether some field that has been met is chosen in only some of its rows.
func (c *Choice) NamesRows() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(c.fields)), some)
}

// Takes reports whether all that a path stands for is chosen.
func (c *Choice) Takes(path string) bool { return c.of(path) == all }

// ofColumn is of for a path with no keys, which it also counts as met.
func (c *Choice) ofColumn(column string) share {
	s, known := c.columns[column]
	if known {
		return s
	}
	if len(c.columns) == maxFields {
		clear(c.columns)
	}
	s = c.of(column)
	c.columns[strings.Clone(column)] = s
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.fields) < maxFields {
		c.fields[tree.Field(column)] = s
	}
	return s
}

// has reports whether a path is chosen. It counts the patterns that match it.
func (c *Choice) has(column, path []byte) bool {
	s, known := c.columns[string(column)]
	if !known {
		s = c.ofColumn(string(column))
		c.noteMatches(string(column), all)
	}
	if s == some {
		s = c.of(string(path))
		c.noteMatches(string(path), all)
	}
	return s == all
}

func (c *Choice) noteMatches(path string, least share) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, patterns := range [][]*pattern{c.ignore, c.only} {
		for _, p := range patterns {
			if m := p.of(path); m >= least {
				c.matched[p] = max(c.matched[p], m)
			}
		}
	}
}
