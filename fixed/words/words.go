// Package words has the phrases that messages in every layer of this module
// share. It stands under fixed because every other package may import from there.
package words

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/xrash/smetrics"
)

// Count gives "1 tick" or "2 ticks".
func Count[N ~int | ~int64 | ~uint32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

const (
	// maxNameBytes bounds the names that are compared. A longer text is no typing
	// mistake, and is slow to compare.
	maxNameBytes = 64

	// maxEdits is the most letters by which a long name may be wrong.
	maxEdits = 4

	// lettersPerEdit is how many letters a name needs for each edit past the first.
	lettersPerEdit = 3
)

// Suggest returns the end of an error message about a misspelt name,
// `; did you mean "health"?`, or "" when no known name is near.
func Suggest(name string, known []string) string {
	if len(name) > maxNameBytes {
		return ""
	}
	best, letters := "", lettersOf(strings.ToLower(name))
	allowed := min(1+len(name)/lettersPerEdit, maxEdits)
	for _, candidate := range known {
		lengthGap := max(len(candidate)-len(name), len(name)-len(candidate))
		if lengthGap > allowed || len(candidate) > maxNameBytes {
			continue
		}
		lower := strings.ToLower(candidate)
		other := lettersOf(lower)
		if max(bits.OnesCount64(letters&^other), bits.OnesCount64(other&^letters)) > allowed {
			continue // each letter that only one has takes an edit
		}
		edits := smetrics.WagnerFischer(strings.ToLower(name), lower, 1, 1, 1)
		if edits <= allowed {
			best = candidate
			allowed = edits - 1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// lettersOf has a bit for each byte in a text. Several bytes share a bit.
func lettersOf(text string) (set uint64) {
	for i := range len(text) {
		set |= 1 << (text[i] % 64)
	}
	return set
}

// OneLine keeps a name from a file from posing as further lines or columns.
func OneLine(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "\n", "\uFFFD"), "\t", "\uFFFD")
}

// Aside gives " (text)", or nothing for no text.
func Aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// Some gives the first names of a list, as in "a, b and 3 more".
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
