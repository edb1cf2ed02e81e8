package random

import "math/rand/v2"

// dice is the one source of random numbers in a match.
type dice struct{ *rand.Rand }

// oneIn is true once in n times.
func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// between includes both ends.
func (d dice) between(least, most int32) int32 { return least + d.Int32N(most-least+1) }

// pick returns one of some things, of which there must be at least one.
func pick[T any](d dice, things ...T) T { return things[d.IntN(len(things))] }

// prefer picks among the things that suit, or among all if none does.
func prefer[T any](d dice, things []T, suits func(T) bool) T {
	var suited []T
	for _, thing := range things {
		if suits(thing) {
			suited = append(suited, thing)
		}
	}
	if len(suited) == 0 {
		suited = things
	}
	return pick(d, suited...)
}
