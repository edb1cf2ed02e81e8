package lockstep

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

func TestWhatAClientsHashesProve(t *testing.T) {
	const last = 90
	// A step is the tick of an equal hash, "!" and that of another hash, or ">" and that of a snapshot.
	for steps, want := range map[string]replay.Result{
		"0 30 60 90":        replay.Same,
		"0 30 30 8 60 90":   replay.Same,
		"0 30 >30 60 90":    replay.Same,
		"0 30 60":           replay.Prefix,
		"":                  replay.Partial,
		"90":                replay.Partial,
		"0 31 60 90":        replay.Partial,
		"0 30 >40 60 90":    replay.Partial,
		"0 !20 >30 60 90":   replay.Diverged,
		"0 >30 !20 60 90":   replay.Diverged,
		"0 30 60 90 !90 90": replay.Diverged,
	} {
		var v visit
		for step := range strings.FieldsSeq(steps) {
			var tick uint32
			must(fmt.Sscan(strings.TrimLeft(step, "!>"), &tick))
			if step[0] == '>' {
				v.resync(tick)
			} else {
				v.compare(tick, step[0] != '!')
			}
		}
		got := v.check(last)
		if isUnsure := want == replay.Partial || want == replay.Prefix; got.Result != string(want) ||
			(got.Reason != "") != isUnsure {
			t.Errorf("%q gives %+v; want %s", steps, got, want)
		}
	}
}

// resultOf shuts a host down, and returns the result that a client who has stayed is given.
func resultOf(t *testing.T, h *testHost, stayer *run) string {
	t.Helper()
	if err := h.Close(); err != nil {
		t.Fatal(err)
	}
	r := stayer.wait(t).Result
	return fmt.Sprint(r.Agreed, r.Disagreed, r.Silent, r.Names)
}

func TestTheResultRemembersThoseWhoLeft(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10, Players: 1})
	stayer := start(t, h.url, ClientOptions{Spectate: true})
	h.reach(0)
	faulty := start(t, h.url, ClientOptions{Seat: new(0), Name: "Ada", Pokes: pokes("5:unit[1].health+=-1")})
	if _, ok := errors.AsType[*Desync](<-faulty.done); !ok || faulty.summary.Verdict != replay.Diverged {
		t.Fatalf("the faulty client did %+v", faulty.summary)
	}
	wiretest.Until(t, "the seat is free", func() bool { return h.matches()[0].Seats[0].State == "free" })
	start(t, h.url, ClientOptions{Seat: new(0), Name: "Bob", Ticks: 5}).wait(t)
	early := start(t, h.url, ClientOptions{Seat: new(1), Ticks: 5}).wait(t)
	h.reach(early.Last + 1)
	const want = "[spectator 1] [seat 0] [seat 1] map[seat 0:Ada]"
	if got := resultOf(t, h, stayer); got != want || early.Verdict != replay.Same {
		t.Errorf("the result is %s, and the verdict of the early leaver %s; want %s", got, early.Verdict, want)
	}
}

func TestAResyncDoesNotUndoADesync(t *testing.T) {
	t.Parallel()
	h := host(t, duel(60), HostOptions{Rate: 10})
	s := start(t, h.url, ClientOptions{
		Pokes:    pokes("5:unit[1].health+=-1"),
		OnDesync: func(*Desync) bool { return true },
	}).wait(t)
	check := s.Result.Checks[0]
	if s.Verdict != replay.Diverged || len(s.Result.Disagreed) != 1 || check.Tick == nil || *check.Tick != 5 {
		t.Errorf("the verdict is %s, and the result %+v", s.Verdict, *s.Result)
	}
}

func TestADesyncOutlivesTheLimitOnVisits(t *testing.T) {
	t.Parallel()
	h := host(t, duel(0), HostOptions{Rate: 10, Players: 1}, func(l *limits) { l.visits = 2 })
	stayer := start(t, h.url, ClientOptions{Spectate: true})
	h.reach(0)
	<-start(t, h.url, ClientOptions{Pokes: pokes("5:unit[1].health+=-1")}).done
	wiretest.Until(t, "the seat is free", func() bool { return h.matches()[0].Seats[0].State == "free" })
	p, _ := h.join(wire.Join{})
	p.Send(wire.ClientMessage{Type: wire.TypeLeave})
	go p.Drain()
	if got, want := resultOf(t, h, stayer), "[spectator 1] [earlier clients] [seat 0] map[]"; got != want {
		t.Errorf("the result is %s; want %s", got, want)
	}
}
