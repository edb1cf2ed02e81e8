// Package edits compares the sources of two builds, a and b, and gives b any part of a's code.
//
// It pairs declarations by name, and so does not see that one has moved. It gives a's code the names that b has,
// so a renaming is no edit either. Helpers, imports and unused variables are put right as each patch needs. None
// of this has to be exact, since only a run of the patched build proves anything.
package edits

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// Role is what b has done to a's code.
type Role int

// The roles.
const (
	Changed Role = iota
	Added
	Removed
	Moved
)

// Place is where an edit lies on one side. For code that the side lacks, it is where that would be.
type Place struct {
	File        string // its absolute path
	Line        int    // of the first difference
	First, Last int    // the lines of all of it
}

// Edit is a difference between the sources.
type Edit struct {
	Role Role
	A, B Place

	// Parts are smaller edits, which together may do what this one does.
	Parts []*Edit

	// Inner are edits of a new function or variable that b uses here. Together they may do what this one does.
	Inner []*Edit

	// Group is set if the edit is no more than its parts, and has no line of its own.
	Group bool

	splices []splice
}

// Leaves returns the edit itself, or for a group its parts.
func (e *Edit) Leaves() []*Edit {
	if e.Group {
		return e.Parts
	}
	return []*Edit{e}
}

// splice replaces a span of b with one of a. Either may be empty.
type splice struct {
	target, with span
	keyword      string // to put before the span of a
	order        int    // of its making, which is that of several insertions at one place
}

// Diff is the difference of two sources.
type Diff struct {
	// Edits has a group for each declaration that differs, and for each other file.
	Edits []*Edit

	files        [2][]*file
	helpers      [2][]*declaration // that only one side has, and that are kept or dropped as they are named
	targets      map[*file]*file   // the file of b that takes the declarations of one of a
	packageNames map[string]string // by import path
	made         int               // how many splices there are
}

// Compare takes the packages of each side, with the names of their files.
func Compare(a, b []*packages.Package) (*Diff, error) {
	d := &Diff{targets: map[*file]*file{}, packageNames: map[string]string{}}
	for _, pkg := range slices.Concat(a, b) {
		d.packageNames[pkg.PkgPath] = pkg.Name
	}
	for _, pair := range pairPackages(a, b) {
		if err := d.readPackage(pair); err != nil {
			return nil, err
		}
	}
	d.compareDeclarations()
	return d, nil
}

// pairPackages pairs them by import path, without those that both read from the same files. For one that only a
// has, it makes up an empty one in b's module.
func pairPackages(a, b []*packages.Package) (pairs [][2]*packages.Package) {
	for _, own := range a {
		same := slices.IndexFunc(b, func(p *packages.Package) bool { return p.PkgPath == own.PkgPath })
		sibling := slices.IndexFunc(b, func(p *packages.Package) bool {
			return p.Module != nil && own.Module != nil && p.Module.Path == own.Module.Path
		})
		switch {
		case own.Module == nil:
		case own.Name == "main":
			pairs = append(pairs, [2]*packages.Package{own, b[len(b)-1]})
		case same >= 0:
			pairs = append(pairs, [2]*packages.Package{own, b[same]})
		case sibling >= 0:
			dir := program.ModuleDir(b[sibling]) + strings.TrimPrefix(own.Dir, program.ModuleDir(own))
			pairs = append(pairs, [2]*packages.Package{own, {PkgPath: own.PkgPath, Name: own.Name, Dir: dir}})
		}
	}
	isShared := func(pair [2]*packages.Package) bool { return slices.Equal(pair[0].GoFiles, pair[1].GoFiles) }
	return slices.DeleteFunc(pairs, isShared)
}

