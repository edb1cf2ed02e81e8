// Package fields implements --ignore and --only: a filter that selects the fields of a state to compare. It
// applies to tables, to trees and to sketches, and reports what it has left out.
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

// Fields is any struct like replay.Fields, which documents it.
type Fields = struct{ Ignore, Only []string }

// extent is how many of the values under a path are selected.
type extent int

const (
	none extent = iota
	some        // only in some rows, and the path does not say which
	all
)

// Filter is the compiled form of [Fields]. A nil Filter selects everything. It is not safe for concurrent use;
// see [Filter.Clone].
type Filter struct {
	ignore, only []*pattern
	columns      map[string]extent // a cache for columnExtent
	seenRows     map[state.Path]bool
	*usage
}

// usage records the fields that a filter and its clones have seen, and the patterns that have matched.
type usage struct {
	mu      sync.Mutex
	fields  map[string]extent
	matched map[*pattern]extent // some, if the pattern has matched a field but none of its rows yet
}

// maxFields limits the fields that are remembered, for a state whose names keep changing.
const maxFields = 1 << 14

// New compiles a filter. It returns nil if there are no patterns.
func New(f Fields) (*Filter, error) {
	if len(f.Ignore)+len(f.Only) == 0 {
		return nil, nil
	}
	c := &Filter{usage: &usage{fields: map[string]extent{}, matched: map[*pattern]extent{}}}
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

// Clone returns a filter for another goroutine. The two share their record of what has been seen.
func (c *Filter) Clone() *Filter {
	if c == nil {
		return nil
	}
	return &Filter{c.ignore, c.only, map[string]extent{}, map[state.Path]bool{}, c.usage}
}

type pattern struct {
	glob              string
	certain, possible *regexp.Regexp // possible also matches a path with an unknown key
}

const anyKey = `\[[^\]]*\]`

var globPart = regexp.MustCompile(anyKey + `|(?s:.)`)

func compile(glob string) (*pattern, error) {
	if rest := regexp.MustCompile(anyKey).ReplaceAllString(glob, ""); glob == "" || strings.ContainsAny(rest, "[]") {
		return nil, fmt.Errorf("%q is not a path; want one such as unit.health, unit[17] or '*.x'", glob)
	}
	certain := "^"
	if !strings.ContainsAny(glob, ".[") {
		certain = `(?:^|\.)`
	}
	possible := certain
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
			possible += `(?:\[(?:[^\]]*\?[^\]]*)?\]|` + expression + `)`
			certain += expression
			continue
		}
		certain += expression
		possible += expression
	}
	const end = `(?:$|[.\[])`
	p := &pattern{glob: glob}
	var err error
	p.certain, err = regexp.Compile(certain + end)
	if err == nil {
		p.possible, err = regexp.Compile(possible + end)
	}
	return p, err
}

func (p *pattern) match(path string) extent {
	switch {
	case p.certain.MatchString(path):
		return all
	case p.possible.MatchString(path):
		return some
	}
	return none
}

func bestMatch(patterns []*pattern, path string) (s extent) {
	for _, p := range patterns {
		s = max(s, p.match(path))
	}
	return s
}

// extentOf returns how much of a path is selected. An unknown key in the path is empty, or contains "?".
func (c *Filter) extentOf(path string) extent {
	wanted := all
	if c.only != nil {
		wanted = bestMatch(c.only, path)
	}
	return min(wanted, all-bestMatch(c.ignore, path))
}

// SelectsSomeRows reports whether any field seen so far is selected in only some of its rows.
func (c *Filter) SelectsSomeRows() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(c.fields)), some)
}

// Selects reports whether every value under a path is selected. The path is as the game spells it.
func (c *Filter) Selects(path string) bool { return c == nil || c.extentOf(path) == all }

// columnExtent is extentOf for a path without keys. It also records the field as seen.
func (c *Filter) columnExtent(column string) extent {
	s, known := c.columns[column]
	if known {
		return s
	}
	if len(c.columns) == maxFields {
		clear(c.columns)
	}
	s = c.extentOf(column)
	c.columns[strings.Clone(column)] = s
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.fields) < maxFields {
		c.fields[tree.Field(column)] = s
	}
	return s
}

// hasPath reports whether a path is selected, given the same path without keys. It records the patterns that match.
func (c *Filter) hasPath(column, path []byte) bool {
	s, known := c.columns[string(column)]
	if !known {
		s = c.columnExtent(string(column))
		c.noteMatches(string(column), all)
	}
	if s == some {
		s = c.extentOf(string(path))
		c.noteMatches(string(path), all)
	}
	return s == all
}

func (c *Filter) noteMatches(path string, least extent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, patterns := range [][]*pattern{c.ignore, c.only} {
		for _, p := range patterns {
			if m := p.match(path); m >= least {
				c.matched[p] = max(c.matched[p], m)
			}
		}
	}
}
