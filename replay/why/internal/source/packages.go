package source

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	ownModule   = "github.com/kbot-replay/kbot-replay"
	smallEngine = "replay/why/internal/kbotengine" // compiles faster than the whole command
)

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
	if s.has(smallEngine) {
		return path.Join(s.module, smallEngine), nil
	}
	if s.has("replay/engine") || s.has("replay/internal/protocol") { // an older revision that speaks protocol 2
		return path.Join(s.module, "cmd/kbot-replay"), nil
	}
	return "", errors.New("it has no engine that speaks protocol 2; name a later revision")
}

// isTooling reports whether a package only records or serves a game, and so needs no probes. Under
// replay/, only the engine's adapter and the bots are a part of the game.
func (s *Source) isTooling(importPath string) bool {
	isOurs := func(folder string) bool { return strings.HasPrefix(importPath+"/", ownModule+"/"+folder+"/") }
	if s.Package != "" && (isOurs("sim/state") || isOurs("fixed/words")) || s.Package == "" && importPath == s.main {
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
