package script

import (
	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// Counter counts what the scripts of one game run, in any number of matches. It is for one goroutine.
type Counter struct {
	scripts *kbot.Scripts
	counts  map[*cob.Program]*counts
	last    *counts // most events are of the same program as the one before
}

// counts is what one script has run.
type counts struct {
	*kbot.Script
	passes map[int32]int64 // by the pc that begins a pass over a line
	starts []int64         // by script
}

// NewCounter returns a counter that has counted nothing.
func NewCounter(scripts *kbot.Scripts) *Counter {
	return &Counter{scripts: scripts, counts: map[*cob.Program]*counts{}}
}

func (c *Counter) of(p *cob.Program) *counts {
	if c.counts[p] == nil {
		c.counts[p] = &counts{c.scripts.Of(p), map[int32]int64{}, make([]int64, len(p.Scripts()))}
	}
	return c.counts[p]
}

// Hear is a [cob.Tracer].
func (c *Counter) Hear(e *cob.Event) {
	if c.last == nil || c.last.Program != e.Program {
		c.last = c.of(e.Program)
	}
	switch e.Kind {
	case cob.Runs:
		if c.last.BeginsLine(e.From, e.PC) {
			c.last.passes[e.PC]++
		}
	case cob.Started, cob.Asked, cob.Enters:
		c.last.starts[e.Script]++
	default:
	}
}

// Add adds the counts of another counter of the same scripts.
func (c *Counter) Add(other *Counter) {
	for p, more := range other.counts {
		sum := c.of(p)
		for pc, n := range more.passes {
			sum.passes[pc] += n
		}
		for script, n := range more.starts {
			sum.starts[script] += n
		}
	}
}

func (c *Counter) tracer(scripts *kbot.Scripts) cob.Tracer {
	*c = *NewCounter(scripts)
	return c.Hear
}

func (*Counter) jumped(*kbot.Engine) error { return nil }
func (*Counter) ran(*kbot.Engine) error    { return nil }
