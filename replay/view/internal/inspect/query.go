package inspect

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Query is the text of a search, in lower case.
type Query string

// NewQuery takes the text as the user has typed it.
func NewQuery(text string) Query { return Query(strings.ToLower(strings.TrimSpace(text))) }

// isNumber reports whether the query has only digits. It then matches only whole keys.
func (q Query) isNumber() bool { return strings.Trim(string(q), "0123456789") == "" }

// MatchesRow looks at a row's path, its label and the name of its type.
func (q Query) MatchesRow(row Entry) bool {
	if _, last := tree.Cut(row.Path); q.isNumber() {
		return last.Key == string(q)
	}
	return strings.Contains(strings.ToLower(row.Path+"\n"+row.Label+"\n"+row.typeName), string(q))
}

// matchesField reports whether the query is the start of a field's name or path, with or without its keys.
func (q Query) matchesField(path string) bool {
	path = strings.ToLower(path)
	for _, spelling := range []string{path, tree.Field(path)} {
		_, rest, found := strings.Cut("."+spelling, "."+string(q))
		isInLastRow := !strings.ContainsAny(strings.TrimSuffix(rest, "]"), "[]")
		if found && isInLastRow && (spelling == path || strings.Contains(string(q), ".")) {
			return !q.isNumber()
		}
	}
	return false
}

// matchesVariable reports whether the query is the start of a name, which may be "".
func (q Query) matchesVariable(name string) bool {
	return name != "" && strings.HasPrefix(strings.ToLower(name), string(q))
}

// mayMatchName rules out most fields of a table, without the cost of their paths.
func (q Query) mayMatchName(name string) bool {
	return strings.Contains(strings.ToLower(name), string(q[strings.LastIndexByte(string(q), '.')+1:]))
}
