package tree

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Names that no member can have, since [Name] would quote them.
const (
	Order  = "(order)" // of a list's rows, as in ships.(order)
	RowKey = "(key)"   // the field that holds a row's path, if its id does not give that
	Itself = "(value)" // the field that holds the value of a row itself
)

// maxPath is the length in bytes above which [Cut] treats a path as a single name.
const maxPath = 16 << 10

// Name returns a member's name as a path spells it. A name that could be misread is quoted.
func Name(name string) string {
	if !isPlain(name, '.') || name[0] == '(' || name == "$" {
		return quote(name)
	}
	return name
}

// Key returns a row's key as a path spells it.
func Key(key string) string {
	if !isPlain(key, '"') {
		return quote(key)
	}
	return key
}

// isPlain reports whether text is printable, and has no square bracket, quote or mark.
func isPlain(text string, mark rune) bool {
	for _, r := range text {
		switch {
		case r == mark, r == '"', r == '[', r == ']', r < ' ':
			return false
		case r > '~' && (r == utf8.RuneError || !strconv.IsPrint(r)):
			return false
		}
	}
	return text != ""
}

// quote also escapes the brackets and quotes within the text, so that a path can be split at those.
func quote(text string) string {
	quoted := strconv.Quote(text)
	inner := strings.NewReplacer(`\\`, `\\`, `\"`, `\x22`, `[`, `\x5b`, `]`, `\x5d`).Replace(quoted[1 : len(quoted)-1])
	return `"` + inner + `"`
}

// Text is the inverse of [Name] and [Key].
func (s Step) Text() string {
	if text, err := strconv.Unquote(s.Key); err == nil && s.Key[0] == '"' {
		return text
	}
	return s.Key
}

// Append adds a step to a path.
func Append(path []byte, s Step) []byte {
	switch {
	case s.Row:
		return append(append(append(path, '['), s.Key...), ']')
	case len(path) > 0:
		path = append(path, '.')
	}
	return append(path, s.Key...)
}

// Join is [Append] for a string.
func Join(path string, s Step) string {
	switch {
	case s.Row:
		return path + "[" + s.Key + "]"
	case path == "":
		return s.Key
	}
	return path + "." + s.Key
}

// Cut is the inverse of [Join]. It accepts any text, and the parent is always shorter unless the path is empty.
func Cut(path string) (parent string, last Step) {
	if len(path) > maxPath {
		return "", Step{Key: path}
	}
	if open := strings.LastIndexByte(path, '['); open >= 0 && strings.HasSuffix(path, "]") {
		return path[:open], Step{path[open+1 : len(path)-1], true}
	}
	end := len(path)
	if strings.HasSuffix(path, `"`) {
		end = max(strings.LastIndexByte(path[:end-1], '"'), 0)
	}
	dot := strings.LastIndexByte(path[:end], '.')
	return path[:max(dot, 0)], Step{Key: path[dot+1:]}
}

// Field returns a path without its keys: ships.pos.x for ships[s4].pos.x.
func Field(path string) string {
	var field strings.Builder
	for rest := path; rest != ""; {
		var before string
		before, rest, _ = strings.Cut(rest, "[")
		field.WriteString(before)
		_, rest, _ = strings.Cut(rest, "]")
	}
	if field.Len() == 0 && path != "" { // the whole state is a list
		return "[]"
	}
	return strings.TrimPrefix(field.String(), ".")
}
