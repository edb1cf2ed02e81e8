// Package values formats the values of a tree as text and as JSON, and measures how two floats differ. It is
// separate from package tree because the core may not use floats.
package values

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Text formats a value for people. A string is quoted.
func Text(v tree.Value) string {
	switch {
	case v.Kind == tree.String:
		return strconv.Quote(v.Text)
	case v.Text != "":
		return v.Text
	case v.Kind == tree.Unknown:
		return fmt.Sprintf("(a text with the hash %x)", v.Bits)
	case v.Kind == tree.Float32 || v.Kind == tree.Float64:
		return floatText(v)
	}
	return JSON(v)
}

func floatText(v tree.Value) string {
	f, size := math.Float64frombits(v.Bits), 64
	if v.Kind == tree.Float32 {
		f, size = float64(math.Float32frombits(uint32(v.Bits))), 32
	}
	form := byte('f')
	if magnitude := math.Abs(f); magnitude >= 1e21 || magnitude < 1e-6 && f != 0 {
		form = 'e'
	}
	text := strconv.FormatFloat(f, form, -1, size)
	if !strings.ContainsAny(text, ".eNI") {
		text += ".0"
	}
	return text
}

// JSON formats a value as JSON. A float parses back to the same bits; NaN and the infinities are strings.
func JSON(v tree.Value) string {
	switch v.Kind {
	case tree.EmptyObject:
		return "{}"
	case tree.EmptyList:
		return "[]"
	case tree.Bool:
		return strconv.FormatBool(v.Bits != 0)
	case tree.Int:
		return strconv.FormatInt(int64(v.Bits), 10)
	case tree.Uint:
		return strconv.FormatUint(v.Bits, 10)
	case tree.Float32, tree.Float64:
		return numberOrString(cmp.Or(v.Text, floatText(v)))
	case tree.Number:
		return numberOrString(v.Text)
	case tree.String:
		return quote(v.Text)
	case tree.Unknown:
		return quote(Text(v))
	}
	return "null"
}

func numberOrString(text string) string {
	if json.Valid([]byte(text)) {
		return text
	}
	return quote(text)
}

func quote(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}

// AppendJSON appends a node and its children as JSON. Rows become a list if they are keyed by position or
// contain their ids, and otherwise an object. If a node has both a value and children, the value goes under the
// key "(value)".
func AppendJSON(b []byte, n *tree.Node) []byte {
	if len(n.Children) == 0 {
		return append(b, JSON(n.Value)...)
	}
	list := isList(n)
	opening, closing := byte('{'), byte('}')
	if list {
		opening, closing = '[', ']'
	}
	b = append(b, opening)
	if n.Value.Kind != tree.None {
		b = append(b, quote(tree.Itself)+":"+JSON(n.Value)+","...)
	}
	for i := range n.Children {
		if !list {
			b = append(b, quote(n.Children[i].Text())+":"...)
		}
		b = append(AppendJSON(b, &n.Children[i]), ',')
	}
	b[len(b)-1] = closing
	return b
}

func isList(n *tree.Node) bool {
	for i := range n.Children {
		row := &n.Children[i]
		isKey := func(v tree.Value) bool { return v.Text == row.Text() || JSON(v) == row.Key }
		holdsKey := slices.ContainsFunc(row.Children, func(child tree.Node) bool { return isKey(child.Value) })
		if !row.Row || row.Key != strconv.Itoa(i) && !holdsKey {
			return false
		}
	}
	return n.Value.Kind == tree.None
}

// Keys formats the keys of a list's rows in their order, as text and as JSON.
func Keys(list *tree.Node) (text, raw string) {
	var keys, quoted []string
	for _, row := range list.Children {
		keys = append(keys, row.Key)
		quoted = append(quoted, numberOrString(row.Key))
	}
	return strings.Join(keys, ", "), "[" + strings.Join(quoted, ",") + "]"
}
