package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// openRevision copies the revision that the source names, with what its build needs from outside the
// repository. It moves the source's folder into that copy.
func (s *Source) openRevision(ctx context.Context) error {
	c, err := checkOut(ctx, s.Name, s.work)
	if err != nil {
		return err
	}
	defer c.mirror.Close()
	s.enterPackage(func(dir string) bool { return isFolder(c.copyOf(dir)) })
	if err := c.mirror.MkdirAll(inMirror(s.dir), 0o700); err != nil { // the revision need not have the current folder
		return fmt.Errorf("the revision has no folder %q: %w", c.nameOf(s.dir), err)
	}
	m := modules{checkout: c, own: map[string]string{}}
	workFile, err := m.findWorkFile(ctx, s)
	if err != nil {
		return err
	}
	mainFile, setting := workFile, c.copyOf(workFile)
	if workFile == "" {
		mainFile, setting = c.findAbove(s.dir, "go.mod"), "off"
	}
	s.Env = slices.Concat(s.Env, []string{"GOWORK=" + setting})
	s.dir = c.copyOf(s.dir)
	if mainFile != "" {
		m.vendor = filepath.Join(filepath.Dir(mainFile), "vendor")
		err = m.supplyAll(ctx, mainFile)
	}
	if err == nil {
		err = s.findEngine(ctx)
	}
	if err == nil {
		err = m.supplyVendor(ctx, s)
	}
	if err == nil && c.gaps != nil { // compile the packages, to see whether they need what is missing
		_, err = s.goCommand(ctx, "list", "-buildvcs=false", "-export", "--", s.main)
	}
	return c.explain(err)
}

// explain adds what is missing from the copy to an error, if there is one.
func (c *checkout) explain(err error) error {
	const mostGaps = 3
	for i := 0; err != nil && i < min(len(c.gaps), mostGaps); i++ {
		err = errors.Join(err, c.gaps[i].err)
	}
	return err
}

// findAbove returns the nearest file of a name that the copy has in a folder or above it, or "".
func (c *checkout) findAbove(dir, name string) string {
	for ; isWithin(c.top, dir); dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, name); exists(c.copyOf(path)) {
			return path
		}
		if dir == c.top {
			break
		}
	}
	return ""
}

// modules completes a checkout with the folders that go.work and go.mod name. What git tracks comes from
// the revision, and anything else from disk. All its paths are those on disk.
type modules struct {
	*checkout
	vendor string            // the folder in which the go command looks for vendored packages
	own    map[string]string // the folders of the replacements that come from the revision, by module path
}

// findWorkFile returns the go.work of the build, or "".
func (m *modules) findWorkFile(ctx context.Context, s *Source) (string, error) {
	from := s.dir
	if !isFolder(from) { // only the revision has the package
		from = ""
	}
	onDisk, err := output(ctx, from, s.goEnv(), "go", "env", "GOWORK")
	if err != nil || onDisk == "off" {
		return "", err
	}
	isNamed := os.Getenv("GOWORK") != "" || slices.Contains(s.Env, "GOWORK="+onDisk)
	if own := m.findAbove(s.dir, "go.work"); own != "" && !isNamed {
		return own, nil
	}
	if onDisk == "" {
		return "", nil
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(onDisk))
	onDisk = filepath.Join(dir, filepath.Base(onDisk))
	switch {
	case err != nil || exists(m.copyOf(onDisk)):
		return onDisk, err
	case m.isTracked(ctx, onDisk): // it is newer than the revision
		return "", nil
	}
	return onDisk, errors.Join(m.graft(onDisk), m.graft(onDisk+".sum"))
}

// supplyAll supplies each folder that a go.work or go.mod names.
func (m *modules) supplyAll(ctx context.Context, file string) error {
	for _, sums := range []string{file + ".sum", filepath.Join(filepath.Dir(file), "go.sum")} {
		if _, err := m.mirror.Stat(inMirror(sums)); err != nil {
			_ = m.mirror.Remove(inMirror(sums)) // the go command would write through a link that leads out
		}
	}
	text, err := os.ReadFile(m.copyOf(file))
	if err != nil {
		return err
	}
	syntax, folders, err := parseFolders(file, text)
	if err != nil {
		return err
	}
	edited := false
	for _, f := range folders {
		dir := filepath.Join(filepath.Dir(file), f.path)
		if filepath.IsAbs(f.path) {
			dir, _ = filepath.EvalSymlinks(f.path)
			if !isWithin(m.top, dir) || f.module != "" && exists(m.copyOf(m.vendor)) { // it is as good as it is
				continue
			}
			f.line.Token[len(f.line.Token)-1], edited = modfile.AutoQuote(m.copyOf(dir)), true
		}
		if err := m.supply(ctx, dir, f.module); err != nil {
			return err
		}
	}
	if !edited {
		return nil
	}
	return m.mirror.WriteFile(inMirror(file), modfile.Format(syntax), 0o600)
}

