package state

// A field of the format Mixed holds a value of any kind in 64 bits. The top 12 bits say how:
//
//	0x000         below 2^50: the kind times 2^44, plus a value of up to 32 bits; 0 means no value
//	              otherwise: an integer, plus 2^51
//	0x7ff, 0xfff  the other 53 bits are from the hash of a string: the kind as a byte, then the value
//	any other     a float64

import (
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

const (
	exponentBits = 0x7ff << 52
	firstFloat   = 1 << 52
	integerZero  = 1 << 51
	integerReach = 1 << 50
	kindShift    = 44
)

// encode returns the raw form of a value for a field, and whether the field can hold it. It adds any string to the set.
func (t *stringSet) encode(f *Field, v tree.Value) (raw int64, fits bool) {
	raw = int64(v.Bits)
	switch f.Format {
	case Mixed:
		return int64(t.encodeMixed(v)), true
	case String:
		return int64(t.add(v.Text)), v.Kind == tree.String
	case Unsigned:
		return raw, v.Kind == tree.Uint || v.Kind == tree.Int && raw >= 0
	}
	return raw, v.Kind == f.kind() && f.Holds(raw)
}

// kind returns the kind of the field's values, for the formats that have only one.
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

func (t *stringSet) encodeMixed(v tree.Value) uint64 {
	switch v.Kind {
	case tree.None, tree.Null, tree.EmptyObject, tree.EmptyList, tree.Bool, tree.Float32:
		return uint64(v.Kind)<<kindShift | v.Bits
	case tree.Int:
		if n := int64(v.Bits); -integerReach <= n && n < integerReach {
			return v.Bits + integerZero
		}
	case tree.Float64:
		if v.Bits >= firstFloat && v.Bits&exponentBits != exponentBits {
			return v.Bits
		}
	case tree.String, tree.Number:
		return t.add(string(rune(v.Kind))+v.Text) | exponentBits
	}
	return t.add(string(rune(v.Kind))+strconv.FormatUint(v.Bits, 16)) | exponentBits
}

// Value decodes a raw value of the field. A string comes back as [tree.Unknown], since the field holds only its
// hash; [Snapshot.Tree] has the strings.
func (f *Field) Value(raw int64) tree.Value { return stringLookup(nil).decode(f, raw) }

func (d stringLookup) decode(f *Field, raw int64) tree.Value {
	v := tree.Value{Kind: f.kind(), Bits: uint64(raw)}
	switch f.Format {
	case Mixed:
		return d.decodeMixed(v.Bits)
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

func (d stringLookup) decodeMixed(bits uint64) tree.Value {
	switch {
	case bits < integerReach:
		return tree.Value{Kind: tree.Kind(bits >> kindShift), Bits: uint64(uint32(bits))}
	case bits < firstFloat:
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
	number, _ := strconv.ParseUint(text, 16, 64) // encodeMixed wrote it
	return tree.Value{Kind: kind, Bits: number}
}
