package source

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// within returns the path of a file from a folder, if it lies in that.
func within(folder, file string) (string, bool) {
	rest, found := strings.CutPrefix(file, folder+string(filepath.Separator))
	return rest, found && folder != ""
}

// leaveModuleCache takes the files of an overlay. The go command refuses any beneath the module cache. So this
// moves those into copies of their modules, and adds a go.mod or go.work that puts the copies in their place.
func (s *Source) leaveModuleCache(ctx context.Context, files map[string][]byte) (map[string][]byte, error) {
	moved := maps.Clone(files)
	copies := map[string]string{} // by module path
	for file, text := range files {
		if _, cached := within(s.target.GOMODCACHE, file); !cached {
			continue
		}
		m, path := s.moduleOf(ctx, file)
		if m == nil {
			continue
		}
		dir, err := s.copyOf(m)
		if err != nil {
			return nil, err
		}
		delete(moved, file)
		moved[filepath.Join(dir, path)], copies[m.Path] = text, dir
	}
	if len(copies) == 0 {
		return files, nil
	}
	settings, text, err := s.replacing(copies)
	moved[settings] = text
	return moved, err
}

// copyOf returns the folder of the copy of a cached module.
func (s *Source) copyOf(m *packages.Module) (dir string, err error) {
	s.graph.Lock()
	defer s.graph.Unlock()
	if dir, known := s.graph.copies[m.Dir]; known {
		return dir, nil
	}
	dir, err = os.MkdirTemp(s.work, "module")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(m.Dir))
	}
	if err != nil {
		return "", err
	}
	goMod, err := os.ReadFile(m.GoMod) // the cache has one even for a module that lacks it
	if err != nil {
		return "", err
	}
	if s.graph.copies == nil {
		s.graph.copies = map[string]string{}
	}
	s.graph.copies[m.Dir] = dir
	return dir, os.WriteFile(filepath.Join(dir, "go.mod"), goMod, 0o600)
}

// replacing returns the go.work, or else the go.mod, with some modules replaced by folders.
func (s *Source) replacing(folders map[string]string) (path string, text []byte, err error) {
	path = s.target.GOWORK
	if path == "" || path == "off" {
		path = s.target.GOMOD
	}
	text, err = os.ReadFile(path)
	if err != nil {
		return path, nil, err
	}
	var file interface {
		AddReplace(oldPath, oldVersion, newPath, newVersion string) error
		Cleanup()
	}
	var syntax *modfile.FileSyntax
	if path == s.target.GOMOD {
		mod, err := modfile.Parse(path, text, nil)
		if err != nil {
			return path, nil, err
		}
		file, syntax = mod, mod.Syntax
	} else {
		work, err := modfile.ParseWork(path, text, nil)
		if err != nil {
			return path, nil, err
		}
		file, syntax = work, work.Syntax
	}
	for module, folder := range folders {
		if err := file.AddReplace(module, "", folder, ""); err != nil {
			return path, nil, err
		}
	}
	file.Cleanup()
	return path, modfile.Format(syntax), nil
}
