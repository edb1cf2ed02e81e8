package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// MatchOutcome is how a match went. What its file does not tell is nil.
type MatchOutcome struct {
	Ticks    uint32 `json:"ticks"` // until it was decided, or else in all
	Over     *bool  `json:"over,omitempty"`
	Winner   *int64 `json:"winner,omitempty"` // a team, or -1 for none
	Shots    *int64 `json:"shots,omitempty"`
	Losses   *int64 `json:"losses,omitempty"`
	Rejected *int64 `json:"rejected,omitempty"` // orders
}

// outcomeOf reads a replay's last state, and its summary, which may be nil.
func outcomeOf(r *replay.Reader, summary *replay.Summary) MatchOutcome {
	o := MatchOutcome{Ticks: r.Last()}
	if summary != nil {
		o.Rejected = new(int64(len(summary.Rejected)))
		o.Ticks = cmp.Or(summary.Ended, o.Ticks)
	}
	last, err := r.Stretches()[len(r.Stretches())-1].State(r.Last())
	if err != nil || r.Header().Engine != (kbot.Driver{}).Name() {
		return o
	}
	if over := total(last, "world", "over"); over != nil {
		o.Over = new(*over != 0)
	}
	o.Winner = total(last, "world", "winner")
	o.Shots = total(last, "side", "shots")
	o.Losses = total(last, "side", "losses")
	return o
}

// total sums a field over the rows of a table. It returns nil if there is no such field.
func total(s state.Snapshot, table, field string) *int64 {
	t := s.Schema.Index(table)
	if t < 0 || s.Schema[t].Index(field) < 0 {
		return nil
	}
	f, sum := &s.Schema[t].Fields[s.Schema[t].Index(field)], int64(0)
	for i := range s.Len(t) {
		sum += f.Get(s.Row(t, i))
	}
	return &sum
}

func (o MatchOutcome) isWon() bool { return o.Winner != nil && *o.Winner >= 0 }

func (r *Change) compareOutcomes(old, now recording) {
	before, _ := old.Summary() // one that cannot be read is as good as none
	after, _ := now.Summary()
	if before == nil && r.Tick == nil && r.Unknown == "" && old.Last() == now.Last() {
		before = after // it is the same match
	}
	r.Before, r.After = outcomeOf(old.Reader, before), outcomeOf(now.Reader, after)
	switch {
	case !r.Before.isWon() || r.After.Winner == nil || *r.After.Winner == *r.Before.Winner:
	case r.After.isWon():
		r.warn("the victory of team %d is lost: team %d wins now", *r.Before.Winner, *r.After.Winner)
	default:
		r.warn("the victory of team %d is lost: nobody wins now", *r.Before.Winner)
	}
	if after != nil {
		r.compareRejections(before, after)
	}
}

// compareRejections takes a nil summary for an old file that has none.
func (r *Change) compareRejections(before, after *replay.Summary) {
	known := map[replay.OrderPlace]bool{}
	if before != nil {
		for _, place := range before.Rejected {
			known[place] = true
		}
	}
	news := slices.DeleteFunc(slices.Clone(after.Rejected), func(place replay.OrderPlace) bool {
		isShared := r.Tick != nil && place[0] < *r.Tick // both runs were still the same
		return known[place] || isShared || r.Afresh && !isScripted(after.Bots, place)
	})
	switch {
	case len(news) == 0:
	case before == nil:
		r.warn("the rules reject %s from tick %d; the old file does not say whether they did before",
			words.Count(len(news), "order"), news[0][0])
	default:
		r.warn("the rules now reject %s that they took, from tick %d", words.Count(len(news), "order"), news[0][0])
	}
}

// isScripted reports whether an order is the scenario's. A bot expects some of its own to fail.
func isScripted(bots *replay.Bots, place replay.OrderPlace) bool {
	i, found := slices.BinarySearchFunc(bots.Script, place[0], func(f replay.Frame, tick uint32) int {
		return cmp.Compare(f.Tick, tick)
	})
	return found && int(place[1]) < len(bots.Script[i].Orders)
}

func (r *Change) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
