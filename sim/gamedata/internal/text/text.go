// Package text holds the two rules for names that every game file follows.
package text

import (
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
