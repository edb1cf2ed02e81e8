package lockstep

import (
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/internal/snapshot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// past is a match's latest ticks, for those who are behind or come back.
type past struct {
	first  uint32 // the tick of frames[0]
	frames []pastFrame
	bytes  int
}

type pastFrame struct {
	message []byte // nil for tick 0
	hash    uint64
	ran     time.Time
}

func (p *past) add(f pastFrame, most int) {
	f.ran = time.Now()
	p.frames, p.bytes = append(p.frames, f), p.bytes+len(f.message)
	for len(p.frames) > most || p.bytes > pastBytes && len(p.frames) > 1 {
		p.first, p.bytes = p.first+1, p.bytes-len(p.frames[0].message)
		p.frames[0], p.frames = pastFrame{}, p.frames[1:]
	}
}

// at returns a tick that has run, or nil if it is too old.
func (p *past) at(tick uint32) *pastFrame {
	if tick < p.first {
		return nil
	}
	return &p.frames[tick-p.first]
}

// progress is how far a member has come.
type progress struct {
	sent      uint32    // the tick of the last frame or snapshot
	confirmed uint32    // the last tick that it has acked, or that it started from
	blocked   time.Time // since when its window has been full
	roundTrip time.Duration
	desynced  bool // since its last snapshot
}

func (p *progress) stalled(now time.Time, patience time.Duration) bool {
	return !p.blocked.IsZero() && now.Sub(p.blocked) > patience
}

// startStream brings a member that has joined to the present.
func (m *match) startStream(p *member, resume *wire.Resume) {
	m.sendNames(p)
	if resume == nil || !p.frames || resume.Tick > m.world.Tick() {
		if p.frames {
			p.out.send(m.offer.greeting)
		}
		if resume != nil {
			p.visit.resync(m.world.Tick())
		}
		m.startFromSnapshot(p)
		return
	}
	p.sent, p.confirmed = resume.Tick, resume.Tick
	m.stream(p)
	m.sendScheduled(p)
	m.sendEnding(p)
}

func (m *match) resync(p *member) {
	p.visit.resync(m.world.Tick())
	m.startFromSnapshot(p)
}

func (m *match) startFromSnapshot(p *member) {
	m.sendSnapshot(p, restorable)
	p.progress = progress{sent: m.world.Tick(), confirmed: m.world.Tick(), roundTrip: p.roundTrip}
	m.sendScheduled(p)
	m.sendEnding(p)
}

// stream sends a member the frames that its window has room for. At the end of a
// match there are no more to come, so it gets them all.
func (m *match) stream(p *member) {
	for p.frames && p.simulates() && p.sent < m.world.Tick() {
		f := m.past.at(p.sent + 1)
		switch {
		case p.sent-p.confirmed >= m.host.limits.window && m.ending == nil:
			if p.blocked.IsZero() {
				p.blocked = time.Now()
			}
			return
		case f == nil:
			m.logf("%s is resynced from tick %d to %d", p, p.sent, m.world.Tick())
			p.out.complain(wire.TypeAck,
				refuse(wire.Behind, "the frames after tick %d are no longer kept; a snapshot of tick %d follows",
					p.sent, m.world.Tick()))
			m.resync(p)
		default:
			p.out.send(f.message)
			p.sent, p.blocked = p.sent+1, time.Time{}
		}
	}
}

// announceTick tells the clients of the tick that has just run.
func (m *match) announceTick(orders []byte) {
	tick, hash := m.world.Tick(), m.file.Hash()
	frame, err := wire.Encode(wire.ServerMessage{
		Type:  wire.TypeFrame,
		Frame: &wire.Frame{Tick: tick, Orders: orders, Hash: hash},
	})
	if !m.check(err) {
		return
	}
	m.past.add(pastFrame{message: frame, hash: hash}, m.host.limits.past)
	clear(m.snapshots)
	for _, p := range m.members {
		m.stream(p)
	}
	if !slices.ContainsFunc(m.members, stock) {
		return
	}
	if tick%hashEvery == 0 {
		m.broadcast(notice(wire.ServerMessage{Type: wire.TypeHash, Hash: &wire.Hash{Tick: tick, Hash: hash}}), stock)
	}
	if tick%backstopEvery == 0 {
		if data, err := wire.Encode(wire.ServerMessage{
			Type:     wire.TypeSnapshot,
			Snapshot: snapshot.Backstop(m.world),
		}); err == nil {
			m.broadcast(data, stock) // one that is too large for a message is left out
		}
	}
}

func (m *match) confirm(p *member, ack *wire.Ack) *wire.Error {
	tick := ack.ConfirmedTick
	if ack.Hash != nil && tick > m.world.Tick() || tick > m.horizon() {
		return refuse(wire.Malformed, "tick %d has not run; the match is at tick %d", tick, m.world.Tick())
	}
	// A stock client runs on its own clock, up to the input delay ahead.
	tick = min(tick, m.world.Tick())
	if p.frames {
		tick = min(tick, p.sent)
	}
	p.confirmed = max(p.confirmed, tick)
	if f := m.past.at(tick); f != nil {
		p.roundTrip = time.Since(f.ran)
	}
	if f := m.past.at(min(ack.ConfirmedTick, m.world.Tick())); f != nil && ack.Hash != nil {
		m.compare(p, ack.ConfirmedTick, *ack.Hash, f.hash)
	}
	m.stream(p)
	return nil
}

func (m *match) compare(p *member, tick uint32, hash, own uint64) {
	if hash != own && !p.desynced {
		p.desynced = true
		m.logf("%s has another hash at tick %d", p, tick)
		publish(m, feed.DesyncTopic, feed.Everyone,
			feed.Desync{Client: p.name, Name: m.names[p.name], Tick: tick, Hash: hash, HostHash: own})
	}
	p.visit.compare(tick, hash == own)
	if m.ending != nil && tick == m.world.Tick() {
		m.review()
	}
}

// purpose is what a full snapshot is for.
type purpose bool

const (
	restorable purpose = false
	diagnostic purpose = true
)

// snapshots are the messages that have been made of the present tick.
type snapshots map[snapshotKind][]byte

type snapshotKind struct {
	purpose purpose
	bare    bool
}

func (m *match) sendSnapshot(p *member, use purpose) {
	kind := snapshotKind{use, p.quiet && use == restorable}
	if m.snapshots[kind] == nil {
		s := snapshot.Full(m.world, kind.bare)
		s.Diagnostic = bool(use)
		data, err := wire.Encode(wire.ServerMessage{Type: wire.TypeSnapshot, Snapshot: s})
		if err != nil { // too many units for kbot's keys; the exact state is far smaller
			s.Units = []wire.Unit{}
			s.Projectiles = nil
			s.Bare = true
			data, err = wire.Encode(wire.ServerMessage{Type: wire.TypeSnapshot, Snapshot: s})
		}
		if err != nil {
			p.out.close(refuse(wire.Limited, "the state is too large to send: %v", err))
			return
		}
		m.snapshots[kind] = data
	}
	p.out.send(m.snapshots[kind])
}
