package gamedata

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// scripts reads the scripts that the units use, each once.
func (f *files) scripts(s *defs.Sources) {
	seen, bytes := map[string]bool{}, 0
	for _, unit := range s.Tables[defs.UnitTable] {
		name := defs.ScriptName(unit)
		if f.stopped() || seen[name] {
			continue
		}
		seen[name] = true
		if code, symbols := f.script(name, unit.At("script")); code != nil {
			s.Scripts = append(s.Scripts, &defs.Script{Name: name, Code: code, Symbols: symbols})
			bytes += len(code)
		}
		if bytes > defs.MaxSourceBytes {
			f.failAssets(unit)
		}
	}
	slices.SortFunc(s.Scripts, func(a, b *defs.Script) int { return strings.Compare(a.Name, b.Name) })
}

// models reads the models that the units use, each once.
func (f *files) models(s *defs.Sources) {
	seen, pieces := map[string]bool{}, 0
	for _, unit := range s.Tables[defs.UnitTable] {
		name := defs.ModelName(unit)
		if f.stopped() || seen[name] {
			continue
		}
		seen[name] = true
		if m := f.model(name, unit.At("objectname")); m != nil {
			s.Models = append(s.Models, &defs.NamedModel{Name: name, Model: m})
			pieces += len(m.Pieces)
		}
		if pieces > defs.MaxGamePieces {
			f.failAssets(unit)
		}
	}
	slices.SortFunc(s.Models, func(a, b *defs.NamedModel) int { return strings.Compare(a.Name, b.Name) })
}

func (f *files) failAssets(unit *tdf.Section) {
	f.fail("%s: the game's scripts pass %d bytes or its models %d pieces, which are the limits",
		unit.File, defs.MaxSourceBytes, defs.MaxGamePieces)
}

// asset returns the file that has the first of the extensions, unless a folder
// or archive of higher precedence has the second.
func (f *files) asset(folder, name, first, second string) *vfs.File {
	a, b := f.Find(folder+"/"+name+first), f.Find(folder+"/"+name+second)
	switch {
	case !tdf.ValidName(name):
		return nil
	case a == nil || b != nil && b.Rank < a.Rank:
		return b
	}
	return a
}

// blank reports whether a file is empty, which is how a layer removes one.
func (f *files) blank(file *vfs.File, data []byte, outcome string) bool {
	if len(data) == 0 {
		f.Warn(tdf.Place{File: file.Name}, "the file is empty; the unit %s", outcome)
	}
	return len(data) == 0
}

// model returns a piece tree, or nil.
func (f *files) model(name string, user tdf.Place) *defs.Model {
	file := f.asset("objects3d", name, ".3do", ".tdf")
	if file == nil && tdf.ValidName(name) {
		file = f.Find("objects3d/" + strings.TrimSuffix(name, ".s3o") + ".s3o")
	}
	switch extension := path.Ext(name); {
	case file == nil && extension == ".s3o":
		f.Warn(user, "found no objects3d/%.128s; the unit is a box", name)
		return nil
	case file == nil && extension != "":
		f.Warn(user, "model %.128q is neither a 3DO nor an S3O file; the unit is a box", name)
		return nil
	case file == nil:
		f.Warn(user, "found no objects3d/%.128s.3do; the unit is a box", name)
		return nil
	case path.Ext(file.Path) == ".tdf":
		return f.textModel(file)
	}
	data, ok := f.read(file, maxModelBytes)
	if !ok || f.blank(file, data, "is a box") {
		return nil
	}
	parse, isS3O := formats.Parse3DO, path.Ext(file.Path) == ".s3o"
	if isS3O {
		parse = formats.ParseS3O
	}
	pieces, err := parse(data)
	if err != nil {
		f.damaged(file, err)
		return nil
	}
	m := f.assemble(file, pieces)
	if isS3O && f.spring {
		radius, middle := formats.S3OSphere(data)
		m.Sphere = boundedSphere(cmp.Or(max(radius, 0), m.Sphere.Radius), middle)
	}
	return m
}
