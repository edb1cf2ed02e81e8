package replay_test

import (
	"errors"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
)

func TestAccount(t *testing.T) {
	cutOff := errors.New("it is cut off")
	cases := []struct {
		name                    string
		equal, excused, surplus int64 // of 10 ticks
		differs                 bool
		doubt                   error
		want                    replay.Result
	}{
		{name: "all proved", equal: 10, want: replay.Same},
		{name: "some excused", equal: 4, excused: 6, want: replay.Same},
		{name: "one side goes on", equal: 4, surplus: 6, want: replay.Prefix},
		{name: "a tick forgotten", equal: 9, want: replay.Partial},
		{name: "a tick entered twice", equal: 11, want: replay.Partial},
		{name: "all excused", excused: 10, want: replay.Partial},
		{name: "a doubt", equal: 10, doubt: cutOff, want: replay.Partial},
		{name: "a doubt and an early end", equal: 4, surplus: 6, doubt: cutOff, want: replay.Partial},
		{name: "a difference outweighs a doubt", equal: 3, differs: true, doubt: cutOff, want: replay.Diverged},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var part, sum replay.Account
			part.Expect(10)
			part.Prove(c.equal)
			part.Excuse(c.excused)
			part.Outlast(c.surplus)
			part.Doubt(c.doubt)
			if c.differs {
				part.Differ()
			}
			sum.Add(part)
			equal(t, "result", sum.Result(), c.want)
			equal(t, "has an error", sum.Err() != nil, c.want == replay.Partial)
			equal(t, "wraps its doubt", errors.Is(sum.Err(), cutOff), c.want == replay.Partial && c.doubt != nil)
		})
	}
	equal(t, "the zero Account", replay.Account{}.Result(), replay.Partial)
}
