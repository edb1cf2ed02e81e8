package logs

import (
	"slices"
	"strings"
)

// charSet returns a table that is true for the given bytes.
func charSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

const alphanumerics = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

var (
	hexChars        = charSet("0123456789abcdefABCDEF")
	wordChars       = charSet(alphanumerics + "_")
	plainKeyChars   = charSet(alphanumerics + "_- ")    // need no quotes in a path
	literalChars    = charSet(alphanumerics + "+-.#()") // of a JSON number or word, or a NaN such as 1.#IND
	structureChars  = charSet("{}[]\"\n")               // matter when JSON is skipped
	keySeparators   = charSet(" \t,;|")                 // come before a key in free text
	valueSeparators = charSet(" \t:=#\"[(")             // come between a tick key and its number
)

// skipChars returns the offset of the first byte at or after at that is not in a set.
func skipChars(text string, at int, set *[256]bool) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}

// consistsOf reports whether a text is not empty and has only bytes from a set.
func consistsOf(text string, set *[256]bool) bool {
	return text != "" && skipChars(text, 0, set) == len(text)
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// hexDigits removes the prefix 0x, if there is one.
func hexDigits(text string) (digits string, prefixed bool) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		return text[2:], true
	}
	return text, false
}

func leadingDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func isBlank(text string) bool {
	return text == "" || text[len(text)-1] <= ' ' && strings.TrimSpace(text) == ""
}

// isOneOf ignores letter case.
func isOneOf(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(name, word) })
}
