package tdf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Lower folds ASCII letters, and only those, as the game does. It leaves other
// bytes alone, and does not allocate when there is nothing to fold.
func Lower(s string) string {
	var folded []byte
	for i := range len(s) {
		if 'A' <= s[i] && s[i] <= 'Z' {
			if folded == nil {
				folded = []byte(s)
			}
			folded[i] += 'a' - 'A'
		}
	}
	if folded == nil {
		return s
	}
	return string(folded)
}

// Plain makes s safe to print: control characters and bytes that are not UTF-8
// become U+FFFD.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// MaxNameBytes is the length of the longest name of a definition, a script, a model or a map.
const MaxNameBytes = 128

// Canonical gives the form in which names are stored and compared.
func Canonical(name string) string { return Plain(Lower(name)) }

// ValidName reports whether a name is canonical and has 1 to MaxNameBytes bytes.
func ValidName(name string) bool {
	return name != "" && len(name) <= MaxNameBytes && name == Canonical(name)
}

// NumberAfter returns N if name is prefix followed by N.
func NumberAfter(name, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	if !ok || digits == "" || digits[0] > '9' { // for which ParseUint would allocate an error
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 30)
	return int(n), err == nil
}

// Numbered returns the items whose name is prefix and a number, by that number.
func Numbered[T any](items []T, prefix string, nameOf func(T) string) []T {
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		_, ok := NumberAfter(nameOf(item), prefix)
		return !ok
	})
	slices.SortStableFunc(items, func(a, b T) int {
		i, _ := NumberAfter(nameOf(a), prefix)
		j, _ := NumberAfter(nameOf(b), prefix)
		return cmp.Compare(i, j)
	})
	return items
}
