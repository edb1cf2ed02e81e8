package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Server is the engine's end of the protocol. It runs one match at a time on the engines of its Driver.
type Server struct {
	Driver replay.Driver

	engine  replay.Engine
	offered []Op
	can     replay.Capabilities // of the engine

	// The phases that have ended in this step, and those of the last whole one. They give the phase
	// of a panic, if the engine does not tell it.
	done, phases []string
	stepping     bool
}

// Serve answers requests until in ends, or until one arrives after ctx has ended.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	limited := &io.LimitedReader{R: in}
	decoder, encoder := json.NewDecoder(limited), json.NewEncoder(out)
	for {
		var q request
		limited.N = maxMessage
		err := decoder.Decode(&q)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the input is not a request of the engine protocol: %w", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.respond(&q, encoder); err != nil {
			return err
		}
	}
}

// respond writes the reply to a request. A run gets one for each tick, up to the first that fails.
func (s *Server) respond(q *request, out *json.Encoder) error {
	if q.Op != OpRun {
		return out.Encode(s.answer(q))
	}
	for _, tick := range q.Ticks {
		r := s.answer(&request{Op: OpRun, Orders: tick.Orders, OrderBytes: tick.OrderBytes})
		if err := out.Encode(r); err != nil || r.Error != "" || r.Panic != nil {
			return err
		}
	}
	return nil
}

// answer carries out one request.
func (s *Server) answer(q *request) (r reply) {
	r.Protocol = version
	defer func() {
		if cause := recover(); cause != nil {
			r.Panic = s.describePanic(fmt.Sprint(cause))
			s.engine = nil
		}
	}()
	err := s.carryOut(q, &r)
	if err == nil && !slices.Contains([]Op{OpTables, OpSave, OpEvents, OpCaches, OpRun}, q.Op) {
		r.Hash = new(s.engine.State().Hash())
	}
	if err == nil && s.can.Err != nil {
		err = s.can.Err()
	}
	if err != nil {
		r = reply{Protocol: version, Error: err.Error()}
		r.Unsupported, r.Failed = errors.Is(err, errors.ErrUnsupported), errors.Is(err, replay.ErrEngineFailed)
	}
	return r
}

func (s *Server) carryOut(q *request, r *reply) error {
	switch {
	case q.Op == "":
		return fmt.Errorf(`the request has no "op"; this engine speaks only protocol %d`, version)
	case q.Op == OpOpen:
		return s.open(q, r)
	case s.engine == nil:
		return errors.New("no match is open")
	case q.Op != OpStep && q.Op != OpTables && !slices.Contains(s.offered, q.Op):
		return fmt.Errorf("this engine has no request %q", q.Op)
	}
	switch q.Op {
	case OpStep, OpWatch, OpRun:
		return s.step(q, r)
	case OpTables:
		r.Tables = s.engine.State().Append(nil)
	case OpSave:
		saved, err := s.can.Save()
		r.Saved, _ = json.Marshal(saved) // bytes always encode
		return err
	case OpRestore:
		var saved []byte
		if err := json.Unmarshal(q.Saved, &saved); err != nil {
			return err
		}
		return s.can.Load(saved)
	case OpPut:
		restored, err := s.engine.State().Schema.Decode(q.Tables)
		if err != nil {
			return err
		}
		return s.engine.Restore(restored)
	case OpEvents:
		for _, e := range s.can.Events() {
			info := eventInfo{Text: e.String(), Phase: e.Phase(), Ends: e.Ends()}
			if order, rejects := e.Rejects(); rejects {
				info.Rejects = &order
			}
			r.Events = append(r.Events, info)
		}
	case OpCaches:
		if err := s.can.CheckCaches(); err != nil {
			r.Stale = err.Error()
		}
	case OpQuery:
		return s.can.Query()
	case OpThink:
		return s.can.Think(q.Sides)
	}
	return nil
}

func (s *Server) open(q *request, r *reply) error {
	*s = Server{Driver: s.Driver}
	header := &replay.Header{Engine: s.Driver.Name(), Setup: append(q.SetupBytes, q.Setup...), Game: q.GameBytes}
	if m := q.Match; m != nil {
		header.Engine, header.Rules, header.TicksPerSecond = m.Engine, m.Rules, m.TicksPerSecond
	}
	if header.Engine != s.Driver.Name() {
		return fmt.Errorf("the match is of the engine %q, and this one is %q", header.Engine, s.Driver.Name())
	}
	r.Build = replay.ThisBuild()
	r.Rules = replay.RulesFor(s.Driver, header)
	e, err := s.Driver.Open(header)
	if err != nil {
		return err
	}
	s.engine = e
	s.can = replay.CapabilitiesOf(e)
	s.offered = Offered(s.can)
	if s.can.Run == nil { // a server can run many ticks on any engine
		s.offered = append(s.offered, OpRun)
	}
	r.Can = s.offered
	r.Schema = replay.SchemaOf(e)
	for d := range replay.DefinitionsOf(e).All() {
		r.Definitions = append(r.Definitions, [3]string{d.Name, d.Key, d.Value})
	}
	return nil
}

func (s *Server) step(q *request, r *reply) error {
	s.done = s.done[:0]
	if s.can.Observe != nil && (q.Op == OpWatch || s.can.Phase == nil) {
		var last []byte
		s.can.Observe(func(name string) {
			s.done = append(s.done, name)
			if q.Op != OpWatch {
				return
			}
			phase := phaseState{Name: name}
			if now := s.engine.State().Append(nil); !bytes.Equal(now, last) {
				phase.Tables, last = now, now
			}
			r.Phases = append(r.Phases, phase)
		})
		defer s.can.Observe(nil)
	}
	s.stepping = true
	err := s.engine.Step(tickOrders{q.Orders, q.OrderBytes}.decode())
	s.stepping = false
	s.done, s.phases = s.phases, s.done
	return err
}

func (s *Server) describePanic(message string) *panicInfo {
	p := &panicInfo{Message: message, Stack: string(debug.Stack())}
	if info, ok := debug.ReadBuildInfo(); ok {
		p.Module = info.Main.Path
	}
	switch {
	case s.can.Phase != nil:
		p.Phase = s.can.Phase()
	case s.stepping && len(s.done) < len(s.phases):
		p.Phase = s.phases[len(s.done)]
	}
	return p
}
