package audit

// How a trial in a worker compares, saves and restores, with no recording of a plain run to go by.

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
)

// ledger has the hash of each tick of a stretch, as the first run to reach that tick found it. The
// file's hashes will not do, since they leave out the fields that are newer than the file.
type ledger struct {
	First  uint32
	Hashes []uint64
}

// agrees reports whether a tick has had no other hash. Every earlier tick must have been entered.
func (l *ledger) agrees(tick uint32, hash uint64) bool {
	at := int(tick - l.First)
	if at == len(l.Hashes) {
		l.Hashes = append(l.Hashes, hash)
	}
	return l.Hashes[at] == hash
}

// compare returns nil if two ledgers hold the whole of a stretch, and agree.
func (l *ledger) compare(other *ledger, s *replay.Stretch) error {
	if ticks := int(s.Last()-s.First()) + 1; len(l.Hashes) != ticks || len(other.Hashes) != ticks {
		return errOtherMatch
	}
	for at, hash := range l.Hashes {
		if hash != other.Hashes[at] {
			return &suspicion{l.First + uint32(at), "the runs of two processes differ"}
		}
	}
	return nil
}

// differsFromLedger compares the engine's state with that of the worker's other runs, and with the file
// if that is the trial's task.
func (t *trial) differsFromLedger() (bool, error) {
	tick, hash := t.playhead.Tick(), t.playhead.Engine().State().Hash()
	if err := t.playhead.Err(); err != nil {
		return false, err
	}
	if !t.ledger.agrees(tick, hash) {
		return true, nil
	}
	if !t.recorded {
		return false, nil
	}
	if recorded, err := t.stretch.Hash(tick); err != nil || recorded == hash && t.playhead.Covers() {
		return false, err
	}
	err := t.playhead.Check() // the file may lack some fields
	_, differs := errors.AsType[*replay.Mismatch](err)
	return differs, err
}

// copyTables is a worker's save. It leaves it to the restore to validate the state.
func (t *trial) copyTables() (replay.Checkpoint, error) {
	saved := replay.Checkpoint{Tick: t.playhead.Tick()}
	if t.can.Save != nil { // the engine's own saves must be tested
		return saved, errors.ErrUnsupported
	}
	if last := len(t.spares) - 1; last >= 0 {
		saved.State, t.spares = t.spares[last], t.spares[:last]
	}
	saved.State.CopyFrom(t.playhead.Engine().State())
	return saved, t.playhead.Err()
}

// restoreTables is a worker's restore. It uses the save up.
func (t *trial) restoreTables(saved replay.Checkpoint) error {
	if err := t.playhead.Restore(saved.Tick, saved.State); err != nil {
		return t.asRefusal(saved.Tick, err)
	}
	t.canRestore = true
	t.spares = append(t.spares, saved.State)
	return t.compare(restoreIsLossy)
}
