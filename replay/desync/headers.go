package desync

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// areOpen reports whether both sides were imported, so that a field which one lacks is absent.
func (c *comparison) areOpen() bool {
	return state.IsOpen(c.sides[0].Header.Schema) && state.IsOpen(c.sides[1].Header.Schema)
}

// haveSameFields reports whether neither side has a field that the other cannot tell the value of.
func (c *comparison) haveSameFields() bool {
	a, b := c.sides[0].Header.Schema, c.sides[1].Header.Schema
	if c.sameLayout || c.areOpen() {
		return true
	}
	ownA, _ := state.FieldsMissingFrom(a, b)
	ownB, _ := state.FieldsMissingFrom(b, a)
	return !c.samePlaces && ownA == nil && ownB == nil
}

var errNoCommonField = errors.New("the two have no field in common")

func (c *comparison) compareSchemas() error {
	if c.haveSameFields() {
		return nil
	}
	r := c.report
	a, b := c.sides[0].Header.Schema, c.sides[1].Header.Schema
	var shared int
	r.A.OwnFields, shared = state.FieldsMissingFrom(a, b)
	r.B.OwnFields, _ = state.FieldsMissingFrom(b, a)
	if shared == 0 {
		return errNoCommonField
	}
	c.note("The two have other schemas. Only the %s that both have can be compared.",
		words.Count(shared, "field"))
	return nil
}

func (c *comparison) compareHeaders() {
	a, b := c.sides[0].Header, c.sides[1].Header
	c.compareInput(CauseSetup, "setup", a.Setup, b.Setup, replay.Explainer.DiffSetup)
	c.compareInput(CauseGame, "game data", a.Game, b.Game, replay.Explainer.DiffGame)
	if c.report.Inputs == nil {
		c.compareDefinitions(a, b)
	}
	if a.Import != nil && b.Import != nil && c.report.Inputs == nil {
		ofA, ofB := a.Import.OpeningOrder, b.Import.OpeningOrder
		if ofA != ofB && ofA != 0 && ofB != 0 {
			c.doubts = append(c.doubts, errors.New("the dumps' lines outside the ticks were in another order"))
		}
	}
	if c.sides[0].capture != nil {
		c.compareOpenings(c.sides[0].capture, c.sides[1].capture)
	}
	if c.sides[0].dump != nil {
		c.compareDumpOpenings(c.sides[0].dump, c.sides[1].dump)
	}
}

// compareDefinitions compares what the two builds made of the same game data. Across
// rules revisions that may well differ, so there it is only listed.
func (c *comparison) compareDefinitions(a, b *replay.Header) {
	differences := replay.DiffDefinitions(a.Definitions, b.Definitions)
	c.report.Compiled = len(differences)
	if a.Rules != b.Rules {
		c.report.Inputs = differences
	} else if len(differences) > 0 {
		c.noteInputs(CauseGame, differences...)
	}
}

func (c *comparison) compareInput(
	cause Cause, what string, a, b []byte, explain func(replay.Explainer, []byte, []byte) ([]replay.Difference, error),
) {
	if bytes.Equal(a, b) {
		return
	}
	differences := []replay.Difference{{What: what, A: describeBytes(a), B: describeBytes(b)}}
	if c.sides[0].Header.Import != nil {
		differences[0].A, differences[0].B = clip(string(a), string(b))
	}
	if explainer, ok := c.driver.(replay.Explainer); ok {
		switch explained, err := explain(explainer, a, b); {
		case err != nil:
			c.note("This build cannot read the %s: %v.", what, err)
		case len(explained) == 0:
			c.note("The bytes of the %s differ, but in nothing that this build reads.", what)
			return
		default:
			differences = explained
		}
	}
	c.noteInputs(cause, differences...)
}

// noteInputs adds differences in what the two sides were given.
func (c *comparison) noteInputs(cause Cause, differences ...replay.Difference) {
	r := c.report
	r.Cause = cmp.Or(r.Cause, cause)
	r.Inputs = append(r.Inputs, differences...)
}

// describeBytes shows bytes whose meaning is not known.
func describeBytes(data []byte) string {
	const mostQuoted = 32 // bytes
	if len(data) <= mostQuoted {
		return fmt.Sprintf("%q", data)
	}
	return fmt.Sprintf("%d bytes, XXH3 %016x", len(data), xxh3.Hash(data))
}

// hashesAs reports whether the last state of a side shows that it has hashed every tick as another side would.
func (s *Side) hashesAs(other *Side) bool {
	last, err := s.stretches[len(s.stretches)-1].State(s.Last)
	return err == nil && last.SameHashes(other.Header.Schema)
}
