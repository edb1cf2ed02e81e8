package lockstep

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
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/internal/snapshot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// stage is what a client is doing. It runs frames only while it is following.
type stage uint8

const (
	following stage = iota
	fetching        // the host's history, to explain a desync
	resyncing       // it waits for a snapshot
)

// follower is the part of a client that only Run touches.
type follower struct {
	*Client
	Summary
	link    *link.Conn
	run     string
	stage   stage
	started bool // the world has a state of the host's
	account replay.Account
	known   string     // the name by which the host knows it
	acks    []wire.Ack // its latest, to send again after a reconnect

	header   []byte          // as it was sent, which takes far less memory
	players  []replay.Player // the last of each side
	engine   *kbot.Engine
	recorder *replay.Recorder // of Record
	witness  *witness         // of the ticks since the last snapshot, if desyncs are to be explained
	inquiry  *inquiry
	pokes    replay.Pokes // that are yet to be made
}

func (f *follower) open(packed []byte) error {
	if f.started {
		return nil
	}
	f.header, f.pokes = packed, slices.Clone(f.options.Pokes)
	h, err := f.unpackHeader()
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

func (f *follower) unpackHeader() (*replay.Header, error) {
	h := new(replay.Header)
	if err := h.UnmarshalBinary(f.header); err != nil {
		return nil, fmt.Errorf("the host's header: %w", err)
	}
	return h, nil
}

// restore starts from a snapshot, or starts again.
func (f *follower) restore(s *wire.Snapshot) error {
	switch {
	case s.Diagnostic || s.State == nil || f.stage == fetching:
		return nil
	case f.engine == nil:
		return errors.New("the host sent a snapshot before its header")
	case f.started && s.Tick < f.Last:
		return fmt.Errorf("the host went back from tick %d to %d", f.Last, s.Tick)
	}
	if err := snapshot.Restore(f.engine.World(), s); err != nil {
		return fmt.Errorf("the host's snapshot of tick %d: %w", s.Tick, err)
	}
	var failedPoke error
	if f.started {
		f.Resyncs++
		f.account.Expect(int64(s.Tick - f.Last)) // which it has not run
	} else {
		f.First = s.Tick
		failedPoke = f.pokes.Within(s.Tick, math.MaxUint32)
	}
	f.stage = following
	failedPoke = cmp.Or(failedPoke, f.poke(s.Tick))
	if err := f.startStretch(s.Tick, f.engine.State()); err != nil {
		return err
	}
	f.started = true
	if failedPoke != nil {
		f.Last, f.Hash = s.Tick, f.engine.State().Hash()
		return failedPoke
	}
	return f.check(s.Tick, s.Hash)
}

func (f *follower) startStretch(tick uint32, s state.Snapshot) (err error) {
	switch {
	case f.recorder != nil:
		err = f.recorder.Resync(tick, s)
	case f.options.Record != nil:
		f.recorder, err = f.newRecorder(f.options.Record, tick, s)
	}
	if err != nil || f.options.EvidenceDir == "" {
		return err
	}
	f.witness.discard()
	f.witness, err = newWitness()
	if err == nil {
		f.witness.Recorder, err = f.newRecorder(f.witness.file, tick, s)
	}
	return err
}

func (f *follower) newRecorder(w io.Writer, tick uint32, start state.Snapshot) (*replay.Recorder, error) {
	h, err := f.unpackHeader()
	if err != nil {
		return nil, err
	}
	h.Definitions = replay.DefinitionsOf(f.engine)
	r, err := replay.NewRecorder(w, h, tick, start)
	for i := 0; i < len(f.players) && err == nil; i++ {
		err = r.Name(f.players[i])
	}
	return r, err
}

// name notes who plays a side. The host says it again after a reconnect.
func (f *follower) name(p replay.Player) (err error) {
	if slices.Contains(f.players, p) || p.Side < 0 || p.Side >= sim.MaxSides {
		return nil
	}
	f.players = slices.DeleteFunc(f.players, func(earlier replay.Player) bool { return earlier.Side == p.Side })
	f.players = append(f.players, p)
	if f.recorder != nil {
		err = f.recorder.Name(p)
	}
	if err == nil && f.witness != nil && f.stage == following { // after a desync it is finished
		err = f.witness.Name(p)
	}
	return err
}

func (f *follower) poke(tick uint32) error {
	err := f.pokes.Apply(f.engine, tick)
	f.pokes = slices.DeleteFunc(f.pokes, func(p replay.Poke) bool { return p.Tick == tick })
	return err
}

func (f *follower) step(frame *wire.Frame) error {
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
	return f.check(frame.Tick, frame.Hash)
}

func (f *follower) record(tick uint32, orders []replay.Order) (err error) {
	if f.recorder != nil {
		err = f.recorder.Record(orders, f.engine.State())
		if err == nil && tick%sim.TicksPerSecond == 0 {
			err = f.recorder.Flush()
		}
	}
	if err == nil && f.witness != nil {
		err = f.witness.Record(orders, f.engine.State())
	}
	return err
}

// check compares the tick that the world has just reached with the host's.
func (f *follower) check(tick uint32, hostHash uint64) error {
	f.Last, f.Hash = tick, f.engine.State().Hash()
	f.account.Expect(1)
	if f.Hash == hostHash {
		f.account.Prove(1)
	} else {
		f.account.Differ()
	}
	if f.Hash != hostHash || tick%hashEvery == 0 || f.spent() {
		if err := f.ack(); err != nil {
			return err
		}
	}
	switch {
	case f.Hash != hostHash:
		return f.inquire(&Desync{Tick: tick, Hash: f.Hash, HostHash: hostHash})
	case f.spent():
		return errDone
	case f.options.Play == nil:
		return nil
	}
	for _, o := range f.options.Play(f.engine.World(), f.Place) {
		if err := f.Order(o); err != nil {
			return fmt.Errorf("tick %d: %w", tick, err)
		}
	}
	return nil
}

func (f *follower) spent() bool { return f.options.Ticks > 0 && f.Ticks >= f.options.Ticks }

// finish closes the client's books, given why its last connection ended.
func (f *follower) finish(ctx context.Context, err error) (*Summary, error) {
	f.witness.discard()
	switch {
	case f.inquiry != nil:
		err = f.inquiry.abandon(cmp.Or(context.Cause(ctx), err))
	case errors.Is(err, errDone) || f.Result != nil && errors.Is(err, link.ErrClosed):
		err = nil
		if len(f.pokes) > 0 {
			err = fmt.Errorf("%w %s: the client never ran that tick", replay.ErrPoke, f.pokes[0])
		}
	}
	if !f.started {
		return nil, err
	}
	if f.recorder != nil {
		last := f.engine.State()
		if last.Hash() != f.recorder.Hash() { // it failed between a step and its record
			last = state.Snapshot{}
		}
		if failure := f.recorder.Finish(last); failure != nil && !errors.Is(err, failure) {
			err = errors.Join(failure, err)
		}
	}
	if err != nil && err != context.Cause(ctx) { //nolint:errorlint // a wrapped one has more to say
		f.account.Doubt(err)
	}
	f.Verdict = f.account.Result()
	if doubt := f.account.Err(); doubt != nil {
		f.Reason = doubt.Error()
	}
	return &f.Summary, err
}
