package why

import "testing"

func TestTheEarliestSplitIsExamined(t *testing.T) {
	trial := func(from uint32, endings ...ending) trialRuns {
		var r trialRuns
		for _, e := range endings {
			r = append(r, &outcome{ending: e, config: runConfig{from: from, until: 20}})
		}
		return r
	}
	early, late, other := ending{tick: 10, hash: 1}, ending{tick: 20, hash: 2}, ending{tick: 20, hash: 3}
	for name, c := range map[string]struct {
		trials    []trialRuns
		from, end uint32
	}{
		"an earlier tick":      {[]trialRuns{trial(0, late, early), trial(19, late, other)}, 0, 10},
		"the nearest start":    {[]trialRuns{trial(0, late, other), trial(19, late, other)}, 19, 20},
		"only runs that split": {[]trialRuns{trial(0, early, early), trial(19, late, other)}, 19, 20},
	} {
		r := earliestSplit(c.trials)
		if r == nil {
			t.Fatalf("%s: no split is found", name)
		}
		if r[0].config.from != c.from || r.firstEnd() != c.end {
			t.Errorf("%s: got ticks %d to %d, want %d to %d", name, r[0].config.from, r.firstEnd(), c.from, c.end)
		}
	}
}
