package logs

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// hashLog is what is known of a text whose lines each have a tick and a hash: "frame 51: crc=0x9f3a".
// Its hashes are numbers, however they are written.
type hashLog struct {
	hashes    bool
	base      int // of a hash with no 0x; 0 while the file leaves that open
	asWritten bool
}

// leadingNumber stands for the key of ticks that have none, as in "51 9f3a".
const leadingNumber = "(first number)"

var (
	inHexadecimal = classOf("0123456789abcdefABCDEF")
	hashLabel     = regexp.MustCompile(`(?i)^(?:state[ _]?|sync[ _]?)?(?:hash|checksum|crc|digest)\d*$`)
)

func consistsOf(text string, class *[256]bool) bool {
	for i := range len(text) {
		if !class[text[i]] {
			return false
		}
	}
	return text != ""
}

func hexDigits(text string) (digits string, prefixed bool) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		return text[2:], true
	}
	return text, false
}

const betweenWords = " \t,;:=[]()\"|>"

// splitHashLine cuts a line after its first number, if only a hash follows that.
func splitHashLine(line string) (tick, rest string, ok bool) {
	line = strings.TrimLeft(line, " \t[\"")
	tick, rest = line[:leadingDigits(line)], line[leadingDigits(line):]
	if tick == "" || rest == "" || strings.IndexByte(betweenWords, rest[0]) < 0 || hashIn(rest) == "" {
		return "", "", false
	}
	return tick, rest, true
}

// hashIn returns the hash of a text that holds nothing else but perhaps a label, or else "".
func hashIn(text string) string {
	const mostDigits = 256
	text = strings.Trim(text, betweenWords)
	start := len(text)
	for start > 0 && (inWord[text[start-1]] || text[start-1] == '-') {
		start--
	}
	digits, _ := hexDigits(strings.TrimPrefix(text[start:], "-"))
	if !consistsOf(digits, &inHexadecimal) || len(digits) > mostDigits {
		return ""
	}
	if label := strings.TrimRight(text[:start], betweenWords); label != "" && !IsHashName(label) &&
		!hashLabel.MatchString(label) {
		return ""
	}
	return text[start:]
}

// surveyHashes finds out from the first lines whether the text is a hash log, and in which base.
func (log *textLog) surveyHashes(records []record) {
	const provingDigits = 40 // that show hashes to be decimal if none is a letter
	var hashes, others, digits int
	for _, r := range records {
		hash := ""
		if r.namesTick {
			hash = hashIn(log.withoutTick(r.text))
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
	log.hashes = hashes > 2*others
	if log.base == 0 && digits >= provingDigits {
		log.base = 10
	}
}

// agreeOnBase gives the logs whose base is open that of the others.
func agreeOnBase(logs []*textLog) {
	base := 10
	for _, log := range logs {
		base = max(base, log.base)
	}
	for _, log := range logs {
		log.base = cmp.Or(log.base, base)
	}
}

// hashOf takes a line without its tick.
func (log *textLog) hashOf(r record) (n tree.Node, ok bool) {
	if !log.hashes || !r.namesTick {
		return n, false
	}
	hash := hashIn(r.text)
	if hash == "" {
		return n, false
	}
	n = tree.Node{Step: tree.Step{Key: "hash"}, Value: log.valueOf(hash), Line: r.line}
	if log.asWritten {
		n.Value = tree.Value{Kind: tree.Number, Bits: n.Value.Bits, Text: hash}
	}
	return n, true
}

func (log *hashLog) valueOf(hash string) tree.Value {
	digits, prefixed := hexDigits(strings.TrimPrefix(hash, "-"))
	base := cmp.Or(log.base, 10)
	if prefixed || leadingDigits(digits) < len(digits) {
		base = 16
	}
	if n, err := strconv.ParseUint(digits, base, 64); err == nil && hash[0] != '-' {
		return tree.Unsigned(n)
	}
	n, _ := new(big.Int).SetString(digits, base) // hashIn has checked them
	if hash[0] == '-' {
		n.Neg(n)
	}
	v, _ := number(n.String())
	return v
}
