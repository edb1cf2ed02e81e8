package logs

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
)

// tickReader holds what [File.readTick] needs besides the tick key.
type tickReader struct {
	pattern *regexp.Regexp // from --tick-pattern or the dialect; nil if the tick is found by its key

	// The last tick that was parsed, since most records repeat it.
	lastText string
	lastTick uint64
}

// readTick returns the tick that a record names, if it names one.
func (f *File) readTick(text string) (tick uint64, named bool) {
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
	tick, named = parseTick(tickText, f.hexTicks)
	if named {
		f.lastText, f.lastTick = strings.Clone(tickText), tick
	}
	return tick, named
}

// matchTick reads a tick from the group named "tick" or "hex" of a pattern.
func matchTick(pattern *regexp.Regexp, text string) (tick uint64, named bool) {
	for i, group := range pattern.FindStringSubmatch(text) {
		if name := pattern.SubexpNames()[i]; group != "" && (name == "tick" || name == "hex") {
			return parseTick(group, name == "hex")
		}
	}
	return 0, false
}

// parseTick parses a decimal or hexadecimal tick. A number that is too large is still accepted, so that the scan
// can report it.
func parseTick(text string, hex bool) (tick uint64, ok bool) {
	if strings.ContainsAny(text, ".+") { // such as 51.0 or 1e+06
		whole, err := strconv.ParseFloat(text, 64)
		return uint64(whole), err == nil && whole >= 0 && whole <= math.MaxUint32 && whole == math.Trunc(whole)
	}
	digits, prefixed := hexDigits(text)
	base := 10
	if hex || prefixed {
		base = 16
	}
	if !consistsOf(digits, &hexChars) {
		return 0, false
	}
	tick, err := strconv.ParseUint(digits, base, 64)
	return tick, err == nil || errors.Is(err, strconv.ErrRange)
}

// tickText also accepts a path for the key, such as state.frame.
func (d *jsonLog) tickText(text string) string {
	c := cursor{text: text, final: true}
	for key := range c.members() {
		if strings.EqualFold(key, d.tickKey) {
			return c.scalarText()
		}
	}
	if !strings.ContainsAny(d.tickKey, ".[") {
		return ""
	}
	root, _ := ParseJSON(text, "") // a broken record has no tick
	if n := root.Find(d.tickKey); n != nil {
		return cmp.Or(n.Value.Text, values.Text(n.Value))
	}
	return ""
}

// tickText avoids the CSV parser unless there is a quote in or before the tick's column.
func (d *csvLog) tickText(row string) string {
	column := slices.Index(d.keys, d.tickKey)
	left := column
	for cell := range strings.SplitSeq(row, string(d.separator)) {
		if strings.Contains(cell, `"`) {
			break
		}
		if left == 0 {
			return strings.TrimSpace(cell)
		}
		left--
	}
	if cells := d.split(row); column >= 0 && column < len(cells) {
		return strings.TrimSpace(cells[column])
	}
	return ""
}

func (log *textLog) tickText(line string) string {
	_, tick, _ := log.cutTick(line)
	return tick
}

// cutTick finds the tick in a line, and returns it with the text before its key and after its number.
func (log *textLog) cutTick(line string) (before, tick, after string) {
	switch {
	case log.tickKey == leadingNumber:
		tick, after, _ = splitHashLine(line)
		return "", tick, after
	case log.tickKey == "" || !log.isOutermost(line):
		return line, "", ""
	}
	return findNumber(line, log.tickKey)
}

// findNumber finds a key that is followed by a whole number, as in "frame: 51" or "== Tick #51 ==".
func findNumber(line, key string) (before, number, after string) {
	for from := 0; ; {
		at := strings.Index(line[from:], key)
		if at < 0 {
			return line, "", ""
		}
		at += from
		from = at + len(key)
		start := skipChars(line, from, &valueSeparators)
		end := skipChars(line, start, &wordChars)
		isFraction := end+1 < len(line) && line[end] == '.' && isDigit(line[end+1])
		if start > from && end > start && isDigit(line[start]) && !isFraction && (at == 0 || !wordChars[line[at-1]]) {
			return line[:at], line[start:end], line[end:]
		}
	}
}

// withoutTick returns a line with its tick and the tick's key removed.
func (log *textLog) withoutTick(line string) string {
	before, tick, after := log.cutTick(line)
	if _, isTick := parseTick(tick, log.hexTicks); !isTick || strings.Contains(before, "{") {
		return line
	}
	rest := strings.TrimRight(before, " \t,;|[(\"") + " " + strings.TrimLeft(after, " \t,;|:])\"")
	return withoutBanner(rest)
}

// withoutBanner removes decoration such as "==" from both ends of a line.
func withoutBanner(line string) string {
	const marks = "-=#* "
	isRule := func(word string) bool { return len(word) > 1 && strings.Trim(word, marks) == "" }
	line = strings.TrimSpace(line)
	if first, rest, _ := strings.Cut(line, " "); isRule(first) {
		line = strings.TrimSpace(rest)
	}
	if last := strings.LastIndexByte(line, ' ') + 1; isRule(line[last:]) {
		line = strings.TrimSpace(line[:last])
	}
	return line
}
