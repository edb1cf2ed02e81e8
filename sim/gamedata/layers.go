package gamedata

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/formats"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// The limits of a game's files.
const (
	maxTextBytes    = 4 << 20 // one file, as are the next two
	maxModelBytes   = 8 << 20
	maxTerrainBytes = 128 << 20
	maxAllTextBytes = 16 << 20
	maxGameTokens   = 8_000_000 // in all BOS sources together
)

//go:embed builtin builtin-spring
var builtin embed.FS

// Builtin loads the game that ships with the package. Each call compiles its
// scripts afresh, so keep the result.
func Builtin() (*defs.Game, error) { return loadEmbedded("builtin") }

// BuiltinSpring is [Builtin] in the Spring dialect, with a few more units that use what only
// that dialect has.
func BuiltinSpring() (*defs.Game, error) { return loadEmbedded("builtin", "builtin-spring") }

func loadEmbedded(folders ...string) (*defs.Game, error) {
	var layers []fs.FS
	for _, name := range folders {
		folder, err := fs.Sub(builtin, name)
		if err != nil {
			return nil, err
		}
		layers = append(layers, Named(name, folder))
	}
	return Load(layers...)
}

// OpenArchive opens an .hpi, .ufo, .ccx or .gp3 file, which can then be a layer.
// Paths in it ignore letter case. It holds no file open, so it needs no closing.
// An error does not repeat the file's name.
func OpenArchive(fsys fs.FS, name string) (fs.FS, error) { return vfs.OpenArchive(fsys, name) }

// files reads from merged layers. A damaged file is a warning, and reads as
// absent; passing a limit sets err, after which every file reads as absent.
type files struct {
	*vfs.Tree
	*defs.Log
	ctx       context.Context
	layers    []fs.FS
	spring    bool
	parser    formats.TDFParser
	textBytes int
	tokens    int // of BOS, read so far
	bosCache  *bos.Cache
	luaTexts  map[string][]byte          // by path
	fileOf    map[*tdf.Section]*vfs.File // of each definition
	luaError  *LuaError
	err       error
}

func openFiles(ctx context.Context, layers []fs.FS, folders ...string) (*files, error) {
	if len(layers) == 0 {
		return nil, errors.New("no game folder was given")
	}
	tree, err := vfs.New(layers, folders...)
	if err != nil {
		return nil, err
	}
	spring := tree.Find("modinfo.lua") != nil || tree.Find("modinfo.tdf") != nil
	return &files{
		Tree: tree, Log: new(defs.Log), ctx: ctx, layers: layers, spring: spring,
		parser:   formats.TDFParser{MaxEntries: defs.MaxEntries, Quotes: spring},
		bosCache: bos.NewCache(), luaTexts: map[string][]byte{}, fileOf: map[*tdf.Section]*vfs.File{},
	}, nil
}

func (f *files) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

func (f *files) damaged(file *vfs.File, err error) {
	f.Add(tdf.Place{File: file.Name}, true, err.Error())
}

// stopped reports whether loading has failed or been interrupted.
func (f *files) stopped() bool {
	f.err = cmp.Or(f.err, f.ctx.Err())
	return f.err != nil
}

// countText holds the text files to their limit.
func (f *files) countText(file *vfs.File, bytes int) {
	f.textBytes += bytes
	if f.textBytes > maxAllTextBytes {
		f.fail("%s: the game's text files have more than %d bytes in all, which is the limit",
			file.Name, maxAllTextBytes)
	}
}

// read returns a file's contents. The file may be nil.
func (f *files) read(file *vfs.File, limit int64) ([]byte, bool) {
	if file == nil || f.stopped() {
		return nil, false
	}
	data, err := f.Read(file, limit)
	if _, fatal := errors.AsType[vfs.LimitError](err); fatal {
		f.fail("%s: %w", file.Name, err)
	} else if err != nil {
		f.damaged(file, err)
	}
	return data, err == nil
}

// parse returns the root of a text file, or nil. The file may be nil.
func (f *files) parse(file *vfs.File) *tdf.Section {
	data, ok := f.read(file, maxTextBytes)
	if ok {
		f.countText(file, len(data))
	}
	if !ok || f.err != nil {
		return nil
	}
	return f.ParseText(file.Name, data)
}

// ParseText returns the root of a text, or nil if it passes a limit.
func (f *files) ParseText(name string, data []byte) *tdf.Section {
	root, problems, err := f.parser.Parse(name, data)
	if err != nil {
		f.fail("%w", err)
	}
	for _, p := range problems {
		f.Add(tdf.Place{File: name, Line: p.Line}, p.Lost, p.Message)
	}
	return root
}
