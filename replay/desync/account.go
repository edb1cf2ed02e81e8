package desync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
)

// accountOf completes the account of a scan. It adds what the scan does not see: the headers, damage,
// the ticks after one side has ended, and fields that could not be compared.
func (c *comparison) accountOf(t *timeline) replay.Account {
	account := t.account
	if c.report.Cause != "" { // the setup or the game data differs
		account.Differ()
	}
	unproved := account.Unchecked()
	for i, s := range c.sides {
		account.Doubt(c.damageOf(s, t))
		if other := c.sides[1-i]; endsEarly(other, s) && !c.hasLoneSnapshot() {
			surplus := int64(s.Last - other.Last)
			account.Expect(surplus)
			account.Outlast(surplus)
		}
	}
	if unproved > 0 {
		account.Doubt(fmt.Errorf("%d of the %s that both hold are not proved equal, since %s",
			unproved, words.Count(t.shared, "tick"), c.whyUnproved()))
	} else if t.ticksSame == 0 && !c.areCaptures {
		account.Doubt(errors.New("the two have no step in common, so nothing was checked"))
	}
	for _, doubt := range append(c.doubts, c.doubtCrash(), c.doubtImportGap(t)) {
		account.Doubt(doubt)
	}
	c.doubtFields(&account)
	return account
}

// accountOfTick returns the account of one tick, given how it has compared.
func (c *comparison) accountOfTick(tick uint32, seen coverage, same bool) (account replay.Account) {
	account.Expect(1)
	switch {
	case seen <= coversNothing:
		account.Doubt(fmt.Errorf("tick %d is not proved equal, since %s", tick, c.whyUnproved()))
	case same:
		account.Prove(1)
		c.doubtFields(&account)
	default:
		account.Differ()
	}
	return account
}

// damageOf returns a side's damage, with how far the two agree before it. It is nil for a whole side.
func (c *comparison) damageOf(s *Side, t *timeline) error {
	switch {
	case s.damage == nil || t.unproved != nil || t.lastSame == nil || s.dump != nil && !s.dump.HasTicks():
		return s.damage
	case s.Reader == nil:
		return fmt.Errorf("%w; the two agree up to tick %d", s.damage, *t.lastSame)
	}
	return fmt.Errorf("%w; the two agree on the %s that both hold", s.damage, words.Count(t.ticksSame, "tick"))
}

// endsEarly reports whether a side stops before the other does, by at least its own stride.
func endsEarly(s, other *Side) bool {
	return uint64(s.Last)+uint64(max(s.Stride, 1)) <= uint64(other.Last)
}

// doubtImportGap returns an error if one import lacks a tick of the other, and not because it keeps regular samples.
func (c *comparison) doubtImportGap(t *timeline) error {
	a, b := c.sides[0], c.sides[1]
	if a.Header.Import == nil || b.Header.Import == nil || a.regular && b.regular {
		return nil
	}
	first, last := int64(max(a.First, b.First)), int64(min(a.Last, b.Last))
	for _, s := range c.sides {
		held := int64(0)
		for _, stretch := range s.stretches {
			held += max(min(last, int64(stretch.Last()))-max(first, int64(stretch.First()))+1, 0)
		}
		if held > t.shared {
			return fmt.Errorf("only %s has %s in the midst of the run; compare the dumps to see them",
				s.Name, words.Count(held-t.shared, "tick"))
		}
	}
	return nil
}

// hasLoneSnapshot reports whether either side is a single state.
func (c *comparison) hasLoneSnapshot() bool { return c.sides[0].isLone() || c.sides[1].isLone() }

func (c *comparison) whyUnproved() string {
	if !c.samePlaces {
		return replay.ErrOtherLayout.Error()
	}
	why := replay.WhyUnproved(c.sides[0].Header, c.sides[1].Header)
	if c.sameLayout {
		return why
	}
	return "they have other fields, and " + why
}

// doubtCrash returns an error if the two end at one tick, and not both in a crash on the same orders.
func (c *comparison) doubtCrash() error {
	if c.sides[0].Reader == nil || c.sides[0].Last != c.sides[1].Last {
		return nil
	}
	var crashed [2]bool
	var orders [2][]replay.Order
	for i, s := range c.sides {
		if crash := s.Reader.Crash(); crash != nil {
			stretches := s.Reader.Stretches()
			crashed[i] = true
			orders[i], _ = stretches[len(stretches)-1].Orders(crash.Tick) // those are in memory
		}
	}
	if crashed[0] == crashed[1] && slices.EqualFunc(orders[0], orders[1], slices.Equal) {
		return nil
	}
	return fmt.Errorf("tick %d cannot be compared, since one crashed in it and the other did not do likewise",
		c.sides[0].Last+1)
}

// doubtFields enters the chosen fields that could not be compared. If only one side has fields of
// its own, that is a newer build and no reason for doubt; the report names those fields.
func (c *comparison) doubtFields(account *replay.Account) {
	const mostFields = 3
	if c.sides[0].Reader == nil {
		return
	}
	a, b := c.sides[0].Header.Schema, c.sides[1].Header.Schema
	onlyA, onlyB := c.filter.Lacking(a, b), c.filter.Lacking(b, a)
	if onlyA != nil && onlyB != nil {
		account.Doubt(fmt.Errorf("only a has %s, and only b has %s; --ignore leaves a field out",
			words.Some(onlyA, mostFields), words.Some(onlyB, mostFields)))
	}
	if unshared := c.sides[0].unshared; len(unshared) > 0 {
		account.Doubt(fmt.Errorf("only one build has %s; --ignore leaves a field out",
			words.Some(unshared, mostFields)))
	}
	if account.Result() != Diverged {
		account.Doubt(c.doubtOnly())
	}
}

// doubtOnly returns an error if an --only names rows that no stored state has.
func (c *comparison) doubtOnly() error {
	for _, s := range slices.Concat(c.sides[0].stretches, c.sides[1].stretches) {
		for _, tick := range s.Keyframes() {
			if c.filter.CheckRowsFound() == nil {
				return nil
			}
			stored, err := s.State(tick)
			if err != nil {
				return err
			}
			c.filter.FindRows(stored)
		}
	}
	if err := c.filter.CheckRowsFound(); err != nil {
		return fmt.Errorf("%w of any stored state", err)
	}
	return nil
}
