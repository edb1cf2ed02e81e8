package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// maxTitleLines is the most lines above the first tick that can count as a title.
const maxTitleLines = 10

// settingLine matches a line that is not part of a title: it assigns a value, or mentions a seed, a map or a hash.
var settingLine = regexp.MustCompile(`(?i)^\s*[\w.]+ ?[:=]\s*\S*$|[{\[]"|\w=[-(]?\d|` +
	`seed|\bmap|hash|checksum|\bcrc|\brng|^\s`)

// readOpening divides the records outside the ticks into the title, which is not compared, and the Opening, which is.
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
	first, _, err := f.index.seek(0)
	if err != nil {
		return err
	}
	var firstTick []record
	if len(records) > 0 {
		firstTick, err = f.records(first.span)
		if err != nil {
			return err
		}
	}
	if err := f.parseOpening(f.splitTitle(records, firstTick)); err != nil {
		return err
	}
	if f.dialect.firstTickOnly != nil {
		_, err = f.parse(first)
		f.Opening.Children = append(f.Opening.Children, clone(f.textLog.firstTickOnly)...)
	}
	f.filter.Prune(f.Opening)
	return err
}

// splitTitle moves the title lines to f.Title, and returns the other records. A line is not a title if
// another line of the opening or of the first tick has the same shape.
func (f *File) splitTitle(records, firstTick []record) (setup []record) {
	mayHaveTitle := len(records) <= maxTitleLines && f.dialect == &plainText
	for _, r := range records {
		sameShape := func(other record) bool {
			return other.line != r.line && shapeOf(r.text) != 0 && shapeOf(other.text) == shapeOf(r.text)
		}
		isTitle := mayHaveTitle && r.text[0] != '{' && !settingLine.MatchString(r.text) &&
			!slices.ContainsFunc(firstTick, sameShape) && !slices.ContainsFunc(records, sameShape)
		if isTitle || matchingPrefix(r.text, f.dialect.title) != "" {
			f.Title = append(f.Title, strings.Clone(r.text))
		} else {
			setup = append(setup, r)
		}
	}
	return setup
}

// parseOpening fills in Opening and OpeningOrder. The lines above a CSV header are parsed as text.
func (f *File) parseOpening(records []record) error {
	if len(records) == 0 {
		return nil
	}
	format, multiRecord := f.format, f.multiRecord
	if _, isCSV := format.(*csvLog); isCSV {
		format = newTextLog(f.traits, "")
	}
	f.multiRecord = false
	root, err := format.parse(records)
	f.multiRecord = multiRecord
	if order := RemoveMember(&root, LineOrder); order != nil && f.filter == nil {
		f.OpeningOrder = order.Value.Bits
	}
	f.Opening.Children = clone(root.Children)
	return err
}
