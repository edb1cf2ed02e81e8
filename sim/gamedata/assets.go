package gamedata

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/s3o"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/tdo"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// scriptName and modelName give the names under which a unit's assets are
// stored: their paths in scripts/ and objects3d/, without the usual extension.
func scriptName(unit *tdf.Section) string { return assetName(unit, "script", ".cob") }
func modelName(unit *tdf.Section) string  { return assetName(unit, "objectname", ".3do") }

func assetName(unit *tdf.Section, key, extension string) string {
	return cmp.Or(strings.TrimSuffix(canonical(unit.Value(key)), extension), unit.Name)
}

// assets reads the scripts and models that the units use, each once.
func (f *files) assets(s *sources) {
	seenScripts, seenModels := map[string]bool{}, map[string]bool{}
	var scriptBytes, pieces int
	for _, unit := range s.tables[units] {
		if f.stopped() {
			return
		}
		if name := scriptName(unit); !seenScripts[name] {
			seenScripts[name] = true
			if code, lines := f.script(name, at(unit, "script")); code != nil {
				s.scripts = append(s.scripts, &script{name, code, lines})
				scriptBytes += len(code)
			}
		}
		if name := modelName(unit); !seenModels[name] {
			seenModels[name] = true
			if m := f.model(name, at(unit, "objectname")); m != nil {
				s.models = append(s.models, &model{name, m})
				pieces += len(m.Pieces)
			}
		}
		if scriptBytes > maxSourceBytes || pieces > maxGamePieces {
			f.fail("%s: the game's scripts pass %d bytes or its models %d pieces, which are the limits",
				unit.File, maxSourceBytes, maxGamePieces)
		}
	}
	f.findLines(s.scripts)
	slices.SortFunc(s.scripts, func(a, b *script) int { return strings.Compare(a.name, b.name) })
	slices.SortFunc(s.models, func(a, b *model) int { return strings.Compare(a.name, b.name) })
}

// asset returns the file that has the first of the extensions, unless a folder
// or archive of higher precedence has the second.
func (f *files) asset(folder, name, first, second string) *vfs.File {
	a, b := f.Find(folder+"/"+name+first), f.Find(folder+"/"+name+second)
	switch {
	case !validName(name):
		return nil
	case a == nil || b != nil && b.Rank < a.Rank:
		return b
	}
	return a
}

// blank reports whether a file is empty, which is how a layer removes one.
func (f *files) blank(file *vfs.File, data []byte, outcome string) bool {
	if len(data) == 0 {
		f.warn(place{file: file.Name}, "the file is empty; the unit %s", outcome)
	}
	return len(data) == 0
}

// model returns a piece tree, or nil.
func (f *files) model(name string, user place) *Model {
	file := f.asset("objects3d", name, ".3do", ".tdf")
	if file == nil && validName(name) {
		file = f.Find("objects3d/" + strings.TrimSuffix(name, ".s3o") + ".s3o")
	}
	switch extension := path.Ext(name); {
	case file == nil && extension == ".s3o":
		f.warn(user, "found no objects3d/%.128s; the unit is a box", name)
		return nil
	case file == nil && extension != "":
		f.warn(user, "model %.128q is neither a 3DO nor an S3O file; the unit is a box", name)
		return nil
	case file == nil:
		f.warn(user, "found no objects3d/%.128s.3do; the unit is a box", name)
		return nil
	case path.Ext(file.Path) == ".tdf":
		return f.textModel(file)
	}
	data, ok := f.read(file, maxModelBytes)
	if !ok || f.blank(file, data, "is a box") {
		return nil
	}
	parse := tdo.Parse
	if path.Ext(file.Path) == ".s3o" {
		parse = s3o.Parse
	}
	pieces, err := parse(data)
	if err != nil {
		f.damaged(file, err)
		return nil
	}
	return f.assemble(file, pieces)
}
