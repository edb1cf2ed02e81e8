package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state"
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

	// Timeout, if not zero, is how long either has to answer. Then it is stopped, with
	// its children.
	Timeout time.Duration

	// Fields chooses what is compared.
	Fields replay.Fields

	// Keys and Logs are for dumps.
	Keys Keys
	Logs Logs

	onePass bool                            // a tick must name one state of each dump
	onTick  func(tick uint32, differs bool) // is told of each tick that both sides hold; may be nil
}

// Diff finds where two replays part, or two dumps, wire captures or snapshots. It
// compares setup, game data and orders before state, over the ticks that both
// hold. If the result is [Partial], the report comes with an error that says why. For a
// damaged replay that wraps a [*replay.Damage].
func Diff(ctx context.Context, pathA, pathB string, o Options) (*Report, error) {
	return withFiles(ctx, []string{pathA, pathB}, o, func(sides []*Side) (*Report, error) {
		return compare(ctx, sides[0], sides[1], o)
	})
}

// Diff is the package's [Diff] on sides that are open, with this one as side a.
func (s *Side) Diff(ctx context.Context, other *Side, o Options) (*Report, error) {
	return withSides(ctx, []*Side{s, other}, o, func(sides []*Side) (*Report, error) {
		return compare(ctx, sides[0], sides[1], o)
	})
}

// comparison holds two sides while they are compared, and the report that is being filled in.
type comparison struct {
	sides       [2]*Side
	driver      replay.Driver // nil if this build cannot run them
	sameLayout  bool
	samePlaces  bool // see [state.SamePlaces]
	sameHashes  bool // equal states have equal hashes
	areCaptures bool // the sides are wire captures
	filter      *fields.Filter
	overlaps    []*overlap
	runners     [2]runner
	newer       *newerSchema                    // nil unless one side has all the fields of the other, and more
	labels      [2]labels                       // of each side, once it has been examined
	doubts      []error                         // reasons why something outside the ticks was not compared
	onTick      func(tick uint32, differs bool) // see [Options]
	report      *Report
}

// letters are the names of the two sides.
var letters = [2]string{"a", "b"}

// newComparison compares the headers of two sides.
func newComparison(a, b *Side, d replay.Driver) (*comparison, error) {
	if a.Header.Engine != b.Header.Engine {
		return nil, fmt.Errorf("%s is of the engine %q and %s of %q, so they are not runs of one match",
			a.Name, a.Header.Engine, b.Name, b.Header.Engine)
	}
	c := &comparison{
		sides:       [2]*Side{a, b},
		sameLayout:  a.Header.Schema.SameLayout(b.Header.Schema),
		samePlaces:  state.SamePlaces(a.Header.Schema, b.Header.Schema),
		areCaptures: a.capture != nil,
		filter:      a.filter,
		overlaps:    overlapsOf(a.stretches, b.stretches),
		newer:       findNewerSchema(a.Header.Schema, b.Header.Schema),
		report:      &Report{Finding: noFinding(), A: a.Info(), B: b.Info()},
	}
	c.sameHashes = c.sameLayout || !c.samePlaces && (a.hashesAs(b) || b.hashesAs(a))
	if a.Reader != nil && replay.CanRun(d, a.Header.Engine) {
		c.driver = d
	}
	if err := c.compareSchemas(); err != nil {
		return nil, err
	}
	c.compareHeaders()
	return c, nil
}

