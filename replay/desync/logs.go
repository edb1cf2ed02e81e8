package desync

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
)

// Keys names those of a dump, where it does not use the usual ones. Letter case does not count.
type Keys struct {
	Tick string // "" for a usual one, such as tick or frame, whose number rises
	ID   string // is tried before id
}

// Logs says what to read of another game's logs. A pattern is a [regexp], and one that matches nothing is an error.
type Logs struct {
	// TickPattern finds the tick in a line. Its group "tick" is decimal, or its group "hex" hexadecimal.
	TickPattern string

	Skip []string // patterns of the lines to leave out
	Mask []string // patterns of the text to leave out

	// Rollback says that earlier writings of a tick are predictions, so that only the last one counts.
	Rollback bool

	// Pass is the only one to read, from 1, or else 0. A new pass begins where the ticks go back.
	Pass int

	// From and To, if not nil, are the first and last ticks to read.
	From, To *uint32
}

func (l Logs) isZero() bool {
	return l.TickPattern == "" && len(l.Skip)+len(l.Mask) == 0 && !l.Rollback && l.Pass == 0 && l.From == nil &&
		l.To == nil
}

func dumpOptions(k Keys, l Logs, fields replay.Fields) (o logs.Options, err error) {
	o = logs.Options{TickKey: k.Tick, IDKey: k.ID, Rollback: l.Rollback, Pass: l.Pass, From: l.From, To: l.To,
		Ignore: fields.Ignore}
	var skipErr, maskErr error
	o.Skip, skipErr = compileAll("--skip", l.Skip...)
	o.Mask, maskErr = compileAll("--mask", l.Mask...)
	switch {
	case l.Pass < 0:
		return o, errors.New("--pass counts from 1")
	case l.Pass > 0 && l.Rollback:
		return o, errors.New("--rollback reads the file as one run, and --pass as several; give one of them")
	case l.TickPattern != "" && k.Tick != "":
		return o, errors.New("give --tick-key or --tick-pattern, and not both")
	case l.TickPattern != "":
		o.TickPattern, err = compileTickPattern(l.TickPattern)
	}
	return o, cmp.Or(skipErr, maskErr, err)
}

func compileAll(flag string, patterns ...string) (compiled []*regexp.Regexp, err error) {
	for _, pattern := range patterns {
		one, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		compiled = append(compiled, one)
	}
	return compiled, nil
}

func compileTickPattern(pattern string) (*regexp.Regexp, error) {
	compiled, err := compileAll("--tick-pattern", pattern)
	if err != nil {
		return nil, err
	}
	if groups := compiled[0].SubexpNames(); !slices.Contains(groups, "tick") && !slices.Contains(groups, "hex") {
		return nil, errors.New(`--tick-pattern needs a group: (?P<tick>\d+), or (?P<hex>\w+) for hexadecimal`)
	}
	return compiled[0], nil
}
