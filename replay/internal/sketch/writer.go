package sketch

import (
	"sync"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// A batch is handed over after batchTicks, or once it takes about as much room as the state. That
// keeps a host of many small matches small, and less would not be worth waking a goroutine for.
const (
	batchTicks     = 32
	minBatchWords  = 1 << 10
	maxBatchWords  = 32 << 10
	wordChangeSize = 3 * wordSize
)

// batchWords returns how many changed words fill a batch of states like s.
func batchWords(s state.Snapshot) int {
	return min(max(s.Size()/wordChangeSize, minBatchWords), maxBatchWords)
}

// Writer turns a run of states into the bytes of their sketches. It is a [Tracker] in two
// halves: the caller finds what changed, and a goroutine does the arithmetic for one batch
// of ticks while the next is gathered. The goroutine ends with its batch, so a Writer needs
// no closing.
type Writer struct {
	differs   differs
	gathering batch
	size      int // of the encoded sketches, as of the last handover

	// These are the goroutine's while it runs.
	running sync.WaitGroup
	working batch
	summer  *summer
	encoder *Encoder
	digest  *Digest
}

// batch is the changes of some ticks, one after another.
type batch struct {
	changes
	ends []batchEnd // by tick
}

type batchEnd struct {
	tick        uint32
	rows, words int
}

// NewWriter takes a valid schema.
func NewWriter(schema state.Schema) *Writer {
	return &Writer{
		differs: newDiffers(schema),
		summer:  newSummer(schema, true),
		encoder: NewEncoder(schema),
		digest:  NewDigest(schema),
	}
}

// Add adds the state of the next tick, which it does not keep. Its rows must be whole.
// If its ids do not rise, Add adds nothing and returns false.
func (w *Writer) Add(tick uint32, s state.Snapshot) bool {
	b := &w.gathering
	if !w.differs.find(&b.changes, s) {
		// The next tick goes on from no rows. Its sketch is the same by any route.
		w.differs.find(&b.changes, state.Snapshot{Tables: make([][]byte, len(s.Tables))})
		return false
	}
	b.ends = append(b.ends, batchEnd{tick, len(b.rows), len(b.words)})
	if len(b.ends) == batchTicks || len(b.words) >= batchWords(s) {
		w.handOver()
		w.running.Go(w.work)
	}
	return true
}

func (w *Writer) handOver() {
	w.running.Wait()
	w.size = w.encoder.Len()
	w.gathering, w.working = w.working, w.gathering
}

func (w *Writer) work() {
	b := &w.working
	var start batchEnd
	for _, end := range b.ends {
		w.summer.apply(&changes{b.rows[start.rows:end.rows], b.words[start.words:end.words]})
		w.encoder.Add(w.summer.endTick())
		w.digest.addTick(end.tick, w.summer.contents)
		start = end
	}
	b.reset()
	b.ends = b.ends[:0]
}

// Len returns about how many bytes the run takes, short of the last two batches.
func (w *Writer) Len() int { return w.size }

// Finish appends the run to b, and starts a new one.
func (w *Writer) Finish(b []byte) []byte {
	w.handOver()
	w.work()
	w.size = 0
	return w.encoder.Finish(b)
}

// TakeDigest returns the digest of the ticks since the last call. It must follow [Writer.Finish].
func (w *Writer) TakeDigest() *Digest {
	taken := w.digest
	w.digest = NewDigest(taken.schema)
	return taken
}
