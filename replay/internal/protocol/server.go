package protocol

import (
	"bytes"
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

	engine replay.Engine
	can    []Op

	// The phases that have ended in this step, and those of the last whole one.
	done, phases []string
	stepping     bool
}

// The interfaces of package replay that the first release lacks.
type (
	botHost     interface{ Think(sides []int) }
	phaseTeller interface{ Phase() string }
	limited     interface{ Offers(request string) bool }
	saver       interface {
		Save() ([]byte, error)
		Load(saved []byte) error
	}
)

// Serve answers requests until in ends.
func (s *Server) Serve(in io.Reader, out io.Writer) error {
	for decoder := json.NewDecoder(in); ; {
		var q Request
		if err := decoder.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := json.NewEncoder(out).Encode(s.Answer(&q)); err != nil {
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
	case q.Op == Open:
		return s.open(q, reply)
	case s.engine == nil:
		return errors.New("no match is open")
	case q.Op != Step && q.Op != Tables && !slices.Contains(s.can, q.Op):
		return fmt.Errorf("this engine has no request %q", q.Op)
	}
	switch q.Op {
	case Step, Watch:
		return s.step(q, reply)
	case Tables:
		reply.Tables = s.engine.State().Append(nil)
	case Save, Restore:
		return s.saveOrRestore(q, reply)
	case Put:
		restored, err := s.engine.State().Schema.Decode(q.Tables)
		if err != nil {
			return err
		}
		return s.engine.Restore(restored)
	case Events:
		for _, event := range s.engine.(replay.Narrator).Events() {
			reply.Events = append(reply.Events, tell(event))
		}
	case Caches:
		if err := s.engine.(replay.Auditable).CheckCaches(); err != nil {
			reply.Stale = err.Error()
		}
	case Query:
		s.engine.(replay.Auditable).Query()
	case Think:
		s.engine.(botHost).Think(q.Sides)
	}
	return nil
}

func (s *Server) saveOrRestore(q *Request, reply *Reply) (err error) {
	var saved []byte
	if q.Op == Restore {
		if err := json.Unmarshal(q.Saved, &saved); err != nil {
			return err
		}
		return s.engine.(saver).Load(saved)
	}
	saved, err = s.engine.(saver).Save()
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
	reply.Rules = s.Driver.Rules()
	// This is replay.RulesFor, which the first release lacks.
	if keeper, ok := s.Driver.(interface{ KeepsRules(revision int) bool }); ok && keeper.KeepsRules(header.Rules) {
		reply.Rules = header.Rules
	}
	e, err := s.Driver.Open(header)
	if err != nil {
		return err
	}
	s.engine = e
	s.can = offers[saver](e, Save, Restore)
	if _, saves := e.(saver); !saves {
		s.can = []Op{Put}
	}
	s.can = slices.Concat(s.can,
		offers[replay.Phased](e, Watch),
		offers[replay.Narrator](e, Events),
		offers[replay.Auditable](e, Caches, Query),
		offers[botHost](e, Think))
	reply.Can = s.can
	reply.Schema = e.State().Schema
	reply.Definitions = definitionsOf(e)
	return nil
}

// decisive is replay.Decisive, which the first release lacks.
type decisive interface {
	Rejects() (order int, ok bool)
	Ends() bool
}

func tell(event replay.Event) Event {
	told := Event{Text: event.String(), Phase: event.Phase()}
	if d, ok := event.(decisive); ok {
		told.Ends = d.Ends()
		if order, rejects := d.Rejects(); rejects {
			told.Rejects = &order
		}
	}
	return told
}

func offers[Interface any](e replay.Engine, ops ...Op) []Op {
	if _, ok := e.(Interface); !ok {
		return nil
	}
	if l, ok := e.(limited); ok && !l.Offers(string(ops[0])) {
		return nil
	}
	return ops
}

func (s *Server) step(q *Request, reply *Reply) error {
	s.done = s.done[:0]
	if phased, ok := s.engine.(replay.Phased); ok {
		var last []byte
		phased.Observe(func(name string) {
			s.done = append(s.done, name)
			if q.Op != Watch {
				return
			}
			phase := Phase{Name: name}
			if now := s.engine.State().Append(nil); !bytes.Equal(now, last) {
				phase.Tables, last = now, now
			}
			reply.Phases = append(reply.Phases, phase)
		})
	}
	s.stepping = true
	err := s.engine.Step(q.AllOrders())
	s.stepping = false
	s.done, s.phases = s.phases, s.done
	return err
}

// describePanic takes the phase from the step before, if the engine does not tell it.
func (s *Server) describePanic(message string) *Panic {
	p := &Panic{Message: message, Stack: string(debug.Stack())}
	if info, ok := debug.ReadBuildInfo(); ok {
		p.Module = info.Main.Path
	}
	if teller, ok := s.engine.(phaseTeller); ok {
		p.Phase = teller.Phase()
	} else if s.stepping && len(s.done) < len(s.phases) {
		p.Phase = s.phases[len(s.done)]
	}
	return p
}
