package switches

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// mathWrappers gives the function of package probe that wraps one of package math, by its type.
var mathWrappers = map[[2]int]string{{1, 1}: "Unary", {2, 1}: "Binary", {1, 2}: "Sincos"}

// exact lists the functions of package math whose results IEEE 754 settles.
var exact = strings.Fields(
	"Abs Ceil Copysign Dim Floor Max Min Mod Modf Nextafter Remainder Round RoundToEven Sqrt Trunc")

// FloatOperations puts a switch at each operation on floats whose result depends on the platform: a function of
// package math, or a conversion to an integer. It gives the result that the other platform has.
func FloatOperations(f *file) {
	is := func(e ast.Expr, info types.BasicInfo) bool { return f.basic(e).Info()&info != 0 }
	f.walk(func(node ast.Node) (leave func()) {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			return f.mathFunction(n)
		case *ast.CallExpr:
			if f.isConversion(n) && is(n, types.IsInteger) && is(n.Args[0], types.IsFloat) {
				key := f.add(Conversion, n.Pos(), "")
				f.replace(n.Pos(), n.Lparen+1, "%s.Convert[%s](%q, ", runtimeName, f.source(n.Fun), key)
			}
		}
		return nil
	})
}

// isConversion reports whether a call converts a value that is not constant.
func (f *file) isConversion(call *ast.CallExpr) bool {
	return f.Types[call.Fun].IsType() && f.Types[call].Value == nil
}

func (f *file) mathFunction(e *ast.SelectorExpr) (leave func()) {
	_, function := f.function(e)
	if function == nil || function.Pkg().Path() != "math" || slices.Contains(exact, function.Name()) {
		return nil
	}
	parameters, results := function.Signature().Params(), function.Signature().Results()
	for _, v := range slices.AppendSeq(slices.Collect(parameters.Variables()), results.Variables()) {
		if v.Type() != types.Typ[types.Float64] {
			return nil
		}
	}
	wrapper, known := mathWrappers[[2]int{parameters.Len(), results.Len()}]
	if !known {
		return nil
	}
	return f.wrap(e, wrapper, f.add(Math, e.Pos(), function.FullName()), "")
}

// IntSizes puts a switch at each result of type int or uint that may not fit into 32 bits. It cuts it to those.
func IntSizes(f *file) {
	growing := []token.Token{token.ADD, token.SUB, token.MUL, token.SHL}
	updates := []token.Token{token.ADD_ASSIGN, token.SUB_ASSIGN, token.MUL_ASSIGN, token.SHL_ASSIGN}
	f.walk(func(node ast.Node) (leave func()) {
		switch n := node.(type) {
		case *ast.BinaryExpr:
			if slices.Contains(growing, n.Op) && f.isWord(n) && !f.isShiftedConstant(n) {
				return f.wrap(n, "Narrow", f.add(IntSize, n.OpPos, ""), "")
			}
		case *ast.CallExpr:
			if f.isConversion(n) && f.isWord(n) {
				return f.wrap(n, "Narrow", f.add(IntSize, n.Pos(), ""), "")
			}
		case *ast.AssignStmt:
			if slices.Contains(updates, n.Tok) && f.isWord(n.Lhs[0]) && f.isRepeatable(n.Lhs[0]) {
				target, operator := f.source(n.Lhs[0]), strings.TrimSuffix(n.Tok.String(), "=")
				key := f.add(IntSize, n.Pos(), "")
				f.replace(n.TokPos, n.Rhs[0].Pos(), "= %s.Narrow(%q, %s %s (", runtimeName, key, target, operator)
				return func() { f.insert(n.End(), "))") }
			}
		}
		return nil
	})
}

// isWord reports whether an expression is an int or a uint, and is not constant.
func (f *file) isWord(e ast.Expr) bool {
	return f.Types[e].Value == nil && (f.basic(e).Kind() == types.Int || f.basic(e).Kind() == types.Uint)
}

// isShiftedConstant reports whether an expression is like 1<<n, with a type other than int. It has that type
// from its context, and would lose it as an argument.
func (f *file) isShiftedConstant(e *ast.BinaryExpr) bool {
	for part := range ast.Preorder(e) {
		if shift, ok := part.(*ast.BinaryExpr); ok && shift.Op == token.SHL && f.Types[shift.X].Value != nil {
			return f.TypeOf(e) != types.Typ[types.Int]
		}
	}
	return false
}
