package dumps

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// hashLog has a tick and a hash on each line, perhaps among words: "frame 51: crc=0x9f3a".
type hashLog struct {
	traits
	tickWords []string
	base      int // of a hash with no 0x; 0 while the file leaves that open

	words []string
	node  [1]tree.Node
}

const (
	// sampledLines is how many in a row must each hold a hash, unless the file ends first.
	sampledLines = 8

	// provingDigits is how many without a letter show that hashes are decimal.
	provingDigits = 40

	maxHashDigits = 256
)

func recogniseHashLog(head string, _ bool, keys Keys) (format, error) {
	log := &hashLog{tickWords: keys.tickWords()}
	log.traits = traits{tickKey: "tick", byLine: true}
	c := cursor{text: head, line: 1, final: true}
	found, digits := 0, 0
	for start := 0; ; start = c.at {
		line, err := c.nextLine()
		_, hash, ok := log.split(line)
		switch {
		case err != nil && found == 0:
			return nil, nil
		case err != nil:
			if log.base == 0 && digits >= provingDigits {
				log.base = 10
			}
			return log, nil
		case ok:
			if found == 0 {
				log.start = start
			}
			found++
			digits += log.noteBase(hash)
		case isRemark(line), found >= sampledLines, found > 0 && c.isMidLine():
		case found > 0 || c.line > maxTitleLines || strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t"):
			return nil, nil
		case !slices.ContainsFunc(log.words, IsHashName):
			log.leftOut = []string{"the lines above the first hash"}
		}
	}
}

func isRemark(line string) bool { return strings.Trim(line, " \t,;") == "" || line[0] == '#' }

// noteBase returns how many digits a hash has, if those could be of either base.
func (log *hashLog) noteBase(hash string) int {
	if strings.ContainsAny(hash, "xX") {
		return 0
	}
	if strings.ContainsAny(hash, "abcdefABCDEF") {
		log.base = 16
	}
	return len(hash)
}

// agreeOnBase gives the logs whose base is open that of the others.
func agreeOnBase(logs []*hashLog) {
	base := 10
	for _, log := range logs {
		base = max(base, log.base)
	}
	for _, log := range logs {
		log.base = cmp.Or(log.base, base)
	}
}

var (
	betweenWords  = classOf(" \t,;:=[]()\"#|>")
	inHexadecimal = classOf("0123456789abcdefABCDEF")
	inName        = classOf("_-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
)

func consistsOf(text string, class *[256]bool) bool {
	for i := range len(text) {
		if !class[text[i]] {
			return false
		}
	}
	return text != ""
}

// split finds the tick, which comes first or after its word, and the hash, which comes last.
func (log *hashLog) split(line string) (tick uint32, hash string, ok bool) {
	log.words = log.words[:0]
	start := 0
	for i := 0; i <= len(line); i++ {
		if i == len(line) || betweenWords[line[i]] {
			if i > start {
				log.words = append(log.words, line[start:i])
			}
			start = i + 1
		}
	}
	at := slices.IndexFunc(log.words, func(word string) bool { return word[0]-'0' <= 9 })
	if at < 0 || at == len(log.words)-1 || at > 0 && !isOneOf(log.words[at-1], log.tickWords) || line[0] == '#' {
		return 0, "", false
	}
	hash = log.words[len(log.words)-1]
	for _, word := range log.words[at+1 : len(log.words)-1] {
		if !consistsOf(word, &inName) && !IsHashName(strings.TrimRight(word, "0123456789")) {
			return 0, "", false
		}
	}
	n, err := strconv.ParseUint(log.words[at], 10, 32)
	digits, _ := digitsOf(hash)
	return uint32(n), hash, err == nil && consistsOf(digits, &inHexadecimal) && len(digits) <= maxHashDigits
}

func digitsOf(hash string) (digits string, prefixed bool) {
	digits = strings.TrimPrefix(hash, "-")
	if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		return digits[2:], true
	}
	return digits, false
}

// value gives a hash as a number, however it is written.
func (log *hashLog) value(hash string) tree.Value {
	digits, prefixed := digitsOf(hash)
	base := cmp.Or(log.base, 10)
	if prefixed || leadingDigits(digits) < len(digits) {
		base = 16
	}
	if n, err := strconv.ParseUint(digits, base, 64); err == nil && hash[0] != '-' {
		return tree.Unsigned(n)
	}
	n, _ := new(big.Int).SetString(digits, base) // split has checked them
	if hash[0] == '-' {
		n.Neg(n)
	}
	v, _ := number(n.String())
	return v
}

func (log *hashLog) read(c *cursor) (r record, err error) {
	line, err := c.nextLine()
	for err == nil && isRemark(line) {
		line, err = c.nextLine()
	}
	if err != nil {
		return r, err
	}
	tick, hash, ok := log.split(line)
	switch {
	case !ok && c.isMidLine():
		return r, lineError{c.line - 1, errCutOff}
	case !ok:
		return r, errorAt(c.line-1, "%.60q is not a tick and a hash, as the lines before it are", line)
	}
	log.node[0] = tree.Node{Step: tree.Step{Key: "hash"}, Value: log.value(hash), Line: c.line - 1}
	return record{tick: tick, root: tree.Node{Kids: log.node[:]}}, nil
}

// Line returns the text of a hash log's tick, and its number.
func (f *File) Line(tick uint32) (text string, line int, err error) {
	e, _, err := f.from(tick)
	if err == nil {
		text, err = f.text(e.span)
	}
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:], int(e.line) + strings.Count(text, "\n"), err
}
