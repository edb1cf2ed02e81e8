package gamedata

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/lint"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/luadata"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// ScriptReport is what [CheckScripts] finds. Each list is in order of file and line.
type ScriptReport struct {
	Slips  []defs.Warning // each has a Kind
	Unused []UnusedSource
}

// UnusedSource is a .bos file that gives no lines or names, since it does not match the .cob beside it.
type UnusedSource struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// CheckScripts looks for slips in the scripts of a game, which [Load] does not. Layers are those that the game was
// loaded from. They give the files' names, and the Lua that may call a script. Without them, names start at scripts/.
func CheckScripts(ctx context.Context, game *defs.Game, layers ...fs.FS) (report ScriptReport, err error) {
	f := &files{}
	var lua map[string]bool
	if len(layers) > 0 {
		f, err = openFiles(ctx, layers, "scripts")
		if err != nil {
			return report, err
		}
		lua = f.luaStrings()
	}
	var log defs.Log
	for _, s := range scriptsOf(game) {
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		file, err := cob.Parse(s.Code)
		if err != nil {
			return report, err
		}
		for _, slip := range lint.Check(file, s.Symbols, &lint.Game{Profile: game.Profile, Units: s.units, Lua: lua}) {
			if slip.File == "" {
				slip.File = "scripts/" + s.Name + ".cob"
			}
			log.Slip(tdf.Place{File: f.nameOf(slip.File), Line: slip.Line}, string(slip.Kind), slip.Message)
		}
		if s.Symbols.Unused != "" {
			_, reason, _ := strings.Cut(s.Symbols.Unused, notUsed)
			source := f.nameOf("scripts/" + s.Name + ".bos")
			report.Unused = append(report.Unused, UnusedSource{source, tdf.Plain(reason)})
		}
	}
	slices.SortFunc(report.Unused, func(a, b UnusedSource) int { return strings.Compare(a.File, b.File) })
	report.Slips = log.Finish()
	return report, nil
}

// nameOf returns the name that warnings give to a path of the game.
func (f *files) nameOf(path string) string {
	if f.Tree != nil && f.Find(path) != nil {
		return f.Find(path).Name
	}
	return tdf.Plain(path)
}

// usedScript is a script with the units that use it.
type usedScript struct {
	defs.Script
	units []lint.Unit
}

func scriptsOf(game *defs.Game) (list []*usedScript) {
	byName := map[string]*usedScript{}
	for _, u := range game.Units {
		script, ok := game.Script(u)
		if !ok {
			continue
		}
		if byName[script.Name] == nil {
			byName[script.Name] = &usedScript{Script: script}
			list = append(list, byName[script.Name])
		}
		byName[script.Name].units = append(byName[script.Name].units, lintUnit(game, u))
	}
	return list
}

func lintUnit(game *defs.Game, u *defs.Unit) lint.Unit {
	unit := lint.Unit{Name: u.Name, Model: game.ModelName(u), Weapons: make([]lint.Weapon, len(u.Mounts))}
	for _, piece := range u.Model.Pieces {
		unit.Pieces = append(unit.Pieces, piece.Name)
	}
	for slot, m := range u.Mounts {
		if w := m.Weapon; w != nil {
			turns := w.Launcher == defs.Turret || w.Launcher == defs.Vertical
			unit.Weapons[slot] = lint.Weapon{Name: w.Name, Aimed: turns && w.Damage != 0 && w.Range > u.Class.Half().X}
		}
	}
	return unit
}

// luaStrings returns the words that stand in quotes in a Spring mod's gadgets, any of which may name a script that
// they call. The game does not need those files, so one that cannot be read is passed over.
func (f *files) luaStrings() map[string]bool {
	found := map[string]bool{}
	if !f.spring {
		return found
	}
	lua := luaFiles{files: f, trees: map[string]*vfs.Tree{}}
	for _, folder := range []string{"luarules", "luagaia"} {
		tree := lua.treeOf(folder)
		for _, file := range tree.Below(folder, ".lua") {
			text, _ := tree.Read(file, luadata.MaxFileBytes)
			addQuotedWords(found, string(text))
		}
	}
	return found
}

// addQuotedWords adds each name that lies between two quotation marks.
func addQuotedWords(found map[string]bool, text string) {
	isQuote := func(r rune) bool { return r == '"' || r == '\'' }
	for word := range strings.FieldsFuncSeq(text, isQuote) {
		if !strings.ContainsAny(word, " \n,()") {
			found[word] = true
		}
	}
}
