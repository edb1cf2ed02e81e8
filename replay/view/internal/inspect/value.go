package inspect

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Value is the value of a field on one side.
type Value struct {
	Text string `json:"text"`           // as dump prints it
	Raw  string `json:"raw"`            // as dump --json has it
	Note string `json:"note,omitempty"` // in human units
	Link string `json:"link,omitempty"` // the row that it refers to

	exact tree.Value // tells one NaN from another, which Raw does not
}

// present is the value of a row.
var present = Value{Text: "present", Raw: "present"}

func valueOf(value tree.Value) *Value {
	return &Value{Text: values.Text(value), Raw: values.JSON(value), exact: value}
}

// Equal reports whether two values are equal. Either may be nil.
func Equal(a, b *Value) bool {
	return a == b || a != nil && b != nil && a.Raw == b.Raw && a.exact == b.exact
}

// decimal is a string that is charted. Hexadecimal, such as 0E19, would be misread.
var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// Number returns a value that can be charted, with all its bits. For any other it returns nil.
func (v *Value) Number() *big.Float {
	const precision = 256 // bits
	if v == nil {
		return nil
	}
	text := v.Raw
	switch v.exact.Kind {
	case tree.Bool:
		return big.NewFloat(float64(v.exact.Bits))
	case tree.String:
		text = decimal.FindString(v.exact.Text)
	default:
	}
	if rough, err := strconv.ParseFloat(text, 64); err != nil || math.IsNaN(rough) || math.IsInf(rough, 0) {
		return nil
	}
	number, _ := new(big.Float).SetPrec(precision).SetString(text)
	return number
}

// longestValue is how many characters of a value are shown.
const longestValue = 300

// Shorten returns the values of the sides, with a long text cut down to the part where they begin to differ.
func Shorten(sides []*Value) []*Value {
	const context = 40
	isLong := func(v *Value) bool { return v != nil && max(len(v.Text), len(v.Raw)) > longestValue }
	if !slices.ContainsFunc(sides, isLong) {
		return sides
	}
	from := 0
	if a, b := sides[0], sides[len(sides)-1]; a != nil && b != nil && a.Text != b.Text {
		from = max(commonStart([]rune(a.Text), []rune(b.Text))-context, 0)
	}
	short := make([]*Value, len(sides))
	for side, v := range sides {
		if v != nil {
			text := cut([]rune(v.Text), from)
			short[side] = &Value{Text: text, Raw: text, exact: v.exact}
		}
	}
	return short
}

func commonStart(a, b []rune) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func cut(text []rune, from int) string {
	to := min(from+longestValue, len(text))
	part := string(text[from:to])
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}
