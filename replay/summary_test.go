package replay_test

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
)

func TestOnlyAWholeFileHasASummary(t *testing.T) {
	summary := &replay.Summary{Ended: 1, Rejected: []replay.OrderPlace{{1, 0}}, Bots: &replay.Bots{Sides: []int{1}}}
	m := startMatch(t, replay.EvidenceFields, 0)
	m.recorder.Summarise(summary)
	m.play(1)
	whole := m.finish()
	for name, c := range map[string]struct {
		file    []byte
		damaged bool
		want    *replay.Summary
	}{
		"whole":    {file: whole, want: summary},
		"cut off":  {file: whole[:len(whole)-100], damaged: true},
		"format 1": {file: frozen(t, "toy-100.rep")},
	} {
		r := open(t, c.file)
		got, err := r.Summary()
		ok(t, err)
		equal(t, name+": summary", got, c.want)
		equal(t, name+": damaged", r.Damage() != nil, c.damaged)
	}
}
