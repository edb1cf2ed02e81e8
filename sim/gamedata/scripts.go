package gamedata

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// script returns a valid COB file, or nil.
func (f *files) script(name string, user tdf.Place) (code []byte, lines []defs.ScriptLine) {
	file := f.asset("scripts", name, ".cob", ".bos")
	switch {
	case f.hasLuaScript(name): // the game has one warning for them all
		return nil, nil
	case file == nil:
		f.Warn(user, "found neither scripts/%.128s.cob nor its .bos; the unit has no script", name)
		return nil, nil
	case path.Ext(file.Path) == ".bos":
		return f.compileScript(file)
	}
	code, ok := f.read(file, cob.MaxFileSize)
	if !ok || f.blank(file, code, "has no script") {
		return nil, nil
	}
	if _, err := cob.Parse(code); err != nil {
		f.damaged(file, err)
		return nil, nil
	}
	return code, nil
}

// hasLuaScript reports whether a script is in Lua. Spring takes NAME.lua where NAME.cob is missing.
func (f *files) hasLuaScript(name string) bool {
	return path.Ext(name) == ".lua" ||
		f.Find("scripts/"+name+".lua") != nil && f.asset("scripts", name, ".cob", ".bos") == nil
}

// findLines gives each COB file the lines of the source that lies beside it, if that
// compiles to the same code. The game does not need those sources. So nothing in them is a
// problem, and they are read last, with what is left of the limits.
func (f *files) findLines(scripts []*defs.Script) {
	for _, s := range scripts {
		source := f.Find("scripts/" + s.Name + ".bos")
		if s.Lines != nil || source == nil {
			continue
		}
		compiled, lines, _, err := f.compile(source)
		if errors.Is(err, bos.ErrTooLong) || f.tokens > maxGameTokens || f.stopped() {
			return
		}
		shipped, _ := cob.Parse(s.Code) // it is valid
		if err == nil && slices.Equal(compiled.Code, shipped.Code) {
			s.Lines = lines
		}
	}
}

func (f *files) compile(file *vfs.File) (*cob.File, []defs.ScriptLine, []bos.Diagnostic, error) {
	var lines []defs.ScriptLine
	options := bos.Options{Include: []string{"scripts"}, Tokens: &f.tokens, Line: func(pc int, file string, line int) {
		if len(lines) > 0 && lines[len(lines)-1].PC == pc { // that line has given no code
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, defs.ScriptLine{PC: pc, File: file, Line: line})
	}}
	compiled, remarks, err := bos.Compile(f.Limited(maxTextBytes), file.Path, options)
	return compiled, lines, remarks, err
}

func (f *files) compileScript(file *vfs.File) ([]byte, []defs.ScriptLine) {
	compiled, lines, remarks, err := f.compile(file)
	for _, d := range remarks {
		f.diagnostic(d, false)
	}
	if errors.Is(err, bos.ErrTooLong) {
		f.fail("%s: %w", file.Name, err)
	} else if f.tokens > maxGameTokens {
		f.fail("%s: the game's BOS sources, with their includes and macros, have more than %d tokens in all, "+
			"which is the limit; ship them as .cob files", file.Name, maxGameTokens)
	} else if d, ok := errors.AsType[bos.Diagnostic](err); ok {
		f.diagnostic(d, true)
	} else if err != nil {
		f.damaged(file, err)
	} else {
		return compiled.Encode(), lines
	}
	return nil, nil
}

func (f *files) diagnostic(d bos.Diagnostic, fatal bool) {
	if file := f.Find(d.File); file != nil {
		d.File = file.Name
	}
	f.Add(tdf.Place{File: d.File, Line: d.Line}, fatal, fmt.Sprintf("column %d: %s", d.Column, d.Message))
}
