package desync

import (
	"cmp"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/dumps"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Keys names those of a dump, where it does not use the usual ones. Letter case does not count.
type Keys struct {
	Tick string // "" for tick, frame, turn or step
	ID   string // is tried before id
}

func (k Keys) ofDump() dumps.Keys { return dumps.Keys{Tick: k.Tick, ID: k.ID} }

// dumpSide takes a file that has been indexed.
func dumpSide(in *Input, file *dumps.File) *side {
	s := &side{
		Input:   in,
		run:     Run{Path: in.name, First: file.First(), Last: file.Last()},
		header:  new(replay.Header),
		damage:  file.Damage,
		dump:    file,
		lone:    file.Len() == 1 && file.Damage == nil && !file.IsHashLog(),
		ticks:   file.Len(),
		stride:  file.Stride(),
		leftOut: file.LeftOut,
	}
	s.sources = []source{dumpSource{file, s}}
	if file.Damage != nil {
		s.run.Damage = fmt.Sprint("cut off after tick ", file.Last())
	}
	return s
}

// dumpSource has the state of each of its ticks. No engine can restore those.
type dumpSource struct {
	*dumps.File
	side *side
}

func (dumpSource) Fresh() bool                           { return false }
func (dumpSource) Schema() state.Schema                  { return nil }
func (dumpSource) Keyframes() []uint32                   { return nil }
func (dumpSource) Orders(uint32) ([]replay.Order, error) { return nil, nil }
func (dumpSource) Sketch(uint32) (*replay.Sketch, error) { return nil, replay.ErrNotStored }
func (dumpSource) State(uint32) (state.Snapshot, error) {
	return state.Snapshot{}, replay.ErrNotStored
}

func (s dumpSource) Hash(tick uint32) (uint64, error) {
	digest, _, found, err := s.Digests(tick)
	if err == nil && !found {
		err = replay.ErrNotStored
	}
	return digest, err
}

// after goes to the last tick if the index cannot be read, and the side is then damaged.
func (s dumpSource) after(tick uint32) uint32 {
	next, err := s.Next(tick + 1)
	if err != nil {
		s.side.damage = cmp.Or(s.side.damage, s.side.failed(err))
		return s.Last()
	}
	return next
}

func (s dumpSource) holds(tick uint32) bool {
	_, err := s.Hash(tick)
	return err == nil
}

func (s dumpSource) stored(tick uint32) (e *evidence, err error) {
	e = &evidence{dump: &dumpState{derivedHash: s.HasDerivedHash()}}
	if s.IsHashLog() {
		e.dump.text, e.dump.line, err = s.Line(tick)
	} else {
		e.dump.root, err = s.File.State(tick)
	}
	return e, err
}

func (s dumpSource) recorded(tick uint32) (*evidence, error) { return s.stored(tick) }

// dumpState is what a dump holds on a tick: a tree, or else a line of a hash log.
type dumpState struct {
	root        *tree.Node
	derivedHash bool
	text        string
	line        int
}

// compareDumpStates is compareStates for dumps.
func compareDumpStates(a, b *dumpState, limit int) *difference {
	if a.root == nil {
		d := newDifference(limit)
		d.coverage = coversHash
		d.Remark = fmt.Sprintf("A hash log gives only the tick: line %d of a is %.100q, and line %d of b is %.100q.",
			a.line, a.text, b.line, b.text)
		return d
	}
	if a.derivedHash && b.derivedHash {
		hashes := [2]*tree.Node{dumps.Lift(a.root, "hash"), dumps.Lift(b.root, "hash")}
		if d := compareTrees(a.root, b.root, limit, false); len(d.Fields) > 0 || hashes[0] == nil || hashes[1] == nil {
			return d
		}
		a.root.Kids, b.root.Kids = []tree.Node{*hashes[0]}, []tree.Node{*hashes[1]}
	}
	return compareTrees(a.root, b.root, limit, false)
}

// compareDumpOpenings compares what stands before the first tick of each dump.
func (c *comparison) compareDumpOpenings(a, b *dumps.File) {
	if len(a.Opening.Kids) == 0 || len(b.Opening.Kids) == 0 {
		for i, file := range []*dumps.File{a, b} {
			if len(file.Opening.Kids) > 0 {
				c.report.LeftOut = append(c.report.LeftOut, "what only "+letters[i]+" has before its first tick")
			}
		}
		return
	}
	d := compareTrees(a.Opening, b.Opening, allChanges, false)
	for _, change := range d.Changes {
		textA, textB := d.Texts.of(change)
		c.noteSetting(change.Path, textA, textB)
	}
}

// checkCells returns an error if two states, which may be nil, seem to differ only because a
// spreadsheet has saved one.
func (c *comparison) checkCells(a, b *dumpState) error {
	if a == nil || a.root == nil {
		return nil
	}
	for change := range tree.Diff(a.root, b.root) {
		err := cmp.Or(c.sides[0].dump.CheckCell(change.A, change.B), c.sides[1].dump.CheckCell(change.B, change.A))
		if err != nil {
			return err
		}
	}
	return nil
}
