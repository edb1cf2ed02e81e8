package scenario

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// mapping is a value that holds keys.
type mapping struct {
	value
	entries map[string]*yaml.Node
}

// maxMergeDepth bounds the merges within merges, of which one may name itself.
const maxMergeDepth = 32

// mapping reads a set of keys, all of which must be known.
func (v value) mapping(known ...string) mapping {
	m := mapping{v, map[string]*yaml.Node{}}
	m.take(v, known, 0)
	return m
}

// take adds the keys that the mapping lacks so far: a source's own, and then those that it
// merges in with "<<".
func (m mapping) take(source value, known []string, depth int) {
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
		m.take(other, known, depth+1)
	}
}

func suggestKey(name string, known []string) string {
	return cmp.Or(state.Suggest(name, known), "; its keys are "+strings.Join(known, ", "))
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