// folder is a line of a go.work or go.mod that ends in a folder.
type folder struct {
	path   string
	module string // that it replaces; "" for a module of a workspace
	line   *modfile.Line
}

func parseFolders(name string, text []byte) (syntax *modfile.FileSyntax, folders []folder, err error) {
	var replacements []*modfile.Replace
	if filepath.Base(name) == "go.mod" {
		file, err := modfile.Parse(name, text, nil)
		if err != nil {
			return nil, nil, err
		}
		syntax, replacements = file.Syntax, file.Replace
	} else {
		file, err := modfile.ParseWork(name, text, nil)
		if err != nil {
			return nil, nil, err
		}
		syntax, replacements = file.Syntax, file.Replace
		for _, use := range file.Use {
			folders = append(folders, folder{use.Path, "", use.Syntax})
		}
	}
	for _, r := range replacements {
		if r.New.Version == "" {
			folders = append(folders, folder{r.New.Path, r.Old.Path, r.Syntax})
		}
	}
	return syntax, folders, nil
}

// supply gives the copy the module in a folder. The replacements of a workspace's module count too.
func (m *modules) supply(ctx context.Context, dir, replaced string) (err error) {
	goMod := filepath.Join(dir, "go.mod")
	if target, err := m.mirror.Readlink(inMirror(dir)); err == nil && !exists(m.copyOf(dir)) {
		dir = filepath.Join(filepath.Dir(dir), target)
	}
	isOwn := isWithin(m.top, dir)
	switch {
	case exists(m.copyOf(goMod)):
	case slices.ContainsFunc(m.gaps, func(g gap) bool { return isWithin(g.path, dir) }):
	case m.isTracked(ctx, goMod):
		m.gaps = append(m.gaps, gap{dir, fmt.Errorf("the revision has no module in %q", m.nameOf(dir))})
	case !exists(goMod):
		isOwn = false
		m.gaps = append(m.gaps, gap{dir, fmt.Errorf("the module %q is not in the revision, and is not on disk", dir)})
	default:
		isOwn = false
		err = m.graft(dir)
	}
	if isOwn && replaced != "" {
		m.own[replaced] = dir
	}
	if err == nil && replaced == "" && exists(m.copyOf(goMod)) {
		err = m.supplyAll(ctx, goMod)
	}
	return err
}

// graft adds a file or a folder to the copy as it is on disk, but keeps whatever the copy has there.
// A folder becomes a link. A file is copied, since the go command may write to it.
func (m *modules) graft(path string) error {
	info, err := m.mirror.Lstat(inMirror(path))
	switch {
	case !exists(path) || path == m.top || err == nil && !info.IsDir():
		return nil
	case err == nil:
		entries, err := os.ReadDir(path)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = m.graft(filepath.Join(path, entries[i].Name()))
		}
		return err
	case isFolder(path):
		return m.link(path, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	if err := m.mirror.MkdirAll(inMirror(filepath.Dir(path)), 0o700); err != nil {
		return err
	}
	return m.copyFile(path, path)
}

// link makes the copy of a path lead to a folder. Where links take a privilege, as on Windows, it copies that.
func (m *modules) link(target, path string) error {
	if err := m.mirror.MkdirAll(inMirror(filepath.Dir(path)), 0o700); err != nil {
		return err
	}
	if err := m.mirror.Symlink(target, inMirror(path)); err == nil || errors.Is(err, os.ErrExist) {
		return nil
	}
	return os.CopyFS(m.copyOf(path), os.DirFS(target))
}

// supplyVendor adds a vendor folder that git does not track. That was made for today's go.mod, so it is
// taken away again unless it fits the revision.
func (m *modules) supplyVendor(ctx context.Context, s *Source) error {
	if exists(m.copyOf(m.vendor)) || !isFolder(m.vendor) || m.isTracked(ctx, m.vendor) {
		return nil
	}
	for module, dir := range m.own { // the vendor folder has today's copy of these
		if path := filepath.Join(m.vendor, module); isWithin(m.vendor, path) {
			if err := m.link(m.copyOf(dir), path); err != nil {
				return err
			}
		}
	}
	if err := m.graft(m.vendor); err != nil {
		return err
	}
	if _, err := s.goCommand(ctx, "list", "-buildvcs=false", "-deps", "--", s.main); err == nil {
		return nil
	}
	unfit := errors.New("the folder vendor is not in git, and does not fit the revision")
	m.gaps = append(m.gaps, gap{m.vendor, unfit})
	return m.mirror.RemoveAll(inMirror(m.vendor))
}
