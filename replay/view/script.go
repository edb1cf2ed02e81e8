package view

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/debugger"
	"github.com/kbot-replay/kbot-replay/sim"
)

// scriptView is the script of the selected unit on one side, at the view's moment or at a stop within its tick.
type scriptView struct {
	Side string `json:"side"`           // its letter
	Unit string `json:"unit,omitempty"` // its path; "" if the side has no such unit
	Type int    `json:"type"`           // for asking for the listing

	// Problem says why the view lacks something that was asked for, or why there is no stepping. It may be "".
	Problem string `json:"problem,omitempty"`
	CanStep bool   `json:"canStep"`

	Phase   string            `json:"phase,omitempty"`  // of the stop; "" in tick 0, which has no phases
	Thread  *debugger.Thread  `json:"thread,omitempty"` // the selected one
	Statics []cob.Variable    `json:"statics"`
	Threads []debugger.Thread `json:"threads"` // those that have rows in the view's state
}

// scriptQuery is the parameters "side", "select" and "stop".
type scriptQuery struct {
	side     int
	unit     uint32
	slot     uint16
	isThread bool // the selection is within the thread of that slot, and not elsewhere in the unit
	stop     int  // its number, or 0
}

// parseScriptQuery returns the side even with an error, which is for the user.
func (v *viewer) parseScriptQuery(query url.Values) (q scriptQuery, err error) {
	q.side = v.sideOf(query)
	if v.sides[q.side].scripts == nil {
		return q, fmt.Errorf("this build can read no unit scripts in %s", v.sides[q.side].Name)
	}
	schema := sim.Schema()
	path, err := schema.ParsePath(query.Get("select"))
	if err != nil || path.Table != "unit" && schema[schema.Index(path.Table)].Owner != "unit" {
		return q, errors.New("select a unit or one of its threads to see its script")
	}
	q.unit = path.ID.Root()
	q.slot, _ = path.ID.Slot()
	if path.Table == "stack" {
		q.slot, _, _ = cob.CellOfStack(q.slot, 0)
	}
	q.isThread = path.Table == "thread" || path.Table == "stack"
	if stop, err := strconv.Atoi(query.Get("stop")); err == nil && stop > 0 {
		q.stop = stop
	}
	return q, nil
}

// sideOf returns the side whose letter is in the parameter "side", or else the first.
func (v *viewer) sideOf(query url.Values) int {
	return max(slices.IndexFunc(v.sides, func(s *cachedSide) bool { return s.letter == query.Get("side") }), 0)
}

// selects reports whether the selection is the thread in a slot, or its whole unit.
func (q scriptQuery) selects(slot uint16) bool { return !q.isThread || q.slot == slot }

// listing answers a query with the parameters "side" and "type".
func (v *viewer) listing(_ context.Context, _ uint32, query url.Values) (debugger.Listing, error) {
	index, err := strconv.ParseInt(query.Get("type"), 10, 64)
	if scripts := v.sides[v.sideOf(query)].scripts; err == nil && scripts != nil {
		if script := scripts.OfType(index); script != nil {
			return script.Listing(), nil
		}
	}
	return debugger.Listing{}, fmt.Errorf("there is no unit type %.40q", query.Get("type"))
}

// notice makes a sentence of an error whose message starts with a word, and not with a name or a path.
func notice(err error) string {
	text := sentence(err)
	return strings.ToUpper(text[:1]) + text[1:]
}

// addScript may move a cursor, so the view's states are not valid afterwards.
func (v *viewer) addScript(ctx context.Context, t *tickView, query url.Values) error {
	q, err := v.parseScriptQuery(query)
	c := v.tickCursors.cursors[q.side]
	s := &scriptView{Side: c.letter}
	t.Script = s
	switch {
	case err != nil:
	case !t.states[q.side].Known():
		err = steppingUnavailable(errors.New(t.Sides[q.side].Unknown))
	default:
		err = s.describe(ctx, c, q, t)
	}
	if err != nil {
		s.Problem = notice(err)
	}
	return ctx.Err()
}

// describe fills in as much as it can. Its error is for the user.
func (s *scriptView) describe(ctx context.Context, c *cursor, q scriptQuery, t *tickView) (err error) {
	script := c.scripts.OfUnit(t.states[q.side].Tables, q.unit)
	switch {
	case script != nil:
		err = s.addRows(c, script, q, t.states[q.side], t.Tick)
	case q.stop > 0: // in the tick that removes the unit
		script, err = c.scriptOf(ctx, t.Tick, q.unit)
	default:
		err = fmt.Errorf("there is no %s at tick %d", debugger.UnitPath(q.unit), t.Tick)
	}
	if script == nil {
		return err
	}
	s.Unit, s.Type = debugger.UnitPath(q.unit), script.Type
	if why := c.whyNotTraceable(); why != nil {
		return steppingUnavailable(why)
	}
	s.CanStep = true
	if q.stop > 0 {
		return s.addStop(ctx, c, script, q, t.Tick)
	}
	return err
}

// addRows describes the threads and the statics that a state has.
func (s *scriptView) addRows(c *cursor, script *debugger.Script, q scriptQuery, in desync.State, tick uint32) error {
	world := c.restoreStage(in)
	if world == nil {
		return errors.New("this build cannot restore this state, and so cannot read its threads")
	}
	memory, _ := world.ScriptMemory(q.unit) // the script is that of this state's unit
	s.Statics = script.StaticsOf(memory)
	for i := range memory.Threads {
		thread := script.Waiting(memory, &memory.Threads[i], tick)
		s.Threads = append(s.Threads, thread)
		if q.isThread && q.slot == memory.Threads[i].Slot {
			s.Thread = &thread
		}
	}
	return nil
}

// addStop runs the tick again, and puts the thread and the statics of a stop in place of those of the state.
func (s *scriptView) addStop(
	ctx context.Context, c *cursor, script *debugger.Script, q scriptQuery, tick uint32,
) error {
	found, phase := script.Inspect(q.stop), ""
	_, err := c.trace(ctx, tick, script.Tracer(q.unit, found.Visit), func(ended string) {
		if found.Thread != nil && phase == "" {
			phase = ended
		}
	})
	switch {
	case err != nil:
		return steppingUnavailable(err)
	case found.Thread == nil || q.isThread && found.Thread.Path != debugger.ThreadPath(q.unit, q.slot):
		return fmt.Errorf("the selection has no stop %d in tick %d", q.stop, tick)
	}
	s.Phase, s.Thread, s.Statics = phase, found.Thread, found.Statics
	return nil
}
