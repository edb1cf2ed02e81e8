package lockstep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// playback runs a match from a recording. It shows observers only states that have the recorded hash.
type playback struct {
	*match
	reader   *replay.Reader
	engine   *kbot.Engine
	stretch  int // the index of the stretch that the playhead is on
	playhead *replay.Playhead
	stuck    bool // this build cannot go on from here, and no later state is stored
}

// newPlayback gives a match the world at the first tick of a recording.
func newPlayback(m *match, r *replay.Reader) (*playback, error) {
	engine, err := kbot.OpenShared(r.Header())
	if err != nil {
		return nil, err
	}
	m.world, m.lastTick = engine.World(), r.Last()
	p := &playback{match: m, reader: r, engine: engine}
	return p, p.moveTo(0, r.First())
}

func (*playback) begin()                              {}
func (*playback) mayControlClock(*member) *wire.Error { return nil }
func (p *playback) over() bool                        { return p.stuck || p.playhead.Tick() == p.lastTick }
func (p *playback) source() *replay.Stretch           { return p.reader.Stretches()[p.stretch] }

// moveTo seeks a tick of a stretch. If that fails, the engine's state is undefined.
func (p *playback) moveTo(stretch int, tick uint32) error {
	playhead := replay.NewPlayhead(p.reader.Stretches()[stretch], p.engine)
	if err := playhead.Seek(context.Background(), tick); err != nil {
		return err
	}
	p.stretch = stretch
	p.playhead = playhead
	return nil
}

func (p *playback) tick() {
	if p.playhead.Tick() == p.source().Last() { // the recording resynced here
		next := p.stretch + 1
		if p.check(p.moveTo(next, p.reader.Stretches()[next].First())) {
			p.publishState()
		}
		return
	}
	err := p.playhead.Step(context.Background())
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		p.skipMismatch(mismatch.Tick)
		return
	}
	orders, decodeErr := kbot.DecodeOrders(p.playhead.Orders())
	if !p.check(cmp.Or(err, decodeErr)) {
		return
	}
	all := make([]sideOrder, len(orders))
	for i := range orders {
		all[i] = sideOrder{scenario.Given{Order: orders[i]}, noSide}
	}
	p.publishTick(p.world.State().Hash(), all)
	if p.over() {
		p.publishEnd()
	}
}

// skipMismatch tells observers that a tick does not run as it was recorded, and goes on from
// the next stored state.
func (p *playback) skipMismatch(tick uint32) {
	hash := p.world.State().Hash()
	recorded, err := p.source().Hash(tick)
	if !p.check(err) || !p.check(p.skipToKeyframe(tick)) {
		return
	}
	publish(p.match, feed.DesyncTopic, feed.Everyone,
		feed.Desync{Client: "recording", Tick: tick, Hash: recorded, HostHash: hash})
	complaint := wire.Failed.Errorf(
		"this build does not reproduce tick %d of the recording; the playback is now at tick %d", tick, p.world.Tick())
	p.logf("%v", complaint)
	p.broadcast(mustEncode(wire.ServerMessage{Type: wire.TypeError, Error: complaint}), everyone)
	p.publishState()
}

// skipToKeyframe goes to the first stored state from a tick on. If there is none, the playback
// is stuck at the tick before.
func (p *playback) skipToKeyframe(from uint32) error {
	for stretch := p.stretch; stretch < len(p.reader.Stretches()); stretch++ {
		keyframes := p.reader.Stretches()[stretch].Keyframes()
		if i, _ := slices.BinarySearch(keyframes, from); i < len(keyframes) {
			return p.moveTo(stretch, keyframes[i])
		}
	}
	p.stuck = true
	return p.moveTo(p.stretch, from-1)
}

// seek goes to a tick. If it cannot, the playback stays where it was.
func (p *playback) seek(tick uint32) *wire.Error {
	before := p.world.State().Clone()
	stretch, err := p.reader.At(tick)
	if err == nil {
		err = p.moveTo(slices.Index(p.reader.Stretches(), stretch), tick)
	}
	if err != nil {
		p.check(p.world.Restore(before))
		return wire.NotFound.Errorf("%v", err)
	}
	p.stuck = false
	p.publishState()
	return nil
}
