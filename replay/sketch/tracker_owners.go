package sketch

import "slices"

// ownerList holds the fingerprint of each owner of one table, in id order. An owner's rows change table by
// table, so it adds up those changes, and the syndromes are updated once for each owner.
type ownerList struct {
	table   int
	entries []ownerEntry
	cursor  int // the entry that was changed last
}

type ownerEntry struct {
	id          uint32
	fingerprint uint32 // as the sketch has it; the entry is dropped if this is zero
	pending     uint64 // the changes since then, not yet reduced
}

// add changes an owner's fingerprint. It is fast as long as the ids rise from call to call.
func (l *ownerList) add(id uint32, change uint64) {
	i := l.cursor
	if i >= len(l.entries) || l.entries[i].id > id {
		i = 0
	}
	for i < len(l.entries) && l.entries[i].id < id {
		i++
	}
	if i == len(l.entries) || l.entries[i].id != id {
		l.entries = slices.Insert(l.entries, i, ownerEntry{id: id})
	}
	l.entries[i].pending += change
	l.cursor = i
}

// updateOwners moves the pending changes of all owners into the sketch.
func (s *accumulator) updateOwners() {
	digest := &s.sketch.owners
	digest.wide = false
	for _, l := range s.owners {
		kept := l.entries[:0]
		for _, e := range l.entries {
			if e.pending != 0 {
				e = s.updateOwner(owner{l.table, e.id}, e)
			}
			if e.fingerprint != 0 {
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

func (s *accumulator) updateOwner(o owner, e ownerEntry) ownerEntry {
	change := e.pending % ownerPrime
	now := uint32(modOwner.add(uint64(e.fingerprint), change))
	bucket, mark := o.bucket()
	s.sketch.owners.buckets[bucket] ^= mark * uint64((now^e.fingerprint)&1)
	x, _ := s.ownerTables.locator(o)
	s.terms = append(s.terms, term{x, change})
	if len(s.terms) == termBatch {
		s.flushOwners()
	}
	return ownerEntry{id: e.id, fingerprint: now}
}

func (s *accumulator) flushOwners() {
	addOwnerTerms(s.sketch.owners.syndromes[:], s.terms)
	s.terms = s.terms[:0]
}
