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

// Score is how a match ended. A value that its file does not record is nil.
type Score struct {
	Ticks    uint32 `json:"ticks"` // until the match was decided, or else its length
	Over     *bool  `json:"over,omitempty"`
	Winner   *int64 `json:"winner,omitempty"` // a team, or -1 for none
	Shots    *int64 `json:"shots,omitempty"`
	Losses   *int64 `json:"losses,omitempty"`
	Rejected *int64 `json:"rejected,omitempty"` // the number of rejected orders
}

// scoreOf reads a replay's last state, and its summary, which may be nil.
func scoreOf(r *replay.Reader, summary *replay.Summary) Score {
	s := Score{Ticks: r.Last()}
	if summary != nil {
		s.Rejected = new(int64(len(summary.Rejected)))
		s.Ticks = cmp.Or(summary.Ended, s.Ticks)
	}
	last, err := r.Stretches()[len(r.Stretches())-1].State(r.Last())
	if err != nil || r.Header().Engine != (kbot.Driver{}).Name() {
		return s
	}
	if over := sumField(last, "world", "over"); over != nil {
		s.Over = new(*over != 0)
	}
	s.Winner = sumField(last, "world", "winner")
	s.Shots = sumField(last, "side", "shots")
	s.Losses = sumField(last, "side", "losses")
	return s
}

// sumField sums a field over the rows of a table. It returns nil if there is no such field.
func sumField(s state.Snapshot, table, field string) *int64 {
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

func (s Score) hasWinner() bool { return s.Winner != nil && *s.Winner >= 0 }

func (c *Change) compareScores(old, now *replay.Reader) {
	before, _ := old.Summary() // a summary that cannot be read counts as missing
	after, _ := now.Summary()
	if before == nil && c.Tick == nil && c.Unknown == "" && old.Last() == now.Last() {
		before = after // it is the same match
	}
	c.Before, c.After = scoreOf(old, before), scoreOf(now, after)
	switch {
	case !c.Before.hasWinner() || c.After.Winner == nil || *c.After.Winner == *c.Before.Winner:
	case c.After.hasWinner():
		c.warn("the victory of team %d is lost: team %d wins now", *c.Before.Winner, *c.After.Winner)
	default:
		c.warn("the victory of team %d is lost: nobody wins now", *c.Before.Winner)
	}
	if after != nil {
		c.compareRejections(before, after)
	}
}

// compareRejections warns of orders that only the new recording rejects. If the old file has no
// summary, before is nil.
func (c *Change) compareRejections(before, after *replay.Summary) {
	rejectedBefore := map[replay.OrderPlace]bool{}
	if before != nil {
		for _, place := range before.Rejected {
			rejectedBefore[place] = true
		}
	}
	added := slices.DeleteFunc(slices.Clone(after.Rejected), func(place replay.OrderPlace) bool {
		isBeforeDifference := c.Tick != nil && place[0] < *c.Tick
		return rejectedBefore[place] || isBeforeDifference || c.Afresh && !isScripted(after.Bots, place)
	})
	switch {
	case len(added) == 0:
	case before == nil:
		c.warn("the rules reject %s from tick %d; the old file does not say whether they did before",
			words.Count(len(added), "order"), added[0][0])
	default:
		c.warn("the rules now reject %s that they took, from tick %d", words.Count(len(added), "order"), added[0][0])
	}
}

// isScripted reports whether an order comes from the scenario, and not from a bot.
// A bot expects some of its own orders to be rejected.
func isScripted(bots *replay.Bots, place replay.OrderPlace) bool {
	i, found := slices.BinarySearchFunc(bots.Script, place[0], func(f replay.Frame, tick uint32) int {
		return cmp.Compare(f.Tick, tick)
	})
	return found && int(place[1]) < len(bots.Script[i].Orders)
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
