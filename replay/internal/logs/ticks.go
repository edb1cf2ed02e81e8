package logs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// tickWords are the usual keys of a tick, the likeliest first.
var tickWords = []string{"tick", "frame", "turn", "step", "round", "clock"}

// sureWords is how many of those name a tick even where the number does not change.
const sureWords = 3

// IsUsualTickKey reports whether a dump's key of ticks is found without being named.
func IsUsualTickKey(key string) bool {
	isOwn := func(d *dialect) bool { return slices.Contains(d.tickKeys, key) }
	return key == leadingNumber || rankOf(key) >= 0 || slices.ContainsFunc(dialects, isOwn)
}

// rankOf returns how far down a key is among the likely ones, or -1. One such as frameNo comes after
// all of the words themselves.
func rankOf(key string) int {
	key = strings.ToLower(key)
	if rank := slices.Index(tickWords, key); rank >= 0 {
		return rank
	}
	if rank := slices.IndexFunc(tickWords, func(word string) bool { return strings.Contains(key, word) }); rank >= 0 {
		return len(tickWords) + rank
	}
	return -1
}

// ticker finds the tick that a record names.
type ticker struct {
	pattern *regexp.Regexp // nil if the ticks go by their key
	hex     bool

	lastText string // that was a tick; most records repeat it
	lastTick uint64
}

// tickOf returns the tick that a record names, if it does.
func (f *File) tickOf(text string) (tick uint64, named bool) {
	if f.pattern != nil {
		return matchTick(f.pattern, text)
	}
	if f.tickKey == "" {
		return 0, false
	}
	tickText := f.format.tickText(text)
	if tickText == f.lastText {
		return f.lastTick, tickText != ""
	}
	tick, named = parseTick(tickText, f.hex)
	if named {
		f.lastText, f.lastTick = strings.Clone(tickText), tick
	}
	return tick, named
}

func (f *File) isTickText(text string) bool {
	_, named := parseTick(text, f.hex)
	return named
}

func matchTick(pattern *regexp.Regexp, text string) (tick uint64, named bool) {
	for i, group := range pattern.FindStringSubmatch(text) {
		if name := pattern.SubexpNames()[i]; group != "" && (name == "tick" || name == "hex") {
			return parseTick(group, name == "hex")
		}
	}
	return 0, false
}

func parseTick(text string, hex bool) (tick uint64, ok bool) {
	if strings.ContainsAny(text, ".+") { // as a game or a spreadsheet writes a float
		whole, err := strconv.ParseFloat(text, 64)
		return uint64(whole), err == nil && whole >= 0 && whole <= math.MaxUint32 && whole == math.Trunc(whole)
	}
	digits, prefixed := hexDigits(text)
	base := 10
	if hex || prefixed {
		base = 16
	}
	if !consistsOf(digits, &inHexadecimal) {
		return 0, false
	}
	tick, err := strconv.ParseUint(digits, base, 64)
	return tick, err == nil || errors.Is(err, strconv.ErrRange)
}

// candidate is a key that may be that of the ticks, with how its number goes in the start of a file.
type candidate struct {
	key          string
	rank         int
	values       []string
	hex          bool
	rises, falls int
}

// candidates returns the keys of some records that may be that of the ticks.
func (f *File) candidates(records []record) (all []*candidate) {
	byKey := map[string]*candidate{}
	for _, r := range records {
		f.format.tickKeys(r.text, func(key, value string) {
			if _, isNumber := parseTick(value, true); !isNumber || f.rankOf(key) < 0 {
				return
			}
			if byKey[key] == nil {
				byKey[key] = &candidate{key: key, rank: f.rankOf(key)}
				all = append(all, byKey[key])
			}
			byKey[key].values = append(byKey[key].values, value)
		})
	}
	for _, c := range all {
		c.follow()
	}
	return all
}

func (f *File) rankOf(key string) int {
	log, isText := f.format.(*textLog)
	switch {
	case f.options.Tick != "" && strings.EqualFold(key, f.options.Tick):
		return 0
	case f.options.Tick != "":
		return -1
	case isText && log.dialect.tickKeys != nil:
		return slices.Index(log.dialect.tickKeys, key)
	case key == leadingNumber:
		return 0
	}
	return rankOf(key)
}

// follow counts the rises and falls. Numbers are hexadecimal if some have letters and all have one width.
func (c *candidate) follow() {
	const letters = 2 // so that one stray does not decide
	isDecimal := func(value string) bool { _, decimal := parseTick(value, false); return decimal }
	isOtherWidth := func(value string) bool { return len(value) != len(c.values[0]) }
	lettered := slices.Compact(slices.DeleteFunc(slices.Clone(c.values), isDecimal))
	isPadded := len(c.values[0]) > 1 && c.values[0][0] == '0' && !slices.ContainsFunc(c.values, isOtherWidth)
	c.hex = len(lettered) >= letters || len(lettered) > 0 && isPadded
	var ticks []uint64
	for _, value := range c.values {
		if tick, ok := parseTick(value, c.hex); ok {
			ticks = append(ticks, tick)
		}
	}
	for i, tick := range ticks {
		switch {
		case tick > math.MaxUint32: // such as the time of day
			c.falls += len(ticks)
		case i > 0 && tick > ticks[i-1]:
			c.rises++
		case i > 0 && tick < ticks[i-1]:
			c.falls++
		}
	}
	if ticks == nil {
		c.falls++
	}
}

