package luadata

import (
	"reflect"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// gopher-lua neither limits memory nor knows where a table was written. So before a file is
// compiled, calls to hooks are put round all that makes or fills a table, a string or a function.

// The hooks are local variables, whose names no file can spell.
const (
	madeHook  = "(made)"  // made(value, site) returns the value
	indexHook = "(index)" // index(key) returns the key of a table under construction
	storeHook = "(store)" // store(table, key, site) returns the table, and keeps the key
	keyHook   = "(key)"   // key() returns that key
)

var hookNames = []string{madeHook, indexHook, storeHook, keyHook}

const maxNesting = 500

// site is a table constructor or an assignment.
type site struct {
	tdf.Place
	lines map[string]int // of a constructor's keys, in lower case
}

func (s *Sandbox) newHooks() []lua.LValue {
	hooks := []lua.LGFunction{s.made, s.index, s.stored, s.key}
	values := make([]lua.LValue, len(hooks))
	for i, hook := range hooks {
		values[i] = s.state.NewFunction(hook)
	}
	return values
}

func (s *Sandbox) made(state *lua.LState) int {
	switch value := state.Get(1).(type) {
	case lua.LString:
		s.makeString(int64(len(value)))
	case *lua.LTable:
		site := s.sites[state.ToInt(2)]
		s.allocate(tableBytes + entryBytes*int64(len(site.lines)) + elementBytes*int64(value.Len()))
		s.origins[value] = &origin{site: site}
	default:
		s.allocate(functionBytes)
	}
	state.SetTop(1)
	return 1
}

func (s *Sandbox) index(state *lua.LState) int {
	s.store(0, state.Get(1))
	return 1
}

func (s *Sandbox) stored(state *lua.LState) int {
	s.lastKey = state.Get(2)
	if table, ok := state.Get(1).(*lua.LTable); ok {
		if table.RawGet(s.lastKey) == lua.LNil {
			s.store(table.Len(), s.lastKey)
			s.originOf(table).keys++
		}
		s.originOf(table).assign(s.lastKey, s.sites[state.ToInt(3)].Place)
	}
	state.SetTop(1)
	return 1
}

func (s *Sandbox) key(state *lua.LState) int {
	state.Push(s.lastKey)
	return 1
}

// rewriter puts the hooks into one file.
type rewriter struct {
	*Sandbox
	file      string
	line      int
	constants int64
}

// walk rewrites all below a node of the syntax tree, and then the node.
func (r *rewriter) walk(node reflect.Value, depth int) {
	switch node.Kind() {
	case reflect.Pointer:
		r.walk(node.Elem(), depth)
	case reflect.Slice:
		for i := range node.Len() {
			r.walk(node.Index(i), depth)
		}
		if block, ok := reflect.TypeAssert[[]ast.Stmt](node); ok {
			node.Set(reflect.ValueOf(countNamedFunctions(block)))
		}
	case reflect.Struct:
		for i := range node.NumField() {
			r.walk(node.Field(i), depth)
		}
	case reflect.Interface:
		if depth > maxNesting {
			r.throw(tdf.Place{File: r.file, Line: r.line}, "it nests more than "+strconv.Itoa(maxNesting)+" deep")
		}
		if inner, ok := reflect.TypeAssert[ast.PositionHolder](node); ok {
			r.line = max(inner.Line(), 1)
			r.walk(node.Elem(), depth+1)
			node.Set(reflect.ValueOf(r.rewrite(inner)))
		}
	}
}

func (r *rewriter) rewrite(node ast.PositionHolder) ast.PositionHolder {
	switch n := node.(type) {
	case *ast.StringExpr, *ast.IdentExpr:
		r.constants++
	case *ast.NumberExpr:
		r.constants++
		if digits := strings.TrimLeft(n.Value, "0"); digits != "" && strings.Trim(digits, "0123456789") == "" {
			n.Value = digits // gopher-lua would read 010 as octal
		}
	case *ast.StringConcatOpExpr:
		return call(madeHook, n.Line(), n)
	case *ast.FunctionExpr:
		return call(madeHook, n.Line(), n)
	case *ast.TableExpr:
		return call(madeHook, n.Line(), n, r.site(n.Line(), r.rewriteKeys(n)))
	case *ast.LocalAssignStmt:
		// Only a bare function can call itself by its local name.
		if function := hookedFunction(n); function != nil {
			n.Exprs[0] = function
		}
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			if entry, ok := target.(*ast.AttrGetExpr); ok {
				entry.Object = call(storeHook, n.Line(), entry.Object, entry.Key, r.site(n.Line(), nil))
				entry.Key = call(keyHook, n.Line())
			}
		}
	}
	return node
}

// hookedFunction returns the function that a statement gives a local name, if a hook is round it.
func hookedFunction(local *ast.LocalAssignStmt) *ast.FunctionExpr {
	if len(local.Names) != 1 || len(local.Exprs) != 1 {
		return nil
	}
	hooked, ok := local.Exprs[0].(*ast.FuncCallExpr)
	if !ok || len(hooked.Args) != 1 {
		return nil
	}
	function, _ := hooked.Args[0].(*ast.FunctionExpr)
	if name, ok := hooked.Func.(*ast.IdentExpr); ok && name.Value == madeHook {
		return function
	}
	return nil
}

// countNamedFunctions puts a hook after each statement that makes a function with no hook round it.
func countNamedFunctions(block []ast.Stmt) (counted []ast.Stmt) {
	for _, statement := range block {
		counted = append(counted, statement)
		_, named := statement.(*ast.FuncDefStmt)
		if local, ok := statement.(*ast.LocalAssignStmt); ok && len(local.Exprs) == 1 {
			_, named = local.Exprs[0].(*ast.FunctionExpr)
		}
		if named {
			counted = append(counted, &ast.FuncCallStmt{Expr: call(madeHook, statement.Line())})
		}
	}
	return counted
}

// rewriteKeys hooks those of a constructor's keys that may be large numbers. It returns the lines of its entries.
func (r *rewriter) rewriteKeys(table *ast.TableExpr) map[string]int {
	lines, position := map[string]int{}, 0
	for _, field := range table.Fields {
		switch key := field.Key.(type) {
		case nil:
			position++
			lines[strconv.Itoa(position)] = field.Value.Line()
			continue
		case *ast.StringExpr:
			lines[strings.ToLower(key.Value)] = field.Value.Line()
			continue
		case *ast.NumberExpr:
			lines[key.Value] = field.Value.Line()
			if n, err := strconv.Atoi(key.Value); err == nil && n <= len(table.Fields) {
				continue
			}
		}
		field.Key = call(indexHook, field.Value.Line(), field.Key)
	}
	return lines
}

func (r *rewriter) site(line int, lines map[string]int) ast.Expr {
	r.constants++
	r.sites = append(r.sites, site{tdf.Place{File: r.file, Line: line}, lines})
	return &ast.NumberExpr{Value: strconv.Itoa(len(r.sites) - 1)}
}

func call(hook string, line int, args ...ast.Expr) ast.Expr {
	name := &ast.IdentExpr{Value: hook}
	hooked := &ast.FuncCallExpr{Func: name, Args: args, AdjustRet: true}
	for _, node := range []ast.Expr{name, hooked} {
		node.SetLine(line)
		node.SetLastLine(line)
	}
	return hooked
}
