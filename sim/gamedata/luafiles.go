package gamedata

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/luadata"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// maxLuaFolders is how many folders at a mod's top its Lua files may look into, beside gameFolders.
const maxLuaFolders = 64

// luaFiles is a mod as its Lua files see it. A folder that the game itself does not need is
// listed only once they ask for it.
type luaFiles struct {
	*files
	trees map[string]*vfs.Tree // by folder at the top
}

func (l *luaFiles) treeOf(folder string) *vfs.Tree {
	top, _, _ := strings.Cut(tdf.Lower(strings.ReplaceAll(folder, `\`, "/")), "/")
	if slices.Contains(gameFolders, top) || !l.HasFolder(top) {
		return l.Tree
	}
	if l.trees[top] == nil {
		tree, err := vfs.New(l.layers, top)
		if len(l.trees) == maxLuaFolders {
			err = fmt.Errorf("the game's Lua files look into more than %d folders, which is the limit", maxLuaFolders)
		}
		if err != nil {
			l.fail("%w", err)
			tree = l.Tree
		}
		l.trees[top] = tree
	}
	return l.trees[top]
}

func (l *luaFiles) Exists(path string) bool { return l.treeOf(path).Find(path) != nil }

func (l *luaFiles) Read(path string) (name string, data []byte, err error) {
	tree := l.treeOf(path)
	file := tree.Find(path)
	if file == nil {
		return "", nil, fmt.Errorf("the game has no file %.128q", path)
	}
	return l.readLua(tree, file)
}

func (l *luaFiles) List(folder string) (paths []string) {
	for _, file := range l.treeOf(folder).Below(folder, "") {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return paths
}

// readLua reads each file once, however often it is included.
func (f *files) readLua(tree *vfs.Tree, file *vfs.File) (name string, data []byte, err error) {
	if data, read := f.luaTexts[file.Path]; read {
		return file.Name, data, nil
	}
	data, err = tree.Read(file, luadata.MaxFileBytes)
	if err != nil {
		err = vfs.Blame(file.Name, err)
		if _, fatal := errors.AsType[vfs.LimitError](err); fatal {
			f.fail("%w", err)
		}
		return "", nil, err
	}
	f.countText(file, len(data))
	f.luaTexts[file.Path] = data
	return file.Name, data, cmp.Or(f.err, f.ctx.Err())
}
