package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// Interpolate makes v a copy of the view to, but with each unit, piece, blip and shot that both views have put
// a share of the way from where it is in from. The share is from 0 to 1. The axes of a piece are mixed as its
// position is, so they are a little short in the middle of a fast turn.
func (v *View) Interpolate(from, to *View, share fixed.Num) {
	if v == from {
		from = new(View)
		from.copy(v)
	}
	if v != to {
		v.copy(to)
	}
	back := fixed.One - min(max(share, 0), fixed.One)
	eachPair(v.Units, from.Units, func(u *UnitView) uint32 { return u.ID }, func(u, was *UnitView) {
		u.moveToward(was, back)
	})
	eachPair(v.Blips, from.Blips, func(b *Blip) uint32 { return b.ID }, func(b, was *Blip) {
		b.At = mix(b.At.At(0), was.At.At(0), back).Flat()
	})
	eachPair(v.Shots, from.Shots, func(s *Shot) uint32 { return s.ID }, func(s, was *Shot) {
		s.Pos, s.Vel = mix(s.Pos, was.Pos, back), mix(s.Vel, was.Vel, back)
	})
}

func (v *View) copy(of *View) {
	*v = View{
		Tick: of.Tick, Side: of.Side, Over: of.Over, Winner: of.Winner,
		WindSpeed: of.WindSpeed, WindHeading: of.WindHeading,

		Sides:    append(v.Sides[:0], of.Sides...),
		Units:    slices.Grow(v.Units[:0], len(of.Units)),
		Blips:    append(v.Blips[:0], of.Blips...),
		Shots:    append(v.Shots[:0], of.Shots...),
		Features: append(v.Features[:0], of.Features...),

		Effects: v.Effects, Sight: v.Sight, Radar: v.Radar, Explored: v.Explored, dead: v.dead, parts: v.parts,
	}
	v.parts.reset()
	for _, u := range of.Units {
		v.Units = append(v.Units, v.parts.copyOf(u))
	}
	v.resetEffects(len(of.dead))
	for _, e := range of.Effects {
		v.addEffect(e)
	}
	v.Sight.copy(&of.Sight)
	v.Radar.copy(&of.Radar)
	v.Explored.copy(&of.Explored)
}

// eachPair calls f with the items of two lists in id order that have the same id.
func eachPair[T any](a, b []T, id func(*T) uint32, f func(a, b *T)) {
	for len(a) > 0 && len(b) > 0 {
		switch first, second := id(&a[0]), id(&b[0]); {
		case first < second:
			a = a[1:]
		case first > second:
			b = b[1:]
		default:
			f(&a[0], &b[0])
			a, b = a[1:], b[1:]
		}
	}
}

func (u *UnitView) moveToward(other *UnitView, share fixed.Num) {
	u.Pos = mix(u.Pos, other.Pos, share)
	u.Heading, u.Pitch = mixAngles(u.Heading, other.Heading, share), mixAngles(u.Pitch, other.Pitch, share)
	for i := range min(len(u.Pieces), len(other.Pieces)) {
		p, q := &u.Pieces[i], &other.Pieces[i]
		p.Pos, p.Right = mix(p.Pos, q.Pos, share), mix(p.Right, q.Right, share)
		p.Up, p.Forward = mix(p.Up, q.Up, share), mix(p.Forward, q.Forward, share)
	}
}

func mix(from, to fixed.Vec3, share fixed.Num) fixed.Vec3 { return from.Add(to.Sub(from).Mul(share)) }

// mixAngles goes the short way round.
func mixAngles(from, to fixed.Angle, share fixed.Num) fixed.Angle {
	return from + fixed.Angle(fixed.Num((to - from).Signed()).Mul(share))
}
