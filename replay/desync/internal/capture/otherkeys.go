package capture

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// snapshotKey is the member of a message that holds its snapshot.
var snapshotKey = tree.Step{Key: "snapshot"}

// findOtherKeys returns a message's type, and a tree of its keys that the protocol does not have.
// That tree has no children if there are none.
func findOtherKeys(m wire.Captured) (wire.Type, *tree.Node, error) {
	var envelope struct{ Type wire.Type }
	_ = json.Unmarshal([]byte(m.Text), &envelope) // it has been decoded once
	text := m.Text
	var known reflect.Type
	switch {
	case m.Client != nil:
		known = reflect.TypeFor[wire.ClientMessage]()
	case m.Server != nil:
		known = reflect.TypeFor[wire.ServerMessage]()
	}
	if m.Server != nil && envelope.Type == "" { // a snapshot that stands alone
		envelope.Type, text = wire.TypeSnapshot, `{"snapshot":`+text+`}`
	}
	// A strict decoder would pass over a fourth weapon, and does not see into a command.
	isSimple := envelope.Type != wire.TypeSnapshot && envelope.Type != wire.TypeCommand
	if known != nil && isSimple && hasOnlyKeysOf(known, text) {
		return envelope.Type, new(tree.Node), nil
	}
	root, err := parse(text)
	dropKnown(root, known)
	return envelope.Type, root, err
}

// parse reads a message as a tree. Of a key that is repeated the last counts, as it does for a host.
func parse(text string) (*tree.Node, error) {
	root, err := logs.ParseJSON(text, "")
	if err == nil {
		return root, nil
	}
	var message any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&message)     // it has been decoded once
	once, _ := json.Marshal(message) // and so it encodes
	return logs.ParseJSON(string(once), "")
}

// hasOnlyKeysOf is several times as fast as parsing a tree that turns out to have no other key.
func hasOnlyKeysOf(known reflect.Type, text string) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(reflect.New(known).Interface()) == nil
}

// dropKnown takes out of a node all that the protocol reads as a type, and reports whether anything is
// left. The type is nil for a node that the protocol does not read at all.
func dropKnown(n *tree.Node, known reflect.Type) (isLeft bool) {
	n.Line = 0 // which counts from the start of the message
	if known != nil && known.Kind() == reflect.Pointer {
		known = known.Elem()
	}
	if known == reflect.TypeFor[wire.Command]() {
		known = reflect.TypeFor[wire.CommandJSON]()
	}
	if known != nil && reflect.PointerTo(known).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return false // an order, which refuses other keys itself, or JSON that is passed on
	}
	var left []tree.Node
	for i, child := range n.Children {
		step, childType := stepInto(known, child.Step, i)
		child.Step = step
		if dropKnown(&child, childType) {
			left = append(left, child)
		}
	}
	n.Children = left
	return known == nil || left != nil
}

// stepInto returns the type that the protocol reads a child as, or nil. It names a member as the protocol
// spells it, and a row of one of the protocol's lists by its position.
func stepInto(known reflect.Type, step tree.Step, position int) (tree.Step, reflect.Type) {
	switch {
	case known == nil:
	case known.Kind() == reflect.Struct:
		for field := range known.Fields() {
			if name := wireName(field); strings.EqualFold(name, step.Key) { // as encoding/json matches keys
				return tree.Step{Key: name}, field.Type
			}
		}
	case known.Kind() == reflect.Array && position >= known.Len():
		return rowAt(position), nil
	case known.Kind() == reflect.Array, known.Kind() == reflect.Slice:
		return rowAt(position), known.Elem()
	}
	return step, nil
}

func rowAt(position int) tree.Step { return tree.Step{Key: strconv.Itoa(position), Row: true} }

func wireName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(name, field.Name)
}
