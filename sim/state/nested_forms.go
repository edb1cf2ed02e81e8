package state

import (
	"slices"
	"strconv"
	"strings"
)

// formMark starts a string of a state that gives the hash of a form, and the name of the type that has it.
const formMark = "\x00form "

func formNote(hash uint64, typeName string) string {
	return formMark + strconv.FormatUint(hash, 16) + " " + typeName
}

// typedForm is a form, with the name of its type.
type typedForm struct {
	*Form
	typeName string
}

// formsOf returns the forms of all the structs that a state, or an earlier one of its run, has in the table (objects).
func formsOf(s Snapshot) (forms []typedForm) {
	texts := stringsOf(s)
	lookup := lookupOf(texts)
	for _, text := range texts {
		note, isNote := strings.CutPrefix(text, formMark)
		digits, typeName, _ := strings.Cut(note, " ")
		if hash, err := strconv.ParseUint(digits, 16, 64); isNote && err == nil {
			forms = append(forms, typedForm{parseForm(lookup[hash]), typeName})
		}
	}
	return forms
}

// UnsharedFields returns the columns of the table (objects) that a type has in only one of two states. They are of
// two builds that declare the type differently, so their hashes differ although their schemas need not.
func UnsharedFields(a, b Snapshot) (columns []string) {
	forms := [2][]typedForm{formsOf(a), formsOf(b)}
	for side, own := range forms {
		others := forms[1-side]
		for _, form := range own {
			i := slices.IndexFunc(others, func(other typedForm) bool {
				return other.Column == form.Column && other.typeName == form.typeName
			})
			for n := 0; i >= 0 && n < len(form.Fields); n++ {
				if !slices.ContainsFunc(others[i].Fields, func(f Field) bool { return f.Name == form.Fields[n].Name }) {
					columns = append(columns, form.FieldColumn(n))
				}
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
