package defs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// keys reads typed values from a section. Defaults and bounds are in the units
// that the file uses. A value out of bounds is clamped, with a warning.
type keys struct {
	*tdf.Section
	*Log
	reads  *reading
	rules  *Ruleset // nil for a map's settings
	spring bool     // rules.springKeys, which a weapon also turns on by stating its weapontype
	recoil bool     // rules.recoilKeys
}

func clamp[T cmp.Ordered](v, lo, hi T) T { return min(max(v, lo), hi) }

// Field is the section's, but nil for a key that the rules do not read.
func (k keys) Field(key string) *tdf.Field {
	if k.recoil && !k.rules.reads(key) {
		return nil
	}
	return k.Section.Field(key)
}

// Value is the section's, but "" for a key that the rules do not read.
func (k keys) Value(key string) string {
	if f := k.Field(key); f != nil {
		return f.Value
	}
	return ""
}

// within returns the keys of a nested section, which are none if it is missing.
func (k keys) within(name string) keys {
	k.Section = k.Child(name)
	return k
}

func (k keys) has(key string) bool { return k.Field(key) != nil }

// either returns the first of two names for one thing if it is present, and
// otherwise the second.
func (k keys) either(key, other string) string { return choose(k.has(key), key, other) }

// newer is either for a key whose first name only Spring knows.
func (k keys) newer(key, other string) string { return choose(k.recoil && k.has(key), key, other) }

// text reads a name, a list of tags or a yard map.
func (k keys) text(key string) string {
	k.reads.note(k.Section, key, k.Value(key))
	return k.Value(key)
}

func (k keys) number(key string) tdf.Number {
	value := k.Value(key)
	n, clean := tdf.ParseNumber(value)
	if !clean {
		k.Warn(k.At(key), "%s is %.40q, which is not a number such as 12 or 1.5; reading it as %d",
			key, value, n.Int())
	}
	return n
}

func (k keys) bounded(key string, value, lo, hi, mul, div int64) int64 {
	result := clamp(value, lo*mul/div, hi*mul/div)
	if result != value {
		used := choose(result < value, hi, lo)
		k.Warn(k.At(key), "%s is %.40s, outside %d to %d; using %d", key, k.Value(key), lo, hi, used)
	}
	return result
}

// integer reads a whole number, and ignores any fraction.
func (k keys) integer(key string, absent, lo, hi int64) int32 {
	value := absent
	if k.has(key) {
		value = k.bounded(key, k.number(key).Int(), lo, hi, 1, 1)
	}
	k.reads.noteNumber(k.Section, key, value, 1, 1)
	return int32(value)
}

// scaled reads a decimal, times mul÷div and rounded toward zero.
func (k keys) scaled(key string, absent, lo, hi, mul, div int64) int64 {
	value := absent * mul / div
	if k.has(key) {
		value = k.bounded(key, k.number(key).Scale(mul, div), lo, hi, mul, div)
	}
	k.reads.noteNumber(k.Section, key, value, mul, div)
	return value
}

// rate reads a speed or an acceleration for each so many ticks, as one for each tick. One above 0 stays so.
func (k keys) rate(key string, hi, ticks int64) fixed.Num {
	value := k.scaled(key, 0, 0, hi, fixed.One, ticks)
	if value == 0 && k.rules.slowRatesSurvive && k.number(key).Positive() {
		k.Warn(k.At(key), "%s is %.40s, which is too small to hold; using the least above 0",
			key, k.Value(key))
		k.reads.noteNumber(k.Section, key, 1, fixed.One, ticks)
		return 1
	}
	return fixed.Num(value)
}

func (k keys) amount(key string, lo, hi int64) fixed.Wide { return k.amountOr(key, 0, lo, hi) }

func (k keys) amountOr(key string, absent fixed.Wide, lo, hi int64) fixed.Wide {
	if !k.has(key) {
		k.reads.noteNumber(k.Section, key, int64(absent), fixed.One, 1)
		return absent
	}
	return fixed.Wide(k.scaled(key, 0, lo, hi, fixed.One, 1))
}

// fraction is amountOr for a small number.
func (k keys) fraction(key string, absent fixed.Num, lo, hi int64) fixed.Num {
	return k.amountOr(key, fixed.Wide(absent), lo, hi).Narrow()
}

func (k keys) factor(key string, absent fixed.Num) fixed.Num {
	return k.fraction(key, absent, 0, maxFactor)
}

// quantity reads damage, healing, power or a cost, which under most rules is whole.
func (k keys) quantity(key string, absent, hi int64) fixed.Wide {
	if k.rules.RecoilDamage {
		return k.amountOr(key, fixed.Wide(absent)*fixed.One, 0, hi)
	}
	return fixed.Wide(k.integer(key, absent, 0, hi)) * fixed.One
}

// length reads whole wu.
func (k keys) length(key string, absent, hi int64) fixed.Num {
	return fixed.FromInt(k.integer(key, absent, 0, hi))
}

// ticks reads seconds.
func (k keys) ticks(key string) int32 {
	return int32(k.scaled(key, 0, 0, maxSeconds, ticksPerSecond, 1))
}

// flag reads the low bit of an integer, as the original does. To Spring, any
// number but 0 is true, and so is the word.
func (k keys) flag(key string) bool { return k.flagOr(key, false) }

func (k keys) flagOr(key string, absent bool) bool {
	on := k.truth(key, absent)
	k.reads.note(k.Section, key, strconv.FormatBool(on))
	return on
}

func (k keys) truth(key string, absent bool) bool {
	switch f := k.Field(key); {
	case f == nil:
		return absent
	case !k.spring:
		return k.number(key).Int()&1 != 0
	case strings.EqualFold(f.Value, "true"), strings.EqualFold(f.Value, "false"):
		return strings.EqualFold(f.Value, "true")
	}
	return k.number(key).Scale(fixed.One, 1) != 0
}

// overruled has [Game.Show] give the value that play uses in place of a key's. It has been multiplied by mul÷div.
func (k keys) overruled(key string, value, mul, div int64) {
	k.reads.noteNumber(k.Section, key, value, mul, div)
}

// alias is either for a key whose second name only Recoil's gunnery knows.
func (k keys) alias(key, other string) string {
	return choose(k.rules.RecoilGunnery && !k.has(key) && k.has(other), other, key)
}

// inSpring gives a default that only Spring has; the original has 0.
func (k keys) inSpring(absent int64) int64 { return choose(k.spring, absent, 0) }

// orInRecoil chooses a default.
func (k keys) orInRecoil(usual, recoils int64) int64 { return choose(k.recoil, recoils, usual) }
