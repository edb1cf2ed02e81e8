package bos

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

type macro struct {
	params    []string // nil if it takes no argument list
	body      []token
	expanding bool // within its own body, its name is an ordinary name
}

func (p *preprocessor) define(d token, args []token) {
	name := p.macroName(d, args)
	if p.err != nil {
		return
	}
	m := &macro{body: slices.Clone(args[1:])}
	if len(m.body) > 0 && m.body[0].is("(") && !m.body[0].spaced {
		var params [][]token
		params, m.body = p.arguments(m.body)
		m.params = []string{}
		for _, param := range params {
			if len(param) != 1 || param[0].kind != word {
				p.fail(args[1].at,
					`the parameters of %v must be names; if this "(" begins its value, put a space before it`, args[0])
				return
			}
			m.params = append(m.params, param[0].text)
		}
	}
	if p.macros[name] == nil {
		p.macroNames = append(p.macroNames, name)
	}
	p.macros[name] = m
}

// arguments splits the parenthesised list that in starts with.
func (p *preprocessor) arguments(in []token) (args [][]token, rest []token) {
	start, depth := 1, 0
	for i := 1; i < len(in) && p.spend(in[i].at); i++ {
		switch t := in[i]; {
		case t.is("("):
			depth++
		case t.is(")") && depth > 0:
			depth--
		case t.is(")") && i == 1:
			return nil, in[2:]
		case t.is(")"):
			return append(args, in[start:i]), in[i+1:]
		case t.is(",") && depth == 0:
			args, start = append(args, in[start:i]), i+1
			if len(args) == op.MaxArgs {
				p.fail(t.at, "more than the limit of %d arguments", op.MaxArgs)
			}
		}
	}
	p.fail(in[0].at, `this "(" is never closed`)
	return nil, nil
}

// expand appends in to out, with its macros replaced.
func (p *preprocessor) expand(out, in []token, depth int) []token {
	for len(in) > 0 && p.err == nil {
		t := in[0]
		in = in[1:]
		var m *macro
		if t.kind == word {
			m = p.macros[t.text]
		}
		if m == nil || m.expanding || m.params != nil && (len(in) == 0 || !in[0].is("(")) {
			out = append(out, t)
			continue
		}
		if depth == maxMacroDepth {
			p.fail(t.at, "macros nest more than %d deep", maxMacroDepth)
			break
		}
		var args [][]token
		if m.params != nil {
			args, in = p.arguments(in)
			if len(args) != len(m.params) {
				p.fail(t.at, "macro %v is given %d arguments, want %d", t, len(args), len(m.params))
				break
			}
		}
		body := p.substitute(m, t.at, args, depth)
		m.expanding = true
		out = p.expand(out, body, depth+1)
		m.expanding = false
	}
	return out
}

// substitute returns m's body with its arguments put in. The body's own tokens
// take the position of the use, which is where a mistake usually is.
func (p *preprocessor) substitute(m *macro, use position, args [][]token, depth int) (body []token) {
	for i := range args {
		args[i] = p.expand(nil, args[i], depth+1)
	}
	body = make([]token, 0, len(m.body))
	for _, t := range m.body {
		if !p.spend(use) {
			return nil
		}
		i := slices.Index(m.params, t.text)
		if i < 0 {
			t.at = use
			body = append(body, t)
			continue
		}
		p.tokens += len(args[i])
		body = append(body, args[i]...)
	}
	return body
}
