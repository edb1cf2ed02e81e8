package why

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// memorySearch looks for a fault of memory in the engine of one side.
type memorySearch struct {
	*search
	side, other *builtSide
	process     nativeProcess

	control   *course       // with the heap filled and the addresses fixed
	timeLimit time.Duration // of a run, since a fill may make a loop endless; 0 for none

	dependsOnRandomisation bool
}

// nativeProcess is what the operating system tells of a running engine.
type nativeProcess struct {
	randomised   bool // its addresses are, although the setting has asked for fixed ones
	hasDebugInfo bool
	makesCode    bool // at run time, as a virtual machine does
}

// memorySetting is one way to run an engine.
type memorySetting struct {
	executable
	name        string // as in "with new memory zeroed"
	fill        int    // the byte in each new block, or noFill
	tunable     string // of glibc's allocator, or ""
	randomised  bool   // leave address randomisation on
	secondMatch bool   // play the match once before
	afterTick   func(tick uint32)
}

const (
	noFill       = 0xff // MALLOC_PERTURB_ is the complement of the fill, and 0 switches it off
	fillVariable = "MALLOC_PERTURB_"
)

// usualFills give small, large and negative values, both as integers and as floats.
var usualFills = []int{0x01, 0x3f, 0x7f, 0x80, 0xaa, 0xfe, noFill}

func (setting memorySetting) filledWith(fill int) memorySetting {
	setting.fill = fill
	switch fill {
	case 0:
		setting.name = "with new memory zeroed"
	case noFill:
		setting.name = "with new memory as it comes"
	default:
		setting.name = fmt.Sprintf("with new memory set to 0x%02x", fill)
	}
	return setting
}

// getenv returns a variable of the engine's environment.
func (exe executable) getenv(name string) string {
	for _, entry := range slices.Backward(exe.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// program returns the engine with the environment of a setting. glibc fills no block that comes from its
// cache for each thread, so that cache is off. Of two values of a tunable, the later one holds. Every fill
// has as many digits, since the length of the environment moves the stack.
func (setting memorySetting) program() executable {
	const variable = "GLIBC_TUNABLES"
	exe := setting.executable
	perturb := fmt.Sprintf("0x%02x", setting.fill^noFill)
	tunables := slices.DeleteFunc([]string{
		exe.getenv(variable), "glibc.malloc.tcache_count=0", "glibc.malloc.perturb=" + perturb, setting.tunable,
	}, func(tunable string) bool { return tunable == "" })
	exe.Env = slices.Concat(exe.Env, []string{fillVariable + "=" + perturb})
	exe.Env = append(exe.Env, variable+"="+strings.Join(tunables, ":"))
	exe.broken = new(atomic.Bool) // a fill may well crash a sound build
	return exe
}

// start opens the match under a setting.
func (m *memorySearch) start(ctx context.Context, setting memorySetting) (opened *session, err error) {
	config := m.side.timeline.fromStart(m.tick)
	if setting.secondMatch {
		config.earlier, config.earlierTicks = []*replay.Header{config.timeline.header()}, config.sameMatchTicks()
	}
	if !setting.randomised {
		defer fixAddresses()()
	}
	return m.begin(ctx, setting.program(), config)
}

// course is what one run has done. Unlike other trials it goes on where it leaves the file, since a fill
// may change a tick that the two sides agree on.
type course struct {
	setting memorySetting
	first   uint32
	hashes  []uint64 // of each tick from the first, until the engine has died or hung
	outcome *outcome // against the file

	// kept is the state of the first tick that differs from the control, or of the last if there is no control.
	kept     state.Snapshot
	keptTick uint32
}

func (c *course) reaches(tick uint32) bool { return len(c.hashes) > int(tick-c.first) }

func (c *course) equals(other *course) bool { return slices.Equal(c.hashes, other.hashes) }

// partsFrom returns the first tick at which two unequal courses differ.
func (c *course) partsFrom(other *course) uint32 {
	i := 0
	for i < min(len(c.hashes), len(other.hashes)) && c.hashes[i] == other.hashes[i] {
		i++
	}
	return c.first + uint32(i)
}

// run runs the engine up to a tick. The control may be nil.
func (m *memorySearch) run(ctx context.Context, setting memorySetting, until uint32, control *course) *course {
	if m.timeLimit > 0 && setting.afterTick == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, m.timeLimit)
		defer cancel()
	}
	config := m.side.timeline.fromStart(until)
	c := &course{setting: setting, first: config.from, outcome: &outcome{config: config, reproduced: true}}
	session, err := m.start(ctx, setting)
	if err == nil {
		defer session.Close()
		err = c.follow(ctx, session, control)
	}
	if err != nil && c.outcome.reproduced {
		died := ending{tick: c.first + uint32(len(c.hashes)), crashed: true}
		c.outcome = &outcome{config: config, ending: died, failed: ctx.Err() != nil}
	}
	return c
}

func (c *course) follow(ctx context.Context, session *session, control *course) error {
	for {
		hash, err := session.Hash()
		if err == nil && c.outcome.reproduced {
			err = session.check(c.outcome)
		}
		if err != nil {
			return err
		}
		i, last := len(c.hashes), session.Tick() == c.outcome.config.until
		c.hashes = append(c.hashes, hash)
		differs := control != nil && i < len(control.hashes) && control.hashes[i] != hash
		if c.kept.Schema == nil && (differs || last && control == nil) {
			c.kept, c.keptTick = session.State().Clone(), session.Tick()
		}
		if c.setting.afterTick != nil {
			c.setting.afterTick(session.Tick())
		}
		if last {
			return nil
		}
		if err := session.Advance(ctx); err != nil {
			return err
		}
	}
}

// prepare checks that the settings reach the engine, and makes the control run. Its fill is zero, which is
// what most memory holds anyway, unless the engine does not survive that.
func (m *memorySearch) prepare(ctx context.Context) error {
	const leeway, slowest = 5 * time.Second, 20
	plain := memorySetting{executable: m.side.build.executable}
	session, err := m.start(ctx, plain.filledWith(noFill))
	if err != nil {
		return fmt.Errorf("it does not start without glibc's cache of blocks: %w", err)
	}
	m.process, err = inspectProcess(session.PID())
	session.Close()
	if err != nil {
		return err
	}
	for _, fill := range slices.Concat([]int{0}, usualFills) {
		began := time.Now()
		m.control = m.run(ctx, plain.filledWith(fill), m.tick, nil)
		if m.control.reaches(m.tick) {
			m.timeLimit = leeway + slowest*time.Since(began)
			return nil
		}
	}
	return errors.New("with its heap filled, it never comes to the bad tick")
}
