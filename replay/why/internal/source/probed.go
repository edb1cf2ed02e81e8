package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// runtimeDir is where in the main module the overlay puts package probe.
const runtimeDir = "kbotprobe"

// Rewriter puts calls of package probe into some packages, which have their syntax and types. Runtime is the
// import path to use. It returns the patch of those packages.
type Rewriter func(list []*packages.Package, runtime string) (Patch, error)

// Rewrite compiles the engine with calls of package probe in the [Source.Typed] packages. If a package does
// not compile like that, it starts again without it.
func (s *Source) Rewrite(ctx context.Context, rewrite Rewriter) (Binary, error) {
	list, err := s.Typed(ctx)
	if err != nil {
		return Binary{}, err
	}
	runtime := path.Join(s.module, runtimeDir)
	for {
		patch, err := rewrite(list, runtime)
		if err != nil {
			return Binary{}, err
		}
		s.addRuntime(ctx, &patch, list, runtime)
		binary, err := s.Compile(ctx, patch)
		printed, _ := errors.AsType[compileError](err)
		fails := func(pkg *packages.Package) bool { return strings.Contains(string(printed), "# "+pkg.PkgPath+"\n") }
		rest := slices.DeleteFunc(slices.Clone(list), fails)
		if len(rest) == len(list) || len(rest) == 0 {
			return binary, err
		}
		list = rest
	}
}

// addRuntime adds package probe to a patch, and lets the patched packages call its generic functions.
func (s *Source) addRuntime(ctx context.Context, patch *Patch, list []*packages.Package, runtime string) {
	flags := map[string][]string{runtime: {"-lang=" + probe.Language}}
	maps.Copy(flags, patch.Flags)
	for _, pkg := range list {
		isPatched := func(file string) bool { return patch.Files[file] != nil }
		if lacksGenerics(pkg) && slices.ContainsFunc(pkg.GoFiles, isPatched) {
			flags[pkg.PkgPath] = slices.Concat(flags[pkg.PkgPath], []string{"-lang=" + withGenerics})
		}
	}
	patch.Flags = flags
	names, _ := fs.Glob(probe.Files, "*.go") // embedded files can always be read
	for _, name := range names {
		patch.Files[filepath.Join(s.root, runtimeDir, name)], _ = probe.Files.ReadFile(name)
	}
	patch.Files[filepath.Join(s.root, runtimeDir, "start.go")] = []byte("package probe\n\nfunc init() { Start() }\n")
	all, _ := s.Packages(ctx) // they are cached
	main := all[len(all)-1]
	patch.Files[filepath.Join(main.Dir, runtimeDir+".go")] = fmt.Appendf(nil, "package main\n\nimport _ %q\n", runtime)
}

// Probed is a build with probes.
type Probed struct {
	Program *program.Program
	Binary
}

// Probe compiles the engine with probes in every package of the game. That is fastest without optimisation.
func (s *Source) Probe(ctx context.Context, optimise bool) (p *Probed, err error) {
	p = &Probed{}
	p.Binary, err = s.Rewrite(ctx, func(list []*packages.Package, runtime string) (patch Patch, err error) {
		patch.Flags = map[string][]string{}
		for _, pkg := range list {
			if !optimise {
				patch.Flags[pkg.PkgPath] = []string{"-N", "-l", "-dwarf=false"}
			}
		}
		p.Program, patch.Files, err = program.Instrument(list, runtime)
		return patch, err
	})
	return p, err
}
