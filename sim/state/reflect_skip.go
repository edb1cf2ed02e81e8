package state

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// skips decides what is left out of a game's state, and keeps a list of that.
type skips struct {
	entries []string // of [ReflectOptions.Skip]
	leftOut []string // each entry that has matched, and each field or type that is left out without one
}

func newSkips(entries []string) *skips { return &skips{entries: slices.Clone(entries)} }

// handlePackages are the packages whose structs and interfaces stand for something outside the match.
var handlePackages = []string{
	"context", "database/sql", "hash/maphash", "log", "log/slog", "net", "net/http", "os", "os/exec", "reflect",
	"regexp", "runtime", "sync", "syscall", "testing", "weak",
}

// isHandle reports whether the values of a type cannot be expected to be equal in two processes.
func isHandle(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Uintptr: // a game's own type may be a mere number
		return t.PkgPath() == "" || t.Name() == "Handle" || slices.Contains(handlePackages, t.PkgPath())
	case reflect.Struct, reflect.Interface:
		if standInFor(t).Type != nil || t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") {
			return false
		}
		return slices.Contains(handlePackages, t.PkgPath()) || strings.HasPrefix(t.Name(), "_Ctype_struct") ||
			t.PkgPath() == "time" && t.Name() != "Time"
	}
	return false
}

// lowestAddress stands for every value of a uintptr from there up, since those may be addresses.
const lowestAddress = 1 << 16

// leavesOutField reports whether a field of a struct is left out.
func (s *skips) leavesOutField(holder reflect.Type, f reflect.StructField) bool {
	for _, name := range typeNames(holder) {
		if entry := strings.TrimPrefix(name+"."+f.Name, "."); slices.Contains(s.entries, entry) {
			return s.note(entry)
		}
	}
	name := fieldName(holder, f.Name)
	if f.Tag.Get("state") == "-" {
		return s.note(name)
	}
	return s.leavesOut(f.Type, name)
}

// leavesOut reports whether a type is left out, or is only a pointer to or a list of one that is. Unless that is
// because of an entry, it is listed under the given name.
func (s *skips) leavesOut(t reflect.Type, name string) bool {
	for seen := []reflect.Type(nil); !slices.Contains(seen, t); t = t.Elem() { // a named type can hold itself
		seen = append(seen, t)
		i := slices.IndexFunc(s.entries, func(entry string) bool { return namesType(entry, t) })
		switch {
		case i >= 0:
			return s.note(s.entries[i])
		case isHandle(t):
			return s.note(name)
		case t.Kind() == reflect.Uintptr:
			s.note(fmt.Sprintf("%s from %d up", name, lowestAddress))
			return false
		case !hasElement(t):
			return false
		}
	}
	return false
}

// note adds a name to the list of what is left out, and returns true.
func (s *skips) note(name string) bool {
	if !slices.Contains(s.leftOut, name) {
		s.leftOut = append(s.leftOut, name)
	}
	return true
}

// namesType reports whether an entry names a type or its package. A package does not take in its interfaces,
// since those may hold anything.
func namesType(entry string, t reflect.Type) bool {
	if t.PkgPath() == "" {
		return false
	}
	above, isTree := strings.CutSuffix(entry, "/...")
	inPackage := entry == t.PkgPath() || entry == packageName(t) ||
		isTree && strings.HasPrefix(t.PkgPath()+"/", above+"/")
	return inPackage && t.Kind() != reflect.Interface || slices.Contains(typeNames(t), entry)
}

func packageName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), ".")
	return name
}

// typeNames returns the ways to write a type in an entry, the shortest first.
func typeNames(t reflect.Type) []string {
	name, _, _ := strings.Cut(t.Name(), "[")
	if name == "" {
		return []string{""}
	}
	return []string{name, t.Name(), packageName(t) + "." + name, t.PkgPath() + "." + name}
}

// fieldName returns a name such as Unit.sprite.
func fieldName(holder reflect.Type, field string) string {
	return strings.TrimPrefix(typeNames(holder)[0]+"."+field, ".")
}

// unused returns the entries that have matched nothing.
func (s *skips) unused() []string {
	isUsed := func(entry string) bool { return slices.Contains(s.leftOut, entry) }
	return slices.DeleteFunc(slices.Clone(s.entries), isUsed)
}

// forSchema lists what is left out, with the entries that may yet match something behind an interface.
func (s *skips) forSchema() []string { return slices.Concat(s.leftOut, s.unused()) }

// check returns an error for each entry that can match nothing. If an interface can be reached, that is certain
// only for a field that a known struct lacks.
func (s *skips) check(root reflect.Type) (err error) {
	unused := s.unused()
	if len(unused) == 0 {
		return nil
	}
	types := reachableTypes(root)
	isOpen := slices.ContainsFunc(types, func(t reflect.Type) bool { return t.Kind() == reflect.Interface })
	names := skippableNames(types)
	for _, entry := range unused {
		holder := entry[:max(strings.LastIndexByte(entry, '.'), 0)]
		isHolder := func(t reflect.Type) bool { return holder != "" && slices.Contains(typeNames(t), holder) }
		isNamed := func(t reflect.Type) bool { return namesType(entry, t) }
		canMatch := slices.Contains(names, entry) || slices.ContainsFunc(types, isNamed) ||
			isOpen && !slices.ContainsFunc(types, isHolder)
		if !canMatch {
			unknown := fmt.Errorf("there is no field, type or package %s to skip%s", entry, words.Suggest(entry, names))
			err = errors.Join(err, unknown)
		}
	}
	return err
}

// reachableTypes returns a type and all those that it leads to, whether or not they are left out.
func reachableTypes(root reflect.Type) []reflect.Type {
	types, seen := []reflect.Type{root}, map[reflect.Type]bool{root: true}
	add := func(t reflect.Type) {
		if !seen[t] {
			seen[t] = true
			types = append(types, t)
		}
	}
	for i := 0; i < len(types); i++ {
		switch t := types[i]; {
		case hasElement(t):
			add(t.Elem())
		case t.Kind() == reflect.Struct && !isHandle(t):
			for f := range t.Fields() {
				add(f.Type)
			}
		}
	}
	return types
}

// skippableNames returns the entries that name the structs among some types, or their fields.
func skippableNames(types []reflect.Type) (names []string) {
	for _, t := range types {
		if t.Kind() != reflect.Struct {
			continue
		}
		for _, name := range typeNames(t) {
			names = append(names, name)
			for f := range t.Fields() {
				names = append(names, strings.TrimPrefix(name+"."+f.Name, "."))
			}
		}
	}
	return names
}

// leftOutMark starts a string of a state that names something left out behind an interface.
const leftOutMark = "\x00left out: "

// Skipped lists what was left out of a state: what its schema lists, and what has since been met behind an interface.
func (s Snapshot) Skipped() []string {
	skipped := slices.Clone(s.Schema[0].Skipped)
	for _, text := range stringsOf(s) {
		if name, ok := strings.CutPrefix(text, leftOutMark); ok && !slices.Contains(skipped, name) {
			skipped = append(skipped, name)
		}
	}
	return skipped
}
