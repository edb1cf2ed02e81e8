package bos

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// usualScales are the values of [1] and <1> that compilers are known to have used.
var usualScales = []struct {
	linear  int32
	angular fixed.Num
}{
	{fixed.One, 182 * fixed.One},
	{163840, 182 * fixed.One},
	{fixed.One, trueDegree},
	{163840, trueDegree},
}

// trueDegree is 65536 ÷ 360, rounded up so that <90> is a quarter circle.
const trueDegree = (65536*fixed.One + 359) / 360

// Match returns the symbols of a source if it compiles, with any of the usual scales, to the code and
// the names of a file. Otherwise its error says how the two differ.
func Match(fsys fs.FS, name string, f *cob.File, opts Options) (cob.Symbols, error) {
	var symbols cob.Symbols
	opts.Symbols = &symbols
	for _, scales := range usualScales {
		opts.Linear, opts.Angular = scales.linear, scales.angular
		compiled, _, err := Compile(fsys, name, opts)
		if err != nil {
			return cob.Symbols{}, fmt.Errorf("it does not compile: %w", err)
		}
		if len(compiled.Code) != len(f.Code) { // which no scale changes
			break
		}
		if !sameNames(compiled, f) {
			return cob.Symbols{}, errors.New("it declares other scripts, pieces, statics or sounds than its .cob has")
		}
		if slices.Equal(compiled.Code, f.Code) {
			return symbols, nil
		}
	}
	return cob.Symbols{}, errors.New("it does not compile to the code of its .cob")
}

func sameNames(a, b *cob.File) bool {
	return a.Statics == b.Statics && slices.Equal(a.Scripts, b.Scripts) &&
		slices.EqualFunc(a.Pieces, b.Pieces, strings.EqualFold) &&
		slices.EqualFunc(a.Sounds, b.Sounds, strings.EqualFold)
}
