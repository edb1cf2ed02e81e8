package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	ackEvery = 8 // ticks

	keptAcks = 512 // to resend after a reconnect; they span more ticks than a match keeps
)

// RecentStates is how many states the recorders of a host and its clients keep, to write at a desync.
const RecentStates = 3 * sim.TicksPerSecond

// errDone ends a client whose match is over, or that has run its Ticks.
var errDone = errors.New("done")

// stage is what a client is doing.
type stage uint8

const (
	following stage = iota // it runs the host's frames
	fetching               // it fetches the host's history, to explain a desync
	resyncing              // it waits for a snapshot
)

// follower is the state of a running client. Only the goroutine of [Client.Run] uses it.
type follower struct {
	*Client
	Summary
	conn    *link.Conn
	accept  *wire.JoinAccept // the host's latest; nil before the first
	stage   stage
	started bool // the world has been restored from a snapshot of the host's
	account replay.Account
	acks    []wire.Ack // the latest, to resend after a reconnect

	header   []byte          // still encoded, which takes far less memory
	players  []replay.Player // the latest of each side
	engine   *kbot.Engine
	pokes    replay.Pokes     // that are yet to be made
	recorder *replay.Recorder // of Record
	evidence *replay.Recorder // of the ticks since the last snapshot, if Evidence wants them
	download *download        // nil unless the client is fetching
}

// session runs one connection.
func (f *follower) session(ctx context.Context, conn *link.Conn) error {
	f.conn = conn
	defer f.disconnect()
	if err := f.sendJoin(); err != nil {
		return err
	}
	return conn.Receive(ctx, func(data []byte, _ bool) error {
		err := f.receive(ctx, data)
		if err != nil {
			conn.Leave()
		}
		return err
	})
}

func (f *follower) send(m wire.ClientMessage) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.write(f.conn, m)
}

func (f *follower) sendJoin() error {
	o := &f.options
	join := wire.Join{
		MatchID: link.MatchID(f.url), PlayerToken: o.Token, Slot: o.Seat, Name: o.Name, Scenario: o.Scenario,
		Frames: true, Quiet: o.Capture == nil, Format: replay.Format, Loads: true,
	}
	if o.Spectate || f.Side < 0 { // a spectator that reconnects takes no seat, even if one is free now
		join.Role = wire.Spectator
	}
	if f.started {
		join.Resume = &wire.Resume{Run: f.accept.Run, Tick: f.Last, Client: f.accept.Client}
	}
	return f.send(wire.ClientMessage{Type: wire.TypeJoin, Join: &join})
}

// receive acts on a message, and returns an error if the client is to stop.
func (f *follower) receive(ctx context.Context, data []byte) error {
	m, err := wire.DecodeServer(data)
	if err == nil && m.Type == wire.TypePong && m.Pong.Seq == 0 {
		return nil // the answer to a keep-alive ping, which is not captured
	}
	if err := f.captureReceived(data); err != nil {
		return err
	}
	if err != nil && !errors.Is(err, wire.ErrUnknownType) {
		return fmt.Errorf("a message from the host: %w", err)
	}
	switch m.Type {
	case wire.TypeJoinAccept:
		return f.handleAccept(m.JoinAccept)
	case wire.TypeHeader:
		return f.handleHeader(m.Header)
	case wire.TypeSnapshot:
		return f.handleSnapshot(ctx, m.Snapshot)
	case wire.TypeFrame:
		return f.handleFrame(ctx, m.Frame)
	case wire.TypeRecording:
		return f.handleHistory(ctx, m.Recording)
	case wire.TypeSeated:
		return f.handleSeated(replay.Player(*m.Seated))
	case wire.TypePong:
		f.handlePong(m.Pong)
	case wire.TypeAnswer:
		f.handleAnswer(m.Answer)
	case wire.TypeEnd:
		if f.started && f.stage == following {
			return f.sendAck()
		}
	case wire.TypeResult:
		return f.handleResult(m.Result)
	case wire.TypeError:
		return f.handleError(m.Error)
	}
	return nil
}

// handleAccept resends what may have been lost with the last connection: orders, hashes, ready and a request.
func (f *follower) handleAccept(a *wire.JoinAccept) error {
	if a.Run == "" {
		return errors.New("the host is not kbot-replay's: it sends no game data and no exact state to run from")
	}
	if f.accept != nil {
		f.Reconnects++
	}
	f.accept, f.Place = a, Place{a.PlayerSlot, a.InputDelay}
	f.connect(f.conn, a)
	for _, ack := range f.acks {
		if ack.ConfirmedTick < a.NextHash {
			continue
		}
		if err := f.send(wire.ClientMessage{Type: wire.TypeAck, Ack: &ack}); err != nil {
			return err
		}
	}
	return f.sendRequest()
}

// sendRequest asks for what the client's stage waits for.
func (f *follower) sendRequest() error {
	switch f.stage {
	case fetching:
		return f.send(wire.ClientMessage{Type: wire.TypeHistory, History: &wire.History{Offset: f.download.fetched}})
	case resyncing:
		return f.send(wire.ClientMessage{Type: wire.TypeResync})
	}
	return nil
}

func (f *follower) handleResult(r *wire.Result) error {
	f.Result = r
	switch {
	case f.stage != following:
		return nil
	case !f.started || r.Tick != f.Last:
		return fmt.Errorf("the host ended the match at tick %d, without sending every tick", r.Tick)
	}
	return errDone
}

func (f *follower) handleError(e *wire.Error) error {
	if e.Fatal || e.About == wire.TypeJoin || e.About == wire.TypeHistory {
		return e
	}
	if e.Code != wire.Behind || f.stage == following { // in other stages, falling behind is expected
		f.options.OnError(e)
	}
	return nil
}

// sendAck confirms the last tick, with its hash.
func (f *follower) sendAck() error {
	ack := wire.Ack{ConfirmedTick: f.Last, Hash: new(f.Hash)}
	f.acks = append(f.acks[max(0, len(f.acks)+1-keptAcks):], ack)
	return f.send(wire.ClientMessage{Type: wire.TypeAck, Ack: &ack})
}

// finish finishes the client's replay and completes its summary, given why its last connection ended.
func (f *follower) finish(ctx context.Context, err error) (*Summary, error) {
	switch {
	case f.download != nil:
		f.download.Unfetched = cmp.Or(context.Cause(ctx), err)
		err = f.download.Desync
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
		if last.Hash() != f.recorder.Hash() { // the client failed between running a tick and recording it
			last = state.Snapshot{}
		}
		if failure := f.recorder.Finish(last); failure != nil && !errors.Is(err, failure) {
			err = errors.Join(failure, err)
		}
	}
	if err != nil && err != context.Cause(ctx) { //nolint:errorlint // a wrapped cause is more than an interrupt
		f.account.Doubt(err)
	}
	f.Verdict = f.account.Result()
	if doubt := f.account.Err(); doubt != nil {
		f.Reason = doubt.Error()
	}
	return &f.Summary, err
}
