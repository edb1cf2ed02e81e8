//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"syscall/js"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// player runs a replay, and checks every tick that it runs against the stored hash.
type player struct {
	reader  *replay.Reader
	engine  *kbot.Engine
	stretch *replay.Stretch
	head    *replay.Playhead // on the stretch; nil after a failure, which leaves the world unsound
}

// newPlayer opens a replay, and runs nothing yet.
func newPlayer(file []byte, allowPartial bool) (*player, error) {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, fmt.Errorf("the replay cannot be read: %w", err)
	}
	if damage := r.Damage(); damage != nil && !allowPartial {
		return nil, fmt.Errorf("the replay is %w; the option allowPartial opens that much", damage)
	}
	engine, err := kbot.Open(r.Header())
	if err != nil {
		return nil, err
	}
	if rules := r.Header().Rules; rules != replay.RulesFor(kbot.Driver{}, r.Header()) {
		return nil, fmt.Errorf("the replay has rules revision %d, and this package has only those up to %d",
			rules, sim.Rules)
	}
	return &player{reader: r, engine: engine}, nil
}

// open makes the instance a replay. Its arguments are the file, and whether that may be damaged.
func open(args []js.Value) (any, error) {
	p, err := newPlayer(fromBytes(args[0]), args[1].Truthy())
	if err != nil {
		return nil, err
	}
	if err := p.begin(); err != nil {
		return nil, err
	}
	exportWorld(p.engine.World())
	export("tick", func([]js.Value) (any, error) { return p.head.Tick(), nil })
	export("hash", func([]js.Value) (any, error) {
		hash, err := p.head.Hash()
		return strconv.FormatUint(hash, 10), err
	})
	export("seek", func(args []js.Value) (any, error) {
		tick, err := wholeNumber("tick", args[0], 0, math.MaxUint32)
		if err != nil {
			return nil, err
		}
		return nil, p.seekOrStay(uint32(tick))
	})
	export("step", func([]js.Value) (any, error) {
		if p.head.Tick() == p.reader.Last() {
			return false, nil
		}
		return true, p.seekOrStay(p.nextTick())
	})
	return map[string]any{"first": p.reader.First(), "last": p.reader.Last()}, nil
}

// begin brings the new engine to the first tick.
func (p *player) begin() error {
	p.stretch = p.reader.Stretches()[0]
	p.head = replay.NewPlayhead(p.stretch, p.engine)
	if err := p.head.Begin(); err != nil {
		return err
	}
	return p.head.Check()
}

// nextTick returns the tick after the current one, or after the gap that a resync has left there.
func (p *player) nextTick() uint32 {
	next, stretches := p.head.Tick()+1, p.reader.Stretches()
	i := slices.IndexFunc(stretches, func(s *replay.Stretch) bool { return s.Last() >= next })
	return max(next, stretches[i].First())
}

// seekOrStay is seek, but after a failure it goes back to where it was. So the world never shows a state
// that the replay does not have.
func (p *player) seekOrStay(tick uint32) error {
	from := p.head.Tick()
	err := p.seek(tick)
	if p.head == nil {
		if err := p.seek(from); err != nil {
			js.Global().Call("stop", toError(err))
		}
	}
	return err
}

// seek goes to a tick. It runs that tick even if its state is stored, since a state has no effects.
func (p *player) seek(tick uint32) error {
	stretch, err := p.reader.At(tick)
	if err != nil {
		return err
	}
	keyframes := stretch.Keyframes()
	earlier, _ := slices.BinarySearch(keyframes, tick)
	keyframe := keyframes[max(earlier-1, 0)]
	head := p.head
	p.head = nil
	if head == nil || stretch != p.stretch || head.Tick() < keyframe || head.Tick() > tick {
		p.stretch, head = stretch, replay.NewPlayhead(stretch, p.engine)
		if err := head.Seek(context.Background(), keyframe); err != nil {
			return err
		}
	}
	for head.Tick() < tick {
		p.engine.World().KeepEffects(head.Tick()+1 == tick)
		if err := head.Step(context.Background()); err != nil {
			return err
		}
	}
	p.head = head
	return nil
}
