package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// copyReplay has write make the file named last from the replay named before it.
func copyReplay(ts *testscript.TestScript, args []string, write func(*bytes.Buffer, *replay.Reader) error) {
	r, err := replay.Open(ts.MkAbs(args[len(args)-2]))
	ts.Check(err)
	defer r.Close()
	var out bytes.Buffer
	ts.Check(write(&out, r))
	ts.Check(os.WriteFile(ts.MkAbs(args[len(args)-1]), out.Bytes(), 0o666))
}

// reshape is "reshape more|fewer FROM TO". It records a replay again as the next
// rules revision would, if that had a field more or fewer at the end of a side.
func reshape(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: reshape more|fewer FROM TO")
	}
	copyReplay(ts, args, func(out *bytes.Buffer, r *replay.Reader) error {
		return replay.Rerecord(context.Background(), out, r,
			reshapedDriver{more: args[0] == "more"}, replay.RerecordOptions{})
	})
}

type reshapedDriver struct {
	kbot.Driver
	more bool
}

func (reshapedDriver) Rules() int { return sim.Rules + 1 }

func (d reshapedDriver) Open(h *replay.Header) (replay.Engine, error) {
	e, err := d.Driver.Open(h)
	return reshapedEngine{e, d.more}, err
}

type reshapedEngine struct {
	replay.Engine
	more bool
}

func (e reshapedEngine) State() state.Snapshot {
	s := e.Engine.State()
	s.Schema, s.Tables = slices.Clone(s.Schema), slices.Clone(s.Tables)
	i := s.Schema.Index("side")
	t, last := &s.Schema[i], len(s.Schema[i].Fields)-1
	oldSize := t.RowSize
	if e.more {
		t.Fields = append(slices.Clone(t.Fields), state.Field{Name: "morale", Offset: oldSize, Size: 1})
		t.RowSize = oldSize + 1
	} else {
		t.Fields, t.RowSize = t.Fields[:last], t.Fields[last].Offset
	}
	var rows []byte
	for row := range slices.Chunk(s.Tables[i], oldSize) {
		rows = append(rows, append(row, 7)[:t.RowSize]...)
	}
	s.Tables[i] = rows
	return s
}

// rejoin is "rejoin FIRST LAST AGAIN FROM TO". It copies a replay of full evidence
// as a player would record it who joins at one tick, drops out after another, and
// is back from a third.
func rejoin(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 5 {
		ts.Fatalf("usage: rejoin FIRST LAST AGAIN FROM TO")
	}
	number := func(text string) uint32 {
		n, err := strconv.ParseUint(text, 10, 32)
		ts.Check(err)
		return uint32(n)
	}
	first, last, again := number(args[0]), number(args[1]), number(args[2])
	copyReplay(ts, args, func(out *bytes.Buffer, r *replay.Reader) error {
		s, header := r.Stretches()[0], *r.Header()
		header.Evidence, header.Title = replay.EvidenceFields, "late\x1b[2J\njoiner"
		var recorder *replay.Recorder
		var now state.Snapshot
		for tick := first; tick <= s.Last(); tick++ {
			orders, ordersErr := s.Orders(tick)
			var err error
			now, err = s.State(tick)
			ts.Check(errors.Join(ordersErr, err))
			switch {
			case tick == first:
				recorder, err = replay.NewRecorder(out, &header, tick, now)
			case tick == again:
				err = recorder.Resync(tick, now)
			case tick <= last || tick > again:
				err = recorder.Record(orders, now)
			}
			ts.Check(err)
		}
		return recorder.Finish(now)
	})
}
