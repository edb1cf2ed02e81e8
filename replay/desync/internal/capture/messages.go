package capture

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Messages holds, for each message between two hashes, the keys that the protocol
// does not have. The two ends of a connection hear other messages, so only those
// that both hold are compared.
type Messages map[wire.Type][][]otherKey

func (m Messages) add(kind wire.Type, others []otherKey) { m[kind] = append(m[kind], others) }

// HasOtherKeys reports whether any of the messages has a key outside the protocol.
func (m Messages) HasOtherKeys() bool { return len(m.Unmatched(nil)) > 0 }

// Unmatched lists the types of the messages that have keys outside the protocol and
// no counterpart among others.
func (m Messages) Unmatched(others Messages) (types []string) {
	for kind, messages := range m {
		unmatched := messages[min(len(others[kind]), len(messages)):]
		if slices.ContainsFunc(unmatched, func(keys []otherKey) bool { return len(keys) > 0 }) {
			types = append(types, string(kind))
		}
	}
	return types
}

// Diff compares each message with its counterpart. The row of a change is the
// message, such as "messages[hash]", or "messages[hash 2]" for the second of its type.
func (m Messages) Diff(others Messages) (changes []Change) {
	for _, kind := range slices.Sorted(maps.Keys(m)) {
		for i := range min(len(m[kind]), len(others[kind])) {
			name, _ := memberOf(nil, string(kind))
			if i > 0 {
				name += fmt.Sprint(" ", i+1)
			}
			for _, change := range diffOtherKeys(m[kind][i], others[kind][i]) {
				change.Row = "messages[" + name + "]"
				change.Column = "messages." + change.Column
				changes = append(changes, change)
			}
		}
	}
	return changes
}