// readPackage parses the Go files of a package that differ, and compares its embedded files.
func (d *Diff) readPackage(pair [2]*packages.Package) error {
	var texts [2]map[string][]byte
	for side, pkg := range pair {
		texts[side] = map[string][]byte{}
		for _, path := range slices.Concat(pkg.GoFiles, pkg.EmbedFiles, pkg.OtherFiles) {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			texts[side][strings.TrimPrefix(path, pkg.Dir)] = text
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(texts[0])), maps.Keys(texts[1]))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		a := &file{path: pair[0].Dir + name, text: texts[0][name], scope: pair[1].PkgPath}
		b := &file{path: pair[1].Dir + name, text: texts[1][name], scope: pair[1].PkgPath}
		switch {
		case bytes.Equal(a.text, b.text):
		case slices.Contains(pair[0].GoFiles, a.path) || slices.Contains(pair[1].GoFiles, b.path):
			if err := d.addGoFiles(a, b); err != nil {
				return err
			}
		case a.text != nil && b.text != nil:
			d.compareLines(a, b)
		}
	}
	return nil
}

// addGoFiles takes the two versions of a file. One that a side lacks is made an empty one.
func (d *Diff) addGoFiles(a, b *file) error {
	if b.text == nil { // b may have a file of that name for another platform
		b.path = filepath.Join(filepath.Dir(b.path), "kbot_"+strings.ReplaceAll(filepath.Base(b.path), "_", "-"))
	}
	for side, f := range []*file{a, b} {
		if f.text == nil {
			f.text = []byte("package " + d.packageNames[f.scope] + "\n")
		}
		f.packageNames = d.packageNames
		if err := f.parse(); err != nil {
			return err
		}
		d.files[side] = append(d.files[side], f)
	}
	d.targets[a] = b
	d.compareImports(a, b)
	return nil
}

// compareLines compares a file of data. Where as many lines stand in the place of others, each is an edit.
func (d *Diff) compareLines(a, b *file) {
	var parts []*Edit
	shift := 0
	for _, hunk := range udiff.Lines(string(b.text), string(a.text)) {
		own, other := span{b, hunk.Start, hunk.End}, span{a, hunk.Start + shift, hunk.Start + shift + len(hunk.New)}
		shift += len(hunk.New) - (hunk.End - hunk.Start)
		ownLines, otherLines := own.lines(), other.lines()
		if len(ownLines) != len(otherLines) {
			ownLines, otherLines = []span{own}, []span{other}
		}
		for i := range ownLines {
			parts = append(parts, d.replace(otherLines[i], ownLines[i]))
		}
	}
	d.addGroup(parts)
}

// compareImports finds the names that stand for another package on each side.
func (d *Diff) compareImports(a, b *file) {
	for _, own := range b.syntax.Imports {
		for _, other := range a.syntax.Imports {
			if name := b.nameOf(own); name != "_" && name == a.nameOf(other) && own.Path.Value != other.Path.Value {
				d.addGroup([]*Edit{d.replace(a.spanOf(other), b.spanOf(own))})
			}
		}
	}
}

func (d *Diff) addGroup(parts []*Edit) {
	if len(parts) > 0 {
		group := join(parts...)
		group.Parts, group.Group = parts, true
		d.Edits = append(d.Edits, group)
	}
}

// join returns one edit that does what several do. It has the line of the first.
func join(parts ...*Edit) *Edit {
	e := &Edit{Role: parts[0].Role, A: parts[0].A, B: parts[0].B}
	for _, part := range parts {
		e.splices = append(e.splices, part.splices...)
		e.B.First, e.B.Last = min(e.B.First, part.B.First), max(e.B.Last, part.B.Last)
	}
	return e
}

// replace returns the edit that puts a span of a in the place of one of b.
func (d *Diff) replace(a, b span) *Edit {
	d.made++
	e := &Edit{A: a.place(b), B: b.place(a), splices: []splice{{target: b, with: a, order: d.made}}}
	switch {
	case a.from == a.to:
		e.Role = Added
	case b.from == b.to:
		e.Role = Removed
	}
	return e
}
