package lockstep

import (
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// ending is the state of a live match after its last tick. First the match waits for the clients to
// confirm the last hash, and announces the result. Then it waits for them to leave, since one that
// disagrees still needs the history.
type ending struct {
	result    wire.Result
	announced bool
	deadline  time.Time // of the current wait
	shutdown  bool      // the host is shutting down, so the match does not wait for clients to leave
}

// end stops the match at the current tick.
func (m *match) end(reason string) {
	m.host.releaseID(m)
	if m.recording == nil { // a playback, or a match that admitted nobody
		m.done = true
		return
	}
	m.ending = &ending{
		result:   wire.Result{Tick: m.world.Tick(), Hash: m.recording.Hash(), Reason: reason, Winner: m.winner()},
		deadline: time.Now().Add(m.host.limits.confirmTimeout),
	}
	m.scheduled = nil
	if !m.check(m.recording.Flush()) {
		return
	}
	m.restartClock()
	m.publishEnd()
	for _, p := range m.members {
		if p.simulates() {
			m.sendFrames(p)
			m.sendEnding(p)
		}
	}
	m.checkEnd()
}

// winner returns the team that has won, -1 for a draw, or nil.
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
		m.ending.shutdown = true
		m.checkEnd()
	}
}

// sendEnding tells a member that the match is over, if it is. Call it after the last frame or snapshot.
func (m *match) sendEnding(p *member) {
	e := m.ending
	if e == nil {
		return
	}
	last := wire.Hash{Tick: e.result.Tick, Hash: e.result.Hash}
	p.out.send(mustEncode(wire.ServerMessage{Type: wire.TypeEnd, End: &last}))
	if e.announced {
		p.out.send(mustEncode(wire.ServerMessage{Type: wire.TypeResult, Result: &e.result}))
	}
}

// anyClient reports whether the visit of any client that is connected, or may reconnect, passes a test.
// An observer's visit is nil.
func (m *match) anyClient(test func(*visit) bool) bool {
	return slices.ContainsFunc(m.members, func(p *member) bool { return test(p.visit) }) ||
		slices.ContainsFunc(m.absent, func(a absence) bool { return test(a.visit) })
}

// checkEnd ends the match if it is empty, and advances its ending. Observers count only until a player
// or a spectator has joined, so that they never make a match longer.
func (m *match) checkEnd() {
	if m.ending == nil && !m.anyClient(func(v *visit) bool { return v != nil || !m.played }) {
		m.end("empty")
	}
	if m.ending != nil && !m.done {
		m.advanceEnding(time.Now())
	}
	m.updateStatus()
}

func (m *match) advanceEnding(now time.Time) {
	e := m.ending
	if !e.announced {
		isUnconfirmed := func(v *visit) bool { return v != nil && !v.hasConfirmed(e.result.Tick) }
		if m.anyClient(isUnconfirmed) && !now.After(e.deadline) {
			return
		}
		if !m.check(m.recording.Finish(m.world.State())) {
			return
		}
		m.announceResult()
		e.announced, e.deadline = true, now.Add(m.host.limits.lingerTimeout)
	}
	m.done = e.shutdown || now.After(e.deadline) || len(m.members)+len(m.absent) == 0
	for _, p := range m.members {
		if !p.simulates() {
			p.observer.Close()
			p.out.close(nil)
		}
	}
}

// announceResult completes the result, and gives it to the log, the result file and the clients.
func (m *match) announceResult() {
	r := &m.ending.result
	m.judgeClients(r)
	troubles := r.Troubles()
	if troubles != "" {
		troubles = "; " + troubles
	}
	m.logf("ended at tick %d (%s); %d agreed%s", r.Tick, r.Reason, len(r.Agreed), troubles)
	if err := m.recording.writeResult(m.id, r); err != nil {
		m.host.noteFailure(m, err)
	}
	m.broadcast(mustEncode(wire.ServerMessage{Type: wire.TypeResult, Result: r}), everyone)
}
