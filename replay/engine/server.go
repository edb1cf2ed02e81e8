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

// Server answers requests with the engines of a driver.
type Server struct {
	Driver replay.Driver

	engine  replay.Engine
	can     replay.Capabilities // of the engine
	offered []Op                // the same as requests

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
		var q Request
		limited.N = MaxMessage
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
		if err := encoder.Encode(s.Answer(&q)); err != nil {
			return err
		}
	}
}

// Answer carries out one request.
func (s *Server) Answer(q *Request) (reply Reply) {
	reply.Protocol = Version
	defer func() {
		if cause := recover(); cause != nil {
			reply.Panic = s.describePanic(fmt.Sprint(cause))
			s.engine = nil
		}
	}()
	if err := s.carryOut(q, &reply); err != nil {
		reply.Error, reply.Unsupported = err.Error(), errors.Is(err, errors.ErrUnsupported)
	} else if q.Op.Changes() {
		reply.Hash = new(s.engine.State().Hash())
	}
	return reply
}

func (s *Server) carryOut(q *Request, reply *Reply) error {
	switch {
	case q.Op == "":
		return fmt.Errorf(`the request has no "op"; this engine speaks only protocol %d`, Version)
	case q.Op == OpOpen:
		return s.open(q, reply)
	case s.engine == nil:
		return errors.New("no match is open")
	case q.Op != OpStep && q.Op != OpTables && !slices.Contains(s.offered, q.Op):
		return fmt.Errorf("this engine has no request %q", q.Op)
	}
	switch q.Op {
	case OpStep, OpWatch:
		return s.step(q, reply)
	case OpTables:
		reply.Tables = s.engine.State().Append(nil)
	case OpSave, OpRestore:
		return s.saveOrRestore(q, reply)
	case OpPut:
		restored, err := s.engine.State().Schema.Decode(q.Tables)
		if err != nil {
			return err
		}
		return s.engine.Restore(restored)
	case OpEvents:
		for _, event := range s.can.Events() {
			reply.Events = append(reply.Events, tell(event))
		}
	case OpCaches:
		if err := s.can.CheckCaches(); err != nil {
			reply.Stale = err.Error()
		}
	case OpQuery:
		return s.can.Query()
	case OpThink:
		return s.can.Think(q.Sides)
	}
	return nil
}

func (s *Server) saveOrRestore(q *Request, reply *Reply) (err error) {
	var saved []byte
	if q.Op == OpRestore {
		if err := json.Unmarshal(q.Saved, &saved); err != nil {
			return err
		}
		return s.can.Load(saved)
	}
	saved, err = s.can.Save()
	reply.Saved, _ = json.Marshal(saved) // bytes always encode
	return err
}

func (s *Server) open(q *Request, reply *Reply) (err error) {
	*s = Server{Driver: s.Driver}
	header := q.Header(s.Driver.Name())
	if header.Engine != s.Driver.Name() {
		return fmt.Errorf("the match is of the engine %q, and this one is %q", header.Engine, s.Driver.Name())
	}
	reply.Build = new(replay.ThisBuild())
	reply.Rules = replay.RulesFor(s.Driver, header)
	e, err := s.Driver.Open(header)
	if err != nil {
		return err
	}
	s.engine = e
	s.can = replay.CapabilitiesOf(e)
	s.offered = Offered(s.can)
	reply.Can = s.offered
	reply.Schema = e.State().Schema
	for _, d := range replay.DefinitionsOf(e) {
		reply.Definitions = append(reply.Definitions, [3]string{d.Name, d.Key, d.Value})
	}
	return nil
}

func tell(event replay.Event) Event {
	told := Event{Text: event.String(), Phase: event.Phase(), Ends: event.Ends()}
	if order, rejects := event.Rejects(); rejects {
		told.Rejects = &order
	}
	return told
}

func (s *Server) step(q *Request, reply *Reply) error {
	s.done = s.done[:0]
	if s.can.Observe != nil && (q.Op == OpWatch || s.can.Phase == nil) {
		var last []byte
		s.can.Observe(func(name string) {
			s.done = append(s.done, name)
			if q.Op != OpWatch {
				return
			}
			phase := Phase{Name: name}
			if now := s.engine.State().Append(nil); !bytes.Equal(now, last) {
				phase.Tables, last = now, now
			}
			reply.Phases = append(reply.Phases, phase)
		})
		defer s.can.Observe(nil)
	}
	s.stepping = true
	err := s.engine.Step(q.AllOrders())
	s.stepping = false
	s.done, s.phases = s.phases, s.done
	return err
}

func (s *Server) describePanic(message string) *Panic {
	p := &Panic{Message: message, Stack: string(debug.Stack())}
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
