package logs

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// This file names the values of a line that follows no known writer. Whatever it makes of a line, all
// but the separators ends up in a key or a value. So a wrong guess costs a good name, and never the verdict.

// addFree takes a line without its indentation.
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

// withoutBrackets spares a path the escapes that square ones would need.
var withoutBrackets = strings.NewReplacer("[", "(", "]", ")")

// addPairs makes a row of a line such as "unit id=4 x=1.5".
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
		o.items[len(o.items)-1].Value = textValue(lead)
	}
	for i, start := range starts {
		pair := content[start:]
		if i+1 < len(starts) {
			pair = strings.TrimRight(content[start:starts[i+1]], separators)
		}
		end := strings.IndexAny(pair, ":=")
		o.addMember(topmost, pair[:end], strings.TrimSpace(pair[end+1:]), line)
	}
}

var beforeKey = classOf(" \t,;|")

// pairStarts returns where each key starts that "=" or ":" follows, outside quotes and brackets.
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
		case beforeKey[b]:
			start = i + 1
		case (b == ':' || b == '=') && depth == 0 && start >= 0:
			key := strings.ReplaceAll(text[start:i], ".", "")
			isOperator := i+1 < len(text) && strings.IndexByte(":=/\\", text[i+1]) >= 0
			if consistsOf(key, &inWord) && key[0]-'0' > 9 && !isOperator {
				starts = append(starts, start)
			}
			start = -1
		}
	}
	return starts
}

func isName(key string) bool {
	const mostWords = 5
	return strings.Count(key, " ") < mostWords && !strings.ContainsAny(key, "({") || key[0] == '"'
}

// labelOf returns the words at the start of a text that are no value.
func labelOf(text string) string {
	const shortestHash = 6
	end := 0
	for word := range strings.SplitAfterSeq(text, " ") {
		bare := strings.TrimSpace(word)
		isPath := strings.Contains(bare, ".") && bare[0] != '['
		if strings.ContainsAny(bare, `0123456789({"`) || isPath ||
			len(bare) >= shortestHash && consistsOf(bare, &inHexadecimal) {
			break
		}
		end += len(word)
	}
	return strings.TrimRight(text[:end], " \t")
}

// hoist makes members of the state of the values of the line that starts at an item, and lets it hold no other line.
func (o *outline) hoist(first int) {
	if head := o.items[first]; head.Row && head.Value.Kind == tree.None {
		o.items = slices.Delete(o.items, first, first+1)
		for _, kid := range head.Kids {
			o.items = append(o.items, item{Node: kid})
		}
	} else if len(o.items) > first+1 { // they stay within their row
		return
	}
	for i := range o.items[first:] {
		o.items[first+i].indent = topmost
	}
}

// order returns a digest of what the tree does not keep of free text: how its lines follow one another, and
// how far those without a key are indented.
func (o *outline) order() (sum uint64) {
	for _, it := range o.items {
		switch {
		case !o.free:
		case it.bare:
			sum = mix(sum + uint64(it.indent) + 1)
		case it.indent != topmost:
			sum = mix(sum + hashText(it.Key) + 1)
		}
	}
	return sum
}
