package logs

// This file names the values in a line of free text. However it splits a line, everything but the separators
// ends up in a key or a value. So a wrong guess gives a poor name, but never a wrong verdict.

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// addFree adds a line of free text, given without its indentation.
func (o *outline) addFree(indent int, content string, line int) {
	starts := pairStarts(content)
	key, value, keyed := splitLine(content)
	label := labelOf(content)
	switch {
	case len(starts) > 1:
		o.addPairs(indent, content, starts, line)
	case keyed && isName(key) && strings.Contains(key, " "):
		o.addMember(indent, withoutBrackets.Replace(key), value, line)
	case keyed && isName(key):
		o.addMember(indent, key, value, line)
	case label != "" && label != content:
		o.addMember(indent, withoutBrackets.Replace(label), strings.TrimLeft(content[len(label):], " \t"), line)
	default:
		o.addBare(indent, content, line)
	}
}

// withoutBrackets replaces square brackets, which a path would have to escape.
var withoutBrackets = strings.NewReplacer("[", "(", "]", ")")

// addPairs adds a line such as "unit id=4 x=1.5" as an item with a member for each pair.
func (o *outline) addPairs(indent int, content string, starts []int, line int) {
	const separators = " \t,;|"
	lead := strings.TrimRight(content[:starts[0]], separators)
	if key, value, _ := splitLine(content[:starts[1]]); lead == "" && value == "" { // as in "pos: x=1 y=2"
		lead, starts = key, starts[1:]
	}
	if lead != "" && labelOf(lead) == lead {
		o.addMember(indent, withoutBrackets.Replace(lead), "", line)
	} else {
		o.addRow(indent, "", line)
		o.items[len(o.items)-1].Value = parseTextValue(lead)
	}
	for i, start := range starts {
		pair := content[start:]
		if i+1 < len(starts) {
			pair = strings.TrimRight(content[start:starts[i+1]], separators)
		}
		end := strings.IndexAny(pair, ":=")
		o.addMember(leafIndent, pair[:end], strings.TrimSpace(pair[end+1:]), line)
	}
}

// pairStarts returns the offset of each key that is followed by "=" or ":", outside quotes and brackets.
func pairStarts(text string) (starts []int) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"':
			i = max(endOfString(text, i), i)
		case b == '(' || b == '[' || b == '{':
			depth++
		case b == ')' || b == ']' || b == '}':
			depth = max(depth-1, 0)
		case keySeparators[b]:
			start = i + 1
		case (b == ':' || b == '=') && depth == 0 && start >= 0:
			key := strings.ReplaceAll(text[start:i], ".", "")
			isOperator := i+1 < len(text) && strings.IndexByte(":=/\\", text[i+1]) >= 0
			if consistsOf(key, &wordChars) && !isDigit(key[0]) && !isOperator {
				starts = append(starts, start)
			}
			start = -1
		}
	}
	return starts
}

// isName reports whether the text before a separator looks like a key, and not like a sentence.
func isName(key string) bool {
	const mostWords = 5
	return strings.Count(key, " ") < mostWords && !strings.ContainsAny(key, "({") || key[0] == '"'
}

// labelOf returns the words at the start of a text, up to the first that looks like a value.
func labelOf(text string) string {
	const shortestHash = 6
	end := 0
	for word := range strings.SplitAfterSeq(text, " ") {
		bare := strings.TrimSpace(word)
		isPath := strings.Contains(bare, ".") && bare[0] != '['
		if strings.ContainsAny(bare, `0123456789({"`) || isPath ||
			len(bare) >= shortestHash && consistsOf(bare, &hexChars) {
			break
		}
		end += len(word)
	}
	return strings.TrimRight(text[:end], " \t")
}

// moveToTop makes the values of the last line members of the state itself, and keeps later lines from nesting
// under them. first is the line's first item.
func (o *outline) moveToTop(first int) {
	if head := o.items[first]; head.Row && head.Value.Kind == tree.None {
		o.items = slices.Delete(o.items, first, first+1)
		for _, child := range head.Children {
			o.items = append(o.items, item{Node: child})
		}
	} else if len(o.items) > first+1 { // they stay within their row
		return
	}
	for i := range o.items[first:] {
		o.items[first+i].indent = leafIndent
	}
}

// order hashes what the tree does not keep of free text: the order of the lines, and the indents of those
// without a key.
func (o *outline) order() (sum uint64) {
	for _, it := range o.items {
		switch {
		case !o.freeText:
		case it.keyless:
			sum = mix(sum + uint64(it.indent) + 1)
		case it.indent != leafIndent:
			sum = mix(sum + hashText(it.Key) + 1)
		}
	}
	return sum
}
