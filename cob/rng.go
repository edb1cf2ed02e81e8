package cob

// modulus is the prime 2^31 - 1.
const modulus = 1<<31 - 1

// RNG is one stream of the original game's random numbers: Park and Miller's
// minimal standard generator. Make one with [NewRNG].
type RNG struct {
	State uint32
	Draws uint32 `state:"draws"` // how often State has advanced
}

// NewRNG seeds a stream as the original does, and brings the state into the
// generator's range where the original would leave it outside.
func NewRNG(seed uint32) RNG {
	return RNG{State: max(((seed^0x66E29572)|1)%modulus, 1)}
}

// Draw returns a number from 0 to n-1. If n is below 2 it returns 0 and the
// stream does not advance.
func (r *RNG) Draw(n int32) int32 {
	if n < 2 {
		return 0
	}
	r.State = uint32(uint64(r.State) * 16807 % modulus)
	r.Draws++
	return int32(r.State % uint32(n))
}

// Valid reports whether the state is one that the generator can be in.
func (r RNG) Valid() bool { return r.State > 0 && r.State < modulus }
