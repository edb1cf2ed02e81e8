package logs

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// hashLog is the part of a text log that handles lines with only a tick and a hash, such as "frame 51:
// crc=0x9f3a". The hashes are compared as numbers, however they are written.
type hashLog struct {
	isHashLog bool
	base      int  // of a hash without 0x; 0 until it is known
	asWritten bool // see [Pass.Written]
}

// leadingNumber is the tick key of a log whose lines start with a bare tick, as in "51 9f3a".
const leadingNumber = "(first number)"

var hashLabel = regexp.MustCompile(`(?i)^(?:state[ _]?|sync[ _]?)?(?:hash|checksum|crc|digest)\d*$`)

const betweenWords = " \t,;:=[]()\"|>"

// splitHashLine splits a line after its leading number, if only a hash follows.
func splitHashLine(line string) (tick, rest string, ok bool) {
	line = strings.TrimLeft(line, " \t[\"")
	tick, rest = line[:leadingDigits(line)], line[leadingDigits(line):]
	if tick == "" || rest == "" || strings.IndexByte(betweenWords, rest[0]) < 0 || loneHash(rest) == "" {
		return "", "", false
	}
	return tick, rest, true
}

// loneHash returns the hash in a text that holds only a hash and perhaps a label, or "".
func loneHash(text string) string {
	const mostDigits = 256
	text = strings.Trim(text, betweenWords)
	start := len(text)
	for start > 0 && (wordChars[text[start-1]] || text[start-1] == '-') {
		start--
	}
	digits, _ := hexDigits(strings.TrimPrefix(text[start:], "-"))
	if !consistsOf(digits, &hexChars) || len(digits) > mostDigits {
		return ""
	}
	if label := strings.TrimRight(text[:start], betweenWords); label != "" && !IsHashName(label) &&
		!hashLabel.MatchString(label) {
		return ""
	}
	return text[start:]
}

// detectHashLog decides from the first lines whether the log is a hash log, and in which base.
func (log *textLog) detectHashLog(records []record) {
	const provingDigits = 40 // this many digits without a letter show that the hashes are decimal
	var hashes, others, digits int
	for _, r := range records {
		hash := ""
		if r.namesTick {
			hash = loneHash(log.withoutTick(r.text))
		}
		_, prefixed := hexDigits(strings.TrimPrefix(hash, "-"))
		switch {
		case hash == "" && hashes > 0:
			others++
		case hash == "":
		case strings.ContainsAny(hash, "abcdefABCDEF") && !prefixed:
			hashes, log.base = hashes+1, 16
		case !prefixed:
			digits += len(hash)
			fallthrough
		default:
			hashes++
		}
	}
	log.isHashLog = hashes > 2*others
	if log.base == 0 && digits >= provingDigits {
		log.base = 10
	}
}

// agreeOnBase gives each log whose base is unknown the base of the others.
func agreeOnBase(logs []*textLog) {
	base := 10
	for _, log := range logs {
		base = max(base, log.base)
	}
	for _, log := range logs {
		log.base = cmp.Or(log.base, base)
	}
}

// hashOf parses the hash of a line in a hash log. The tick must already be removed.
func (log *textLog) hashOf(r record) (n tree.Node, ok bool) {
	if !log.isHashLog || !r.namesTick {
		return n, false
	}
	hash := loneHash(r.text)
	if hash == "" {
		return n, false
	}
	n = tree.Node{Step: tree.Step{Key: "hash"}, Value: log.parseHash(hash), Line: r.line}
	if log.asWritten {
		n.Value = tree.Value{Kind: tree.Number, Bits: n.Value.Bits, Text: hash}
	}
	return n, true
}

func (log *hashLog) parseHash(hash string) tree.Value {
	digits, prefixed := hexDigits(strings.TrimPrefix(hash, "-"))
	base := cmp.Or(log.base, 10)
	if prefixed || leadingDigits(digits) < len(digits) {
		base = 16
	}
	if n, err := strconv.ParseUint(digits, base, 64); err == nil && hash[0] != '-' {
		return tree.Unsigned(n)
	}
	n, _ := new(big.Int).SetString(digits, base) // loneHash has checked them
	if hash[0] == '-' {
		n.Neg(n)
	}
	v, _ := parseNumber(n.String())
	return v
}
