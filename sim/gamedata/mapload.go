package gamedata

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
)

// LoadMap reads maps/NAME.tnt and maps/NAME.ota from layers such as [Load]
// takes. The layers' metal deposits, which are indestructible features that hold
// metal, set the metal of the cells that they cover. A damaged file is an error.
func LoadMap(name string, layers ...fs.FS) (*defs.Map, error) {
	f, err := openFiles(context.Background(), layers, "maps", "features", "gamedata")
	if err != nil {
		return nil, err
	}
	m, err := f.readMap(tdf.Lower(name))
	if err != nil {
		return nil, err
	}
	if len(m.Features) > 0 {
		m.LayDeposits(f.define("feature", f.Below("features", ".tdf"), (*tdf.Section).Children))
	}
	if f.err != nil {
		return nil, f.err
	}
	return m, nil
}

func (f *files) readMap(name string) (*defs.Map, error) {
	terrainFile, headerFile := f.Find("maps/"+name+".tnt"), f.Find("maps/"+name+".ota")
	switch {
	case terrainFile == nil && headerFile == nil:
		var known []string
		for _, file := range f.Below("maps", ".tnt") {
			known = append(known, strings.TrimSuffix(path.Base(file.Path), ".tnt"))
		}
		return nil, fmt.Errorf("map %q is not among the game's %d maps%s", name, len(known), words.Suggest(name, known))
	case terrainFile == nil:
		return nil, fmt.Errorf("%s: the map's terrain, a .tnt file of the same name, is missing", headerFile.Name)
	case headerFile == nil:
		return nil, fmt.Errorf("%s: the map's settings, an .ota file of the same name, are missing", terrainFile.Name)
	}
	header := f.parse(headerFile).Child("globalheader")
	data, _ := f.read(terrainFile, maxTerrainBytes)
	if damage := f.FirstDamage(); damage != nil {
		return nil, errors.New(damage.String())
	} else if f.err != nil {
		return nil, f.err
	} else if header == nil {
		return nil, fmt.Errorf("%s: found no [GlobalHeader] section", headerFile.Name)
	}
	m, warning, err := formats.ParseTNT(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", terrainFile.Name, err)
	}
	if warning != "" {
		m.Warnings = []defs.Warning{{File: terrainFile.Name, Message: warning}}
	}
	m.Name = tdf.Canonical(name)
	m.ReadSettings(header)
	m.ReadMeteors(header, f.meteorDefaults())
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", headerFile.Name, err)
	}
	return m, nil
}

// meteorDefaults returns the game's values for the keys that a map's meteors lack, or nil.
func (f *files) meteorDefaults() *tdf.Section {
	if file := f.Find("gamedata/meteor.tdf"); file != nil {
		return f.parse(file).Child("default")
	}
	return nil
}
