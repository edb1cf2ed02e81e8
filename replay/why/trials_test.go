package why

import "testing"

func TestTheEarliestSplitIsExamined(t *testing.T) {
	trial := func(from uint32, endings ...ending) runs {
		r := runs{plan: plan{from: from, until: 20}}
		for _, e := range endings {
			r.outcomes = append(r.outcomes, &outcome{ending: e})
		}
		return r
	}
	early, late, other := ending{tick: 10, hash: 1}, ending{tick: 20, hash: 2}, ending{tick: 20, hash: 3}
	for name, c := range map[string]struct {
		trials    []runs
		from, end uint32
	}{
		"an earlier tick":      {[]runs{trial(0, late, early), trial(19, late, other)}, 0, 10},
		"the nearest start":    {[]runs{trial(0, late, other), trial(19, late, other)}, 19, 20},
		"only runs that split": {[]runs{trial(0, early, early), trial(19, late, other)}, 19, 20},
	} {
		r, found := earliestSplit(c.trials)
		if !found || r.plan.from != c.from || r.firstEnd() != c.end {
			t.Errorf("%s: got ticks %d to %d, want %d to %d", name, r.plan.from, r.firstEnd(), c.from, c.end)
		}
	}
}
