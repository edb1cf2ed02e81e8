package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// otherKey is a value under a key that the protocol does not have. An object or a
// list there gives one for each value within it.
type otherKey struct {
	path  string // such as "snapshot.units[3].hull"
	value Value
}

// maxKeyDepth is how deep a path goes. What lies deeper is one value.
const maxKeyDepth = 16

// findOtherKeys returns a message's type, and its keys that the protocol does not have.
func findOtherKeys(m wire.Captured) (wire.Type, []otherKey) {
	text := []byte(m.Text)
	var envelope struct{ Type wire.Type }
	_ = json.Unmarshal(text, &envelope) // it has been decoded once
	var known reflect.Type
	path := ""
	switch {
	case m.Client != nil:
		known = reflect.TypeFor[wire.ClientMessage]()
	case m.Server != nil && envelope.Type == "": // a snapshot that stands alone
		known = reflect.TypeFor[wire.Snapshot]()
		path = "snapshot"
		envelope.Type = wire.TypeSnapshot
	case m.Server != nil:
		known = reflect.TypeFor[wire.ServerMessage]()
	}
	if known != nil && hasOnlyKeysOf(known, text) {
		return envelope.Type, nil
	}
	var finder keyFinder
	finder.walk(path, text, known, 0)
	return envelope.Type, finder.found
}

// hasOnlyKeysOf is several times as fast as a walk that finds nothing.
func hasOnlyKeysOf(known reflect.Type, text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(reflect.New(known).Interface()) == nil
}

type keyFinder struct{ found []otherKey }

// walk looks through a JSON value, which the protocol reads as a type or, if that is
// nil, not at all.
func (f *keyFinder) walk(path string, text json.RawMessage, known reflect.Type, depth int) {
	if known != nil && known.Kind() == reflect.Pointer {
		known = known.Elem()
	}
	if known != nil && reflect.PointerTo(known).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return // an order, which refuses other keys itself, or JSON that is passed on
	}
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case depth < maxKeyDepth && json.Unmarshal(text, &object) == nil && len(object) > 0:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			name, member := memberOf(known, key)
			f.walk(strings.TrimPrefix(path+"."+name, "."), object[key], member, depth+1)
		}
	case depth < maxKeyDepth && json.Unmarshal(text, &list) == nil && len(list) > 0:
		for i, element := range list {
			name, elementType := elementOf(known, i, element)
			f.walk(fmt.Sprintf("%s[%d]", path, name), element, elementType, depth+1)
		}
	case known == nil:
		f.found = append(f.found, otherKey{path, literal(text)})
	}
}

var plainKey = regexp.MustCompile(`^[\pL\pN_-]+$`)

// memberOf returns the name of a key in a path, and its type if the protocol has it.
func memberOf(known reflect.Type, key string) (string, reflect.Type) {
	if known != nil && known.Kind() == reflect.Struct {
		for field := range known.Fields() {
			if name := wireName(field); strings.EqualFold(name, key) { // as encoding/json matches keys
				return name, field.Type
			}
		}
	}
	if plainKey.MatchString(key) {
		return key, nil
	}
	return strconv.Quote(key), nil
}

// elementOf returns what tells an element of a list from the others, and its type if
// the protocol has it.
func elementOf(known reflect.Type, position int, text json.RawMessage) (int64, reflect.Type) {
	isList := known != nil && (known.Kind() == reflect.Slice || known.Kind() == reflect.Array && position < known.Len())
	if !isList {
		return int64(position), nil
	}
	if listKeys[known] == "" {
		return int64(position), known.Elem()
	}
	element := reflect.New(known.Elem())
	_ = json.Unmarshal(text, element.Interface()) // it has been decoded once
	return valueOf(element.Elem().FieldByName(listKeys[known])).Raw, known.Elem()
}

// literal returns a JSON value of any kind.
func literal(text json.RawMessage) Value {
	var word string
	if text[0] == '"' && json.Unmarshal(text, &word) == nil {
		return stringValue(word)
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return number(n)
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, text) // it is valid
	return Value{Text: compact.String(), JSON: compact.String()}
}

var (
	rowOfPath   = regexp.MustCompile(`^((?:units|projectiles)\[\d+\])\.(.+)$`)
	listIndexes = regexp.MustCompile(`\[-?\d+\]`)
)

// diffOtherKeys compares two lists of keys. Unlike one of the protocol, a key that is
// absent is not taken for zero.
func diffOtherKeys(a, b []otherKey) (changes []Change) {
	values := map[string][2]Value{}
	var paths []string
	for side, keys := range [2][]otherKey{a, b} {
		for _, key := range keys {
			both, seen := values[key.path]
			if !seen {
				paths = append(paths, key.path)
			}
			both[side] = key.value
			values[key.path] = both
		}
	}
	for _, path := range paths {
		if both := values[path]; both[0] != both[1] {
			column := listIndexes.ReplaceAllString(path, "")
			changes = append(changes, Change{Field: path, Column: column, A: both[0], B: both[1]})
		}
	}
	return changes
}
