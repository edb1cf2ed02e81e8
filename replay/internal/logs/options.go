package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Options says how logs are read. With the zero value, everything is detected.
type Options struct {
	TickKey string // the key that holds the tick, in any letter case
	IDKey   string // a key for the ids of rows, which is tried before "id"

	TickPattern *regexp.Regexp
	Skip, Mask  []*regexp.Regexp
	Rollback    bool
	Pass        int     // the pass to read, from 1; 0 for all
	From, To    *uint32 // the ticks to read; nil for no limit

	Ignore    []string // the --ignore patterns, to tell whether ids are ignored
	OnePass   bool     // ticks that go back are an error
	Unordered bool     // leave [LineOrder] out of the states
}

// rowKeyer returns a keyer that knows the id keys. If ids are ignored, it keys rows by position.
func (o Options) rowKeyer() rowKeyer {
	l := rowKeyer{idKeys: []string{"id"}}
	if o.IDKey != "" {
		l.idKeys = []string{o.IDKey, "id"}
	}
	isID := func(glob string) bool { return isOneOf(glob[strings.LastIndexByte(glob, '.')+1:], l.idKeys) }
	if slices.ContainsFunc(o.Ignore, isID) {
		l.idKeys = nil
	}
	return l
}

// checkPatterns returns an error if a --skip or --mask pattern has matched nothing.
func (files Files) checkPatterns() error {
	o := files[0].options
	for i, pattern := range slices.Concat(o.Skip, o.Mask) {
		if !files.any(func(f *File) bool { return f.matched[pattern] }) {
			return fmt.Errorf("%s matches nothing in %s", o.flagOf(i), files.names())
		}
	}
	return nil
}

// flagOf returns the i'th pattern as it was given on the command line. Those of --skip come before those of --mask.
func (o Options) flagOf(i int) string {
	if i < len(o.Skip) {
		return words.Command("--skip", o.Skip[i].String())
	}
	return words.Command("--mask", o.Mask[i-len(o.Skip)].String())
}

func (files Files) names() string {
	var names []string
	for _, f := range files {
		names = append(names, f.Name)
	}
	return strings.Join(names, " or ")
}

// noteLeftOut fills in LeftOut and Doubts.
func (f *File) noteLeftOut() {
	o := f.options
	for i, pattern := range slices.Concat(o.Skip, o.Mask) {
		if f.matched[pattern] {
			f.LeftOut = append(f.LeftOut, "what matches "+o.flagOf(i))
		}
	}
	if log := f.textLog; log != nil {
		f.LeftOut = append(f.LeftOut, log.leftOut...)
		if log.prefixed {
			f.LeftOut = append(f.LeftOut, "the clock or level before each line")
		}
	}
	if f.filter != nil && f.derivedHash {
		f.LeftOut = append(f.LeftOut, "the hash of all fields")
	}
	if f.outOfRange > 0 {
		f.LeftOut = append(f.LeftOut, words.Count(f.outOfRange, "tick")+" outside "+o.rangeFlags())
	}
	if f.index.repeats > 0 {
		earlier := fmt.Sprintf("%s of ticks that are written again later, the first of tick %d",
			words.Count(f.index.repeats, "earlier state"), f.index.firstRepeat)
		if o.Rollback {
			f.LeftOut = append(f.LeftOut, earlier+" (--rollback)")
		} else {
			f.Doubts = append(f.Doubts, fmt.Errorf("%s has %s, and those were not compared; "+
				"give --rollback if they are predictions, or --pass N if the file holds several runs", f.Name, earlier))
		}
	}
	if f.keepLast && f.pass > 0 && f.index.repeats == 0 && !o.Rollback {
		f.Doubts = append(f.Doubts, fmt.Errorf("the ticks of %s go back where the other's do not, and their order "+
			"was not compared; --rollback leaves it out", f.Name))
	}
	f.Doubts = append(f.Doubts, f.chatter.doubts(f.Name)...)
}

// rangeFlags returns the flags that limit the ticks, as they were given, or "".
func (o Options) rangeFlags() string {
	var flags []string
	if o.Pass > 0 {
		flags = append(flags, fmt.Sprint("--pass ", o.Pass))
	}
	if o.From != nil {
		flags = append(flags, fmt.Sprint("--from ", *o.From))
	}
	if o.To != nil {
		flags = append(flags, fmt.Sprint("--to ", *o.To))
	}
	return strings.Join(flags, " ")
}

// inRange reports whether --pass, --from and --to include a tick. The pass counts from 0.
func (o *Options) inRange(pass int, tick uint32) bool {
	return (o.Pass == 0 || o.Pass == pass+1) && (o.From == nil || tick >= *o.From) && (o.To == nil || tick <= *o.To)
}
