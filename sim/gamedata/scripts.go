package gamedata

import (
	"errors"
	"fmt"
	"path"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/vfs"
)

// script returns a valid COB file, or nil.
func (f *files) script(name string, user tdf.Place) (code []byte, symbols cob.Symbols) {
	file := f.asset("scripts", name, ".cob", ".bos")
	switch {
	case f.hasLuaScript(name): // the game has one warning for them all
		return nil, symbols
	case file == nil:
		f.Warn(user, "found neither scripts/%.128s.cob nor its .bos; the unit has no script", name)
		return nil, symbols
	case path.Ext(file.Path) == ".bos":
		return f.compileScript(file)
	}
	code, ok := f.read(file, cob.MaxFileSize)
	if !ok || f.blank(file, code, "has no script") {
		return nil, symbols
	}
	if _, err := cob.Parse(code); err != nil {
		f.damaged(file, err)
		return nil, symbols
	}
	return code, symbols
}

// hasLuaScript reports whether a script is in Lua. Spring takes NAME.lua where NAME.cob is missing.
func (f *files) hasLuaScript(name string) bool {
	return path.Ext(name) == ".lua" ||
		f.Find("scripts/"+name+".lua") != nil && f.asset("scripts", name, ".cob", ".bos") == nil
}

// notUsed stands between the file and the reason in [cob.Symbols.Unused].
const notUsed = " is not used: "

// findSymbols gives each COB file the symbols of the source that lies beside it, if that
// compiles to the same code. The game does not need those sources. So nothing in them is a
// problem, and they are read last, with what is left of the limits.
func (f *files) findSymbols(scripts []*defs.Script) {
	exhausted := false
	for _, s := range scripts {
		if f.stopped() {
			return
		}
		source := f.Find("scripts/" + s.Name + ".bos")
		if s.Symbols.Sources != nil || source == nil || f.asset("scripts", s.Name, ".cob", ".bos") == source {
			continue
		}
		err := bos.ErrTooLong
		if !exhausted {
			shipped, _ := cob.Parse(s.Code) // it is valid
			s.Symbols, err = bos.Match(f.Limited(maxTextBytes), source.Path, shipped, f.bosOptions())
		}
		if exhausted || errors.Is(err, bos.ErrTooLong) {
			err = errors.New("the game has more source than the limit")
			exhausted = true
		}
		if err != nil {
			s.Symbols.Unused = cob.ShortName(source.Path) + notUsed + err.Error()
		}
		exhausted = exhausted || f.tokens > maxGameTokens
	}
}

func (f *files) bosOptions() bos.Options {
	return bos.Options{Include: []string{"scripts"}, Tokens: &f.tokens, Cache: f.bosCache}
}

func (f *files) compileScript(file *vfs.File) (code []byte, symbols cob.Symbols) {
	options := f.bosOptions()
	options.Symbols = &symbols
	compiled, remarks, err := bos.Compile(f.Limited(maxTextBytes), file.Path, options)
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
		return compiled.Encode(), symbols
	}
	return nil, symbols
}

func (f *files) diagnostic(d bos.Diagnostic, fatal bool) {
	if file := f.Find(d.File); file != nil {
		d.File = file.Name
	}
	f.Add(tdf.Place{File: d.File, Line: d.Line}, fatal, fmt.Sprintf("column %d: %s", d.Column, d.Message))
}