// compare makes every report. A report whose result is [Partial] comes with an error.
func compare(ctx context.Context, a, b *Side, o Options) (*Report, error) {
	c, err := newComparison(a, b, o.Driver)
	if err != nil {
		return nil, err
	}
	a.engine = engine.Program{Command: o.EngineA, Timeout: o.Timeout}
	b.engine = engine.Program{Command: o.EngineB, Timeout: o.Timeout}
	r := c.report
	c.onTick = o.onTick
	t, err := c.scan(ctx)
	if err != nil {
		return nil, err
	}
	var account replay.Account
	if o.Tick != nil {
		account, err = c.atTick(ctx, t, *o.Tick)
	} else {
		account, err = c.accountOf(t), c.atFirstDifference(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	r.Result = account.Result()
	if err := account.Err(); err != nil {
		r.Unchecked = err.Error()
	}
	r.A.Damage, r.B.Damage = a.Damage, b.Damage // a damaged sketch is found only when it is read
	if r.Tick != nil {
		r.Clock = cmp.Or(a.Header.Clock(*r.Tick), b.Header.Clock(*r.Tick))
		r.OrdersPart = t.orders != nil
	}
	c.suggestOrders(t)
	if _, isProcess := c.driver.(*engine.Driver); isProcess { // the next commands would need its --engine
		r.Next, r.NextProgram = nil, nil
		r.A.Engine, r.B.Engine = fmt.Sprint(c.driver), fmt.Sprint(c.driver)
	}
	c.notePlayers()
	c.noteCrashes()
	c.noteLeftOut(t)
	r.suspectRounding()
	if (a.engine.Command != nil || b.engine.Command != nil) && r.A.Engine == "" && r.B.Engine == "" {
		c.note("No engine was run: engines only look into a tick whose states differ. " +
			"To check a build, run verify on it.")
	}
	if a.dump != nil {
		if err := c.finishDumps(); err != nil {
			return nil, err
		}
	}
	return r, account.Err()
}

func (c *comparison) note(format string, args ...any) {
	c.report.Notes = append(c.report.Notes, fmt.Sprintf(format, args...))
}

func (c *comparison) notePlayers() {
	for _, s := range c.sides {
		if r := c.report; s.Reader != nil && len(r.Players) == 0 {
			r.Players = s.Reader.PlayersAt(*cmp.Or(r.Tick, &s.Last))
		}
	}
}

func (c *comparison) noteCrashes() {
	for i, s := range c.sides {
		if s.Reader != nil && s.Reader.Crash() != nil {
			c.note("%s ends in a crash: %v.", letters[i], s.Reader.Crash())
		}
	}
}

// atFirstDifference fills in the report on the first tick that differs, and on what follows it.
func (c *comparison) atFirstDifference(ctx context.Context, t *timeline) error {
	r := c.report
	r.LastSame = t.lastSame
	r.TicksSame = t.ticksSame
	r.Range = t.firstRange()
	if t.hidden != nil {
		c.findCause()
		r.Fields = t.hidden.differing
		r.Remark = "The digests show that these fields differ. The changes cancel in the sketches, " +
			"so it takes --evidence full to name the tick."
		return nil
	}
	first := t.first()
	if first == nil {
		return nil
	}
	if r.Range != nil {
		c.note("No earlier tick is known to differ, but %s.", c.whyUnproved())
	}
	r.Tick = &first.tick
	if first == t.orders {
		if err := cmp.Or(c.compareOrders(first), c.findIgnoredOrders(ctx, t)); err != nil {
			return err
		}
	}
	c.findCause()
	if !c.hasLoneSnapshot() && (c.sides[0].ticks != 1 || c.sides[1].ticks != 1) {
		r.Afterwards = &t.Aftermath
	}
	if t.states == nil {
		return nil
	}
	if t.states.tick == first.tick {
		if err := c.examine(ctx, t.states); err != nil {
			return err
		}
	}
	if file := c.sides[0].dump; file != nil && !file.HasTicks() {
		return nil
	}
	if err := cmp.Or(c.findLater(ctx, t.states), c.followOwnHash(ctx, t.states)); err != nil {
		return err
	}
	return c.sampleSpread(t.states, &t.Aftermath)
}

// atTick fills in the report on the one tick that the user has asked for, and returns its account.
func (c *comparison) atTick(ctx context.Context, t *timeline, tick uint32) (account replay.Account, err error) {
	r := c.report
	if file := c.sides[0].dump; file != nil && !file.HasTicks() {
		return account, errors.New("no line names a tick, so --tick has no meaning; --tick-pattern can name one")
	} else if file != nil && len(file.Passes) > 1 {
		return account, errors.New("the ticks go back, so --tick needs --pass N or --rollback")
	}
	at, err := c.find(tick)
	if err != nil {
		return account, err
	}
	seen, same, err := c.agree(ctx, at)
	if err != nil {
		return account, err
	}
	r.Tick, r.Asked = &tick, true
	if within := t.firstRange(); within != nil {
		c.note("They first differ within %v.", within)
	} else if first := t.first(); first != nil && first.tick != tick {
		c.note("They first differ at tick %d.", first.tick)
	}
	account = c.accountOfTick(tick, seen, same)
	if account.Result() == Diverged {
		return account, c.examineAsked(ctx, t, at)
	}
	r.Cause, r.Exact = "", account.Result() == Same && seen == coversAll
	return account, nil
}

func (c *comparison) examineAsked(ctx context.Context, t *timeline, at *position) error {
	if t.orders != nil && t.orders.tick <= at.tick {
		if err := c.compareOrders(t.orders); err != nil {
			return err
		}
	}
	c.findCause()
	if err := c.examine(ctx, at); err != nil {
		return err
	}
	return c.findLater(ctx, at)
}

// findCause settles the cause of a difference, unless the inputs already have.
func (c *comparison) findCause() {
	r := c.report
	cause := CauseState
	if !c.haveSameFields() || r.A.Rules != r.B.Rules {
		cause = CauseRules
	}
	r.Cause = cmp.Or(r.Cause, cause)
}
