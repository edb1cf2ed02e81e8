package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// Mode is mode a build is probed.
type Mode int

// Each mode is less likely to change a result than the one before.
const (
	Quick     Mode = iota // every probe, without optimisation, which compiles fastest
	Optimised             // every probe
	Light                 // see [program.Options]
)

// runtimeDir is where in the main module the overlay puts package probe.
const runtimeDir = "kbotprobe"

// Probed is a build with probes.
type Probed struct {
	Program *program.Program
	Command []string
}

// Probe compiles the engine with probes in every package of the game. That is each package
// which the engine imports from its own module, or from one that a folder replaces.
func (s *Source) Probe(ctx context.Context, mode Mode) (*Probed, error) {
	list, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	options := program.Options{Runtime: path.Join(s.module, runtimeDir), Light: mode == Light}
	p, files, err := program.Instrument(list, options)
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(probe.Files, "*.go") // embedded files can always be read
	for _, name := range names {
		files[filepath.Join(s.root, runtimeDir, name)], _ = probe.Files.ReadFile(name)
	}
	files[filepath.Join(s.root, runtimeDir, "start.go")] = []byte("package probe\n\nfunc init() { Start() }\n")
	var flags []string
	for _, pkg := range list {
		if mode == Quick {
			flags = append(flags, "-gcflags="+pkg.PkgPath+"=-N -l -dwarf=false")
		}
	}
	command, err := s.compile(ctx, files, flags...)
	return &Probed{p, command}, err
}

// load parses and type-checks the packages to probe.
func (s *Source) load(ctx context.Context) ([]*packages.Package, error) {
	config := &packages.Config{
		Context: ctx,
		Dir:     s.dir,
		Env:     slices.Concat(os.Environ(), s.goEnv(), []string{"GOPACKAGESDRIVER=off"}),
		Mode:    packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}
	roots, err := packages.Load(config, s.roots()...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for pkg := range packages.Postorder(roots) {
		m := pkg.Module
		if m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "") && !s.isTooling(pkg.PkgPath) {
			paths = append(paths, pkg.PkgPath)
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("it has no package to probe")
	}
	config.Mode = packages.LoadSyntax | packages.NeedModule
	list, err := packages.Load(config, paths...)
	for _, pkg := range list {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
	}
	return list, err
}
