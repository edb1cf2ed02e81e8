package wire

import (
	"encoding/json"

	"github.com/kbot-replay/kbot-replay/order"
)

// ClientMessage is a message to a host. Type says which payload is set; resync,
// diagnose, leave and ready have none.
type ClientMessage struct {
	Type    Type         `json:"type"`
	Join    *Join        `json:"join,omitempty"`
	Order   *order.Order `json:"order,omitempty"`
	Ack     *Ack         `json:"ack,omitempty"`
	Control *Control     `json:"control,omitempty"`
	Ping    *Ping        `json:"ping,omitempty"`

	// Seq numbers a seat's orders from 1, so that one sent again after a
	// reconnect is applied once. An order without it is always applied.
	Seq     uint64   `json:"seq,omitempty"`
	Confirm bool     `json:"confirm,omitempty"` // the order is to get an [Answer], in place of any error
	History *History `json:"history,omitempty"`
	Claim   *Claim   `json:"claim,omitempty"` // also of a release
	Feed    *Feed    `json:"feed,omitempty"`
}

func (*ClientMessage) limit() int { return MaxClientMessage }

func (m *ClientMessage) check() error {
	if m.Type == TypeResync || m.Type == TypeDiagnose || m.Type == TypeLeave || m.Type == TypeReady {
		return nil
	}
	return checkPayload(m.Type, []payload{
		{TypeJoin, "join", m.Join != nil},
		{TypeOrder, "order", m.Order != nil},
		{TypeAck, "ack", m.Ack != nil},
		{TypeControl, "control", m.Control != nil},
		{TypePing, "ping", m.Ping != nil},
		{TypeHistory, "history", m.History != nil},
		{TypeClaim, "claim", m.Claim != nil},
		{TypeRelease, "claim", m.Claim != nil},
		{TypeFeed, "feed", m.Feed != nil},
	})
}

// Role is what a client joins as.
type Role string

// The roles.
const (
	Player    Role = ""          // takes a seat, or spectates when none is free
	Spectator Role = "spectator" // follows the match without a seat
	Observer  Role = "observer"  // gets only the topics that it claims
)

// Join asks to take part in a match. All but its first two keys are ours.
type Join struct {
	MatchID     string `json:"matchId"`
	PlayerToken string `json:"playerToken"`

	Role   Role    `json:"role,omitempty"`
	Slot   *int    `json:"slot,omitempty"`   // take this seat, or be refused
	Frames bool    `json:"frames,omitempty"` // send the header, and a frame for every tick
	Quiet  bool    `json:"quiet,omitempty"`  // leave out commands, hashes, backstops and the units of snapshots
	Resume *Resume `json:"resume,omitempty"`
	Claims []Claim `json:"claims,omitempty"` // made before another tick runs

	Name     string `json:"name,omitempty"`     // of the player, for people to read
	Scenario string `json:"scenario,omitempty"` // one that the host offers, for a match that this join opens
	Format   int    `json:"format,omitempty"`   // the newest replay format that the client reads, if it reads any

	// Loads says that the client will send a ready message once it can play. A match that has not
	// started waits for that. See [JoinAccept.TakesReady].
	Loads bool `json:"loads,omitempty"`
}

// Resume says what a reconnecting client has already.
type Resume struct {
	Run  string `json:"run"`  // from its JoinAccept
	Tick uint32 `json:"tick"` // of the last frame or snapshot

	Client string `json:"client,omitempty"` // from its JoinAccept, which tells one spectator from another
}

// Ack tells the host how far the client has come.
type Ack struct {
	ConfirmedTick uint32  `json:"confirmedTick"`
	Hash          *uint64 `json:"hash,omitempty,string"` // ours: the client's hash at that tick
}

// Action is what a [Control] asks for.
type Action string

// The actions. Seek is ours, for a recording that is played back.
const (
	Pause Action = "pause"
	Play  Action = "resume"
	Step  Action = "step"
	Pace  Action = "rate"
	Seek  Action = "seek"
)

// Control changes the clock or, from the host and without an Action, reports it.
type Control struct {
	Action Action  `json:"action,omitempty"`
	Paused bool    `json:"paused"`
	Rate   float64 `json:"rate,omitempty"` // 1 is real time
	Tick   uint32  `json:"tick,omitempty"`
}

// Ping asks for a [Pong].
type Ping struct {
	Seq uint64 `json:"seq"`
}

// History asks for the part of the host's [Recording] that starts at a byte.
type History struct {
	Offset int64 `json:"offset"`
}

// Claim starts a topic of the observer feed or, in a release, stops it.
type Claim struct {
	Topic  string `json:"topic"`
	Binary bool   `json:"binary,omitempty"` // send updates as binary messages, where the topic has that form
}

// Feed is a value of a topic, in either direction.
type Feed struct {
	Topic string          `json:"topic"`
	Tick  uint32          `json:"tick"`
	Sent  int64           `json:"sent,omitempty"` // Unix milliseconds on the host's clock
	Value json.RawMessage `json:"value"`
}
