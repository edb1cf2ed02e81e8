package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// This file runs and records a client's world.

// handleHeader opens an engine with the host's game data.
func (f *follower) handleHeader(encoded []byte) error {
	if f.started {
		return nil
	}
	f.header, f.pokes = encoded, slices.Clone(f.options.Pokes)
	h, err := f.decodeHeader()
	if err != nil {
		return err
	}
	if h.Rules != replay.RulesFor(kbot.Driver{}, h) || !h.Schema.SameLayout(sim.Schema()) {
		return fmt.Errorf(
			"the host (%v, rules revision %d) has other rules or fields than this build (%v, revision %d)",
			h.Build, h.Rules, replay.ThisBuild(), sim.Rules)
	}
	f.engine, err = kbot.OpenShared(h)
	return err
}

func (f *follower) decodeHeader() (*replay.Header, error) {
	h := new(replay.Header)
	if err := h.UnmarshalBinary(f.header); err != nil {
		return nil, fmt.Errorf("the host's header: %w", err)
	}
	return h, nil
}

// handleSnapshot starts the world from a snapshot, or resyncs it.
func (f *follower) handleSnapshot(ctx context.Context, s *wire.Snapshot) error {
	switch {
	case s.Diagnostic || s.State == nil || f.stage == fetching:
		return nil
	case f.engine == nil:
		return errors.New("the host sent a snapshot before its header")
	case f.started && s.Tick < f.Last:
		return fmt.Errorf("the host went back from tick %d to %d", f.Last, s.Tick)
	}
	if err := Restore(f.engine.World(), s); err != nil {
		return fmt.Errorf("the host's snapshot of tick %d: %w", s.Tick, err)
	}
	var pokeErr error // is returned only once the recording has begun
	if f.started {
		f.Resyncs++
		f.account.Expect(int64(s.Tick - f.Last)) // the ticks that the client skips
	} else {
		f.First = s.Tick
		pokeErr = f.pokes.Within(s.Tick, math.MaxUint32)
	}
	f.stage = following
	pokeErr = cmp.Or(pokeErr, f.poke(s.Tick))
	if err := f.startStretch(s.Tick, f.engine.State()); err != nil {
		return err
	}
	isFirst := !f.started
	f.started = true
	if pokeErr != nil {
		f.Last, f.Hash = s.Tick, f.engine.State().Hash()
		return pokeErr
	}
	if isFirst && f.options.OnLoad != nil {
		f.options.OnLoad(f.engine.World(), f.Place, f.recorder)
	}
	if err := f.compare(ctx, s.Tick, s.Hash); err != nil {
		return err
	}
	if !f.options.ManualReady {
		f.Ready() // after the player's first orders, so that they are in time
	}
	return nil
}

// startStretch starts the client's replay or marks a resync in it, and starts the evidence afresh.
func (f *follower) startStretch(tick uint32, s state.Snapshot) (err error) {
	switch {
	case f.recorder != nil:
		err = f.recorder.Resync(tick, s)
	case f.options.Record != nil:
		f.recorder, err = f.newRecorder(f.options.Record, tick, s)
	}
	if err != nil || f.options.Evidence == nil {
		return err
	}
	w, err := f.options.Evidence.Restart()
	if err == nil && w != nil {
		f.evidence, err = f.newRecorder(w, tick, s)
	}
	return err
}

func (f *follower) newRecorder(w io.Writer, tick uint32, start state.Snapshot) (*replay.Recorder, error) {
	h, err := f.decodeHeader()
	if err != nil {
		return nil, err
	}
	h.Definitions = replay.DefinitionsOf(f.engine)
	r, err := replay.NewRecorder(w, h, tick, start)
	if err != nil {
		return nil, err
	}
	r.KeepRecent(RecentStates)
	for i := 0; i < len(f.players) && err == nil; i++ {
		err = r.Name(f.players[i])
	}
	return r, err
}

// handleSeated records who plays a side. It ignores the repeats that the host sends after a reconnect.
func (f *follower) handleSeated(p replay.Player) (err error) {
	if slices.Contains(f.players, p) || p.Side < 0 || p.Side >= sim.MaxSides {
		return nil
	}
	f.players = slices.DeleteFunc(f.players, func(earlier replay.Player) bool { return earlier.Side == p.Side })
	f.players = append(f.players, p)
	if f.recorder != nil {
		err = f.recorder.Name(p)
	}
	if err == nil && f.evidence != nil && f.stage == following { // after a desync, the evidence is finished
		err = f.evidence.Name(p)
	}
	return err
}

func (f *follower) poke(tick uint32) error {
	err := f.pokes.Apply(f.engine, tick)
	f.pokes = slices.DeleteFunc(f.pokes, func(p replay.Poke) bool { return p.Tick == tick })
	return err
}

// handleFrame runs, records and compares one tick.
func (f *follower) handleFrame(ctx context.Context, frame *wire.Frame) error {
	switch {
	case f.stage != following:
		return nil
	case !f.started || frame.Tick != f.Last+1:
		return fmt.Errorf("the host sent tick %d after tick %d", frame.Tick, f.Last)
	}
	orders, err := order.DecodeFrame(frame.Orders)
	if err != nil {
		return fmt.Errorf("the host's orders for tick %d: %w", frame.Tick, err)
	}
	f.engine.World().Step(orders)
	if err := f.poke(frame.Tick); err != nil {
		return err
	}
	if err := f.record(frame.Tick, kbot.EncodeOrders(orders)); err != nil {
		return err
	}
	f.Ticks++
	return f.compare(ctx, frame.Tick, frame.Hash)
}

func (f *follower) record(tick uint32, orders []replay.Order) (err error) {
	if f.recorder != nil {
		err = f.recorder.Record(orders, f.engine.State())
		if err == nil && tick%sim.TicksPerSecond == 0 {
			err = f.recorder.Flush()
		}
	}
	if err == nil && f.evidence != nil {
		err = f.evidence.Record(orders, f.engine.State())
	}
	return err
}

// compare compares the world's hash with the host's. If they are equal, the player gives its orders.
func (f *follower) compare(ctx context.Context, tick uint32, hostHash uint64) error {
	f.Last, f.Hash = tick, f.engine.State().Hash()
	f.account.Expect(1)
	if f.Hash == hostHash {
		f.account.Prove(1)
	} else {
		f.account.Differ()
	}
	if f.Hash != hostHash || tick%ackEvery == 0 || f.ranAllTicks() {
		if err := f.sendAck(); err != nil {
			return err
		}
	}
	switch {
	case f.Hash != hostHash:
		return f.investigate(ctx, &Desync{Tick: tick, Hash: f.Hash, HostHash: hostHash})
	case f.ranAllTicks():
		return errDone
	case f.options.Play == nil:
		return nil
	}
	for _, o := range f.options.Play(f.engine.World(), f.Place) {
		if err := f.Order(o, nil); err != nil {
			return fmt.Errorf("tick %d: %w", tick, err)
		}
	}
	return nil
}

// ranAllTicks reports whether the client has run as many ticks as its options ask for.
func (f *follower) ranAllTicks() bool { return f.options.Ticks > 0 && f.Ticks >= f.options.Ticks }