// maxSampled is how many records at most decide how a file is read.
const maxSampled = 20_000

// sample returns the first records of a file.
func (f *File) sample() (records []record, err error) {
	const least = 3
	start, err := f.firstRecord()
	s := f.streamFrom(start)
	for count := 1; err == nil && count <= maxSampled && (count <= least || s.position() < headSize); count++ {
		records, err = s.take(records, count)
		if len(records) < count {
			break
		}
	}
	return records, err
}

// firstRecord returns where that starts, which is within the head.
func (f *File) firstRecord() (span, error) {
	before, err := f.text(span{size: uint32(f.start)})
	return span{offset: f.start, line: uint32(1 + strings.Count(before, "\n"))}, err
}

// chooseTicks settles how the ticks are found. If any file names none, all go by line.
func (files Files) chooseTicks() error {
	samples, found := make([][]record, len(files)), make([][]*candidate, len(files))
	for i, f := range files {
		var err error
		samples[i], err = f.sample()
		if err != nil {
			return f.failed(err)
		}
		if f.parts == nil {
			found[i] = f.candidates(samples[i])
		}
	}
	for i, f := range files {
		f.chooseTick(found[i], found)
	}
	if files.any(func(f *File) bool { return !f.HasTicks() }) {
		if err := files.checkStarts(); err != nil {
			return err
		}
		for _, f := range files {
			f.tickKey, f.pattern = "", nil
		}
		if flags := files[0].options.rangeFlags(); flags != "" {
			return fmt.Errorf("no line names a tick, so %s has no meaning; --tick-pattern can name one", flags)
		}
	}
	rows := false
	for i, f := range files {
		rows = f.survey(samples[i]) || rows
	}
	for _, f := range files {
		f.rows = rows
	}
	return nil
}

// chooseTick takes the file's own candidates, and those of all the files.
func (f *File) chooseTick(own []*candidate, all [][]*candidate) {
	f.pattern = f.options.TickPattern
	if log, isText := f.format.(*textLog); isText && f.options.Tick == "" {
		f.pattern = cmp.Or(f.pattern, log.dialect.tickPattern)
	}
	if f.parts != nil {
		f.pattern = nil
		return
	}
	var best []int
	for _, c := range own {
		pooled, lacking := c.pool(all)
		rises := pooled.rises > pooled.falls
		isSteady := pooled.rises+pooled.falls == 0 &&
			(c.rank < sureWords || c.rank < len(tickWords) && len(c.values) == 1)
		score := []int{lacking, 1, c.rank, -pooled.rises}
		if rises {
			score[1] = 0
		}
		if (rises || isSteady || f.options.Tick != "") && (best == nil || slices.Compare(score, best) < 0) {
			best, f.tickKey, f.ticker = score, c.key, ticker{pattern: f.pattern, hex: pooled.hex}
		}
	}
	switch {
	case f.pattern != nil:
		f.tickKey = ""
	case f.options.Tick != "" && best == nil:
		f.tickKey = f.options.Tick // it may be a path, or come after the head
	}
}

// pool adds up the like candidates of all the files, and counts the files that have none.
func (c *candidate) pool(all [][]*candidate) (pooled candidate, lacking int) {
	for _, candidates := range all {
		i := slices.IndexFunc(candidates, func(other *candidate) bool { return strings.EqualFold(other.key, c.key) })
		if i < 0 {
			lacking++
			continue
		}
		pooled.rises += candidates[i].rises
		pooled.falls += candidates[i].falls
		pooled.hex = pooled.hex || candidates[i].hex
	}
	return pooled, lacking
}

// survey looks at the first records again, now that their ticks are known. It reports whether a tick has several
// records as a rule.
func (f *File) survey(records []record) (rows bool) {
	var ticks, several, count int
	var last uint64
	for i := range records {
		tick, named := f.tickOf(records[i].text)
		records[i].namesTick = named
		switch {
		case !named:
		case ticks == 0 || tick != last:
			ticks, count, last = ticks+1, 1, tick
		default:
			count++
			if count == 2 {
				several++
			}
		}
	}
	rows = several > 0 && 4*several >= ticks
	if f.options.Rollback { // which may write a tick twice running
		rows = 4*several > 3*ticks
	}
	switch format := f.format.(type) {
	case *textLog:
		format.survey(records)
		return rows
	case *jsonDump:
		return rows || f.HasTicks() && format.hasSeveralIDs(records)
	}
	return rows || f.HasTicks() && f.format.(*csvDump).id >= 0
}

func (f *File) errNoTicks() error {
	switch o := f.options; {
	case f.unasked > 0:
		return fmt.Errorf("none of its %s is within %s", words.Count(f.unasked, "tick"), o.rangeFlags())
	case f.Damage != nil:
		return fmt.Errorf("%w, before any tick is whole", f.damage)
	case o.TickPattern != nil:
		return fmt.Errorf("%s finds no tick in it", words.Command("--tick-pattern", o.TickPattern.String()))
	case o.Tick != "":
		return fmt.Errorf("no record has a whole number under the key %q that --tick-key names", o.Tick)
	}
	return errors.New("it holds no records to compare")
}
