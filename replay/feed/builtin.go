package feed

import (
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// The topics of every match, besides its tables and the fast lane. An observer
// with a side gets only that side's orders, and the events of its units.
var (
	ClockTopic  = Topic[Clock]{Name: "clock", State: true, Delivery: Newest, Stamped: true}
	HashTopic   = Topic[wire.Hash]{Name: "hash", State: true, Delivery: Reliable}
	EndTopic    = Topic[End]{Name: "end", State: true, Delivery: Reliable}
	OrdersTopic = Topic[[]order.Order]{Name: "orders", Delivery: Reliable}
	EventsTopic = Topic[[]Event]{Name: "events", Delivery: Droppable}
	DesyncTopic = Topic[Desync]{Name: "desync", Delivery: Reliable}
)

// Clock is a match's current tick, and how fast it runs.
type Clock struct {
	Tick   uint32  `json:"tick"`
	Paused bool    `json:"paused"`
	Rate   float64 `json:"rate"`           // 1 is real time
	Last   uint32  `json:"last,omitempty"` // the tick at which it ends at the latest
}

// End says whether the last tick has run. When it turns to Over, it comes after
// that tick's update of every table. A seek can turn it back.
type End struct {
	Over   bool `json:"over"`
	Winner *int `json:"winner,omitempty"` // after a victory the team, or -1 for a draw
}

// Event is something that happened in a tick.
type Event struct {
	Kind       string `json:"kind"`
	Unit       uint32 `json:"unit,omitempty"`
	Other      uint32 `json:"other,omitempty"` // the attacker, captor or carrier
	Projectile uint32 `json:"projectile,omitempty"`
	Value      int32  `json:"value,omitempty"` // such as the damage of a hit
	Text       string `json:"text"`
}

// Desync says that a client has reported a hash that differs from the host's.
type Desync struct {
	Client   string `json:"client"`         // "seat 1" or "spectator 7"
	Name     string `json:"name,omitempty"` // the name that the client gave itself
	Tick     uint32 `json:"tick"`
	Hash     uint64 `json:"hash,string"`
	HostHash uint64 `json:"hostHash,string"`
}
