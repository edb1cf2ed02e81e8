// Package kbot lets package replay record and run this module's simulation.
//
// In a header of this engine, Setup is a [sim.Setup] as JSON. Game is the length
// of the game's encoded sources as a uvarint, those sources, and the encoded
// map. Each order is a frame of one, as [order.AppendFrame] writes it.
package kbot

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Driver is this build of the simulation, as a [replay.Driver] with all of its optional methods.
type Driver struct{}

// Name is "kbot-replay".
func (Driver) Name() string { return "kbot-replay" }

// Rules is [sim.Rules].
func (Driver) Rules() int { return sim.Rules }

// KeepsRules reports whether a revision is one of those before [sim.Rules], all of which
// the simulation still has.
func (Driver) KeepsRules(revision int) bool { return revision >= 1 && revision < sim.Rules }

// Open is the package's [Open].
func (Driver) Open(h *replay.Header) (replay.Engine, error) {
	e, err := Open(h)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// NewHeader describes a match. It holds all that [Open] needs to start it.
func NewHeader(game *defs.Game, terrain *defs.Map, setup sim.Setup) (*replay.Header, error) {
	text, err := json.Marshal(setup)
	if err != nil {
		return nil, err
	}
	return &replay.Header{
		Engine: Driver{}.Name(), Rules: cmp.Or(game.Rules, sim.Rules), TicksPerSecond: sim.TicksPerSecond,
		Setup: text, Game: joinGame(game, terrain.Encode()), Definitions: definitionsOf(game),
		Symbols: EncodeSymbols(game),
	}, nil
}

// Open starts the match that a header describes, under the header's revision of the rules.
// If this build lacks that revision, it uses its latest.
func Open(h *replay.Header) (*Engine, error) { return open(h, nil, decodeBoard) }

// OpenTraced is [Open] with a tracer of scripts, which hears of tick 0 before OpenTraced returns.
func OpenTraced(h *replay.Header, newTracer func(*Scripts) cob.Tracer) (*Engine, error) {
	return open(h, newTracer, decodeBoard)
}

// OpenShared is [Open] for a program that holds many matches at once. Those that follow one
// another on one game and map share a [sim.Board].
//
// Open shares nothing, so that every call runs the same code. The command why compares traces of such calls.
func OpenShared(h *replay.Header) (*Engine, error) {
	return open(h, nil, func(rules int, data []byte) (*sim.Board, error) {
		return lastBoard.get(sumOf(rules, data), func() (*sim.Board, error) { return decodeBoard(rules, data) })
	})
}

// OpenCharted is [OpenShared] for a program that starts one match again and again; see [sim.Board.Charted].
func OpenCharted(h *replay.Header) (*Engine, error) {
	return open(h, nil, func(rules int, data []byte) (*sim.Board, error) {
		return lastCharted.get(sumOf(rules, data), func() (*sim.Board, error) {
			board, err := decodeBoard(rules, data)
			if err != nil {
				return nil, err
			}
			return board.Charted(), nil
		})
	})
}

func open(
	h *replay.Header, newTracer func(*Scripts) cob.Tracer, boardOf func(rules int, data []byte) (*sim.Board, error),
) (*Engine, error) {
	setup, err := Setup(h)
	if err != nil {
		return nil, err
	}
	board, err := boardOf(replay.RulesFor(Driver{}, h), h.Game)
	if err != nil {
		return nil, err
	}
	scripts := NewScripts(board.Game(), slices.Clone(h.Symbols)) // or they would keep the whole header in memory
	var tracer cob.Tracer
	if newTracer != nil {
		tracer = newTracer(scripts)
	}
	world, err := board.NewTracedWorld(setup, tracer)
	if err != nil {
		return nil, fmt.Errorf("the match cannot start: %w", err)
	}
	return &Engine{world: world, scripts: scripts}, nil
}

// Setup returns the setup in a header.
func Setup(h *replay.Header) (sim.Setup, error) {
	if err := checkEngine(h); err != nil {
		return sim.Setup{}, err
	}
	return decodeSetup(h.Setup)
}

// WithGame returns a value for Header.Game that has the map of h and other
// definitions.
func WithGame(h *replay.Header, game *defs.Game) ([]byte, error) {
	if err := checkEngine(h); err != nil {
		return nil, err
	}
	_, terrain, err := splitGame(h.Game)
	return joinGame(game, terrain), err
}

func checkEngine(h *replay.Header) error {
	if name := (Driver{}).Name(); h.Engine != name {
		return fmt.Errorf("the match is of the engine %q, not %q", h.Engine, name)
	}
	return nil
}

func decodeSetup(text []byte) (setup sim.Setup, err error) {
	// An element of an array takes many times more memory than text, so the
	// limits come before decoding. A placement has 5 values.
	const maxBytes, maxValues = 32 << 20, 6 * sim.MaxUnits
	if values := bytes.Count(text, []byte(",")); len(text) > maxBytes || values > maxValues {
		return setup, fmt.Errorf("the setup has %d values in %d bytes; the limit is %d in %d",
			values, len(text), maxValues, maxBytes)
	}
	if err := json.Unmarshal(text, &setup); err != nil {
		return setup, fmt.Errorf("the setup: %w", err)
	}
	return setup, nil
}

func joinGame(game *defs.Game, terrain []byte) []byte {
	sources := game.Encode()
	return slices.Concat(binary.AppendUvarint(nil, uint64(len(sources))), sources, terrain)
}

func splitGame(data []byte) (sources, terrain []byte, err error) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, errors.New("the game data is cut off")
	}
	return data[n : n+int(size)], data[n+int(size):], nil
}

func decodeGame(data []byte) (*defs.Game, *defs.Map, error) {
	return decodeGameUnder(sim.Rules, data)
}

func decodeGameUnder(rules int, data []byte) (*defs.Game, *defs.Map, error) {
	sources, layers, err := splitGame(data)
	if err != nil {
		return nil, nil, err
	}
	game, err := lastGame.get(sumOf(rules, sources), func() (*defs.Game, error) {
		return defs.DecodeUnder(rules, sources)
	})
	if err != nil {
		return nil, nil, fmt.Errorf("the game data: %w", err)
	}
	terrain, err := defs.DecodeMap(layers)
	if err != nil {
		return nil, nil, fmt.Errorf("the map: %w", err)
	}
	return game, terrain, nil
}

func decodeBoard(rules int, data []byte) (*sim.Board, error) {
	game, terrain, err := decodeGameUnder(rules, data)
	if err != nil {
		return nil, err
	}
	return sim.NewBoard(game, terrain)
}
