package bos

import (
	"io/fs"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// preprocessor follows directives and expands macros, as C's does.
type preprocessor struct {
	*journal
	fsys   fs.FS
	opts   Options
	macros map[string]*macro
	out    []token

	bytes, tokens, includes int // so far
}

func newPreprocessor(fsys fs.FS, opts Options, log *journal) *preprocessor {
	clear(opts.Cache.macros)
	return &preprocessor{journal: log, fsys: fsys, opts: opts, macros: opts.Cache.macros, out: opts.Cache.tokens[:0]}
}

// branch is an open #if.
type branch struct {
	at      position
	active  bool // the lines being read count
	settled bool // no later #elif or #else can be active
	inElse  bool
}

type branches []branch

func (b branches) active() bool { return len(b) == 0 || b[len(b)-1].active }

// process appends a file's tokens to p.out, and returns the token that ends it.
func (p *preprocessor) process(file *sourceFile, depth int) token {
	s := scanner{file.text, position{int32(len(p.files)), 1, 1}, p.journal}
	p.files = append(p.files, file)
	var open branches
	text := p.opts.Cache.pending[depth][:0] // since the last directive, because a macro's arguments may span lines
	for {
		start := len(text)
		t := s.next()
		for ; t.kind > endOfLine && p.spend(t.at); t = s.next() {
			text = append(text, t)
		}
		if line := text[start:]; len(line) > 0 && line[0].is("#") {
			p.out = p.expand(p.out, text[:start], 0)
			open = p.directive(line[1:], open, depth)
			text = text[:0]
		} else if !open.active() {
			text = text[:start]
		}
		if t.kind == endOfInput {
			p.out = p.expand(p.out, text, 0)
			if len(open) > 0 {
				p.fail(open[len(open)-1].at, "this condition is never closed; add #endif")
			}
			p.opts.Cache.pending[depth] = text
			return t
		}
	}
}

// spend counts a token, and reports whether to go on.
func (p *preprocessor) spend(at position) bool {
	p.tokens++
	if p.tokens > maxTokens {
		p.failOfLength(at)
	}
	return p.err == nil
}

func (p *preprocessor) failOfLength(at position) {
	if p.err == nil {
		d := p.diagnostic(at, "the source, with its includes and macros, is past the limit of %d tokens", maxTokens)
		d.cause = ErrTooLong
		p.err = d
	}
}

func (p *preprocessor) directive(line []token, open branches, depth int) branches {
	if len(line) == 0 {
		return open
	}
	d, args := line[0], line[1:]
	switch name := strings.ToLower(d.text); {
	case name == "if", name == "ifdef", name == "ifndef":
		holds := open.active() && p.condition(d, args)
		return append(open, branch{at: d.at, active: holds, settled: holds || !open.active()})
	case name == "elif", name == "else", name == "endif":
		return p.turn(d, args, open)
	case !open.active():
	case name == "define":
		p.define(d, args)
	case name == "undef":
		delete(p.macros, p.macroName(d, args))
	case name == "include":
		p.include(d, args, depth)
	default:
		p.fail(d.at, "unknown directive %v%s", d, words.Suggest(d.text, directives))
	}
	return open
}

var directives = []string{"include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"}

// turn follows an #elif, #else or #endif.
func (p *preprocessor) turn(d token, args []token, open branches) branches {
	if len(open) == 0 {
		p.fail(d.at, "#%s has no #if before it in this file", d.text)
		return open
	}
	if d.is("endif") {
		return open[:len(open)-1]
	}
	b := &open[len(open)-1]
	if b.inElse {
		p.fail(d.at, "#%s follows #else; add #endif before it", d.text)
	}
	b.inElse = d.is("else")
	b.active = !b.settled && (b.inElse || p.condition(d, args))
	b.settled = b.settled || b.active
	return open
}

func (p *preprocessor) macroName(d token, args []token) string {
	if len(args) == 0 || args[0].kind != word {
		p.fail(d.at, "%s needs the name of a macro", d.text)
		return ""
	}
	return args[0].text
}

// condition evaluates an #if by compiling it and running the code, so that its
// operators mean what they mean in a script. A name that is no macro counts as 0.
func (p *preprocessor) condition(d token, args []token) bool {
	if d.is("ifdef") || d.is("ifndef") {
		return (p.macros[p.macroName(d, args)] != nil) == d.is("ifdef")
	}
	tokens := p.expand(nil, p.replaceDefined(args), 0)
	for i, t := range tokens {
		if _, operator := binaryOperator(t); t.kind == word && !operator && !t.is("not") && !t.is("true") {
			tokens[i] = truth(t, false)
		}
	}
	c := newCompiler(append(tokens, token{kind: endOfLine, at: d.at}), p.opts, p.journal)
	c.lone()
	if p.err != nil {
		return false
	}
	vm := cob.VM{Host: conditionHost{log: p.journal, at: d.at}}
	_, value := vm.Query(cob.Link(&c.file, cob.Spring), &cob.Memory{}, 0, [4]int32{})
	return value != 0
}

// replaceDefined turns "defined NAME" and "defined(NAME)" into 0 or 1.
func (p *preprocessor) replaceDefined(in []token) (out []token) {
	for len(in) > 0 && p.err == nil {
		t := in[0]
		in = in[1:]
		if t.is("defined") {
			name, size := in, 1
			if len(in) > 2 && in[0].is("(") && in[2].is(")") {
				name, size = in[1:], 3
			}
			t = truth(t, p.macros[p.macroName(t, name)] != nil)
			in = in[min(size, len(in)):]
		}
		out = append(out, t)
	}
	return out
}

func truth(t token, holds bool) token {
	t.kind, t.text = number, "0"
	if holds {
		t.text = "1"
	}
	return t
}

// conditionHost needs no other method, since a condition is only arithmetic.
type conditionHost struct {
	cob.Host
	log *journal
	at  position
}

func (h conditionHost) Fault(f cob.Fault, _ int32) { h.log.fail(h.at, "%v in this condition", f) }
