package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Options says what [Diff] may use besides the two files.
type Options struct {
	// Driver, if it is of the files' engine, runs the first bad tick again. That
	// turns the names of fields into their values.
	Driver replay.Driver

	// Tick, if not nil, is the one tick to compare.
	Tick *uint32

	// EngineA and EngineB, if not nil, are the programs and arguments of the
	// builds that run each side again. Given the further argument "engine", they
	// must call [ServeEngine].
	EngineA, EngineB []string
}

// Diff finds where two replays part, or two wire captures or snapshots. It
// compares setup, game data and orders before state, over the ticks that both
// hold. If a file is damaged and the two agree as far as it is good, the error
// says so; for a replay it wraps a [*replay.Damage].
func Diff(ctx context.Context, pathA, pathB string, o Options) (*Report, error) {
	a, err := openInput(pathA)
	if err != nil {
		return nil, err
	}
	defer a.close()
	b, err := openInput(pathB)
	if err != nil {
		return nil, err
	}
	defer b.close()
	if a.Reader == nil || b.Reader == nil {
		return diffCaptures(a, b, o)
	}
	a.engine, b.engine = o.EngineA, o.EngineB
	return diffReplays(ctx, a, b, o)
}

// comparison is the work of comparing two replays.
type comparison struct {
	sides      [2]*input
	driver     replay.Driver // nil if this build cannot run them
	sameLayout bool
	words      [2]words // of each side, once it has been examined
	report     *Report
}

func diffReplays(ctx context.Context, a, b *input, o Options) (*Report, error) {
	ha, hb := a.Header(), b.Header()
	if ha.Engine != hb.Engine {
		return nil, fmt.Errorf("%s is of the engine %q and %s of %q, so they are not runs of one match",
			a.path, ha.Engine, b.path, hb.Engine)
	}
	r := &Report{Result: Same, Finding: noFinding(), A: a.describe(), B: b.describe()}
	c := &comparison{sides: [2]*input{a, b}, sameLayout: ha.Schema.SameLayout(hb.Schema), report: r}
	if o.Driver != nil && o.Driver.Name() == ha.Engine {
		c.driver = o.Driver
	}
	if err := c.compareSchemas(); err != nil {
		return nil, err
	}
	c.compareHeaders()
	course, err := c.scan(ctx)
	if err != nil {
		return nil, err
	}
	if o.Tick != nil {
		err = c.atTick(ctx, course, *o.Tick)
	} else {
		err = c.atFirstDifference(ctx, course)
	}
	if err != nil {
		return nil, err
	}
	if r.Tick != nil {
		r.clock, r.ordersPart = ha.Clock(*r.Tick), course.orders != nil
	}
	if (a.engine != nil || b.engine != nil) && r.A.Engine == "" && r.B.Engine == "" {
		r.Notes = append(r.Notes,
			"No engine was run: engines only look into a tick whose states differ. To check a build, run verify on it.")
	}
	return r, nil
}

func (c *comparison) atFirstDifference(ctx context.Context, course *course) error {
	r, first := c.report, course.first()
	r.LastSame, r.TicksSame = course.lastSame, course.ticksSame
	if first == nil {
		return c.conclude(course)
	}
	r.Tick, r.Afterwards = &first.tick, &course.Aftermath
	if first == course.orders {
		if err := c.compareOrders(first); err != nil {
			return err
		}
	}
	c.diverge()
	if course.states == nil {
		return nil
	}
	if course.states.tick == first.tick {
		if err := c.examine(ctx, course.states); err != nil {
			return err
		}
	}
	return c.follow(course.states)
}

// conclude finishes the report on two replays that agree wherever both have a tick.
func (c *comparison) conclude(course *course) error {
	r := c.report
	if r.Result == Diverged {
		return nil
	}
	for _, in := range c.sides {
		if in.Damage() != nil {
			return fmt.Errorf("%s: %w; the two agree on the %s that both hold",
				in.path, in.Damage(), count(course.ticksSame, "tick"))
		}
	}
	if course.ticksSame == 0 {
		return errors.New("the two have no step in common that can be compared, so nothing was checked")
	}
	if r.A.Last != r.B.Last {
		r.Result = Prefix
	}
	return nil
}

func (c *comparison) atTick(ctx context.Context, course *course, tick uint32) error {
	r := c.report
	at, err := c.find(tick)
	if err != nil {
		return err
	}
	compared, same, err := c.agree(at)
	if err != nil {
		return err
	}
	if !compared {
		return fmt.Errorf(
			"tick %d cannot be compared: the two have other fields, and not both a sketch or a stored state of it",
			tick)
	}
	r.Tick, r.asked = &tick, true
	if first := course.first(); first != nil && first.tick != tick {
		r.Notes = append(r.Notes, fmt.Sprintf("They first differ at tick %d.", first.tick))
	}
	if same {
		r.Result = Same
		r.Cause = ""
		r.Exact = true
		return nil
	}
	if course.orders != nil && course.orders.tick <= tick {
		if err := c.compareOrders(course.orders); err != nil {
			return err
		}
	}
	c.diverge()
	if err := c.examine(ctx, at); err != nil || r.Exact {
		return err
	}
	return c.findLater(at)
}

// diverge settles the cause, unless the inputs already have.
func (c *comparison) diverge() {
	r, cause := c.report, CauseState
	if !c.sameLayout || r.A.Rules != r.B.Rules {
		cause = CauseRules
	}
	r.Result, r.Cause = Diverged, cmp.Or(r.Cause, cause)
}

// count gives "1 tick" or "2 ticks".
func count[N int | int64 | uint32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// letters are the names of the two sides.
var letters = [2]string{"a", "b"}
