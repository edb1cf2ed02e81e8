package desync

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// dumpSide returns a side with a stretch for each pass of the file.
func dumpSide(in *Side, file *logs.File) *Side {
	passes := file.Passes
	s := new(*in)
	s.Header, s.First, s.Last = new(replay.Header), passes[0].First, passes[len(passes)-1].Last
	s.dump, s.damage = file, file.Damage
	s.ticks, s.leftOut = file.Len(), file.LeftOut
	s.Stride, s.regular = file.Stride()
	for _, pass := range passes {
		s.stretches = append(s.stretches, dumpStretch{pass, s})
	}
	if file.Damage != nil && file.HasTicks() {
		s.Damage = fmt.Sprint("cut off after tick ", s.Last)
	} else if file.Damage != nil {
		s.Damage = fmt.Sprint("cut off after line ", file.LastLine())
	}
	return s
}

// dumpStretch has the state of each of its ticks. No engine can restore those.
type dumpStretch struct {
	pass *logs.Pass
	side *Side
}

// passes returns the two stretches of an overlap of dumps.
func (o *overlap) passes() (a, b *logs.Pass) {
	return o.stretches[0].(dumpStretch).pass, o.stretches[1].(dumpStretch).pass
}

func (s dumpStretch) First() uint32                       { return s.pass.First }
func (s dumpStretch) Last() uint32                        { return s.pass.Last }
func (dumpStretch) Fresh() bool                           { return false }
func (dumpStretch) Schema() state.Schema                  { return nil }
func (dumpStretch) Keyframes() []uint32                   { return nil }
func (dumpStretch) Orders(uint32) ([]replay.Order, error) { return nil, nil }
func (dumpStretch) Sketch(uint32) (*sketch.Sketch, error) { return nil, replay.ErrNotStored }
func (dumpStretch) State(uint32) (state.Snapshot, error) {
	return state.Snapshot{}, replay.ErrNotStored
}

// Hash tells only whether it holds a tick. Dumps are compared by [comparison.agreeOnDumps].
func (s dumpStretch) Hash(tick uint32) (uint64, error) {
	holds, err := s.pass.Holds(tick)
	if err == nil && !holds {
		err = replay.ErrNotStored
	}
	return 0, err
}

// after goes to the last tick if the index cannot be read, and the side is then damaged.
func (s dumpStretch) after(tick uint32) uint32 {
	next, err := s.pass.Next(tick + 1)
	if err != nil {
		s.side.damage = cmp.Or(s.side.damage, err)
		return s.Last()
	}
	return next
}

func (s dumpStretch) holds(tick uint32) bool {
	_, err := s.Hash(tick)
	return err == nil
}

func (s dumpStretch) stored(tick uint32) (*tickState, error) {
	root, err := s.pass.StateAsWritten(tick)
	return &tickState{dump: &dumpState{root, s.pass.File}}, err
}

func (s dumpStretch) recorded(tick uint32) (*tickState, error) { return s.stored(tick) }

// dumpState is what a dump holds on a tick.
type dumpState struct {
	root *tree.Node
	file *logs.File
}

// agreeOnDumps is agree for two dumps. A tick that only one holds is a difference, unless both keep regular samples.
func (c *comparison) agreeOnDumps(at *position) (seen coverage, same bool, err error) {
	a, b := at.passes()
	holders, same, err := logs.Compare(a, b, at.tick)
	if holders == 0 || holders == 1 && c.sides[0].regular && c.sides[1].regular {
		return heldByOne, false, err
	}
	return coversAll, same, err
}

// compareDumpStates is compareStates for dumps.
func compareDumpStates(a, b *dumpState, limit int) *difference {
	ofA, ofB := a.file.Align(a.root, b.root)
	if a.file.HasDerivedHash() && b.file.HasDerivedHash() {
		return compareTrees(ofA, ofB, limit, false, "hash")
	}
	d := compareTrees(ofA, ofB, limit, false, logs.LineOrder)
	if a.file.IsHashLog() {
		d.coverage, d.Exact = coversHash, false
		d.Remark = "A hash log gives only the tick."
	}
	return d
}

// compareDumpOpenings compares the lines that belong to no tick, and takes over the doubts of each dump.
func (c *comparison) compareDumpOpenings(a, b *logs.File) {
	c.doubts = slices.Concat(c.doubts, a.Doubts, b.Doubts)
	if !slices.Equal(a.Title, b.Title) {
		c.report.A.Title, c.report.B.Title = a.Title, b.Title
	}
	ofA, ofB := a.Align(a.Opening, b.Opening)
	d := compareTrees(ofA, ofB, allChanges, false, logs.LineOrder)
	advice := ""
	if a.HasTicks() {
		advice = fmt.Sprintf("; --from %d leaves out what stands there", max(c.report.A.First, c.report.B.First))
	}
	if len(d.Changes) == 0 && a.OpeningOrder != b.OpeningOrder && len(a.Opening.Children) > 0 {
		c.doubts = append(c.doubts, fmt.Errorf("the lines outside the ticks are in another order%s", advice))
	}
	var doubted [2]bool
	var first [2]int
	for _, change := range d.Changes {
		lines := d.Lines[change.Path]
		if lacking := slices.Index(lines[:], 0); lacking < 0 {
			textA, textB := d.Texts.of(change)
			c.noteSetting(change.Path, textA, textB)
			if first[0] == 0 || lines[0] < first[0] {
				first = lines
			}
		} else if side := 1 - lacking; !doubted[side] {
			doubted[side] = true
			c.doubts = append(c.doubts, fmt.Errorf("only %s has %.80s, on line %d outside its ticks, so that was not "+
				"compared%s", c.sides[side].Name, change.Path, lines[side], advice))
		}
	}
	if first[0] > 0 {
		c.note("The setup first differs on line %d of a and line %d of b.", first[0], first[1])
	}
}

// checkCells returns an error if two states seem to differ only because a spreadsheet has saved one.
func (c *comparison) checkCells(a, b *dumpState) error {
	for change := range tree.Diff(a.root, b.root) {
		err := cmp.Or(c.sides[0].dump.CheckCell(change.A, change.B), c.sides[1].dump.CheckCell(change.B, change.A))
		if err != nil {
			return err
		}
	}
	return nil
}
