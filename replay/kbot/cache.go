package kbot

import (
	"encoding/json"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// These spare the same work for each of many replays or engines of one game.
// What they hold is immutable, so sharing it cannot change a result.
var (
	lastGame        last[gameSum, *defs.Game]
	lastBoard       last[gameSum, *sim.Board]
	lastDefinitions last[*defs.Game, replay.Definitions]
	lastCharted     last[gameSum, *sim.Board]
	lastSymbols     last[*defs.Game, json.RawMessage]
)

// gameSum identifies game data under a revision of the rules.
type gameSum struct {
	rules int
	sum   xxh3.Uint128
}

func sumOf(rules int, data []byte) gameSum { return gameSum{rules, xxh3.Hash128(data)} }

// last is a cache of one value.
type last[Key comparable, Value any] struct {
	sync.Mutex
	key   Key
	value func() (Value, error)
}

func (l *last[Key, Value]) get(key Key, compute func() (Value, error)) (Value, error) {
	l.Lock()
	if l.value == nil || l.key != key {
		l.key, l.value = key, sync.OnceValues(compute)
	}
	value := l.value
	l.Unlock()
	return value()
}
