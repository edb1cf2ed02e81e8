package lockstep

import (
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// ending is a match after its last tick: first it waits for the clients to confirm
// the last hash, and then for them to leave, since one that disagrees still needs
// the history.
type ending struct {
	result   wire.Result
	stands   bool
	deadline time.Time
	hurried  bool // the host is shutting down
}

// end stops the match at the present tick.
func (m *match) end(reason string) {
	m.host.retire(m, false)
	if m.file == nil { // a playback, or one that nobody was admitted to
		m.done = true
		return
	}
	e := &ending{deadline: time.Now().Add(m.host.limits.confirm)}
	e.result = wire.Result{Tick: m.world.Tick(), Hash: m.file.Hash(), Reason: reason, Winner: m.winner()}
	m.ending, m.scheduled = e, nil
	if !m.check(m.file.finish(m.world.State())) {
		return
	}
	m.restartClock()
	m.publishEnd()
	for _, p := range m.members {
		if p.simulates() {
			m.stream(p)
			m.sendEnding(p)
		}
	}
	m.review()
}

func (m *match) winner() *int {
	if team, over := m.world.Winner(); over {
		return &team
	}
	return nil
}

func (m *match) shutDown() {
	if m.ending == nil {
		m.end("shutdown")
	}
	if m.ending != nil && !m.done {
		m.ending.hurried = true
		m.review()
	}
}

// sendEnding follows the last frame or snapshot, if the match is over.
func (m *match) sendEnding(p *member) {
	e := m.ending
	if e == nil {
		return
	}
	p.out.send(notice(wire.ServerMessage{
		Type: wire.TypeEnd,
		End:  &wire.Hash{Tick: e.result.Tick, Hash: e.result.Hash},
	}))
	if e.stands {
		p.out.send(notice(wire.ServerMessage{Type: wire.TypeResult, Result: &e.result}))
	}
}

// awaited reports whether any client that passes a test is there, or may be back. An observer has no visit.
func (m *match) awaited(test func(*visit) bool) bool {
	return slices.ContainsFunc(m.members, func(p *member) bool { return test(p.visit) }) ||
		slices.ContainsFunc(m.absent, func(a absence) bool { return test(a.visit) })
}

func (m *match) settle(now time.Time) {
	e := m.ending
	unheard := func(v *visit) bool { return v != nil && !v.hasConfirmed(e.result.Tick) }
	if !e.stands && (now.After(e.deadline) || !m.awaited(unheard)) {
		m.announceResult()
		e.stands, e.deadline = true, now.Add(m.host.limits.linger)
	}
	anyone := func(*visit) bool { return true }
	if e.stands && (e.hurried || now.After(e.deadline) || !m.awaited(anyone)) {
		m.done = true
	}
	for _, p := range m.members {
		if e.stands && !p.simulates() {
			p.observer.Close()
			p.out.close(nil)
		}
	}
}

// announceResult makes the result stand.
func (m *match) announceResult() {
	r := &m.ending.result
	m.judgeClients(r)
	rest := r.Troubles()
	if rest != "" {
		rest = "; " + rest
	}
	m.logf("ended at tick %d (%s); %d agreed%s", r.Tick, r.Reason, len(r.Agreed), rest)
	if err := m.file.writeResult(m.id, r); err != nil {
		m.host.noteFailure(m, err)
	}
	m.broadcast(notice(wire.ServerMessage{Type: wire.TypeResult, Result: r}), everyone)
}
