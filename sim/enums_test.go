package sim_test

import (
	"go/ast"
	"go/types"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A table that is keyed by an enum, such as its names or the declarations of the
// kinds of order, would hold a silent zero for a constant that it left out.
func TestEachEnumHasATableOfAllItsConstants(t *testing.T) {
	checked := 0
	for _, p := range loadTyped(t, "../order", ".") {
		for enum, constants := range enumsOf(p) {
			checked++
			best := fullestTable(p, enum)
			for _, c := range constants {
				if !best[c] {
					t.Errorf("%s: the table of %s has no entry for %s", p.Fset.Position(c.Pos()), enum, c.Name())
				}
			}
		}
	}
	if checked < 11 {
		t.Errorf("only %d enums were found", checked)
	}
}

// enumsOf lists the constants of each integer type that has EnumNames or Form.
func enumsOf(p *packages.Package) map[types.Type][]types.Object {
	enums := map[types.Type][]types.Object{}
	for _, name := range p.Types.Scope().Names() {
		c, ok := p.Types.Scope().Lookup(name).(*types.Const)
		if !ok {
			continue
		}
		methods := types.NewMethodSet(c.Type())
		if methods.Lookup(nil, "EnumNames") != nil || methods.Lookup(nil, "Form") != nil {
			enums[c.Type()] = append(enums[c.Type()], c)
		}
	}
	return enums
}

// fullestTable returns the keys of the literal that has the most keys of a type.
func fullestTable(p *packages.Package, enum types.Type) map[types.Object]bool {
	var best map[types.Object]bool
	for _, file := range p.Syntax {
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.CompositeLit)
			if !ok {
				continue
			}
			keys := map[types.Object]bool{}
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					name, _ := pair.Key.(*ast.Ident)
					if c, ok := p.TypesInfo.Uses[name].(*types.Const); ok && c.Type() == enum {
						keys[c] = true
					}
				}
			}
			if len(keys) > len(best) {
				best = keys
			}
		}
	}
	return best
}
