package luadata

import (
	"bytes"
	"errors"
	"reflect"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// loadFile returns a file as a function with the given globals, and the file's name.
func (s *Sandbox) loadFile(path string, scope *lua.LTable) (*lua.LFunction, string) {
	name, source := s.readFile(path)
	if s.chunks[name] == nil {
		s.chunks[name] = s.compile(name, source)
	}
	return s.instantiate(s.chunks[name], scope), name
}

func (s *Sandbox) readFile(path string) (name string, data []byte) {
	const stepsPerFile = 2000
	name, data, err := s.files.Read(path)
	if err != nil {
		s.state.RaiseError("%v", err)
	}
	s.reading = tdf.Place{File: name, Line: 1}
	s.work(stepsPerFile + int64(len(data))/elementBytes)
	s.check(s.state)
	return name, data
}

func (s *Sandbox) instantiate(chunk *lua.FunctionProto, scope *lua.LTable) *lua.LFunction {
	state := s.state
	state.Push(state.NewFunctionFromProto(chunk))
	for _, hook := range s.hooks {
		state.Push(hook)
	}
	state.Call(len(s.hooks), 1)
	defer state.Pop(1)
	function := state.ToFunction(-1)
	function.Env = scope
	return function
}

// compile returns a function that takes the hooks, and returns the source as a function.
func (s *Sandbox) compile(name string, source []byte) *lua.FunctionProto {
	const stepsPerByte, bytesPerByte, pairsPerStep = 2, 4, 32
	s.work(stepsPerByte * int64(len(source)))
	s.allocate(bytesPerByte * int64(len(source)))
	s.check(s.state)
	text := transform.NewReader(bytes.NewReader(source), unicode.BOMOverride(transform.Nop))
	statements, err := parse.Parse(text, name)
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		line := syntax.Pos.Line
		if line == parse.EOF {
			line, syntax.Token = 1+bytes.Count(source, []byte("\n")), "the end"
		}
		s.throw(tdf.Place{File: name, Line: line}, syntax.Message+" near "+strconv.Quote(syntax.Token))
	} else if err != nil {
		s.throw(tdf.Place{File: name, Line: 1}, err.Error())
	}
	body := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: statements}
	r := rewriter{Sandbox: s, file: name}
	r.walk(reflect.ValueOf(body), 0)
	s.work(r.constants * r.constants / pairsPerStep) // the compiler compares each constant with all before it
	s.check(s.state)
	chunk, err := lua.Compile([]ast.Stmt{
		&ast.LocalAssignStmt{Names: hookNames, Exprs: []ast.Expr{&ast.Comma3Expr{}}},
		&ast.ReturnStmt{Exprs: []ast.Expr{body}},
	}, name)
	if failed, ok := errors.AsType[*lua.CompileError](err); ok {
		s.throw(tdf.Place{File: name, Line: failed.Line}, failed.Message)
	}
	dropArg(chunk)
	return chunk
}

func (s *Sandbox) throw(at tdf.Place, message string) {
	s.state.Error(lua.LString(at.File+":"+strconv.Itoa(at.Line)+": "+message), 0)
}

// dropArg turns off Lua 5.0's table of a function's arguments, which no hook would count.
func dropArg(function *lua.FunctionProto) {
	function.IsVarArg &^= lua.VarArgNeedsArg
	for _, inner := range function.FunctionPrototypes {
		dropArg(inner)
	}
}
