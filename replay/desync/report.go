package desync

import (
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// The results.
const (
	Same     = replay.Same
	Prefix   = replay.Prefix
	Partial  = replay.Partial
	Diverged = replay.Diverged

	Unknown replay.Result = "unknown" // of a [Pair] that could not be compared at all
)

// Cause is the first kind of thing in which two runs differ.
type Cause string

// The causes, in the order in which they are looked for.
const (
	CauseSetup  Cause = "setup"
	CauseGame   Cause = "game"
	CauseOrders Cause = "orders"
	CauseRules  Cause = "rules" // equal inputs, on another rules revision or schema
	CauseState  Cause = "state" // equal inputs and rules: a desync proper
)

// Report says whether, where and how two runs differ. They are called a and b.
// It is plain data: a report decoded from its JSON gives the same text and page.
type Report struct {
	Result replay.Result `json:"result"`
	Cause  Cause         `json:"cause,omitempty"`

	// Tick is the first at which the two are known to differ, or the one that was
	// asked for. It is nil if they agree on every tick, as they may even when
	// their game data differs.
	Tick *uint32 `json:"tick,omitempty"`

	// Line is that of the first difference in each dump. Where one lacks the record, it is the line that
	// it has in its place.
	Line *[2]int `json:"line,omitempty"`

	// ByLine is set for dumps that name no ticks. Tick is then nil, Record is the position of the
	// first record that differs, from 0, and TicksSame counts records.
	ByLine bool    `json:"byLine,omitempty"`
	Record *uint32 `json:"record,omitempty"`

	// Pass is the one that Tick is in, from 1, if the ticks of both dumps go back.
	Pass int `json:"pass,omitempty"`

	// Excerpt is the lines round Line, and Words name what differs within them.
	Excerpt []Line   `json:"excerpt,omitempty"`
	Words   []string `json:"words,omitempty"`

	// Leads are hints at the cause, from the look of two dumps. Nothing has confirmed them.
	Leads []string `json:"leads,omitempty"`

	// Range is set if not every tick before the first known difference is proved equal. The first
	// difference lies within it. Tick is nil if only digests show that, and Fields are then theirs.
	Range *replay.Span `json:"range,omitempty"`

	// Unchecked says why the result is Partial, and what would settle it.
	Unchecked string `json:"unchecked,omitempty"`

	// LastSame is the last tick before Tick at which they are proved to agree.
	LastSame *uint32 `json:"lastSame,omitempty"`

	// TicksSame counts the ticks before Tick that are proved to agree.
	TicksSame int64 `json:"ticksSame"`

	Finding // the difference of state at Tick

	A SideInfo `json:"a"`
	B SideInfo `json:"b"`

	// Players are those whom either file names at Tick, or else at its end.
	Players []replay.Player `json:"players,omitempty"`

	Inputs []replay.Difference `json:"inputs,omitempty"` // in setup, game data or orders

	// Compiled is how many of the first Inputs are values that the two builds compiled
	// differently from the same game data.
	Compiled int `json:"compiled,omitempty"`

	Misapplied *Misapplied `json:"misapplied,omitempty"`

	// Phase is the first phase of Tick at whose end the two differ. It is known
	// only when each side was run again to its recorded hash.
	Phase        string   `json:"phase,omitempty"`
	PhaseChanges []Change `json:"phaseChanges,omitempty"` // the difference at that point

	// WrittenIn gives, for a differing field, the phase in which side b wrote its value in Tick.
	// Only [Side.Explain] knows it. It is a lead where Phase is unknown: the cause is there or earlier,
	// unless side a wrote later still.
	WrittenIn map[string]string `json:"writtenIn,omitempty"`

	Draws []Draws `json:"draws,omitempty"` // known when Phase can be

	// Events is what touched the differing rows in Tick, and whatever only one side did.
	// EventsOf is the letter of a side, if the events of the other are unknown.
	Events   []string `json:"events,omitempty"`
	EventsOf string   `json:"eventsOf,omitempty"`

	Afterwards *Aftermath `json:"afterwards,omitempty"`
	Later      *Later     `json:"later,omitempty"`
	OwnHash    *OwnHash   `json:"ownHash,omitempty"`
	Notes      []string   `json:"notes,omitempty"`

	// LeftOut lists the fields, ticks and lines that were not compared.
	LeftOut []string `json:"leftOut,omitempty"`

	// Suspicion is what such a difference is typical of. Nothing has confirmed it.
	Suspicion string `json:"suspicion,omitempty"`

	// PhaseTexts is to PhaseChanges what [Finding.Texts] is to Changes.
	PhaseTexts Texts `json:"phaseTexts,omitempty"`

	Asked      bool        `json:"asked,omitempty"`      // Tick is the one that was asked for
	OrdersPart bool        `json:"ordersPart,omitempty"` // the orders differ at some tick, which may be after Tick
	Clock      string      `json:"clock,omitempty"`      // Tick as time into the match
	Next       []string    `json:"next,omitempty"`       // the arguments of a command that is worth running now
	Map        *report.Map `json:"map,omitempty"`        // where things stand

	// NextProgram is the build that Next is for, if that is not this one.
	NextProgram []string `json:"nextProgram,omitempty"`

	// Debugger is set if a side has an engine, and a file has the orders that take it to Tick.
	Debugger *Debugger `json:"debugger,omitempty"`
}

// Misapplied says that a file does not follow from its own orders: the recorded state of
// a tick is what this build makes of other ones.
type Misapplied struct {
	Side    string   `json:"side"` // its letter
	Tick    uint32   `json:"tick"`
	Orders  []string `json:"orders"`  // that the file has for that tick
	Applied string   `json:"applied"` // what gives its state, such as "those orders, last to first"
}

// Draws is how many numbers each side drew from a random stream in a phase, where the
// two differ.
type Draws struct {
	Stream string `json:"stream"` // the path of its count
	Phase  string `json:"phase"`
	A      int64  `json:"a"`
	B      int64  `json:"b"`
}

// Line is a line of a dump, with its number in each. That is 0 in a dump that does not have it.
type Line struct {
	A    int    `json:"a,omitempty"`
	B    int    `json:"b,omitempty"`
	Text string `json:"text"`
}

// SideInfo describes one side of a comparison.
type SideInfo struct {
	Path  string        `json:"path"` // "" for the run that [Side.Explain] makes
	First uint32        `json:"first"`
	Last  uint32        `json:"last"`
	Build *replay.Build `json:"build,omitempty"` // nil for a wire capture or a dump
	Rules int           `json:"rules,omitempty"`

	// LastHash is that of a replay's last tick. It tells the run from others, whatever the file is called.
	LastHash uint64 `json:"lastHash,omitempty,string"`

	// Reproduced says whether running the report's tick again gave the recorded
	// hash, on Engine or else on this build. It is nil if that was not tried.
	Reproduced *bool  `json:"reproduced,omitempty"`
	Engine     string `json:"engine,omitempty"`

	OwnFields []string `json:"ownFields,omitempty"` // which the other's schema lacks
	OwnEvents []string `json:"ownEvents,omitempty"` // those of the report's Events that the other side lacks
	Damage    string   `json:"damage,omitempty"`
	Title     []string `json:"title,omitempty"`    // of a dump, if the other's differs
	LastLine  int      `json:"lastLine,omitempty"` // of a dump that names no ticks

	// Phases are those that the two sides run in another order, in this side's order.
	Phases []string `json:"phases,omitempty"`
}

// Finding is what is certain about the difference between two states.
type Finding struct {
	Fields  []string `json:"fields"`  // such as "unit.health"
	Rows    []string `json:"rows"`    // such as "unit[17]": all that differ, or none
	Exact   bool     `json:"exact"`   // Changes is the whole difference
	Changes []Change `json:"changes"` // the draw counts of random streams come first

	// An owner is a root row with all its children, such as "unit[17]" with its weapons.
	// Owners lists all that differ, or none. When there are too many for that, SomeOwners
	// are certain examples, and OwnersAbout is an estimate of their number. Changes that
	// are not Exact are the whole difference of each owner that they name.
	Owners      []string          `json:"owners,omitempty"`
	SomeOwners  []string          `json:"someOwners,omitempty"`
	OwnersAbout int               `json:"ownersAbout,omitempty"`
	OwnedBy     map[string]string `json:"ownedBy,omitempty"` // by differing child table, that of its owners

	Omitted   int               `json:"omitted,omitempty"`   // how many Changes a long list of a [Later] leaves out
	Streams   []Change          `json:"streams,omitempty"`   // draw counts, known even when Changes are not
	RowCounts []Change          `json:"rowCounts,omitempty"` // by table
	Offsets   []Offset          `json:"offsets,omitempty"`   // when the values themselves are unknown
	Labels    map[string]string `json:"labels,omitempty"`    // by row, such as "Jackal, side 1"

	// By path, the line of a change in each dump or else 0, and how two floats differ.
	Lines  map[string][2]int `json:"lines,omitempty"`
	Floats map[string]Floats `json:"floats,omitempty"`

	Texts  Texts  `json:"texts,omitempty"`
	Remark string `json:"remark,omitempty"` // how this is known, or why no more is
}

// Change is a field with both its values. A row that only one side has is a
// Change of 1 against 0 with the row's path, then one for each of its fields that
// is not zero.
type Change struct {
	Path string `json:"path"`
	A    Value  `json:"a"`
	B    Value  `json:"b"`
}

// Offset is by how much b's raw value of a field exceeds a's.
type Offset struct {
	Path string `json:"path"`
	By   int64  `json:"by"`
	ULPs bool   `json:"ulps,omitempty"` // the field is a float, and By the difference of its bits
}

// Later is the difference at a later tick whose state both sides stored.
type Later struct {
	Tick uint32 `json:"tick"`
	Finding
}

// Aftermath says how a difference develops after its first tick.
type Aftermath struct {
	States     *uint32  `json:"states,omitempty"`     // the first tick whose states differ
	Orders     *uint32  `json:"orders,omitempty"`     // the first tick whose orders differ
	AgreeAgain *uint32  `json:"agreeAgain,omitempty"` // the first tick after States that agrees
	Resync     bool     `json:"resync,omitempty"`     // a resync is why
	PartAgain  *uint32  `json:"partAgain,omitempty"`  // the first tick after AgreeAgain that differs
	Last       uint32   `json:"last"`                 // the last tick that both hold
	Unproved   int64    `json:"unproved,omitempty"`   // later ticks of which the files do not tell
	Spread     []Sample `json:"spread,omitempty"`

	// Unconfirmed is the tick from which the two seem to agree up to Last. It is set if those ticks
	// hold only a part of the state, as the hashes and backstops of wire captures do.
	Unconfirmed *uint32 `json:"unconfirmed,omitempty"`
}

// Sample is how many fields are known to differ at a tick, in any number of rows.
type Sample struct {
	Tick   uint32 `json:"tick"`
	Fields int    `json:"fields"`

	// Rough is set if Fields counts the columns of sketches, for a game whose fields are not just those.
	Rough bool `json:"rough,omitempty"`
}

func noFinding() Finding { return Finding{Fields: []string{}, Rows: []string{}, Changes: []Change{}} }

// side returns side a for 0, and side b for 1.
func (r *Report) side(side int) *SideInfo { return [2]*SideInfo{&r.A, &r.B}[side] }
