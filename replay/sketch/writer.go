package sketch

import "github.com/kbot-replay/kbot-replay/sim/state"

// Writer encodes the sketches of a series of states, and sums up their digests.
type Writer struct {
	tracker *Tracker
	encoder *encoder
	digest  *Digest
}

// NewWriter returns a writer for states of a valid schema.
func NewWriter(schema state.Schema) *Writer {
	tracker := NewTracker(schema, true)
	tracker.sketch.short = true
	return &Writer{tracker: tracker, encoder: newEncoder(schema), digest: NewDigest(schema)}
}

// Add adds the state of the next tick, which the caller may change afterwards. Its rows must be whole. If its ids
// are out of order, Add adds nothing and returns false.
func (w *Writer) Add(tick uint32, s state.Snapshot) bool {
	if !w.tracker.updateTables(s) {
		// Remove all rows again. The changes add up, so the next sketch is still right.
		w.tracker.updateTables(state.Snapshot{Tables: make([][]byte, len(s.Tables))})
		return false
	}
	w.encoder.Add(w.tracker.endTick(s))
	w.tracker.AddTo(w.digest, tick)
	return true
}

// Len returns about how many bytes the series takes.
func (w *Writer) Len() int { return w.encoder.Len() }

// Finish appends the series to b, and starts a new one.
func (w *Writer) Finish(b []byte) []byte { return w.encoder.Finish(b) }

// TakeDigest returns the digest of the ticks since the last call.
func (w *Writer) TakeDigest() *Digest {
	taken := w.digest
	w.digest = NewDigest(taken.schema)
	return taken
}
