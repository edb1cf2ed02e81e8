package kbot

// Header.Symbols holds the source lines of the unit scripts. It is a JSON object with a key for each
// script: the XXH3 of its COB file, in hexadecimal. So lines are never taken for those of other code,
// even if the game data is replaced.

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// maxBytes leaves room for the rest of a header. A game with more has no symbols.
const maxBytes = 768 << 10

// table is the lines of one script.
type table struct {
	Files []string `json:"files"`
	Steps []int    `json:"steps"` // by how much the PC, the index of the file and the line change, in turn
}

func keyOf(code []byte) string { return strconv.FormatUint(xxh3.Hash(code), 16) }

// EncodeSymbols returns nil for a game without lines.
func EncodeSymbols(game *defs.Game) json.RawMessage {
	tables := map[string]table{}
	for _, u := range game.Units {
		if script, ok := game.Script(u); ok && script.Lines != nil {
			tables[keyOf(script.Code)] = tableOf(script.Lines)
		}
	}
	text, _ := json.Marshal(tables) // it is only numbers and strings
	if len(tables) == 0 || len(text) > maxBytes {
		return nil
	}
	return text
}

func tableOf(lines []defs.ScriptLine) (t table) {
	var pc, file, line int
	for _, l := range lines {
		if !slices.Contains(t.Files, l.File) {
			t.Files = append(t.Files, l.File)
		}
		next := slices.Index(t.Files, l.File)
		t.Steps = append(t.Steps, l.PC-pc, next-file, l.Line-line)
		pc, file, line = l.PC, next, l.Line
	}
	return t
}

// FindSymbol returns the line that an instruction of a COB file has come from, or "" and 0.
func FindSymbol(symbols json.RawMessage, code []byte, pc int) (file string, line int) {
	var tables map[string]table
	if json.Unmarshal(symbols, &tables) != nil {
		return "", 0
	}
	t, at, index := tables[keyOf(code)], 0, 0
	for steps := t.Steps; len(steps) >= 3 && at+steps[0] <= pc; steps = steps[3:] {
		at, index, line = at+steps[0], index+steps[1], line+steps[2]
	}
	if line < 1 || index < 0 || index >= len(t.Files) {
		return "", 0
	}
	return t.Files[index], line
}
