package logs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// tickWords are the usual keys for a tick, the likeliest first.
var tickWords = []string{"tick", "frame", "turn", "step", "round", "clock"}

// strongTickWords is how many of the first tickWords are accepted even if their number never changes.
const strongTickWords = 3

// IsUsualTickKey reports whether a tick key is detected without --tick-key.
func IsUsualTickKey(key string) bool {
	isOwn := func(d *dialect) bool { return slices.Contains(d.tickKeys, key) }
	return key == leadingNumber || rankOf(key) >= 0 || slices.ContainsFunc(dialects, isOwn)
}

// rankOf returns how likely a key is to hold the tick, 0 being the likeliest, or -1 if it is not. A key that
// only contains a tick word, such as frameNo, ranks below all the words themselves.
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

// candidate is a key that could hold the tick, with its values in the sample of one log.
type candidate struct {
	key          string
	rank         int // see rankOf
	values       []string
	hex          bool
	rises, falls int // how often the value goes up and down
}

// candidates returns the keys in some records that could hold the tick.
func (f *File) candidates(records []record) (all []*candidate) {
	byKey := map[string]*candidate{}
	for _, r := range records {
		f.format.tickCandidates(r.text, func(key, value string) {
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
		c.countSteps()
	}
	return all
}

// rankOf is like the function rankOf, but follows --tick-key and the dialect.
func (f *File) rankOf(key string) int {
	switch {
	case f.options.TickKey != "" && strings.EqualFold(key, f.options.TickKey):
		return 0
	case f.options.TickKey != "":
		return -1
	case f.dialect.tickKeys != nil:
		return slices.Index(f.dialect.tickKeys, key)
	case key == leadingNumber:
		return 0
	}
	return rankOf(key)
}

// countSteps counts the rises and falls. It takes the values for hexadecimal if several have letters, or if one
// has and all are padded to one width.
func (c *candidate) countSteps() {
	const letters = 2 // so that one stray value does not decide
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

// maxSampled is the most records that are used to decide how a log is read.
const maxSampled = 20_000

// sample returns the first records of a log.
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

// chooseTickKeys decides how each log's ticks are found. If any log has none, all are compared by line.
func (files Files) chooseTickKeys() error {
	samples, found := make([][]record, len(files)), make([][]*candidate, len(files))
	for i, f := range files {
		var err error
		samples[i], err = f.sample()
		if err != nil {
			return f.wrapErr(err)
		}
		if f.parts == nil {
			found[i] = f.candidates(samples[i])
		}
	}
	for i, f := range files {
		f.chooseTickKey(found[i], found)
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
	multiRecord := false
	for i, f := range files {
		multiRecord = f.inspectSample(samples[i]) || multiRecord
	}
	for _, f := range files {
		f.multiRecord = multiRecord
	}
	return nil
}

// chooseTickKey picks the best of the log's own candidates, given those of all the logs. It prefers a key that
// every log has, then one whose number rises, then the usual words.
func (f *File) chooseTickKey(own []*candidate, all [][]*candidate) {
	f.pattern = f.options.TickPattern
	if f.options.TickKey == "" {
		f.pattern = cmp.Or(f.pattern, f.dialect.tickPattern)
	}
	if f.parts != nil {
		f.pattern = nil
		return
	}
	var best []int
	for _, c := range own {
		total, lacking := c.sum(all)
		rises := total.rises > total.falls
		isSteady := total.rises+total.falls == 0 &&
			(c.rank < strongTickWords || c.rank < len(tickWords) && len(c.values) == 1)
		score := []int{lacking, 1, c.rank, -total.rises} // the lowest wins; the second is 0 if the number rises
		if rises {
			score[1] = 0
		}
		if (rises || isSteady || f.options.TickKey != "") && (best == nil || slices.Compare(score, best) < 0) {
			best, f.tickKey, f.hexTicks = score, c.key, total.hex
		}
	}
	switch {
	case f.pattern != nil:
		f.tickKey = ""
	case f.options.TickKey != "" && best == nil:
		f.tickKey = f.options.TickKey // it may be a path, or first appear after the sample
	}
}

// sum adds up the candidates with c's key in all the logs, and counts the logs that have none.
func (c *candidate) sum(all [][]*candidate) (total candidate, lacking int) {
	for _, candidates := range all {
		i := slices.IndexFunc(candidates, func(other *candidate) bool { return strings.EqualFold(other.key, c.key) })
		if i < 0 {
			lacking++
			continue
		}
		total.rises += candidates[i].rises
		total.falls += candidates[i].falls
		total.hex = total.hex || candidates[i].hex
	}
	return total, lacking
}

// inspectSample looks at the sample again, now that the tick key is known. It reports whether a tick usually has
// several records.
func (f *File) inspectSample(records []record) (multiRecord bool) {
	var ticks, several, count int
	var last uint64
	for i := range records {
		tick, named := f.readTick(records[i].text)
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
	multiRecord = several > 0 && 4*several >= ticks
	if f.options.Rollback { // a rollback may write the same tick twice in a row
		multiRecord = 4*several > 3*ticks
	}
	switch format := f.format.(type) {
	case *textLog:
		format.inspectSample(records)
		return multiRecord
	case *jsonLog:
		return multiRecord || f.HasTicks() && format.hasSeveralIDs(records)
	}
	return multiRecord || f.HasTicks() && f.format.(*csvLog).idColumn >= 0
}
