package capture

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Messages holds, for each message between two hashes, the keys that the protocol
// does not have. The two ends of a connection hear other messages, so only those
// that both hold are compared.
type Messages map[wire.Type][]*tree.Node

func (m Messages) add(kind wire.Type, others *tree.Node) { m[kind] = append(m[kind], others) }

// HasOtherKeys reports whether any of the messages has a key outside the protocol.
func (m Messages) HasOtherKeys() bool { return len(m.Unmatched(nil)) > 0 }

// Unmatched lists the types of the messages that have keys outside the protocol and
// no counterpart among others.
func (m Messages) Unmatched(others Messages) (types []string) {
	for kind, messages := range m {
		unmatched := messages[min(len(others[kind]), len(messages)):]
		if slices.ContainsFunc(unmatched, func(keys *tree.Node) bool { return len(keys.Children) > 0 }) {
			types = append(types, string(kind))
		}
	}
	return types
}

// Matched returns for each side a member "messages" of a tree, with every message that has a
// counterpart. A row is such as "messages[hash]", or "messages[hash 2]" for the second of its type.
func Matched(a, b Messages) (ofA, ofB tree.Node) {
	ofA.Key, ofB.Key = "messages", "messages"
	for _, kind := range slices.Sorted(maps.Keys(a)) {
		for i := range min(len(a[kind]), len(b[kind])) {
			step := tree.Step{Key: tree.Key(string(kind)), Row: true}
			if i > 0 {
				step.Key += fmt.Sprint(" ", i+1)
			}
			ofA.Children = append(ofA.Children, tree.Node{Step: step, Children: a[kind][i].Children})
			ofB.Children = append(ofB.Children, tree.Node{Step: step, Children: b[kind][i].Children})
		}
	}
	return ofA, ofB
}
