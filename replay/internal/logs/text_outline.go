package logs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// outline turns indented lines into a tree.
type outline struct {
	*rowKeyer
	freeText bool // the dialect has no parser of its own
	items    []item
	next     int // the next item to build
}

// item is a node with its indent. The items after it that are indented further become its children.
type item struct {
	tree.Node
	indent  int  // in half columns, so that a row can go between two levels
	keyless bool // its line has no key
	quoted  bool // its value was in quotes
}

// leafIndent is the indent of an item that can have no children.
const leafIndent = math.MaxInt

func indentOf(line string) (indent int, content string) {
	return depthOf(line), strings.Trim(line, " \t")
}

// depthOf returns the indent of a line, in half columns.
func depthOf(line string) int {
	const tabStop = 8
	columns := 0
	for i := 0; i < len(line) && (line[i] == ' ' || line[i] == '\t'); i++ {
		columns++
		if line[i] == '\t' {
			columns = (columns + tabStop - 1) / tabStop * tabStop
		}
	}
	return 2 * columns
}

// splitLine splits "key: value", "key:" or "key = value".
func splitLine(content string) (key, value string, found bool) {
	key, value, found = strings.Cut(content, ": ")
	if !found {
		key, found = strings.CutSuffix(content, ":")
	}
	if !found {
		key, value, found = strings.Cut(content, ":")
	}
	if !found {
		key, value, found = strings.Cut(content, "=")
	}
	key = strings.TrimSpace(key)
	isValue := key == "" || key[0] == '{' || key[0] == '[' || strings.Count(key, `"`)%2 == 1
	return key, strings.TrimSpace(value), found && !isValue
}

func parseTextValue(text string) tree.Value {
	switch {
	case text == "":
		return tree.Value{}
	case text == "null":
		return tree.Value{Kind: tree.Null}
	case text[0] == '"':
		if unquoted, err := strconv.Unquote(text); err == nil {
			return tree.Value{Kind: tree.String, Text: unquoted}
		}
	}
	return parseScalar(text)
}

// addLine adds a line, given without its indentation. A leading dash starts a row, as in YAML.
func (o *outline) addLine(indent int, content string, line int) {
	for content == "-" || strings.HasPrefix(content, "- ") {
		o.addRow(indent+1, "", line)
		rest := strings.TrimLeft(content[1:], " ")
		indent += 2 * (len(content) - len(rest))
		content = rest
		if _, _, keyed := splitLine(content); !keyed && !strings.HasPrefix(content, "- ") {
			o.items[len(o.items)-1].Value = parseTextValue(content)
			return
		}
	}
	switch key, value, keyed := splitLine(content); {
	case o.freeText:
		o.addFree(indent, content, line)
	case keyed:
		o.addMember(indent, key, value, line)
	default:
		o.addBare(indent, content, line)
	}
}

// addBare adds a line that has no key.
func (o *outline) addBare(indent int, content string, line int) {
	o.addMember(indent, content, content, line)
	o.items[len(o.items)-1].keyless = true
}

func (o *outline) addMember(indent int, key, value string, line int) {
	if !consistsOf(key, &plainKeyChars) {
		key = pathName(tree.Step{Key: key}.Text())
	}
	node := tree.Node{Step: tree.Step{Key: key}, Value: parseTextValue(value), Line: line}
	o.items = append(o.items, item{Node: node, indent: indent, quoted: strings.HasPrefix(value, `"`)})
}

// addRow adds a row. If the key is "", the row is later keyed by its id or its position.
func (o *outline) addRow(indent int, key string, line int) {
	if key != "" {
		key = tree.Key(key)
	}
	o.items = append(o.items, item{Node: tree.Node{Step: tree.Step{Key: key, Row: true}, Line: line}, indent: indent})
}

// build makes a tree of the items.
func (o *outline) build() (root tree.Node, err error) {
	o.next = 0
	root.Children, err = o.block(-1, 0)
	return root, err
}

// block builds the next items for as long as they are indented further than indent.
func (o *outline) block(indent, depth int) ([]tree.Node, error) {
	var members, rows []tree.Node
	for o.next < len(o.items) && o.items[o.next].indent > indent {
		it := &o.items[o.next]
		o.next++
		if depth == tree.MaxDepth {
			return nil, errTooDeep(it.Line)
		}
		children, err := o.block(it.indent, depth+1)
		if err != nil {
			return nil, err
		}
		n := o.nodeOf(it, children)
		if n.Row {
			rows = append(rows, n)
		} else {
			members = append(members, n)
		}
	}
	o.assignKeys(rows)
	return append(o.gatherRepeats(members), rows...), nil
}

// nodeOf makes the node for an item and its children.
func (o *outline) nodeOf(it *item, children []tree.Node) tree.Node {
	n := it.Node
	switch {
	case children == nil && it.keyless:
		n.Step = tree.Step{Row: true}
	case children == nil && n.Children == nil && n.Value.Kind == tree.None:
		n.Value.Kind = tree.EmptyObject
	case children == nil:
	case n.Children != nil: // it is JSON, and lines are indented below it
		n.Children = []tree.Node{
			{Step: tree.Step{Key: "value"}, Children: n.Children},
			{Step: tree.Step{Key: "below"}, Children: children},
		}
	case it.keyless && strings.Count(n.Key, " ") > 2: // too long for a name
		n.Step, n.Children = tree.Step{Row: true}, children
	case it.keyless:
		n.Value, n.Children = tree.Value{}, children
	case !n.Row && o.isID(n.Key) && keyOf(n.Value) != "" && (&tree.Node{Children: children}).Child(n.Step) == nil:
		row := tree.Step{Key: firstWord(keyOf(n.Value)), Row: true}
		return tree.Node{Step: row, Children: slices.Insert(children, 0, n), Line: n.Line}
	default:
		n.Children = children
	}
	return n
}

// isID reports whether a key names an id. It also accepts keys such as unitID and unit_id.
func (o *outline) isID(key string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	return isOneOf(key, o.idKeys) || o.idKeys != nil && slices.ContainsFunc([]string{"ID", "Id", "_id"}, hasSuffix)
}

func firstWord(text string) string {
	if word, _, _ := strings.Cut(text, " "); word != "" && word[0] != '"' {
		return word
	}
	return text
}

// gatherRepeats replaces members that share a key with one list.
func (o *outline) gatherRepeats(members []tree.Node) (kept []tree.Node) {
	if tree.FirstDuplicate(members) == nil {
		return members
	}
	groups := map[string][]tree.Node{}
	for _, n := range members {
		if groups[n.Key] == nil {
			kept = append(kept, n)
		}
		groups[n.Key] = append(groups[n.Key], n)
	}
	for i, n := range kept {
		rows := groups[n.Key]
		if len(rows) == 1 {
			continue
		}
		o.keyByValue(rows)
		kept[i] = tree.Node{Step: n.Step, Children: rows, Line: n.Line}
		o.assignKeys(rows)
	}
	return kept
}

// keyByValue turns "unit: 17" into the row unit[17], if every such line starts a block and their values differ.
// Otherwise it leaves the rows without keys.
func (o *outline) keyByValue(rows []tree.Node) {
	keyed := o.freeText
	for i := range rows {
		rows[i].Key = keyOf(rows[i].Value)
		keyed = keyed && rows[i].Key != "" && rows[i].Children != nil
	}
	keyed = keyed && tree.FirstDuplicate(rows) == nil
	for i := range rows {
		if keyed {
			rows[i].Value = tree.Value{}
		} else {
			rows[i].Key = ""
		}
	}
}
