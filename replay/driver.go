package replay

import "github.com/kbot-replay/kbot-replay/sim/state"

// Driver is this build of a game.
type Driver interface {
	// Name is the Header.Engine of the files that the driver can run. If it
	// is "", Open is asked for any match.
	Name() string

	// Rules is the rules revision. It goes up whenever the same orders would
	// give other state, or the schema changes.
	Rules() int

	// Open returns a new engine at tick 0 of the match that h describes. It
	// may be called from several goroutines at once.
	Open(h *Header) (Engine, error)
}

// CanRun reports whether a driver, which may be nil, may run the matches of a Header.Engine.
func CanRun(d Driver, engine string) bool {
	return d != nil && (d.Name() == engine || d.Name() == "")
}

// RulesKeeper is a [Driver] that still has earlier revisions of its rules. Its Open runs a
// match under the header's revision, if that is one of them.
type RulesKeeper interface {
	KeepsRules(revision int) bool
}

// RulesFor returns the revision under which a driver runs the match of a header.
func RulesFor(d Driver, h *Header) int {
	if keeper, ok := d.(RulesKeeper); ok && keeper.KeepsRules(h.Rules) {
		return h.Rules
	}
	return d.Rules()
}

// Explainer is a [Driver] that can put a match's inputs into words.
type Explainer interface {
	// DescribeOrder gives an order on one line.
	DescribeOrder(o Order) string

	// OrderTouches reports whether an order names a row.
	OrderTouches(o Order, table string, id state.ID) bool

	// DiffSetup lists the differences between two values of Header.Setup.
	DiffSetup(a, b []byte) ([]Difference, error)

	// DiffGame lists the differences between two values of Header.Game.
	DiffGame(a, b []byte) ([]Difference, error)
}

// Difference is one way in which the inputs of two matches differ.
type Difference struct {
	What string `json:"what"` // such as "seed" or "weapon emg: damage.default"
	A    string `json:"a"`    // "" if that side does not have it
	B    string `json:"b"`
}

// GameGuard is a [Driver] whose states refer to the game data, as by the number of a
// type. [Rerecord] asks it before it carries a stored state over to other game data.
type GameGuard interface {
	// KeepsStates returns an error if a state under one value of Header.Game would
	// mean something else under another.
	KeepsStates(old, game []byte) error
}
