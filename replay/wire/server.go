package wire

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// ServerMessage is a message from a host. Type says which payload is set.
type ServerMessage struct {
	Type       Type        `json:"type"`
	JoinAccept *JoinAccept `json:"joinAccept,omitempty"`
	Command    *Command    `json:"command,omitempty"`
	Snapshot   *Snapshot   `json:"snapshot,omitempty"`
	Hash       *Hash       `json:"hash,omitempty"`
	Control    *Control    `json:"control,omitempty"`
	Pong       *Pong       `json:"pong,omitempty"`

	Error     *Error     `json:"error,omitempty"`
	Header    []byte     `json:"header,omitempty"` // a replay file without ticks
	Frame     *Frame     `json:"frame,omitempty"`
	Recording *Recording `json:"recording,omitempty"`
	End       *Hash      `json:"end,omitempty"` // of the last tick
	Result    *Result    `json:"result,omitempty"`
	Claimed   *Claimed   `json:"claimed,omitempty"`
	Feed      *Feed      `json:"feed,omitempty"`
	Answer    *Answer    `json:"answer,omitempty"`
	Seated    *Seated    `json:"seated,omitempty"`
}

func (*ServerMessage) limit() int { return MaxServerMessage }

func (m *ServerMessage) check() error {
	return checkPayload(m.Type, []payload{
		{TypeJoinAccept, "joinAccept", m.JoinAccept != nil},
		{TypeCommand, "command", m.Command != nil},
		{TypeSnapshot, "snapshot", m.Snapshot != nil},
		{TypeHash, "hash", m.Hash != nil},
		{TypeControl, "control", m.Control != nil},
		{TypePong, "pong", m.Pong != nil},
		{TypeError, "error", m.Error != nil},
		{TypeHeader, "header", len(m.Header) > 0},
		{TypeFrame, "frame", m.Frame != nil},
		{TypeRecording, "recording", m.Recording != nil},
		{TypeEnd, "end", m.End != nil},
		{TypeResult, "result", m.Result != nil},
		{TypeClaimed, "claimed", m.Claimed != nil},
		{TypeFeed, "feed", m.Feed != nil},
		{TypeAnswer, "answer", m.Answer != nil},
		{TypeSeated, "seated", m.Seated != nil},
	})
}

// JoinAccept accepts a [Join]. The keys after Tick are ours.
type JoinAccept struct {
	PlayerSlot int    `json:"playerSlot"` // the side, or -1 without a seat
	TickRate   int    `json:"tickRate"`
	InputDelay int    `json:"inputDelay"`
	Seed       uint32 `json:"seed"`
	Tick       uint32 `json:"tick"`

	Run string `json:"run,omitempty"` // tells this match from others that had its id
	Seq uint64 `json:"seq,omitempty"` // of the last order that the host has from this seat

	Client   string `json:"client,omitempty"`   // the client's name in the result
	NextHash uint32 `json:"nextHash,omitempty"` // the first tick for which the host still wants the client's hashes

	// TakesReady answers [Join.Loads]. An older host leaves it out, and would refuse a ready message.
	TakesReady bool `json:"takesReady,omitempty"`
}

// Answer says what has become of an order that asked to be confirmed.
type Answer struct {
	Seq   uint64 `json:"seq"`             // of the order's message
	Tick  uint32 `json:"tick,omitempty"`  // for which it is scheduled
	Error *Error `json:"error,omitempty"` // why it is refused
}

// Seated says who plays a side from a tick on.
type Seated struct {
	Tick uint32 `json:"tick"`
	Side int    `json:"side"`
	Name string `json:"name"` // "" once the seat is free, or has a player with no name
}

// Hash is the hash of the state after a tick.
type Hash struct {
	Tick uint32 `json:"tick"`
	Hash uint64 `json:"hash,string"`
}

// Pong answers a [Ping].
type Pong struct {
	Seq        uint64 `json:"seq"`
	ServerTime int64  `json:"serverTime"` // Unix milliseconds
}

