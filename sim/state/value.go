package state

import (
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// A field of the format Mixed holds a value of any kind in 64 bits, by the top 12:
//
//	0x000         a cell: 0 for no value, and else as below
//	0x7ff, 0xfff  53 bits of the hash of a text: the value's kind as a byte, then the value
//	any other     a float64
//
//	a cell under 2^50    the kind times 2^44, plus a value of up to 32 bits
//	any other cell       an integer, plus 2^51
const (
	exponentBits = 0x7ff << 52
	cellLimit    = 1 << 52
	integerZero  = 1 << 51
	integerReach = 1 << 50
	kindShift    = 44
)

// encode returns what a field holds of a value, and whether it can hold that.
func (t *texts) encode(f *Field, v tree.Value) (raw int64, fits bool) {
	raw = int64(v.Bits)
	switch f.Format {
	case Mixed:
		return int64(t.mix(v)), true
	case String:
		return int64(t.add(v.Text)), v.Kind == tree.String
	case Unsigned:
		return raw, v.Kind == tree.Uint || v.Kind == tree.Int && raw >= 0
	}
	return raw, v.Kind == f.kind() && f.Holds(raw)
}

// kind is that of every value of a field, if its format has just one.
func (f *Field) kind() tree.Kind {
	switch {
	case f.Format == Float && f.Size == 4:
		return tree.Float32
	case f.Format == Float:
		return tree.Float64
	case f.Format == Flag:
		return tree.Bool
	}
	return tree.Int
}

func (t *texts) mix(v tree.Value) uint64 {
	switch v.Kind {
	case tree.None, tree.Null, tree.EmptyObject, tree.EmptyList, tree.Bool, tree.Float32:
		return uint64(v.Kind)<<kindShift | v.Bits
	case tree.Int:
		if n := int64(v.Bits); -integerReach <= n && n < integerReach {
			return v.Bits + integerZero
		}
	case tree.Float64:
		if v.Bits >= cellLimit && v.Bits&exponentBits != exponentBits {
			return v.Bits
		}
	case tree.String, tree.Number:
		return t.add(string(rune(v.Kind))+v.Text) | exponentBits
	}
	return t.add(string(rune(v.Kind))+strconv.FormatUint(v.Bits, 16)) | exponentBits
}

// Value returns what a raw value of the field stands for. It takes any text for unknown;
// [Snapshot.Tree] gives those.
func (f *Field) Value(raw int64) tree.Value { return dictionary(nil).decode(f, raw) }

func (d dictionary) decode(f *Field, raw int64) tree.Value {
	v := tree.Value{Kind: f.kind(), Bits: uint64(raw)}
	switch f.Format {
	case Mixed:
		return d.unmix(v.Bits)
	case Unsigned:
		return tree.Unsigned(v.Bits)
	case String:
		if text, known := d[v.Bits]; known || raw == 0 {
			return tree.Value{Kind: tree.String, Text: text}
		}
		v.Kind = tree.Unknown
	case Fixed, Angle, Enum, Ref, Bits:
		v.Text = f.Text(raw)
	}
	return v
}

func (d dictionary) unmix(bits uint64) tree.Value {
	switch {
	case bits < integerReach:
		return tree.Value{Kind: tree.Kind(bits >> kindShift), Bits: uint64(uint32(bits))}
	case bits < cellLimit:
		return tree.Value{Kind: tree.Int, Bits: bits - integerZero}
	case bits&exponentBits != exponentBits:
		return tree.Value{Kind: tree.Float64, Bits: bits}
	}
	text, known := d[bits]
	if !known || text == "" {
		return tree.Value{Kind: tree.Unknown, Bits: bits}
	}
	kind, text := tree.Kind(text[0]), text[1:]
	if kind == tree.String || kind == tree.Number {
		return tree.Value{Kind: kind, Text: text}
	}
	number, _ := strconv.ParseUint(text, 16, 64) // mix wrote it
	return tree.Value{Kind: kind, Bits: number}
}
