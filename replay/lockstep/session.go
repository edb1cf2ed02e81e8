package lockstep

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/link"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// errDone ends a client that has done what it came for.
var errDone = errors.New("done")

// session is one connection of a client.
func (f *follower) session(ctx context.Context, conn *link.Conn) error {
	f.link = conn
	defer f.connect(nil, 0)
	err := f.send(conn, wire.ClientMessage{Type: wire.TypeJoin, Join: f.join()})
	for err == nil {
		var data []byte
		data, _, err = conn.Read()
		if err == nil && ctx.Err() == nil {
			err = f.receive(ctx, data)
			if err != nil {
				conn.Leave()
			}
		}
	}
	return err
}

func (f *follower) join() *wire.Join {
	o := &f.options
	join := &wire.Join{
		MatchID:     link.Match(f.url),
		PlayerToken: o.Token,
		Slot:        o.Seat,
		Frames:      true,
		Quiet:       o.Capture == nil,
		Name:        o.Name,
		Scenario:    o.Scenario,
		Format:      replay.Format,
	}
	if o.Spectate || f.run != "" && f.Side < 0 {
		join.Role = wire.Spectator
	}
	if f.started {
		join.Resume = &wire.Resume{Run: f.run, Tick: f.Last, Client: f.known}
	}
	return join
}

func (f *follower) receive(ctx context.Context, data []byte) error {
	m, err := wire.DecodeServer(data)
	if err == nil && m.Type == wire.TypePong && m.Pong.Seq == 0 {
		return nil // only a sign of life
	}
	if err := f.heard(data); err != nil {
		return err
	}
	switch {
	case errors.Is(err, wire.ErrUnknownType):
		return nil
	case err != nil:
		return fmt.Errorf("a message from the host: %w", err)
	}
	switch m.Type {
	case wire.TypeJoinAccept:
		return f.accepted(m.JoinAccept)
	case wire.TypeHeader:
		return f.open(m.Header)
	case wire.TypeSnapshot:
		return f.restore(m.Snapshot)
	case wire.TypeFrame:
		return f.step(m.Frame)
	case wire.TypeRecording:
		return f.collect(ctx, m.Recording)
	case wire.TypeSeated:
		return f.name(replay.Player(*m.Seated))
	case wire.TypePong:
		f.arrived(m.Pong.Seq)
	case wire.TypeEnd:
		if f.started && f.stage == following {
			return f.ack()
		}
	case wire.TypeResult:
		f.Result = m.Result
		if f.stage == following {
			return f.ended()
		}
	case wire.TypeError:
		return f.refused(m.Error)
	}
	return nil
}

func (f *follower) accepted(a *wire.JoinAccept) error {
	if a.Run == "" {
		return errors.New("the host is not kbot-replay's: it sends no game data and no exact state to run from")
	}
	if f.run != "" {
		f.Reconnects++
	}
	f.run, f.Place = a.Run, Place{a.PlayerSlot, a.InputDelay}
	f.known = a.Client
	f.connect(f.link, a.Seq)
	for _, ack := range f.acks { // those that were lost with the last connection
		if ack.ConfirmedTick < a.NextHash {
			continue
		}
		if err := f.send(f.link, wire.ClientMessage{Type: wire.TypeAck, Ack: &ack}); err != nil {
			return err
		}
	}
	return f.ask()
}

// ask asks for what the client waits for, at first and after a reconnect.
func (f *follower) ask() error {
	switch f.stage {
	case fetching:
		return f.send(f.link, wire.ClientMessage{
			Type:    wire.TypeHistory,
			History: &wire.History{Offset: f.inquiry.fetched},
		})
	case resyncing:
		return f.send(f.link, wire.ClientMessage{Type: wire.TypeResync})
	}
	return nil
}

func (f *follower) ended() error {
	if !f.started || f.Result.Tick != f.Last {
		return fmt.Errorf("the host ended the match at tick %d, without sending every tick", f.Result.Tick)
	}
	return errDone
}

func (f *follower) refused(e *wire.Error) error {
	switch {
	case e.Fatal || e.About == wire.TypeJoin || e.About == wire.TypeHistory:
		return e
	case e.Code == wire.Behind && f.stage != following:
	default:
		f.options.OnError(e)
	}
	return nil
}

func (f *follower) ack() error {
	ack := wire.Ack{ConfirmedTick: f.Last, Hash: new(f.Hash)}
	f.acks = append(f.acks[max(0, len(f.acks)+1-keptAcks):], ack)
	return f.send(f.link, wire.ClientMessage{Type: wire.TypeAck, Ack: &ack})
}
