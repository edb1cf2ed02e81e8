package lockstep

import (
	"fmt"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// maxCatchUp is how much lost time a match makes up by running faster.
const maxCatchUp = time.Second

// clock paces a match. It decides when ticks run, and never what happens in them.
type clock struct {
	timer   *time.Timer
	due     time.Time // of the next tick
	rate    float64
	paused  bool
	waiting bool // for players to join and to load
	players int  // seats that must be taken before the clock starts
}

func checkRate(rate float64) error {
	if rate >= minRate && rate <= maxRate {
		return nil
	}
	return fmt.Errorf("a rate of %v is out of range; want %v to %v", rate, minRate, maxRate)
}

// halted reports whether the clock is stopped, for any reason.
func (m *match) halted() bool { return m.clock.paused || m.clock.waiting || m.runner.over() }

// scheduleTick sets the clock for the next tick.
func (m *match) scheduleTick() {
	c := &m.clock
	if m.halted() || m.done {
		c.timer.Stop()
		return
	}
	if time.Since(c.due) > maxCatchUp {
		c.due = time.Now()
	}
	c.due = c.due.Add(time.Duration(float64(time.Second) / sim.TicksPerSecond / c.rate))
	c.timer.Reset(time.Until(c.due))
}

// restartClock schedules the next tick from now, after a change of the clock, and tells observers.
func (m *match) restartClock() {
	m.clock.due = time.Now()
	m.scheduleTick()
	m.publishClock()
}

func (m *match) clockMessage() []byte {
	return mustEncode(wire.ServerMessage{Type: wire.TypeControl,
		Control: &wire.Control{Paused: m.halted(), Rate: m.clock.rate, Tick: m.world.Tick()}})
}

func (m *match) handleControl(p *member, c *wire.Control) *wire.Error {
	if refusal := m.runner.mayControlClock(p); refusal != nil {
		return refusal
	}
	wasHalted, due := m.halted(), m.clock.due
	if refusal := m.applyControl(c); refusal != nil || m.done {
		return refusal
	}
	m.restartClock()
	// A stream of controls must not keep postponing the next tick.
	if !wasHalted && !m.halted() && due.Before(m.clock.due) {
		m.clock.due = due
		m.clock.timer.Reset(time.Until(due))
	}
	m.broadcast(m.clockMessage(), everyone)
	m.updateStatus()
	return nil
}

func (m *match) applyControl(c *wire.Control) *wire.Error {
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
			return wire.Malformed.Errorf("%v", err)
		}
		m.clock.rate = c.Rate
	case wire.Seek:
		return m.runner.seek(c.Tick)
	default:
		return wire.Malformed.Errorf("there is no action %.40q; use pause, resume, step, rate or seek", c.Action)
	}
	return nil
}
