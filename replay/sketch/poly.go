package sketch

import "slices"

// poly is a polynomial over a prime field, lowest power first. Its top coefficient is not zero.
type poly []uint64

func (p poly) trim() poly {
	for len(p) > 0 && p[len(p)-1] == 0 {
		p = p[:len(p)-1]
	}
	return p
}

// minus returns p - scale·z^shift·q.
func (m modulus) minus(p, q poly, scale uint64, shift int) poly {
	out := make(poly, max(len(p), len(q)+shift))
	copy(out, p)
	for i, c := range q {
		out[i+shift] = m.sub(out[i+shift], m.mul(scale, c))
	}
	return out.trim()
}

func (m modulus) times(p, q poly) poly {
	out := make(poly, len(p)+len(q))
	for i, a := range p {
		for j, b := range q {
			out[i+j] = m.add(out[i+j], m.mul(a, b))
		}
	}
	return out.trim()
}

// divide divides by a monic polynomial, one whose top coefficient is 1.
func (m modulus) divide(p, by poly) (quotient, remainder poly) {
	quotient = make(poly, max(len(p)-len(by)+1, 0))
	remainder = slices.Clone(p)
	for shift := len(quotient) - 1; shift >= 0; shift-- {
		quotient[shift] = remainder[shift+len(by)-1]
		for i, c := range by {
			remainder[shift+i] = m.sub(remainder[shift+i], m.mul(quotient[shift], c))
		}
	}
	return quotient, remainder.trim()
}

// power returns the remainder of p^e on division by another polynomial.
func (m modulus) power(p poly, e uint64, by poly) poly {
	result := poly{1}
	for ; e > 0; e >>= 1 {
		if e&1 != 0 {
			_, result = m.divide(m.times(result, p), by)
		}
		_, p = m.divide(m.times(p, p), by)
	}
	return result
}

// gcd returns the monic greatest common divisor. p must be monic.
func (m modulus) gcd(p, q poly) poly {
	for len(q) > 0 {
		q = m.times(q, poly{m.inverse(q[len(q)-1])})
		_, remainder := m.divide(p, q)
		p, q = q, remainder
	}
	return p
}

func (m modulus) evaluate(p poly, z uint64) (value uint64) {
	for _, c := range slices.Backward(p) {
		value = m.add(m.mul(value, z), c)
	}
	return value
}

// roots returns the distinct roots of a monic polynomial.
func (m modulus) roots(p poly) []uint64 {
	z := poly{0, 1}
	// z^m - z is the product of all factors of the first degree.
	return m.split(m.gcd(p, m.minus(m.power(z, uint64(m), p), z, 1, 0)), 0)
}

// split is the method of Cantor and Zassenhaus: root+shift is a square for about
// half of the roots, so each shift is likely to separate them.
func (m modulus) split(p poly, shift uint64) []uint64 {
	switch len(p) {
	case 1:
		return nil
	case 2:
		return []uint64{m.sub(0, p[0])}
	}
	squares := m.gcd(p, m.minus(m.power(poly{shift, 1}, uint64(m)/2, p), poly{1}, 1, 0))
	others, _ := m.divide(p, squares)
	return append(m.split(squares, shift+1), m.split(others, shift+1)...)
}

// recurrence is the method of Berlekamp and Massey. It returns the characteristic
// polynomial of the shortest linear recurrence that gives s. For power sums, its
// roots are the numbers whose powers were summed.
func (m modulus) recurrence(s []uint64) poly {
	now, before := poly{1}, poly{1}
	length, gap, lastMiss := 0, 1, uint64(1)
	for n := range s {
		miss := uint64(0)
		for i, c := range now {
			miss = m.add(miss, m.mul(c, s[n-i]))
		}
		next := m.minus(now, before, m.mul(miss, m.inverse(lastMiss)), gap)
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
