package sketch

import (
	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Digest is a 64-bit hash of each column over a span of ticks. Unlike a sketch it is not linear, so
// equal digests prove that a column is equal on each of those ticks.
//
// A column's contents at a tick are the sum of keyed(row, value) over its rows, and its digest is
// the sum of keyed(tick, contents) over the ticks. So only the cells that change cost anything, and
// the digests of two spans add up to that of both. Neither depends on the layout of the rows.
type Digest struct{ columnSums }

// NewDigest returns the digest of no ticks.
func NewDigest(schema state.Schema) *Digest { return &Digest{newColumnSums(schema)} }

// DigestSize returns how many bytes [Digest.Append] writes for the columns of a schema.
func DigestSize(schema state.Schema) int { return wordSize * firstColumn(schema, len(schema)) }

// mix is the finaliser of SplitMix64. Each bit of its result depends on every bit of x.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// seedOf spreads a row's id or a tick over 64 bits.
func seedOf(key uint64) uint64 { return mix(key + multiplier) }

// keyed hashes a value with a seed. It returns zero for the value zero, so that a column of zeros equals a
// missing column.
func keyed(seed, value uint64) uint64 { return mix(seed+value) - mix(seed) }

// addTick adds the contents of a tick. Each call must give the named ones of the call before, and maybe more.
func (d *Digest) addTick(tick uint32, contents []uint64, named namedSums) {
	seed := seedOf(uint64(tick))
	ofZero, sums := mix(seed), d.sums[:len(contents)]
	for column, content := range contents {
		sums[column] += int64(mix(seed+content) - ofZero) // keyed, with its constant part taken out of the loop
	}
	d.named.names = named.names
	d.named.sums = append(d.named.sums, make([]uint64, len(named.sums)-len(d.named.sums))...)
	for i, content := range named.sums {
		d.named.sums[i] += keyed(seed, content)
	}
}

// Append appends each column's digest as a little-endian 64-bit word. Then, for each field of the table (objects)
// whose digest is not 0, it appends the name as sized bytes, and that word.
func (d *Digest) Append(b []byte) []byte {
	for _, sum := range d.sums {
		b = le.AppendUint64(b, uint64(sum))
	}
	for i, sum := range d.named.sums {
		if sum != 0 {
			b = le.AppendUint64(sized.Append(b, d.named.names[i]), sum)
		}
	}
	return b
}

// AddSpan adds the digest of other ticks, as [Digest.Append] wrote it. It reports whether the data is well formed.
func (d *Digest) AddSpan(data []byte) (ok bool) {
	if len(data) < DigestSize(d.schema) {
		return false
	}
	for column := range d.sums {
		d.sums[column] += int64(le.Uint64(data[wordSize*column:]))
	}
	for data = data[DigestSize(d.schema):]; len(data) > 0; {
		name, rest, _ := sized.Cut(data)
		if len(rest) < wordSize || d.schema.Objects() < 0 {
			return false
		}
		d.named.names = append(d.named.names, string(name)) // the sums of one name add up when they are compared
		d.named.sums = append(d.named.sums, le.Uint64(rest))
		data = rest[wordSize:]
	}
	return true
}

// Differing returns the columns that differ on some tick, matched by name. It reports false if the
// two cannot be compared; see [Comparable].
func (d *Digest) Differing(other *Digest) (columns []Column, ok bool) {
	isChange := func(_, _ *state.Field, change int64) bool { return change != 0 }
	columns = d.differing(&other.columnSums, isChange)
	return columns, d.comparable(&other.columnSums, columns)
}
