package bos

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// habits are the ways in which other compilers emit other words than ours for the same source.
type habits struct {
	pushesZero       bool     // a return without a value pushes 0
	endsEmptyScripts bool     // an empty script has a return, and does not share the next one's entry
	banner           []uint32 // text that follows the first script, and never runs
}

// usualScales are the values of [1] and <1> that compilers are known to have used.
var usualScales = []scales{
	{linear: fixed.One, angular: 182 * fixed.One},
	{linear: 163840, angular: 182 * fixed.One},
	{linear: fixed.One, angular: trueDegree},
	{linear: 163840, angular: trueDegree},
}

// trueDegree is 65536 ÷ 360, rounded up so that <90> is a quarter circle.
const trueDegree = (65536*fixed.One + 359) / 360

// Match returns the symbols of a source if it compiles, with the scales and the habits of any known compiler, to the
// very words and the names of a file. Otherwise its error says how the two differ.
func Match(fsys fs.FS, name string, f *cob.File, opts Options) (cob.Symbols, error) {
	opts.Linear, opts.Angular = 0, 0 // the least of the usual scales, so a number that does not fit fits none
	c, err := compile(fsys, name, opts, habitsOf(f))
	if err != nil {
		return cob.Symbols{}, fmt.Errorf("it does not compile: %w", err)
	}
	differs := errors.New("it does not compile to the code of its .cob")
	if !sameButForConstants(c.file.Code, f.Code) { // which are all that a scale changes
		return cob.Symbols{}, differs
	}
	if !sameNames(&c.file, f) {
		return cob.Symbols{}, errors.New("it declares other scripts, pieces, statics or sounds than its .cob has")
	}
	for _, rounds := range []bool{false, true} {
		for _, s := range usualScales {
			s.rounds = rounds
			if c.agreesWith(f.Code, s) {
				return c.symbols(), nil
			}
		}
	}
	return cob.Symbols{}, differs
}

// habitsOf returns the habits that a file shows without its source.
func habitsOf(f *cob.File) habits {
	h := habits{pushesZero: true, endsEmptyScripts: true}
	for pc := 1; pc < len(f.Code); pc++ {
		if op.Code(f.Code[pc-1]) == op.AllocLocal && op.Code(f.Code[pc]) == op.Return {
			h.pushesZero = false
		}
	}
	ends := make([]int, len(f.Scripts))
	for i, s := range f.Scripts {
		ends[i] = len(f.Code)
		if i+1 < len(f.Scripts) {
			ends[i] = f.Scripts[i+1].Entry
		}
		h.endsEmptyScripts = h.endsEmptyScripts && ends[i] != s.Entry
	}
	if len(ends) > 0 && ends[0] >= 0 && ends[0] <= len(f.Code) {
		h.banner = bannerIn(f.Code[:ends[0]])
	}
	return h
}

// bannerIn returns the text that the Cobbler compiler leaves after the last return of the first script, or nil.
func bannerIn(script []uint32) []uint32 {
	const firstWord = 0x6C697542 // "Buil"
	isOpcode := func(word uint32) bool {
		_, ok := op.Lookup(op.Code(word))
		return ok
	}
	at := slices.Index(script, firstWord)
	if at < 1 || op.Code(script[at-1]) != op.Return || slices.ContainsFunc(script[at:], isOpcode) {
		return nil
	}
	return script[at:]
}

func sameButForConstants(a, b []uint32) bool {
	if len(a) != len(b) {
		return false
	}
	for pc := range a {
		if a[pc] != b[pc] && (pc == 0 || op.Code(a[pc-1]) != op.Push) {
			return false
		}
	}
	return true
}

func sameNames(a, b *cob.File) bool {
	return a.Statics == b.Statics && slices.Equal(a.Scripts, b.Scripts) &&
		slices.EqualFunc(a.Pieces, b.Pieces, strings.EqualFold) &&
		slices.EqualFunc(a.Sounds, b.Sounds, strings.EqualFold)
}
