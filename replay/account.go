package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Result is the outcome of a comparison.
type Result string

// The results, from the best to the worst.
const (
	Same     Result = "same"     // every tick is proved equal, or is left out for a stated reason
	Prefix   Result = "prefix"   // the same as far as both go, but one side ends early
	Partial  Result = "partial"  // no difference was found, but something was not compared
	Diverged Result = "diverged" // something is known to differ
)

// Account records what became of every tick of a comparison. [Account.Result] is the only code
// that can say [Same].
//
// A comparison first tells the account how many ticks its inputs hold, and then enters each of
// them. A tick that it fails to enter counts as unchecked, so a mistake gives [Partial] and never
// a pass. The zero Account is Partial too.
type Account struct {
	expected int64
	equal    int64
	excused  int64
	surplus  int64
	differs  bool
	doubts   []error
}

// Expect adds ticks that must be accounted for.
func (a *Account) Expect(ticks int64) { a.expected += ticks }

// Prove enters ticks that are equal by their values, or by a hash of at least 64 bits.
func (a *Account) Prove(ticks int64) { a.equal += ticks }

// Excuse enters ticks that need no comparing, which the report must name: those that the user has
// left out, that precede the other side's start, or that fall between its regular samples.
func (a *Account) Excuse(ticks int64) { a.excused += ticks }

// Outlast enters ticks that one side holds after the other has ended.
func (a *Account) Outlast(ticks int64) { a.surplus += ticks }

// Differ enters a difference: of a state, of orders, or of what the two sides were given.
func (a *Account) Differ() { a.differs = true }

// Doubt enters a reason why something was not compared. The error should say which flag or file
// would settle that. A nil error, and one that has been entered already, add nothing.
func (a *Account) Doubt(why error) {
	isKnown := func(doubt error) bool { return doubt.Error() == why.Error() }
	if why != nil && !slices.ContainsFunc(a.doubts, isKnown) {
		a.doubts = append(a.doubts, why)
	}
}

// Add enters everything in another account.
func (a *Account) Add(other Account) {
	a.expected += other.expected
	a.equal += other.equal
	a.excused += other.excused
	a.surplus += other.surplus
	a.differs = a.differs || other.differs
	for _, doubt := range other.doubts {
		a.Doubt(doubt)
	}
}

// Enter adds the result of a whole other comparison, as if that were one tick. Why is for a result
// that is neither proved nor known to differ, and may be nil.
func (a *Account) Enter(result Result, why error) {
	a.Expect(1)
	switch result {
	case Same:
		a.Prove(1)
	case Prefix:
		a.Prove(1)
		a.Expect(1)
		a.Outlast(1)
	case Diverged:
		a.Differ()
	default:
		a.Doubt(why)
	}
}

// Proved returns how many ticks are proved equal.
func (a Account) Proved() int64 { return a.equal }

// Unchecked returns how many of the expected ticks have not been entered.
func (a Account) Unchecked() int64 { return a.expected - a.equal - a.excused - a.surplus }

// Result decides the outcome.
func (a Account) Result() Result {
	switch {
	case a.differs:
		return Diverged
	case a.equal == 0 || a.Unchecked() != 0 || len(a.doubts) > 0:
		return Partial
	case a.surplus > 0:
		return Prefix
	}
	return Same
}

// Err says why the result is [Partial], and wraps each doubt. It is nil for any other result.
func (a Account) Err() error {
	switch {
	case a.Result() != Partial:
		return nil
	case len(a.doubts) > 0:
		return doubts(a.doubts)
	case a.equal == 0:
		return errors.New("no tick was compared")
	}
	return fmt.Errorf("%d of %s were not compared", a.Unchecked(), words.Count(a.expected, "tick"))
}

// doubts is several errors on one line.
type doubts []error

func (d doubts) Unwrap() []error { return d }

func (d doubts) Error() string {
	texts := make([]string, len(d))
	for i, doubt := range d {
		texts[i] = doubt.Error()
	}
	return strings.Join(texts, "; ")
}
