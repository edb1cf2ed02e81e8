package kbot

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Scripts gives the scripts of a game with their symbols, which it decodes as they are asked for.
// It is safe for concurrent use.
type Scripts struct {
	game    *defs.Game
	symbols func() symbolTable

	mu    sync.Mutex
	known map[*cob.Program]*Script
}

// Script is the script of one or more unit types.
type Script struct {
	Name string // its path in the folder of scripts, without an extension; "" for a type that has none
	cob.DebugInfo
}

// NewScripts takes Header.Symbols, or nil for a game that was loaded from its files and so has its own.
func NewScripts(game *defs.Game, symbols json.RawMessage) *Scripts {
	return &Scripts{
		game:    game,
		symbols: sync.OnceValue(func() symbolTable { return decodeSymbols(symbols) }),
		known:   map[*cob.Program]*Script{},
	}
}

// All returns every script that a unit type has, once each.
func (s *Scripts) All() (all []*Script) {
	for _, u := range s.game.Units {
		if script := s.Of(u.Script); script.Name != "" && !slices.Contains(all, script) {
			all = append(all, script)
		}
	}
	return all
}

// Of returns the script that is a program of the game, such as [defs.Unit.Script].
func (s *Scripts) Of(p *cob.Program) *Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[p] == nil {
		user := slices.IndexFunc(s.game.Units, func(u *defs.Unit) bool { return u.Script == p })
		file, _ := s.game.Script(s.game.Units[user])
		if table := s.symbols(); table != nil {
			file.Symbols = table.find(file)
		}
		s.known[p] = &Script{file.Name, cob.DebugInfo{Program: p, Symbols: file.Symbols}}
	}
	return s.known[p]
}
