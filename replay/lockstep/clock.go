package lockstep

import (
	"fmt"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// maxArrears is how much lost time a match makes up by running faster.
const maxArrears = time.Second

// clock paces a match. It decides when ticks run, and nothing in them.
type clock struct {
	timer   *time.Timer
	due     time.Time // of the next tick
	rate    float64
	paused  bool
	waiting bool // for players
}

func newClock(rate float64, waiting bool) clock {
	c := clock{timer: time.NewTimer(0), rate: rate, waiting: waiting}
	c.timer.Stop()
	return c
}

func checkRate(rate float64) error {
	if rate >= minRate && rate <= maxRate {
		return nil
	}
	return fmt.Errorf("a rate of %v is out of range; want %v to %v", rate, minRate, maxRate)
}

func (m *match) halted() bool { return m.clock.paused || m.clock.waiting || m.runner.over() }

// scheduleTick sets the clock for the next tick.
func (m *match) scheduleTick() {
	c := &m.clock
	if m.halted() || m.done {
		c.timer.Stop()
		return
	}
	if time.Since(c.due) > maxArrears {
		c.due = time.Now()
	}
	c.due = c.due.Add(time.Duration(float64(time.Second) / sim.TicksPerSecond / c.rate))
	c.timer.Reset(time.Until(c.due))
}

// restartClock counts time afresh after a change of the clock, and tells observers.
func (m *match) restartClock() {
	m.clock.due = time.Now()
	m.scheduleTick()
	m.publishClock()
}

func (m *match) clockMessage() []byte {
	return notice(wire.ServerMessage{Type: wire.TypeControl,
		Control: &wire.Control{Paused: m.halted(), Rate: m.clock.rate, Tick: m.world.Tick()}})
}

func (m *match) control(p *member, c *wire.Control) *wire.Error {
	if refusal := m.runner.mayControl(p); refusal != nil {
		return refusal
	}
	before, due := m.halted(), m.clock.due
	if refusal := m.adjust(c); refusal != nil || m.done {
		return refusal
	}
	m.restartClock()
	// A stream of controls must not keep putting the next tick off.
	if !before && !m.halted() && due.Before(m.clock.due) {
		m.clock.due = due
		m.clock.timer.Reset(time.Until(due))
	}
	m.broadcast(m.clockMessage(), everyone)
	m.postStatus()
	return nil
}

func (m *match) adjust(c *wire.Control) *wire.Error {
	switch c.Action {
	case wire.Pause:
		m.clock.paused = true
	case wire.Play:
		m.clock.paused, m.clock.waiting = false, false
	case wire.Step:
		m.clock.paused = true
		if !m.runner.over() {
			m.runner.tick()
		}
	case wire.Pace:
		if err := checkRate(c.Rate); err != nil {
			return refuse(wire.Malformed, "%v", err)
		}
		m.clock.rate = c.Rate
	case wire.Seek:
		return m.runner.seek(c.Tick)
	default:
		return refuse(wire.Malformed, "there is no action %.40q; use pause, resume, step, rate or seek", c.Action)
	}
	return nil
}
