package lockstep

import (
	"maps"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// recentFrames are a match's latest ticks, kept for clients that are behind or reconnect.
type recentFrames struct {
	first  uint32 // the tick of frames[0]
	frames []keptFrame
	bytes  int
}

type keptFrame struct {
	message []byte // nil for tick 0
	hash    uint64
	ran     time.Time
}

// add appends the next tick, and drops the oldest ones that are beyond the limits.
func (r *recentFrames) add(message []byte, hash uint64, limit int) {
	r.frames = append(r.frames, keptFrame{message, hash, time.Now()})
	r.bytes += len(message)
	for len(r.frames) > limit || r.bytes > recentBytes && len(r.frames) > 1 {
		r.first++
		r.bytes -= len(r.frames[0].message)
		r.frames[0], r.frames = keptFrame{}, r.frames[1:]
	}
}

// at returns a tick that has run, or nil if it is too old.
func (r *recentFrames) at(tick uint32) *keptFrame {
	if tick < r.first {
		return nil
	}
	return &r.frames[tick-r.first]
}

// progress is how far a member has followed the match.
type progress struct {
	sent         uint32    // the tick of the last frame or snapshot
	confirmed    uint32    // the last tick that it has acked, or that it started from
	blockedSince time.Time // when its window became full; zero while that has room
	roundTrip    time.Duration
	desynced     bool // since its last snapshot
}

// startStream brings a member that has joined up to the current tick.
func (m *match) startStream(p *member, resume *wire.Resume) {
	for _, s := range m.seats {
		if s.player != (replay.Player{}) {
			p.out.send(seatedMessage(s.player))
		}
	}
	if resume != nil && p.frames && resume.Tick <= m.world.Tick() {
		p.sent, p.confirmed = resume.Tick, resume.Tick
		m.sendFrames(p)
		m.sendUpcoming(p)
		return
	}
	if p.frames {
		p.out.send(m.offer.headerMessage)
	}
	if resume != nil {
		m.resync(p)
	} else {
		m.startFromSnapshot(p)
	}
}

// resync makes a member skip to the current tick.
func (m *match) resync(p *member) {
	p.visit.resync(m.world.Tick())
	m.startFromSnapshot(p)
}

func (m *match) startFromSnapshot(p *member) {
	m.sendSnapshot(p, snapshotKind{bare: p.quiet})
	p.progress = progress{sent: m.world.Tick(), confirmed: m.world.Tick(), roundTrip: p.roundTrip}
	m.sendUpcoming(p)
}

// sendUpcoming sends what follows the current tick: the scheduled orders, or the end of the match.
func (m *match) sendUpcoming(p *member) {
	if p.wantsCommands() {
		for _, tick := range slices.Sorted(maps.Keys(m.scheduled)) {
			m.sendCommands(tick, ordersOf(m.scheduled[tick]), func(other *member) bool { return other == p })
		}
	}
	m.sendEnding(p)
}

// sendFrames sends a member the frames that its window has room for. At the end of a match the window
// does not apply, since no more frames will come.
func (m *match) sendFrames(p *member) {
	for p.frames && p.simulates() && p.sent < m.world.Tick() {
		switch f := m.recent.at(p.sent + 1); {
		case p.sent-p.confirmed >= m.host.limits.window && m.ending == nil:
			if p.blockedSince.IsZero() {
				p.blockedSince = time.Now()
			}
			return
		case f == nil:
			m.logf("%s is resynced from tick %d to %d", p, p.sent, m.world.Tick())
			p.out.sendError(wire.TypeAck, wire.Behind.Errorf(
				"the frames after tick %d are no longer kept; a snapshot of tick %d follows", p.sent, m.world.Tick()))
			m.resync(p)
		default:
			p.out.send(f.message)
			p.sent, p.blockedSince = p.sent+1, time.Time{}
		}
	}
}

// sendTick sends the tick that has just run to the players and spectators.
func (m *match) sendTick(orders []byte) {
	tick, hash := m.world.Tick(), m.recording.Hash()
	frame := wire.Frame{Tick: tick, Orders: orders, Hash: hash}
	data, err := wire.Encode(wire.ServerMessage{Type: wire.TypeFrame, Frame: &frame})
	if !m.check(err) {
		return
	}
	m.recent.add(data, hash, m.host.limits.recentFrames)
	clear(m.snapshots)
	for _, p := range m.members {
		m.sendFrames(p)
	}
	to := (*member).wantsCommands
	if !slices.ContainsFunc(m.members, to) {
		return
	}
	if tick%hashEvery == 0 {
		m.broadcast(mustEncode(wire.ServerMessage{Type: wire.TypeHash, Hash: &wire.Hash{Tick: tick, Hash: hash}}), to)
	}
	if tick%backstopEvery == 0 {
		backstop, err := encodeSnapshot(describe(m.world, false))
		if err == nil { // one that is too large for a message is left out
			m.broadcast(backstop, to)
		}
	}
}

// handleAck opens a member's window, and compares the hash that the ack may have.
func (m *match) handleAck(p *member, ack *wire.Ack) *wire.Error {
	now := m.world.Tick()
	if ack.Hash != nil && ack.ConfirmedTick > now || ack.ConfirmedTick > m.orderTick() {
		return wire.Malformed.Errorf("tick %d has not run; the match is at tick %d", ack.ConfirmedTick, now)
	}
	// kbot's own client runs on its own clock, up to the input delay ahead.
	tick := min(ack.ConfirmedTick, now)
	if p.frames {
		tick = min(tick, p.sent)
	}
	p.confirmed = max(p.confirmed, tick)
	if f := m.recent.at(tick); f != nil {
		p.roundTrip = time.Since(f.ran)
	}
	if f := m.recent.at(min(ack.ConfirmedTick, now)); f != nil && ack.Hash != nil {
		m.compareHash(p, ack.ConfirmedTick, *ack.Hash, f.hash)
	}
	m.sendFrames(p)
	return nil
}

func (m *match) compareHash(p *member, tick uint32, hash, hostHash uint64) {
	if hash != hostHash && !p.desynced {
		p.desynced = true
		m.logf("%s has another hash at tick %d", p, tick)
		m.recordDesync(p.visit)
		publish(m, feed.DesyncTopic, feed.Everyone,
			feed.Desync{Client: p.name, Name: m.names[p.name], Tick: tick, Hash: hash, HostHash: hostHash})
	}
	p.visit.compare(tick, hash == hostHash)
	if m.ending != nil && tick == m.world.Tick() {
		m.checkEnd()
	}
}

// sendSnapshot sends a member the whole state of the current tick.
func (m *match) sendSnapshot(p *member, kind snapshotKind) {
	if m.snapshots[kind] == nil {
		s := fullSnapshot(m.world, kind)
		data, err := encodeSnapshot(s)
		if err != nil { // too many units for kbot's keys; the exact state is far smaller
			s.Units, s.Projectiles, s.Bare = []wire.Unit{}, nil, true
			data, err = encodeSnapshot(s)
		}
		if err != nil {
			p.out.close(wire.Limited.Errorf("the state is too large to send: %v", err))
			return
		}
		m.snapshots[kind] = data
	}
	p.out.send(m.snapshots[kind])
}
