package source

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const ownModule = "github.com/kbot-replay/kbot-replay"

func (s *Source) has(dir string) bool {
	_, err := os.Stat(filepath.Join(s.root, dir))
	return err == nil
}

// findMain returns the import path of the package to build.
func (s *Source) findMain() (string, error) {
	if s.Package != "" {
		return s.Package, nil
	}
	if !s.has("replay/kbot") || !s.has("replay/scenario") {
		return "", errors.New("it is not the source of kbot-replay; for another game, name its engine with --package")
	}
	if s.has("replay/why/internal/engine") { // compiles faster than the whole command
		return path.Join(s.module, "replay/why/internal/engine"), nil
	}
	if s.has("replay/internal/protocol") { // release 66f3e87
		return path.Join(s.module, "cmd/kbot-replay"), nil
	}
	return "", errors.New("it has no engine that speaks protocol 2; name a later revision")
}

// roots returns packages from which all of the game's can be reached.
func (s *Source) roots() []string {
	if s.Package != "" {
		return []string{s.Package}
	}
	return []string{path.Join(s.module, "replay/scenario")}
}

// isPlumbing reports whether a package only records and carries a game, and is none of it.
func (s *Source) isPlumbing(importPath string) bool {
	if s.Package != "" && strings.HasPrefix(importPath+"/", ownModule+"/sim/state/") {
		return true
	}
	for _, module := range []string{ownModule, s.module} {
		within, ok := strings.CutPrefix(importPath+"/", module+"/replay/")
		if ok && (module == ownModule || s.Package == "") {
			return within != "kbot/" && !strings.HasPrefix(within, "scenario/internal/")
		}
	}
	return false
}
