package sketch

import "slices"

// ledger holds the print of each owner of one table, in id order. It gathers the changes
// of an owner's rows, which come table by table, into one term.
type ledger struct {
	table   int
	entries []entry
	cursor  int // the entry that was changed last
}

type entry struct {
	id    uint32
	print uint32 // as the sketch has it; an owner whose print is zero needs no entry
	added uint64 // since then, not reduced
}

// add changes an owner's print. It is quick for as long as the ids rise.
func (l *ledger) add(id uint32, change uint64) {
	i := l.cursor
	if i >= len(l.entries) || l.entries[i].id > id {
		i = 0
	}
	for i < len(l.entries) && l.entries[i].id < id {
		i++
	}
	if i == len(l.entries) || l.entries[i].id != id {
		l.entries = slices.Insert(l.entries, i, entry{id: id})
	}
	l.entries[i].added += change
	l.cursor = i
}

// settle brings the part of the sketch by owner up to date with the ledgers.
func (s *summer) settle() {
	digest := &s.sketch.owners
	digest.wide = false
	for _, l := range s.ledgers {
		kept := l.entries[:0]
		for _, e := range l.entries {
			if e.added != 0 {
				e = s.settleOwner(owner{l.table, e.id}, e)
			}
			if e.print != 0 {
				kept = append(kept, e)
			}
		}
		l.entries = kept
		if len(kept) > 0 {
			_, wide := s.ownerTables.locator(owner{l.table, kept[len(kept)-1].id})
			digest.wide = digest.wide || wide
		}
	}
	s.flushOwners()
}

func (s *summer) settleOwner(o owner, e entry) entry {
	change := e.added % ownerPrime
	now := uint32(byOwner.add(uint64(e.print), change))
	bucket, mark := o.bucket()
	s.sketch.owners.buckets[bucket] ^= mark * uint64((now^e.print)&1)
	x, _ := s.ownerTables.locator(o)
	s.terms = append(s.terms, term{x, change})
	if len(s.terms) == termBatch {
		s.flushOwners()
	}
	return entry{id: e.id, print: now}
}

func (s *summer) flushOwners() {
	addOwnerTerms(s.sketch.owners.syndromes[:], s.terms)
	s.terms = s.terms[:0]
}
