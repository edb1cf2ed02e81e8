package kbot

// Header.Symbols holds the sources of the unit scripts. It is a JSON object with a key for each script, and one
// for each source file. A script's key is the XXH3 of its COB file in hexadecimal, a space and its name. So symbols
// are never taken for those of other code, even if the game data is replaced. A source's key is its path.

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// maxSymbolBytes is ten times what the largest mod that we know has.
const maxSymbolBytes = 48 << 20

// storedScript is the symbols of one script. Format 2 has only Files and Steps.
type storedScript struct {
	Files   []string          `json:"files,omitempty"`
	Steps   []int             `json:"steps,omitempty"`   // for each statement, the changes of PC, file and line
	Columns []int             `json:"columns,omitempty"` // of each statement; negative if it is implied
	Statics []string          `json:"statics,omitempty"`
	Scripts []storedSignature `json:"scripts,omitempty"`
	Unused  string            `json:"unused,omitempty"`
}

type storedSignature struct {
	File       int      `json:"file"`
	Line       int      `json:"line"`
	Locals     []string `json:"locals,omitempty"`
	Parameters int      `json:"parameters,omitempty"`
}

func keyOf(code []byte) string { return strconv.FormatUint(xxh3.Hash(code), 16) }

// EncodeSymbols returns nil for a game without sources.
func EncodeSymbols(game *defs.Game) json.RawMessage {
	text, _ := lastSymbols.get(game, func() (json.RawMessage, error) { return encodeSymbols(game), nil })
	return text
}

func encodeSymbols(game *defs.Game) json.RawMessage {
	entries, size := map[string]any{}, 0
	for _, u := range game.Units {
		script, _ := game.Script(u)
		if script.Symbols.Sources == nil && script.Symbols.Unused == "" {
			continue
		}
		entries[keyOf(script.Code)+" "+script.Name] = storeScript(&script.Symbols)
		for _, source := range script.Symbols.Sources {
			if entries[source.Name] == nil {
				text := strings.Join(source.Lines, "\n")
				entries[source.Name], size = text, size+len(text)
			}
		}
	}
	// Encoding the whole map at once would copy the megabytes of a mod many times as they grow.
	out := bytes.NewBuffer(make([]byte, 0, 2*size))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // angles are written as <90>
	separator := byte('{')
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		out.WriteByte(separator)
		_ = encoder.Encode(key) // these are only numbers and strings
		out.WriteByte(':')
		_ = encoder.Encode(entries[key])
		separator = ','
	}
	if len(entries) == 0 || out.Len() >= maxSymbolBytes {
		return nil
	}
	return append(out.Bytes(), '}')
}

func storeScript(symbols *cob.Symbols) storedScript {
	stored := storedScript{Statics: symbols.Statics, Unused: symbols.Unused}
	for _, source := range symbols.Sources {
		stored.Files = append(stored.Files, source.Name)
	}
	stored.Steps = make([]int, 0, 3*len(symbols.Statements))
	stored.Columns = make([]int, 0, len(symbols.Statements))
	var before cob.Statement
	for _, s := range symbols.Statements {
		stored.Steps = append(stored.Steps, int(s.PC-before.PC), s.Source-before.Source, s.Line-before.Line)
		column := s.Column
		if s.Implied {
			column = -column
		}
		stored.Columns = append(stored.Columns, column)
		before = s
	}
	for _, s := range symbols.Scripts {
		stored.Scripts = append(stored.Scripts, storedSignature{s.Source, s.Line, s.Locals, s.Parameters})
	}
	return stored
}

// symbolTable is Header.Symbols with its entries not yet decoded.
type symbolTable map[string]json.RawMessage

// decodeSymbols gives an empty table for bytes that are not symbols.
func decodeSymbols(text json.RawMessage) (table symbolTable) {
	if len(text) > maxSymbolBytes || json.Unmarshal(text, &table) != nil {
		return nil
	}
	return table
}

// find returns the symbols of a script, or none if they are missing or make no sense.
func (table symbolTable) find(script defs.Script) cob.Symbols {
	entry, found := table[keyOf(script.Code)+" "+script.Name]
	if !found {
		entry = table[keyOf(script.Code)] // as format 2 has it
	}
	var stored storedScript
	if json.Unmarshal(entry, &stored) != nil {
		return cob.Symbols{}
	}
	symbols := stored.load()
	if !isSound(&symbols) {
		return cob.Symbols{}
	}
	for i, source := range symbols.Sources {
		var text string
		if json.Unmarshal(table[source.Name], &text) == nil {
			symbols.Sources[i].Lines = strings.Split(text, "\n")
		}
	}
	return symbols
}

func (stored storedScript) load() cob.Symbols {
	symbols := cob.Symbols{Statics: stored.Statics, Unused: stored.Unused}
	for _, name := range stored.Files {
		symbols.Sources = append(symbols.Sources, cob.Source{Name: name})
	}
	var s cob.Statement
	for i := range len(stored.Steps) / 3 {
		step := stored.Steps[3*i:]
		s.PC += int32(step[0])
		s.Source += step[1]
		s.Line += step[2]
		if i < len(stored.Columns) {
			column := stored.Columns[i]
			s.Column, s.Implied = max(column, -column), column < 0
		}
		symbols.Statements = append(symbols.Statements, s)
	}
	for _, s := range stored.Scripts {
		at := cob.Position{Source: s.File, Line: s.Line}
		parameters := min(max(s.Parameters, 0), len(s.Locals))
		symbols.Scripts = append(symbols.Scripts, cob.Signature{Position: at, Locals: s.Locals, Parameters: parameters})
	}
	return symbols
}

// isSound reports whether the statements are in order, and every position is in a source.
func isSound(symbols *cob.Symbols) bool {
	isOutside := func(at cob.Position) bool { return at.Line < 1 || at.Source < 0 || at.Source >= len(symbols.Sources) }
	next := int32(0)
	for _, s := range symbols.Statements {
		if s.PC < next || isOutside(s.Position) {
			return false
		}
		next = s.PC + 1
	}
	return !slices.ContainsFunc(symbols.Scripts, func(s cob.Signature) bool { return isOutside(s.Position) })
}
