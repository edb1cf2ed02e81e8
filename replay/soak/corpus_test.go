package soak

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/soak/internal/random"
)

func TestOnlyAMatchThatReachesNewGroundIsFollowed(t *testing.T) {
	match := func(seed uint32) *random.Match {
		m := &random.Match{Ticks: 100, Orders: make([][]order.Order, 100)}
		m.Setup.Seed = seed
		return m
	}
	c := corpus{reached: map[situation]bool{}}
	c.add(match(1), situations{1: 10})
	c.add(match(2), situations{1: 5})
	c.add(match(3), situations{1: 5, 2: 40, 3: 50, 4: 60})
	branches := map[uint32]int{}
	for i := range 300 {
		b := c.branch(randFor(1, i))
		if b == nil {
			continue
		}
		branches[b.Setup.Seed]++
		if want := map[uint32]int{1: 10, 3: 50}[b.Setup.Seed]; len(b.Orders) != want {
			t.Fatalf("a branch of match %d keeps %d ticks; want %d", b.Setup.Seed, len(b.Orders), want)
		}
	}
	if branches[1] == 0 || branches[2] > 0 || branches[3] <= branches[1] {
		t.Errorf("got the branches %v; want most of match 3, and none of match 2", branches)
	}
}
