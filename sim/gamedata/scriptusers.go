package gamedata

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/lint"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// LoadForScript reads what [lint.Check] needs to know of a game for one script. That has the first of the names which
// some unit uses, as [defs.ScriptName] gives them. It is much quicker than [Load], since it reads no script and no
// feature, and only the units whose files hold one of the names.
func LoadForScript(ctx context.Context, names []string, layers ...fs.FS) (*lint.Game, error) {
	f, err := openFiles(ctx, layers, gameFolders...)
	if err != nil {
		return nil, err
	}
	f.Unlist(func(file *vfs.File) bool {
		folder, _, _ := strings.Cut(file.Path, "/")
		return folder == "features" || folder == "units" && !f.mentions(file, names)
	})
	s := f.definitions()
	if f.luaError != nil { // the mod's Lua may need what was left out
		f, err = openFiles(ctx, layers, gameFolders...)
		if err != nil {
			return nil, err
		}
		s = f.definitions()
	}
	s.Tables[defs.UnitTable] = usersOf(names, s.Tables[defs.UnitTable])
	f.models(s)
	if f.stopped() {
		return nil, f.err
	}
	game, err := defs.Compile(s, f.Log)
	if err != nil {
		return nil, err
	}
	users := &lint.Game{Profile: game.Profile, Lua: f.luaStrings()}
	for _, u := range game.Units {
		users.Units = append(users.Units, lintUnit(game, u))
	}
	return users, nil
}

// mentions reports whether a file has one of some lower-case names in its path or its text.
func (f *files) mentions(file *vfs.File, names []string) bool {
	data, _ := f.Read(file, maxTextBytes) // a file that cannot be read defines no unit
	text := file.Path + "\n" + tdf.Lower(string(data))
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(text, name[strings.LastIndex(name, "/")+1:])
	})
}

func usersOf(names []string, units []*tdf.Section) (users []*tdf.Section) {
	for i := 0; i < len(names) && len(users) == 0; i++ {
		usesOther := func(unit *tdf.Section) bool { return defs.ScriptName(unit) != names[i] }
		users = slices.DeleteFunc(slices.Clone(units), usesOther)
	}
	return users
}
