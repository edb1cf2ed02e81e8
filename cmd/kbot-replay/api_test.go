package main

import (
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A user cannot name an internal type, and go doc shows no fields for an alias.
func TestExportsHaveNoInternalTypeAndNoAlias(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the compiler; make test-all runs it")
	}
	t.Parallel()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "../../...")
	if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loaded %d packages, with the error %v", len(loaded), err)
	}
	for _, p := range loaded {
		if p.Name == "main" || strings.Contains(p.PkgPath, "/internal/") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			if typeName, ok := object.(*types.TypeName); ok && object.Exported() && typeName.IsAlias() {
				t.Errorf("%s.%s is an alias", p.Name, name)
			}
			for _, shown := range exportedParts(object) {
				if strings.Contains(shown.String(), "/internal/") {
					t.Errorf("%s.%s has an internal type in %s", p.Name, name, shown)
				}
			}
		}
	}
}

// exportedParts returns the types that go doc shows for an object.
func exportedParts(object types.Object) (parts []types.Type) {
	if !object.Exported() {
		return nil
	}
	named, isNamed := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !isNamed {
		return []types.Type{object.Type()}
	}
	for method := range named.Methods() {
		if method.Exported() {
			parts = append(parts, method.Type())
		}
	}
	fields, isStruct := named.Underlying().(*types.Struct)
	if !isStruct {
		return append(parts, named.Underlying())
	}
	for field := range fields.Fields() {
		if field.Exported() {
			parts = append(parts, field.Type())
		}
	}
	return parts
}
