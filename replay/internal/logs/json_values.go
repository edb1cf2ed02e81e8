package logs

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// jsonReader reads JSON values into trees. Package encoding/json would not give the line of
// each value, nor take the NaN that Python writes, and is several times slower.
type jsonReader struct {
	*cursor
	*lister
	arena
	stack []tree.Node // the kids of the values that are open
}

// ParseJSON reads one value, as it would be read in a dump. The key of ids may be "".
func ParseJSON(text, idKey string) (*tree.Node, error) {
	r := jsonReader{cursor: &cursor{text: text + "\n", line: 1, final: true}, lister: new(Options{ID: idKey}.lister())}
	root := new(tree.Node)
	return root, r.value(root, 0)
}

func (r *jsonReader) unexpected(want string) error {
	found, _, _ := strings.Cut(r.text[r.at:], "\n")
	return errorAt(r.line, "the JSON has %.20q where %s should be", found, want)
}

// value fills in all of a node but its step.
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

// Classes of bytes.
var (
	inLiteral  = classOf("0123456789+-.#()abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	inPlainKey = classOf("0123456789_- abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
)

func classOf(members string) (class [256]bool) {
	for _, b := range []byte(members) {
		class[b] = true
	}
	return class
}

func (r *jsonReader) literal(n *tree.Node) error {
	end := r.at
	for end < len(r.text) && inLiteral[r.text[end]] {
		end++
	}
	if end == len(r.text) {
		return r.ended()
	}
	switch word := r.text[r.at:end]; word {
	case "true", "false":
		n.Value = tree.Flag(word == "true")
	case "null":
		n.Value.Kind = tree.Null
	default:
		v, ok := number(word)
		if !ok {
			return r.unexpected("a value")
		}
		n.Value = v
	}
	r.at = end
	return nil
}

// quoted reads a string. It is plain if it is sure to need no quotes in a path.
func (r *jsonReader) quoted() (text string, plain bool, err error) {
	start := r.at + 1
	end := start
	for end < len(r.text) && inPlainKey[r.text[end]] {
		end++
	}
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
		return "", false, r.ended()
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
		text = quoted[1 : len(quoted)-1] // or halves of surrogate pairs would all read alike
	}
	return text, false, nil
}

// container reads an object or a list, by the byte that closes it.
func (r *jsonReader) container(n *tree.Node, closing byte, depth int) error {
	if depth == tree.MaxDepth {
		return errTooDeep(r.line)
	}
	r.at++
	base := len(r.stack)
	b, err := r.peek()
	for err == nil && b != closing {
		err = r.kid(closing == '}', depth)
		if err == nil {
			b, err = r.separator(closing)
		}
	}
	kids := r.stack[base:]
	r.stack = r.stack[:base]
	if err != nil {
		return err
	}
	r.at++
	switch {
	case len(kids) == 0 && closing == '}':
		n.Value.Kind = tree.EmptyObject
	case len(kids) == 0:
		n.Value.Kind = tree.EmptyList
	case closing == '}':
		n.Kids = r.keep(kids)
		return needUnique(n.Kids)
	default:
		n.Kids = r.keep(kids)
		r.list(n.Kids)
	}
	return nil
}

// separator passes a comma, and returns the byte that comes next.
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

// kid puts a member or an element on the stack.
func (r *jsonReader) kid(isMember bool, depth int) (err error) {
	if r.count+len(r.stack) >= tree.MaxNodes {
		return errTooMany(r.line)
	}
	var kid tree.Node
	if isMember {
		kid.Key, err = r.key()
	}
	if err == nil {
		err = r.value(&kid, depth+1)
	}
	r.stack = append(r.stack, kid)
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
