package sketch

import "slices"

// poly is a polynomial over the prime field, lowest power first, with no zero
// at its top.
type poly []uint64

func (p poly) trim() poly {
	for len(p) > 0 && p[len(p)-1] == 0 {
		p = p[:len(p)-1]
	}
	return p
}

// minus returns p - scale·z^shift·q.
func (p poly) minus(q poly, scale uint64, shift int) poly {
	out := make(poly, max(len(p), len(q)+shift))
	copy(out, p)
	for i, c := range q {
		out[i+shift] = sub(out[i+shift], mul(scale, c))
	}
	return out.trim()
}

func (p poly) times(q poly) (out poly) {
	for i, c := range p {
		out = out.minus(q, sub(0, c), i)
	}
	return out
}

// divide divides by a polynomial whose top coefficient is 1.
func (p poly) divide(by poly) (quotient, remainder poly) {
	quotient = make(poly, max(len(p)-len(by)+1, 0))
	for len(p) >= len(by) {
		shift, top := len(p)-len(by), p[len(p)-1]
		quotient[shift] = top
		p = p.minus(by, top, shift)
	}
	return quotient, p
}

// power returns p^e modulo m.
func (p poly) power(e uint64, m poly) poly {
	result := poly{1}
	for ; e > 0; e >>= 1 {
		if e&1 != 0 {
			_, result = result.times(p).divide(m)
		}
		_, p = p.times(p).divide(m)
	}
	return result
}

// gcd takes a p whose top coefficient is 1, and gives a divisor of that form.
func (p poly) gcd(q poly) poly {
	for len(q) > 0 {
		q = q.times(poly{inverse(q[len(q)-1])})
		_, remainder := p.divide(q)
		p, q = q, remainder
	}
	return p
}

func (p poly) at(z uint64) (value uint64) {
	for _, c := range slices.Backward(p) {
		value = add(mul(value, z), c)
	}
	return value
}

// roots returns the distinct roots of a polynomial whose top coefficient is 1.
func (p poly) roots() []uint64 {
	z := poly{0, 1}
	// z^prime - z is the product of all factors of the first degree.
	return p.gcd(z.power(prime, p).minus(z, 1, 0)).split(0)
}

// split is the method of Cantor and Zassenhaus: root+shift is a square for about
// half of the roots, so each shift is likely to part them.
func (p poly) split(shift uint64) []uint64 {
	switch len(p) {
	case 1:
		return nil
	case 2:
		return []uint64{sub(0, p[0])}
	}
	squares := p.gcd(poly{shift, 1}.power(prime/2, p).minus(poly{1}, 1, 0))
	others, _ := p.divide(squares)
	return append(squares.split(shift+1), others.split(shift+1)...)
}

// recurrence is the method of Berlekamp and Massey. It returns the characteristic
// polynomial of the shortest linear recurrence that gives s. For power sums, its
// roots are the numbers whose powers were summed.
func recurrence(s []uint64) poly {
	now, before := poly{1}, poly{1}
	length, gap, lastMiss := 0, 1, uint64(1)
	for n := range s {
		miss := uint64(0)
		for i, c := range now {
			miss = add(miss, mul(c, s[n-i]))
		}
		next := now.minus(before, mul(miss, inverse(lastMiss)), gap)
		if miss != 0 && 2*length <= n {
			before = now
			length = n + 1 - length
			gap = 0
			lastMiss = miss
		}
		now, gap = next, gap+1
	}
	out := make(poly, length+1)
	copy(out, now)
	slices.Reverse(out)
	return out
}
