package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// document is a YAML file being read. It keeps the first error, after which
// every value reads as absent, so that its users need to check only once.
//
// Values are read from their text, so a decimal never passes through a float.
type document struct {
	name   string
	err    error
	visits int
}

// maxVisits bounds the values read, which aliases can multiply.
const maxVisits = 500_000

// value is one node of a document. An absent one gives each reader's default.
type value struct {
	doc  *document
	key  string // what messages call it
	node *yaml.Node
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parseDocument returns the root of a file's only document.
func parseDocument(name string, text []byte) (value, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root, next yaml.Node
	err := decoder.Decode(&root)
	if errors.Is(err, io.EOF) {
		return value{}, fmt.Errorf("%s: the file is empty; a scenario needs at least a list of units", name)
	}
	for err == nil {
		err = decoder.Decode(&next)
		if err == nil && next.Content[0].Tag != "!!null" {
			return value{}, fmt.Errorf("%s:%d: a second YAML document starts here; a file holds one scenario",
				name, next.Line)
		}
	}
	if !errors.Is(err, io.EOF) {
		return value{}, explainSyntax(name, text, err)
	}
	return value{doc: &document{name: name}}.child("the scenario", root.Content[0]), nil
}

// commonMistakes are the usual causes of a syntax error, which the parser's messages
// do not name. Each matches outside comments.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "has a tab; indent with spaces"},
	{regexp.MustCompile(`(?m)^[^#\n]*\x{a0}`), "has a no-break space; use a plain one"},
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^[^#\n]*\w:[\w\[{]`), "needs a space after a colon"},
}

func explainSyntax(name string, text []byte, err error) error {
	message := err.Error()
	if found := syntaxError.FindStringSubmatch(message); found != nil {
		name, message = strings.TrimSuffix(name+":"+found[1], ":"), message[len(found[0]):]
	}
	if strings.Contains(message, "UTF-8") {
		message += "; save the file as UTF-8"
	}
	for _, mistake := range commonMistakes {
		if at := mistake.pattern.FindIndex(text); at != nil {
			message += fmt.Sprintf("; line %d %s", 1+bytes.Count(text[:at[0]], []byte("\n")), mistake.advice)
		}
	}
	return fmt.Errorf("%s: not valid YAML: %s", name, message)
}

func (v value) child(key string, node *yaml.Node) value {
	child := value{v.doc, key, cmp.Or(node.Alias, node)}
	v.doc.visits++
	if v.doc.visits > maxVisits {
		child.fail("aliases expand the file to more than %d values", maxVisits)
	}
	return child
}

// given reports whether the value is there to be read.
func (v value) given() bool { return v.node != nil && v.doc.err == nil }

func (v value) fail(format string, args ...any) {
	if v.given() {
		v.doc.err = fmt.Errorf("%s:%d: %s", v.doc.name, v.node.Line, fmt.Sprintf(format, args...))
	}
}

// mismatch reports that the value is not what its key takes.
func (v value) mismatch(want string) {
	if !v.given() {
		return
	}
	found := fmt.Sprintf("%.40q", v.node.Value)
	switch {
	case v.node.Kind == yaml.SequenceNode:
		found = fmt.Sprintf("a list of %d", len(v.node.Content))
	case v.node.Kind == yaml.MappingNode:
		found = "a set of keys"
	case v.node.Value == "":
		found = "empty"
	}
	v.fail("%s is %s; want %s", v.key, found, want)
}

func (v value) is(kind yaml.Kind) bool { return v.given() && v.node.Kind == kind }

// list reads a list. Messages call each of its values item. A key with nothing after it is an empty list.
func (v value) list(item string) []value {
	if !v.is(yaml.SequenceNode) {
		if v.given() && v.node.Tag != "!!null" {
			v.mismatch(`a list, with "- " before each item`)
		}
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(item, node)
	}
	return items
}

// oneOrList is like list, but also takes a single item that is not in a list.
func (v value) oneOrList(item string) []value {
	if v.is(yaml.SequenceNode) {
		return v.list(item)
	}
	return []value{v}
}

// pair reads a list of two. Both are absent if the value is.
func (v value) pair(want string) (first, second value) {
	if !v.is(yaml.SequenceNode) || len(v.node.Content) != 2 {
		v.mismatch(want)
		return value{doc: v.doc}, value{doc: v.doc}
	}
	first = v.child("the first number of "+v.key, v.node.Content[0])
	second = v.child("the second number of "+v.key, v.node.Content[1])
	return first, second
}

func (v value) text(otherwise string) string {
	if !v.is(yaml.ScalarNode) || v.node.Value == "" {
		v.mismatch("a name")
		return otherwise
	}
	return strings.TrimSpace(v.node.Value)
}

func (v value) flag() bool {
	var on bool
	if v.given() && (v.node.Tag == "!!null" || v.node.Decode(&on) != nil) {
		v.mismatch("true or false")
	}
	return on
}

// whole reads a whole number from least to most. Leading zeros do not make it octal.
func (v value) whole(least, most, otherwise int64) int64 {
	if !v.given() {
		return otherwise
	}
	n, err := strconv.ParseInt(v.node.Value, 10, 64)
	if err != nil || n < least || n > most {
		v.mismatch(fmt.Sprintf("a whole number from %d to %d", least, most))
		return otherwise
	}
	return n
}

// decimal reads a number from least to most, or gives 0.
func (v value) decimal(least, most int64) fixed.Wide {
	if !v.given() {
		return 0
	}
	n, err := fixed.ParseWide(v.node.Value)
	if err != nil || n < fixed.Wide(least)*fixed.One || n > fixed.Wide(most)*fixed.One {
		v.mismatch(fmt.Sprintf("a number from %d to %d, with a point before any fraction", least, most))
		return 0
	}
	return n
}

// heading reads degrees, to the nearest angle unit.
func (v value) heading() fixed.Angle {
	return fixed.Angle((v.decimal(-360, 360) + 360*fixed.One + 180) / 360)
}

// parsed reads a name with one of package order's parsers.
func parsed[T any](v value, parse func(string) (T, error)) (result T) {
	if name := v.text(""); v.given() {
		var err error
		result, err = parse(name)
		if err != nil {
			v.fail("%v", err)
		}
	}
	return result
}

// mapping is a value that holds keys.
type mapping struct {
	value
	entries map[string]*yaml.Node
}

// maxMergeDepth limits nested merges, since a mapping may merge itself.
const maxMergeDepth = 32

// mapping reads a set of keys, all of which must be known.
func (v value) mapping(known ...string) mapping {
	m := mapping{v, map[string]*yaml.Node{}}
	m.addKeys(v, known, 0)
	return m
}

// addKeys adds the keys that the mapping lacks so far: a source's own, and then those that it
// merges in with "<<".
func (m mapping) addKeys(source value, known []string, depth int) {
	if !source.is(yaml.MappingNode) {
		source.mismatch("keys from " + strings.Join(known, ", "))
		return
	}
	if depth > maxMergeDepth {
		source.fail(`"<<" goes round in a circle, or more than %d deep`, maxMergeDepth)
	}
	var seen []string
	var merged []value
	for i := 0; i < len(source.node.Content) && source.given(); i += 2 {
		key, node := source.child("a key", source.node.Content[i]), source.node.Content[i+1]
		name := key.text("")
		switch {
		case slices.Contains(seen, name):
			key.fail("%s has the key %q twice", m.key, name)
		case key.node.Tag == "!!merge":
			merged = source.child(`what "<<" merges`, node).oneOrList(`what "<<" merges`)
		case !slices.Contains(known, name):
			key.fail("%s has no key %.40q%s", m.key, name, suggestKey(name, known))
		case m.entries[name] == nil:
			m.entries[name] = node
		}
		seen = append(seen, name)
	}
	for _, other := range merged {
		m.addKeys(other, known, depth+1)
	}
}

func suggestKey(name string, known []string) string {
	switch {
	case name == "then" && slices.Contains(known, "do"):
		return `; did you mean "do"?`
	case name == "any" && slices.Contains(known, "all"):
		return "; write a trigger for each condition"
	case name == "tick" && slices.Contains(known, "all"):
		return `; for a time, write {field: 'world[0].tick', min: N}`
	}
	return cmp.Or(words.Suggest(name, known), "; its keys are "+strings.Join(known, ", "))
}

func (m mapping) get(key string) value {
	if node := m.entries[key]; node != nil && m.given() {
		return m.child(key, node)
	}
	return value{doc: m.doc, key: key}
}

// need is get for a key that must be there.
func (m mapping) need(key string) value {
	v := m.get(key)
	if v.node == nil {
		m.fail("%s needs the key %q", m.key, key)
	}
	return v
}

// oneOf returns which of some keys is there, or "". They exclude each other.
func (m mapping) oneOf(keys ...string) (found string) {
	for _, key := range keys {
		switch {
		case m.entries[key] == nil:
		case found != "":
			m.fail("%s has both %q and %q; want one of them", m.key, found, key)
		default:
			found = key
		}
	}
	return found
}
