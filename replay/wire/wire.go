// Package wire defines the JSON messages of kbot's lockstep protocol, with our additions to it.
//
// A client sends a [ClientMessage] and a host a [ServerMessage]. Each has a [Type] and at most one
// payload, such as a [Join], a [Frame] or a [Snapshot]. [Encode] writes a message, [DecodeClient] and
// [DecodeServer] read one, and [ReadCapture] reads a file of them. docs/reference/protocol.md says
// what each message means.
//
// Fixed-point values are raw Q16.16 integers and hashes are decimal strings. Our additions are new
// types, and keys that are left out when empty, so a message of kbot's that is decoded and encoded
// again is equal JSON.
package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The limits of one message.
const (
	MaxClientMessage = 1 << 20  // bytes
	MaxServerMessage = 64 << 20 // bytes

	// These bound memory, since "{}" can stand for a struct of 500 bytes, and
	// "0," for a value of 16.
	maxObjects = 200_000
	maxValues  = 3_000_000
)

// Type says which payload a message has.
type Type string

// The types of kbot's protocol.
const (
	TypeJoin       Type = "join"
	TypeJoinAccept Type = "join_accept"
	TypeOrder      Type = "order"
	TypeCommand    Type = "command"
	TypeHash       Type = "hash"
	TypeSnapshot   Type = "snapshot"
	TypeAck        Type = "ack"
	TypeControl    Type = "control"
	TypePing       Type = "ping"
	TypePong       Type = "pong"
	TypeResync     Type = "resync"
	TypeDiagnose   Type = "diagnose"
	TypeLeave      Type = "leave"
)

// The types that we add.
const (
	TypeError     Type = "error"
	TypeHeader    Type = "header"
	TypeFrame     Type = "frame"
	TypeHistory   Type = "history"
	TypeRecording Type = "recording"
	TypeEnd       Type = "end"
	TypeResult    Type = "result"
	TypeClaim     Type = "claim"
	TypeRelease   Type = "release"
	TypeClaimed   Type = "claimed"
	TypeFeed      Type = "feed"
	TypeAnswer    Type = "answer"
	TypeSeated    Type = "seated"
	TypeReady     Type = "ready"
)

// ErrUnknownType is wrapped by the error for a well-formed message of a type
// that its sender does not have in this build.
var ErrUnknownType = errors.New("unknown message type")

// Encode returns the JSON of a message, without a newline. It refuses one that
// would not decode: past a limit, or without the payload of its type.
func Encode[M ClientMessage | ServerMessage](m M) ([]byte, error) {
	data, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	checked := any(&m).(message)
	if err := cmp.Or(checked.check(), checkSize(data, checked.limit())); err != nil {
		return nil, err
	}
	return data, nil
}

// DecodeClient reads a message from a client. Unknown keys are ignored, except
// in an order.
func DecodeClient(data []byte) (m ClientMessage, err error) {
	err = decode(data, &m)
	return m, err
}

// DecodeServer reads a message from a host, as [DecodeClient] does.
func DecodeServer(data []byte) (m ServerMessage, err error) {
	err = decode(data, &m)
	return m, err
}

// message is what differs between the two directions.
type message interface {
	check() error // that the type is known, and has its payload
	limit() int   // in bytes
}

func decode(data []byte, m message) error {
	if err := checkSize(data, m.limit()); err != nil {
		return err
	}
	err := json.Unmarshal(data, m)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be %.40s", cmp.Or(wrong.Field, "a message"), wrong.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not JSON at byte %d: %w", syntax.Offset, err)
	}
	if err != nil {
		return fmt.Errorf("%.200s", err.Error())
	}
	return m.check()
}

func checkSize(data []byte, limit int) error {
	if len(data) > limit {
		return fmt.Errorf("the message has %d bytes; the limit is %d", len(data), limit)
	}
	if n := bytes.Count(data, []byte("{")); n > maxObjects {
		return fmt.Errorf("the message has %d objects; the limit is %d", n, maxObjects)
	}
	if n := bytes.Count(data, []byte(",")); n > maxValues {
		return fmt.Errorf("the message has %d values; the limit is %d", n, maxValues)
	}
	return nil
}

// payload is the key that messages of a type need, and whether one message has it.
type payload struct {
	of      Type
	key     string
	present bool
}

// checkPayload fails unless a type is one of the known ones, and its payload is present.
func checkPayload(t Type, known []payload) error {
	i := slices.IndexFunc(known, func(p payload) bool { return p.of == t })
	switch {
	case t == "":
		return errors.New(`a message needs the key "type"`)
	case i < 0:
		return fmt.Errorf("%w %.40q", ErrUnknownType, t)
	case !known[i].present:
		return fmt.Errorf("a %q message needs the key %q", t, known[i].key)
	}
	return nil
}
