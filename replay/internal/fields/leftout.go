package fields

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// LeftOut is [Choice.Unchosen], and also lists any pattern that has left nothing out.
// It is an error if what was asked for is not there.
func (c *Choice) LeftOut() (list []string, err error) {
	if c == nil {
		return nil, nil
	}
	fields := slices.Sorted(maps.Keys(c.fields))
	for _, p := range c.only {
		if c.matched[p] == none {
			return nil, fmt.Errorf("--only %q matches no field%s", p.glob, words.Suggest(p.glob, fields))
		}
	}
	if !slices.ContainsFunc(fields, func(field string) bool { return c.fields[field] != none }) {
		return nil, errors.New("every field is left out, so nothing was compared")
	}
	list = c.Unchosen()
	for _, p := range c.ignore {
		if c.matched[p] == none {
			list = append(list, fmt.Sprintf("nothing for --ignore %q, which matches no field%s",
				p.glob, words.Suggest(p.glob, fields)))
		}
	}
	return list, nil
}

// Unchosen lists the fields that have been met and not compared.
func (c *Choice) Unchosen() (list []string) {
	if c == nil {
		return nil
	}
	groups := map[string]*group{}
	for _, field := range slices.Sorted(maps.Keys(c.fields)) {
		head, _, _ := strings.Cut(field, ".")
		groups[head] = cmp.Or(groups[head], new(group))
		groups[head][c.fields[field]] = append(groups[head][c.fields[field]], field)
	}
	for _, head := range slices.Sorted(maps.Keys(groups)) {
		list = append(list, groups[head].leftOut(head)...)
	}
	return list
}

// group is the fields whose paths start with one name, by how much of each is compared.
type group [all + 1][]string

// leftOut gives many fields by the few that are compared.
func (g *group) leftOut(head string) []string {
	const few = 4
	const inSomeRows = " in some rows"
	compared := slices.Concat(g[some], g[all])
	var list []string
	switch {
	case compared == nil && len(g[none]) > 1:
		return []string{head}
	case len(g[none]) > few && len(compared) <= few:
		list = []string{"all of " + head + " but " + strings.Join(compared, " and ")}
	default:
		list = slices.Clone(g[none])
	}
	if len(g[some]) > few {
		return append(list, head+inSomeRows)
	}
	for _, field := range g[some] {
		list = append(list, field+inSomeRows)
	}
	return list
}
