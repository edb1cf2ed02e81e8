package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Options says how dumps are read. The zero value finds out all that it can by itself.
type Options struct {
	Tick string // the key of the ticks, in any letter case
	ID   string // a key that is tried before id

	TickPattern *regexp.Regexp
	Skip, Mask  []*regexp.Regexp
	Rollback    bool
	Pass        int     // the one to read, from 1; 0 for all
	From, To    *uint32 // the ticks to read; nil for no limit

	Ignore    []string // the GLOBs of the fields that are left out, which may be ids
	OnePass   bool     // the caller cannot take ticks that go back
	Unordered bool     // states have no member [LineOrder]
}

// lister returns one that knows the keys of ids. Rows whose ids are ignored go by position.
func (o Options) lister() lister {
	l := lister{idWords: []string{"id"}}
	if o.ID != "" {
		l.idWords = []string{o.ID, "id"}
	}
	isID := func(glob string) bool { return isOneOf(glob[strings.LastIndexByte(glob, '.')+1:], l.idWords) }
	if slices.ContainsFunc(o.Ignore, isID) {
		l.idWords = nil
	}
	return l
}

// filter takes out of a file's records what is not compared.
type filter struct {
	matched map[*regexp.Regexp]bool // the patterns of --skip and --mask that have matched
	chatter chatter
}

// clean masks a record, and reports whether it is to be compared.
func (f *File) clean(r *record) (keep bool) {
	for _, skip := range f.options.Skip {
		if skip.MatchString(r.text) {
			f.matched[skip] = true
			return false
		}
	}
	for _, mask := range f.options.Mask {
		if masked := mask.ReplaceAllLiteralString(r.text, ""); masked != r.text {
			f.matched[mask] = true
			r.text = masked
		}
	}
	if log, isText := f.format.(*textLog); isText && !log.clean(r) {
		return false
	}
	return !isBlank(r.text) && !f.chatter.has(*r)
}

func isBlank(text string) bool {
	return text == "" || text[len(text)-1] <= ' ' && strings.TrimSpace(text) == ""
}

func (files Files) checkPatterns() error {
	o := files[0].options
	for i, pattern := range slices.Concat(o.Skip, o.Mask) {
		if !files.any(func(f *File) bool { return f.matched[pattern] }) {
			return fmt.Errorf("%s matches nothing in %s", o.flagOf(i), files.names())
		}
	}
	return nil
}

// flagOf spells one of the patterns of --skip and then --mask, as it was given.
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

func (f *File) noteLeftOut() {
	o := f.options
	for i, pattern := range slices.Concat(o.Skip, o.Mask) {
		if f.matched[pattern] {
			f.LeftOut = append(f.LeftOut, "what matches "+o.flagOf(i))
		}
	}
	if log, isText := f.format.(*textLog); isText {
		f.LeftOut = append(f.LeftOut, log.leftOut...)
		if log.prefixed {
			f.LeftOut = append(f.LeftOut, "the clock or level before each line")
		}
	}
	if f.choice != nil && f.derived {
		f.LeftOut = append(f.LeftOut, "the hash of all fields")
	}
	if f.unasked > 0 {
		f.LeftOut = append(f.LeftOut, words.Count(f.unasked, "tick")+" outside "+o.rangeFlags())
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
	if f.merges && f.pass > 0 && f.index.repeats == 0 && !o.Rollback {
		f.Doubts = append(f.Doubts, fmt.Errorf("the ticks of %s go back where the other's do not, and their order "+
			"was not compared; --rollback leaves it out", f.Name))
	}
	f.Doubts = append(f.Doubts, f.chatter.doubts(f.Name)...)
}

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

// asksFor takes a pass from 0.
func (o *Options) asksFor(pass int, tick uint32) bool {
	return (o.Pass == 0 || o.Pass == pass+1) && (o.From == nil || tick >= *o.From) && (o.To == nil || tick <= *o.To)
}
