package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// maxTitleLines is how many lines above the first tick may be a title.
const maxTitleLines = 10

// settingLine matches a line that no title would have: it gives a key a value, or it tells what a match starts from.
var settingLine = regexp.MustCompile(`(?i)^\s*[\w.]+ ?[:=]\s*\S*$|[{\[]"|\w=[-(]?\d|` +
	`seed|\bmap|hash|checksum|\bcrc|\brng|^\s`)

// readOpening sorts what stands outside the ticks into the title and the setup.
func (f *File) readOpening() error {
	f.Opening = new(tree.Node)
	records, err := f.records(f.opening)
	if err != nil {
		return err
	}
	records = slices.Concat(f.outside, records)
	if f.options.From != nil && len(records) > 0 {
		f.LeftOut = append(f.LeftOut, "what stands before the first tick")
		return nil
	}
	first, _, err := f.index.from(0)
	if err != nil {
		return err
	}
	var ofTick []record
	if len(records) > 0 {
		ofTick, err = f.records(first.span)
		if err != nil {
			return err
		}
	}
	if err := f.parseOpening(f.takeTitle(records, ofTick)); err != nil {
		return err
	}
	if log, isText := f.format.(*textLog); isText && log.dialect.once != nil {
		_, err = f.parse(first)
		f.Opening.Kids = append(f.Opening.Kids, clone(log.once)...)
	}
	f.choice.Prune(f.Opening)
	return err
}

// takeTitle returns the other records. A line is state if the first tick has its like, or the opening has it again.
func (f *File) takeTitle(records, ofTick []record) (setup []record) {
	for _, r := range records {
		isLike := func(other record) bool {
			return other.line != r.line && shapeOf(r.text) != 0 && shapeOf(other.text) == shapeOf(r.text)
		}
		isTitle := len(records) <= maxTitleLines && f.isTitle(r.text) &&
			!slices.ContainsFunc(ofTick, isLike) && !slices.ContainsFunc(records, isLike)
		if isTitle || f.isDialectTitle(r) {
			f.Title = append(f.Title, strings.Clone(r.text))
		} else {
			setup = append(setup, r)
		}
	}
	return setup
}

func (f *File) isTitle(line string) bool {
	log, isText := f.format.(*textLog)
	return (!isText || log.dialect == &plainText) && line[0] != '{' && !settingLine.MatchString(line)
}

func (f *File) isDialectTitle(r record) bool {
	log, isText := f.format.(*textLog)
	return isText && startOf(r.text, log.dialect.title) != ""
}

func (f *File) parseOpening(records []record) error {
	if len(records) == 0 {
		return nil
	}
	format, rows := f.format, f.rows
	if _, isCSV := format.(*csvDump); isCSV {
		format = newTextLog(f.traits, "")
	}
	f.rows = false
	root, err := format.parse(records)
	f.rows = rows
	if order := Lift(&root, LineOrder); order != nil && f.choice == nil {
		f.OpeningOrder = order.Value.Bits
	}
	f.Opening.Kids = clone(root.Kids)
	return err
}
