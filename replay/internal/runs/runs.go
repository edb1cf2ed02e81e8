// Package runs is what package desync tells the viewer of one or two open files.
package runs

import (
	"context"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/report"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Runs is one file, or two of a kind. It is safe for concurrent use.
type Runs struct {
	Sides []*Side

	// The rest is for two files.

	// Diff compares them from end to end.
	Diff func(ctx context.Context) (*Report, error)

	// Compare says what is certain about one tick, given the states that have been found for it.
	Compare func(tick uint32, states [2]State) (*Comparison, error)

	// Chosen reports whether a path is among those that are compared.
	Chosen func(path string) bool
}

// Side is one of the files.
type Side struct {
	Name        string
	First, Last uint32
	Stride      uint32 // how far apart its last two states are, or 0 if it has every tick
	Damage      string
	Header      *replay.Header

	// Reader is nil for a dump or a wire capture. Only clones of it may be read.
	Reader *replay.Reader

	// Converted is set for a dump that has a Reader after all, to be compared with an imported one.
	Converted bool

	// DescribeOrder gives an order of the Reader on one line.
	DescribeOrder func(replay.Order) string

	// A side without a Reader has these two. Next returns the first tick that it holds
	// from a given one on, of which there is one up to Last. State returns that of such
	// a tick, or nil if it holds only the hash.
	Next  func(tick uint32) (uint32, error)
	State func(tick uint32) (*tree.Node, error)
}

// State is a side's state at a tick: tables from a replay, a tree, or both. The zero State
// stands for one that is unknown.
type State struct {
	Tables state.Snapshot
	Tree   *tree.Node
}

// Known reports whether it is not the zero State.
func (s State) Known() bool { return s.Tables.Schema != nil || s.Tree != nil }

// Report is a desync.Report as it is shown.
type Report struct {
	*report.Page
	Text      string   // as diff prints it
	Tick      *uint32  // the first bad one
	Unchecked string   // why the result is partial
	Paths     []string // that differ there, the likeliest origin first
}

// Comparison is how two sides differ at a tick.
type Comparison struct {
	Same   bool
	Table  report.Table // with only the first changes
	Extent string       // how much differs, if the table cannot hold it all

	// Owners are those that are known to differ. In a tree they are the differing paths,
	// and all that those lie within.
	Owners []string

	// States has those that were given, and any that the files then confirm.
	States [2]State
}
