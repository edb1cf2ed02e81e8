package lockstep

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// tape is a place in a recording. Its engine only ever shows observers a state
// that has the recorded hash.
type tape struct {
	reader  *replay.Reader
	engine  *kbot.Engine
	stretch *replay.Stretch
	stuck   bool // this build cannot go on from here, and no later state is stored
}

func newTape(r *replay.Reader) (*tape, error) {
	engine, err := kbot.Open(r.Header())
	if err != nil {
		return nil, err
	}
	t := &tape{reader: r, engine: engine, stretch: r.Stretches()[0]}
	return t, t.stretch.Seek(engine, t.stretch.First())
}

func (t *tape) last() uint32 { return t.reader.Stretches()[len(t.reader.Stretches())-1].Last() }
func (t *tape) ended() bool  { return t.stuck || t.engine.World().Tick() == t.last() }

// skip goes to the first stored state from a tick on, and reports whether there is one.
func (t *tape) skip(from uint32) (bool, error) {
	all := t.reader.Stretches()
	for _, s := range all[slices.Index(all, t.stretch):] {
		keyframes := s.Keyframes()
		if i, _ := slices.BinarySearch(keyframes, from); i < len(keyframes) {
			t.stretch = s
			return true, s.Seek(t.engine, keyframes[i])
		}
	}
	return false, nil
}

// playTape runs the next tick of a playback.
func (m *match) playTape() {
	t, tick := m.tape, m.world.Tick()+1
	if tick > t.stretch.Last() { // the recording resynced here
		next := t.reader.Stretches()[slices.Index(t.reader.Stretches(), t.stretch)+1]
		t.stretch = next
		if m.check(next.Seek(t.engine, next.First())) {
			m.publishState(m.world.State().Hash())
		}
		return
	}
	err := t.stretch.Step(t.engine, tick)
	if _, differs := errors.AsType[*replay.Mismatch](err); differs {
		m.passMismatch(tick)
		return
	}
	encoded, readErr := t.stretch.Orders(tick)
	orders, decodeErr := kbot.DecodeOrders(encoded)
	if !m.check(errors.Join(err, readErr, decodeErr)) {
		return
	}
	all := make([]given, len(orders))
	for i := range orders {
		all[i] = given{orders[i], -1}
	}
	m.publishTick(m.world.State().Hash(), all)
	if t.ended() {
		m.publishEnd()
	}
}

// passMismatch says that a tick does not run as it was recorded, and goes on from
// the next stored state.
func (m *match) passMismatch(tick uint32) {
	t, own := m.tape, m.world.State().Hash()
	recorded, err := t.stretch.Hash(tick)
	if !m.check(err) {
		return
	}
	found, err := t.skip(tick)
	t.stuck = !found
	if t.stuck {
		err = t.stretch.Seek(t.engine, tick-1)
	}
	if !m.check(err) {
		return
	}
	publish(m, feed.DesyncTopic, feed.Everyone, feed.Desync{
		Client:   "recording",
		Tick:     tick,
		Hash:     recorded,
		HostHash: own,
	})
	complaint := refuse(wire.Failed,
		"this build does not reproduce tick %d of the recording; the playback is now at tick %d", tick, m.world.Tick())
	m.logf("%v", complaint)
	m.broadcast(notice(wire.ServerMessage{Type: wire.TypeError, Error: complaint}), everyone)
	m.publishState(m.world.State().Hash())
}

// seekTape leaves the playback where it was if it cannot reach the tick.
func (m *match) seekTape(tick uint32) *wire.Error {
	t, before := m.tape, m.world.State().Clone()
	stretch, err := t.reader.At(tick)
	if err == nil {
		err = stretch.Seek(t.engine, tick)
	}
	if err != nil {
		m.check(m.world.Restore(before))
		return refuse(wire.NotFound, "%v", err)
	}
	t.stretch, t.stuck = stretch, false
	m.publishState(m.world.State().Hash())
	return nil
}