// Frame is a tick that the host has run: all of its orders, and the outcome.
type Frame struct {
	Tick   uint32 `json:"tick"`
	Orders []byte `json:"orders,omitempty"` // see [order.DecodeFrame]
	Hash   uint64 `json:"hash,string"`
}

// Recording is a part of the host's replay file, which holds the orders, hash
// and sketch of every tick so far.
type Recording struct {
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"` // of the whole file at present
	Data   []byte `json:"data"`
}

// Result is how a match ended, and what the host knows of every client that ran it, also
// of one that has left. Clients are named "seat 0" or "spectator 7".
type Result struct {
	Tick      uint32   `json:"tick"`
	Hash      uint64   `json:"hash,string"`
	Reason    string   `json:"reason"`           // "victory", "time", "empty", "shutdown" or "failed"
	Winner    *int     `json:"winner,omitempty"` // after a victory the team, or -1 for a draw
	Agreed    []string `json:"agreed"`           // on every tick from their join to the last
	Disagreed []string `json:"disagreed"`        // on any tick
	Silent    []string `json:"silent"`           // were not fully checked

	Names map[string]string `json:"names,omitempty"` // that clients gave themselves, such as "seat 0": "Ada"

	Checks []Check `json:"checks,omitempty"` // in the order in which the clients joined
}

// Check is the outcome of comparing one client's hashes with the host's. A seat has one for each holder.
type Check struct {
	Client string  `json:"client"`
	Name   string  `json:"name,omitempty"`
	Result string  `json:"result"`           // "same", "prefix", "partial" or "diverged"
	First  uint32  `json:"first"`            // the tick at which it joined
	Hashes int64   `json:"hashes"`           // how many of its ticks had the host's hash
	Tick   *uint32 `json:"tick,omitempty"`   // of the first hash that differed
	Reason string  `json:"reason,omitempty"` // why it was not fully checked
}

// Troubles names the clients that did not agree, as in "disagreed: seat 0 (Ada); not fully
// checked: seat 1". It is "" if all did.
func (r *Result) Troubles() string {
	var parts []string
	list := func(heading string, clients []string) {
		titles := make([]string, len(clients))
		for i, client := range clients {
			titles[i] = client + words.Aside(r.Names[client])
		}
		if len(titles) > 0 {
			parts = append(parts, heading+": "+strings.Join(titles, ", "))
		}
	}
	list("disagreed", r.Disagreed)
	list("not fully checked", r.Silent)
	return words.OneLine(strings.Join(parts, "; "))
}

// Claimed accepts a [Claim], and says how to read the topic's updates.
type Claimed struct {
	Topic    string `json:"topic"`
	Channel  uint64 `json:"channel"`         // stands for the topic in binary updates, on this connection
	State    bool   `json:"state,omitempty"` // it has a current value, unlike an event
	Delivery string `json:"delivery"`        // "reliable", "droppable" or "newest"

	// For a table: its claimed fields, and the step that each is rounded to.
	Fields []state.Field `json:"fields,omitempty"`
	Steps  []int64       `json:"steps,omitempty"`
}

// Code is the class of an [Error].
type Code string

// The codes.
const (
	Malformed Code = "malformed" // the message is invalid
	Forbidden Code = "forbidden" // the client is not allowed to do that
	Limited   Code = "limit"     // a limit is reached
	NotFound  Code = "unknown"   // no such match, unit, topic or field
	Behind    Code = "behind"    // the client is too slow
	Failed    Code = "failed"    // the host or the match has failed
)

// Errorf returns an error of this class, with a formatted message.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Error tells a client what the host refused, or why the host drops the client.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	About   Type   `json:"about,omitempty"` // the type of the refused message
	Topic   string `json:"topic,omitempty"` // of a refused claim or value
	Fatal   bool   `json:"fatal,omitempty"` // the host closes the connection
}

// Error gives the message, quoted if it is not safe to print as it is.
func (e *Error) Error() string {
	if strings.ContainsFunc(e.Message, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(e.Message)
	}
	return e.Message
}
