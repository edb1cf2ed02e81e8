package remote

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Ask has the engine run one tick of a replay, in protocol 1. The step is nil if it
// cannot reach that tick.
func (p *Process) Ask(file []byte, stretch int, tick uint32) (*rerun.Step, error) {
	q := &rerun.Request{Protocol: rerun.Protocol, Replay: file, Stretch: stretch, Tick: tick}
	reply, err := Exchange[rerun.Reply](p, q)
	if err != nil {
		return nil, err
	}
	return reply.Step()
}

// released gives the line protocol to a build that speaks only protocol 1, which runs one
// tick of a replay and keeps nothing. It saves the steps up until a state is wanted, and
// then writes a replay whose last tick is that state.
type released struct {
	process *Process
	header  replay.Header
	schema  state.Schema

	restored state.Snapshot   // the zero Snapshot for a match that runs from its start
	orders   [][]replay.Order // of each step since then
	last     *rerun.Step      // of the last of those, once it has been run
}

func (r *released) ask(q *protocol.Request) (reply *protocol.Reply, err error) {
	reply = new(protocol.Reply)
	switch q.Op {
	case protocol.Open:
		err = r.open(q)
		reply.Schema = r.schema
		reply.Can = []protocol.Op{protocol.Put, protocol.Watch}
	case protocol.Put:
		r.restored, err = r.schema.Decode(q.Tables)
		r.orders, r.last = nil, &rerun.Step{After: r.restored}
	case protocol.Step:
		r.orders, r.last = append(r.orders, q.AllOrders()), nil
	case protocol.Watch:
		r.orders, r.last = append(r.orders, q.AllOrders()), nil
		err = r.catchUp()
		for i := 0; err == nil && i < len(r.last.Phases); i++ {
			phase := r.last.Phases[i]
			reply.Phases = append(reply.Phases, protocol.Phase{Name: phase.Name, Tables: phase.State.Append(nil)})
		}
	case protocol.Tables:
		err = r.catchUp()
		if err == nil {
			reply.Tables = r.last.After.Append(nil)
		}
	default:
		err = Refusal(fmt.Sprintf("a build of protocol 1 has no request %q", q.Op))
	}
	return reply, err
}

func (r *released) open(q *protocol.Request) error {
	if len(r.orders) > 0 && r.process.failed == nil { // the match before must have been played
		if err := r.catchUp(); err != nil {
			return err
		}
	}
	if q.Match == nil {
		return Refusal("a build of protocol 1 cannot run an imported match")
	}
	*r = released{process: r.process, header: *q.Header("")}
	r.header.Evidence = replay.EvidenceHash
	r.header.Format = 1
	if err := r.catchUp(); err != nil {
		return err
	}
	r.schema = r.last.After.Schema
	return nil
}

// foreignState is of no engine's layout, so a build takes nothing but the orders from a
// replay that has it.
func foreignState() state.Snapshot {
	type row struct{ ID, None uint32 }
	return state.Snapshot{Schema: state.Schema{state.Describe[row]("none")}, Tables: [][]byte{nil}}
}

// catchUp runs the steps that are saved up. From a restored state it has to run them singly.
func (r *released) catchUp() (err error) {
	if r.last != nil {
		return nil
	}
	if r.restored.Schema == nil {
		r.last, err = r.run(0, foreignState(), r.orders)
		return err
	}
	for ; len(r.orders) > 0; r.orders = r.orders[1:] {
		r.last, err = r.run(1, r.restored, r.orders[:1])
		if err != nil {
			return err
		}
		r.restored = r.last.After
	}
	return nil
}

// run asks for the last of some steps from a state.
func (r *released) run(first uint32, start state.Snapshot, steps [][]replay.Order) (*rerun.Step, error) {
	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, &r.header, first, start)
	for i := 0; err == nil && i < len(steps); i++ {
		err = recorder.Record(steps[i], start)
	}
	if err == nil {
		err = recorder.Finish(start)
	}
	if err != nil {
		return nil, err
	}
	step, err := r.process.Ask(file.Bytes(), 0, recorder.Tick())
	if err == nil && step == nil {
		err = errors.New("it refuses the state or an order")
	}
	return step, err
}
