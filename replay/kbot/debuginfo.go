package kbot

import (
	"encoding/json"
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

// Of returns the script of a unit type.
func (s *Scripts) Of(u *defs.Unit) *Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[u.Script] == nil {
		file, _ := s.game.Script(u)
		if table := s.symbols(); table != nil {
			file.Symbols = table.find(file)
		}
		s.known[u.Script] = &Script{file.Name, cob.DebugInfo{Program: u.Script, Symbols: file.Symbols}}
	}
	return s.known[u.Script]
}

// User returns the first unit type that runs a program of the game.
func (s *Scripts) User(p *cob.Program) *defs.Unit {
	for _, u := range s.game.Units {
		if u.Script == p {
			return u
		}
	}
	panic("kbot: the program is of another game")
}
