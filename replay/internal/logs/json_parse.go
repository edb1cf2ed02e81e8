package logs

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// jsonReader parses JSON into trees. Package encoding/json gives no line numbers, rejects the NaN that Python
// writes, and is several times slower.
type jsonReader struct {
	*cursor
	*rowKeyer
	arena
	stack []tree.Node // the children of the objects and lists that are not closed yet
}

// ParseJSON parses one value by the rules for logs. idKey is as in [Options], and may be "".
func ParseJSON(text, idKey string) (*tree.Node, error) {
	r := jsonReader{cursor: jsonCursor(text, 1), rowKeyer: new(Options{IDKey: idKey}.rowKeyer())}
	root := new(tree.Node)
	return root, r.value(root, 0)
}

// jsonCursor returns a cursor for a complete text. It adds a line break, so that a last number does not look cut off.
func jsonCursor(text string, line int) *cursor {
	return &cursor{text: text + "\n", line: line, final: true}
}

func (r *jsonReader) unexpected(want string) error {
	found, _, _ := strings.Cut(r.text[r.at:], "\n")
	return errorAt(r.line, "the JSON has %.20q where %s should be", found, want)
}

// value parses the next value into n. It leaves n.Step alone.
func (r *jsonReader) value(n *tree.Node, depth int) error {
	b, err := r.peek()
	if err != nil {
		return err
	}
	n.Line = r.line
	switch b {
	case '{':
		return r.container(n, '}', depth)
	case '[':
		return r.container(n, ']', depth)
	case '"':
		n.Value.Kind = tree.String
		n.Value.Text, _, err = r.quoted()
		return err
	}
	return r.literal(n)
}

// literal parses a number, true, false or null.
func (r *jsonReader) literal(n *tree.Node) error {
	end := skipChars(r.text, r.at, &literalChars)
	if end == len(r.text) {
		return r.errAtEnd()
	}
	switch word := r.text[r.at:end]; word {
	case "true", "false":
		n.Value = tree.Flag(word == "true")
	case "null":
		n.Value.Kind = tree.Null
	default:
		v, ok := parseNumber(word)
		if !ok {
			return r.unexpected("a value")
		}
		n.Value = v
	}
	r.at = end
	return nil
}

// quoted parses a string. plain reports that it certainly needs no quotes in a path.
func (r *jsonReader) quoted() (text string, plain bool, err error) {
	start := r.at + 1
	end := skipChars(r.text, start, &plainKeyChars)
	plain = end > start && end < len(r.text) && r.text[end] == '"'
	escaped := false
	for ; end < len(r.text) && r.text[end] != '"'; end++ {
		switch r.text[end] {
		case '\n':
			return "", false, errorAt(r.line, "a string is not closed on its line")
		case '\\':
			escaped = true
			end++
		}
	}
	if end >= len(r.text) {
		return "", false, r.errAtEnd()
	}
	r.at = end + 1
	if !escaped {
		return r.text[start:end], plain, nil
	}
	return r.unescape(r.text[start-1 : end+1])
}

func (r *jsonReader) unescape(quoted string) (text string, plain bool, err error) {
	if err := json.Unmarshal([]byte(quoted), &text); err != nil {
		return "", false, lineError{r.line, err}
	}
	if strings.ContainsRune(text, utf8.RuneError) && !strings.Contains(strings.ToLower(quoted), `\ufffd`) {
		text = quoted[1 : len(quoted)-1] // otherwise all unpaired surrogates would compare equal
	}
	return text, false, nil
}

// container parses an object or a list, depending on the closing byte.
func (r *jsonReader) container(n *tree.Node, closing byte, depth int) error {
	if depth == tree.MaxDepth {
		return errTooDeep(r.line)
	}
	r.at++
	base := len(r.stack)
	b, err := r.peek()
	for err == nil && b != closing {
		err = r.child(closing == '}', depth)
		if err == nil {
			b, err = r.separator(closing)
		}
	}
	children := r.stack[base:]
	r.stack = r.stack[:base]
	if err != nil {
		return err
	}
	r.at++
	switch {
	case len(children) == 0 && closing == '}':
		n.Value.Kind = tree.EmptyObject
	case len(children) == 0:
		n.Value.Kind = tree.EmptyList
	case closing == '}':
		n.Children = r.keep(children)
		return checkUniqueKeys(n.Children)
	default:
		n.Children = r.keep(children)
		r.assignKeys(n.Children)
	}
	return nil
}

// separator skips a comma, and returns the next byte.
func (r *jsonReader) separator(closing byte) (byte, error) {
	b, err := r.peek()
	switch {
	case err != nil || b == closing:
		return b, err
	case b != ',':
		return b, r.unexpected("a comma or " + string(closing))
	}
	r.at++
	return r.peek()
}

// child parses a member or an element, and pushes it on the stack.
func (r *jsonReader) child(isMember bool, depth int) (err error) {
	if r.count+len(r.stack) >= tree.MaxNodes {
		return errTooMany(r.line)
	}
	var child tree.Node
	if isMember {
		child.Key, err = r.key()
	}
	if err == nil {
		err = r.value(&child, depth+1)
	}
	r.stack = append(r.stack, child)
	return err
}

func (r *jsonReader) key() (string, error) {
	if r.text[r.at] != '"' {
		return "", r.unexpected("a key")
	}
	key, plain, err := r.quoted()
	if err != nil {
		return "", err
	}
	b, err := r.peek()
	if err != nil {
		return "", err
	}
	if b != ':' {
		return "", r.unexpected("a colon")
	}
	r.at++
	if !plain {
		key = tree.Name(key)
	}
	return key, nil
}

// checkUniqueKeys returns an error if two nodes have the same key.
func checkUniqueKeys(children []tree.Node) error {
	repeat := tree.FirstDuplicate(children)
	if repeat == nil {
		return nil
	}
	first := (&tree.Node{Children: children}).Child(repeat.Step)
	return errorAt(repeat.Line, "the key %.80s is a duplicate of that on line %d", repeat.Key, first.Line)
}
