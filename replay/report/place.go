package report

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Position names the two fields of a row that say how far east and how far south it is.
// The zero Position stands for the usual names.
type Position [2]string

// wrapper is the members of a row that may hold its position. The contents of an interface are under "value".
const wrapper = `(?:(?:value|transform|body|base|entity|components)\.){0,2}`

// A usual position is one of these words, or none, and then an axis or an index.
var (
	eastField = regexp.MustCompile(
		`(?i)^(` + wrapper + `(?:m?_)?(?:pos|position|loc|location|coords?|cent(?:er|re)|p)[._]?|value\.|)(x|\[0\])$`)
	southAxes = map[string][]string{"x": {"z", "y"}, "X": {"Z", "Y"}, "[0]": {"[2]", "[1]"}}
	sideField = regexp.MustCompile(`(?i)^` + wrapper + `(?:ownership\.)?(side|team|player|owner|faction)(_?id)?$`)
)

// among returns the position's two fields, if a row has them. Of three axes, y is the height.
func (p Position) among(fields []string) (found Position, ok bool) {
	if p != (Position{}) {
		return p, slices.Contains(fields, p[0]) && slices.Contains(fields, p[1])
	}
	for _, east := range fields {
		for _, south := range southOf(east) {
			if slices.Contains(fields, south) {
				return Position{east, south}, true
			}
		}
	}
	return p, false
}

// southOf returns the fields that may go with one that says how far east a row is. For any other it returns nil.
func southOf(east string) (fields []string) {
	parts := eastField.FindStringSubmatch(east)
	if parts == nil || east == "[0]" { // any list of numbers has that
		return nil
	}
	for _, axis := range southAxes[parts[2]] {
		fields = append(fields, parts[1]+axis)
	}
	return fields
}

// NumberValue returns a value as people read it, if that is a finite number. It may be an angle, or in quotes.
func NumberValue(v tree.Value) (number float64, ok bool) {
	number, err := strconv.ParseFloat(strings.Trim(values.Text(v), `"°`), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}
