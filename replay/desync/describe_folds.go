package desync

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/report"
)

// minFolded is from how many rows on those of one kind are folded.
const minFolded = 5

// rowKind is a table, and the side that alone has the rows if there is one.
type rowKind struct{ table, only string }

func (r *rowChanges) kind() rowKind { return rowKind{tableOf(r.row), r.only} }

// fold stands for many rows of one kind. Its example is shown in full.
type fold struct {
	example *rowChanges
	rows    int
	fields  []*foldedField
	byName  map[string]*foldedField
}

// foldedField is how one field differs in the rows of a fold.
type foldedField struct {
	name  string
	rows  int
	steps []int64 // b's raw value less a's; nil unless the values are amounts
}

// folds returns a fold for each kind of which many rows differ, and more rows than fields.
func (f *Finding) folds(rows []*rowChanges) map[rowKind]*fold {
	folds := make(map[rowKind]*fold)
	for _, r := range rows {
		if folds[r.kind()] == nil {
			folds[r.kind()] = &fold{example: r, byName: map[string]*foldedField{}}
		}
		folds[r.kind()].add(r, f.Texts)
	}
	maps.DeleteFunc(folds, func(_ rowKind, f *fold) bool { return f.rows < minFolded || f.rows <= len(f.fields) })
	return folds
}

func (f *fold) add(r *rowChanges, texts Texts) {
	f.rows++
	if r.only != "" {
		return
	}
	for _, c := range r.changes {
		name := r.fieldOf(c)
		field := f.byName[name]
		if field == nil {
			field = &foldedField{name: name}
			f.fields, f.byName[name] = append(f.fields, field), field
		}
		field.rows++
		if a, b := texts.of(c); isAmount(a) && isAmount(b) && c.A.JSON+c.B.JSON == "" {
			field.steps = append(field.steps, c.B.Raw-c.A.Raw)
		}
	}
}

// isAmount tells "12" and "-0.5" from a name, a mask or a number that stands for something.
func isAmount(text string) bool { return text != "" && strings.Trim(text, "-0123456789.°") == "" }

// lines gives "600 units: x by 1 or 2, speed by 1", and introduces the example.
func (f *fold) lines() []string {
	rows := fmt.Sprintf("%d %ss", f.rows, strings.TrimSuffix(tableOf(f.example.row), "s"))
	if f.example.only != "" {
		return []string{fmt.Sprintf("%s are only in %s. One of them:", rows, f.example.only)}
	}
	var parts []string
	for _, field := range f.fields {
		parts = append(parts, field.describe(f.rows))
	}
	parts[0] = rows + ": " + parts[0]
	lines := report.List(parts)
	if slices.ContainsFunc(f.fields, (*foldedField).isAmount) {
		lines[len(lines)-1] += " (raw, from a to b)"
	}
	lines[len(lines)-1] += ". One of them:"
	return lines
}

func (f *foldedField) isAmount() bool { return len(f.steps) == f.rows }

func (f *foldedField) describe(of int) string {
	text := f.name
	switch steps := slices.Compact(slices.Sorted(slices.Values(f.steps))); {
	case !f.isAmount():
	case len(steps) == 1:
		text += fmt.Sprintf(" by %d", steps[0])
	case len(steps) == 2:
		text += fmt.Sprintf(" by %d or %d", steps[0], steps[1])
	default:
		text += fmt.Sprintf(" by %d to %d", steps[0], steps[len(steps)-1])
	}
	if f.rows < of {
		text += fmt.Sprintf(" in %d", f.rows)
	}
	return text
}
