//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"syscall/js"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/js/internal/orders"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// match is a client of a live match. JavaScript runs only while every goroutine is blocked, so it never
// finds the world in the middle of a tick.
type match struct {
	ctx     context.Context // ends when the page leaves
	page    js.Value        // the Session of ../match.js
	options joinOptions
	client  *follow.Client

	world       *sim.World // nil until it is loaded
	first       uint32     // the tick at which it was loaded
	isFollowing bool       // it waits for frames, and not for a message that may be large

	recorder *replay.Recorder // nil once it is finished
	own      bytes.Buffer     // the client's replay
	history  bytes.Buffer     // the host's, at a desync
	reported *follow.Desync   // the last that the page has been told of
}

// joinOptions are those of JoinOptions in ../index.d.ts that Go acts on.
type joinOptions struct {
	Name, Token, Scenario string
	Seat                  *int
	Spectate, Resync      bool
	Pokes                 []string
}

// join makes the instance a match. Its arguments are the URL, the options as JSON, and the page.
func join(args []js.Value) (any, error) {
	m := &match{page: args[2], options: joinOptions{Resync: true}}
	err := json.Unmarshal([]byte(args[1].String()), &m.options)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the option %s cannot be %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return nil, err
	}
	options, err := m.clientOptions()
	if err != nil {
		return nil, err
	}
	m.client = follow.NewClient(args[0].String(), options)
	ctx, leave := context.WithCancel(context.Background())
	m.ctx = ctx
	export("leave", func([]js.Value) (any, error) {
		leave()
		return nil, nil
	})
	go m.run()
	return nil, nil
}

func (m *match) clientOptions() (follow.Options, error) {
	o := m.options
	options := follow.Options{
		Name: o.Name, Token: o.Token, Scenario: o.Scenario, Seat: o.Seat, Spectate: o.Spectate,
		Dial: m.dial, Record: &m.own, Evidence: m, ManualReady: true,
		OnLoad: m.load, Play: m.play, OnDesync: m.reportDesync,
		OnError: func(e *wire.Error) { m.page.Call("warn", toError(e)) },
	}
	for _, text := range o.Pokes {
		poke, err := replay.ParsePoke(sim.Schema(), text)
		if err != nil {
			return options, err
		}
		options.Pokes = append(options.Pokes, poke)
	}
	return options, nil
}

// run follows the match, and tells the page how that ended.
func (m *match) run() {
	var summary *follow.Summary
	err := guard(func() (err error) {
		summary, err = m.client.Run(m.ctx)
		m.recorder = nil
		if d, ok := errors.AsType[*follow.Desync](err); ok && d != m.reported { // its evidence never came
			m.reportDesync(m.ctx, d)
		}
		return err
	})
	if err == context.Canceled { //nolint:errorlint // a wrapped one says that the host did not answer
		err = nil
	}
	m.page.Call("end", toObject(summary), toError(err))
}

// load gives the page the world, as soon as that has a state.
func (m *match) load(w *sim.World, place follow.Place, recorder *replay.Recorder) {
	m.world, m.first, m.recorder = w, w.Tick(), recorder
	w.KeepEffects(true)
	exportWorld(w)
	export("tick", func([]js.Value) (any, error) { return w.Tick(), nil })
	export("hash", func([]js.Value) (any, error) { return strconv.FormatUint(w.State().Hash(), 10), nil })
	export("ready", func([]js.Value) (any, error) {
		m.client.Ready()
		return nil, nil
	})
	export("order", m.order)
	export("recording", m.recording)
	m.page.Call("load", toObject(place))
}

// play lets the page see a tick before the next one runs.
func (m *match) play(w *sim.World, _ follow.Place) []order.Order {
	m.isFollowing = true
	if w.Tick() != m.first {
		m.wait(m.page.Call("tick"))
	}
	return nil
}

// wait returns once a promise has resolved, or the page has left.
func (m *match) wait(promise js.Value) {
	select {
	case <-await(promise):
	case <-m.ctx.Done():
	}
}

// order takes an order as JSON, and a function to call with each of the host's answers. It returns the
// number of those, since a kind of order that takes one unit becomes an order for each.
func (m *match) order(args []js.Value) (any, error) {
	all, err := orders.Parse([]byte(args[0].String()), m.world.Game(), m.world.Map())
	if err != nil {
		return nil, err
	}
	answer := args[1]
	for _, o := range all {
		err := m.client.Order(o, func(tick uint32, err error) {
			answer.Invoke(tick, toError(err), errors.Is(err, follow.ErrUnanswered))
		})
		if err != nil {
			return nil, err
		}
	}
	return len(all), nil
}

// recording returns the client's replay so far, as a whole file.
func (m *match) recording([]js.Value) (any, error) {
	if m.recorder != nil {
		if err := m.recorder.Flush(); err != nil {
			return nil, err
		}
	}
	file, err := sealed(m.own.Bytes())
	return toBytes(file), err
}

// sealed returns a copy of a replay that is still being recorded, with the ending of a whole file.
func sealed(file []byte) ([]byte, error) {
	ending, err := replay.Ending(bytes.NewReader(file), int64(len(file)))
	return append(file[:len(file):len(file)], ending...), err
}
