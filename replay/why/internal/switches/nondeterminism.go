package switches

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// Nondeterminism puts a switch at each place that may give another result in another run.
func Nondeterminism(f *file) {
	f.walk(func(node ast.Node) (leave func()) {
		switch n := node.(type) {
		case *ast.RangeStmt:
			return f.rangeStatement(n)
		case *ast.GoStmt:
			return f.started(n)
		case *ast.ExprStmt:
			if call, ok := n.X.(*ast.CallExpr); ok && f.startsGoroutine(call) {
				return f.started(n)
			}
		case *ast.SelectStmt:
			f.selectStatement(n)
		case *ast.CallExpr:
			f.mapsCall(n)
			f.poolCall(n)
		case *ast.SelectorExpr:
			return f.selector(n)
		}
		return nil
	})
}

// rangeStatement turns a loop over a map into one with three clauses. Its variables are shared between
// iterations, or not, just as before.
func (f *file) rangeStatement(s *ast.RangeStmt) (leave func()) {
	if !isMap(f.TypeOf(s.X)) || s.Key == nil {
		return nil
	}
	const cursor = runtimeName + "Cursor"
	names, pointers, assignments := []string{cursor, "_", "_"}, []string{"nil", "nil"}, ""
	for i, target := range []ast.Expr{s.Key, s.Value} {
		switch {
		case target == nil || f.source(target) == "_":
		case s.Tok == token.DEFINE:
			names[i+1], pointers[i] = f.source(target), "&"+f.source(target)
		default:
			assignments += fmt.Sprintf(" %s = %s.%s;", f.source(target), cursor, []string{"Key", "Value"}[i])
		}
	}
	key := f.add(MapOrder, s.Pos(), "")
	f.replace(s.Key.Pos(), s.X.Pos(), "%s := %s.Range(%q, ", strings.Join(names, ", "), runtimeName, key)
	return func() {
		f.insert(s.X.End(), "); %s.Next(%s); ", cursor, strings.Join(pointers, ", "))
		f.replace(s.Body.Lbrace, s.Body.Lbrace+1, "{%s", assignments)
	}
}

// isMap reports whether a type is a map, or a type parameter such as M in [M ~map[K]V].
func isMap(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Interface:
		return t.NumEmbeddeds() == 1 && isMap(t.EmbeddedType(0))
	case *types.Union:
		return t.Len() == 1 && isMap(t.Term(0).Type())
	case *types.Map:
		return true
	}
	return false
}

// mapFunctions gives the function of package probe that stands for one that lists a map.
var mapFunctions = map[string]string{
	"maps.All": "All", "maps.Keys": "Keys", "maps.Values": "Values",
	"golang.org/x/exp/maps.Keys": "KeyList", "golang.org/x/exp/maps.Values": "ValueList",
}

func (f *file) mapsCall(call *ast.CallExpr) {
	selector, function := f.function(call.Fun)
	if function == nil || mapFunctions[function.FullName()] == "" {
		return
	}
	key := f.add(MapOrder, call.Pos(), "")
	f.replace(call.Pos(), call.Lparen+1, "%s.%s(%q, ", runtimeName, mapFunctions[function.FullName()], key)
	f.appendLine("var _ = %s[map[int]int]", f.source(selector)) // so that the import is still used
}

// startsGoroutine reports whether a call is of a method such as Go of sync.WaitGroup or errgroup.Group.
func (f *file) startsGoroutine(call *ast.CallExpr) bool {
	_, function := f.function(call.Fun)
	return function != nil && function.Name() == "Go" && strings.Contains(function.Pkg().Path(), "sync")
}

func (f *file) started(s ast.Stmt) (leave func()) {
	key := f.add(Goroutine, s.Pos(), "")
	return func() { f.insert(s.End(), "; %s.Started(%q)", runtimeName, key) }
}

// selectStatement wraps the channels that a select receives from, if they are variables or fields.
func (f *file) selectStatement(s *ast.SelectStmt) {
	var channels []ast.Expr
	var all []string
	for _, clause := range s.Body.List {
		var received ast.Expr
		switch c := clause.(*ast.CommClause).Comm.(type) {
		case *ast.ExprStmt:
			received = c.X
		case *ast.AssignStmt:
			received = c.Rhs[0]
		}
		if receive, ok := received.(*ast.UnaryExpr); ok && f.isRepeatable(receive.X) {
			channels, all = append(channels, receive.X), append(all, f.source(receive.X))
		}
	}
	for i := 0; len(channels) > 1 && i < len(channels); i++ {
		further := fmt.Sprintf(", %d, %s", i, strings.Join(all, ", "))
		f.wrap(channels[i], "Receive", f.add(Select, s.Pos(), ""), further)()
	}
}

func (f *file) poolCall(call *ast.CallExpr) {
	selector, function := f.function(call.Fun)
	if function == nil || function.FullName() != "(*sync.Pool).Get" {
		return
	}
	address, known := map[string]string{"sync.Pool": "&", "*sync.Pool": ""}[f.TypeOf(selector.X).String()]
	if known {
		f.insert(call.Pos(), "%s.Get(%q, %s", runtimeName, f.add(Pool, call.Pos(), ""), address)
		f.replace(selector.X.End(), call.Rparen, "")
	}
}

// selector wraps a function of the clock, of the global source of random numbers, or of a sync.Map.
func (f *file) selector(e *ast.SelectorExpr) (leave func()) {
	_, function := f.function(e)
	if function == nil {
		return nil
	}
	switch name := function.FullName(); name {
	case "time.Now", "time.Since":
		return f.wrap(e, function.Name(), f.add(Clock, e.Pos(), ""), "")
	case "(*sync.Map).Range":
		if f.Selections[e].Kind() == types.MethodVal {
			return f.wrap(e, "SyncRange", f.add(MapOrder, e.Pos(), ""), "")
		}
	case "math/rand." + function.Name():
		return f.random(e, function, "Generator")
	case "math/rand/v2." + function.Name():
		return f.random(e, function, "GeneratorV2")
	}
	return nil
}

func (f *file) random(e ast.Expr, function *types.Func, generator string) (leave func()) {
	generatorType := types.NewPointer(function.Pkg().Scope().Lookup("Rand").Type())
	if types.NewMethodSet(generatorType).Lookup(nil, function.Name()) == nil || function.Name() == "Seed" {
		return nil
	}
	key := f.add(Random, e.Pos(), "")
	return f.wrap(e, "Random", key, fmt.Sprintf(", %s.%s(%q).%s", runtimeName, generator, key, function.Name()))
}
