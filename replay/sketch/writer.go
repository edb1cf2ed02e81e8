package sketch

import (
	"sync"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// A batch is handed to the goroutine after batchTicks, or once it is about as large as the state. Larger batches
// would cost a host of many matches too much memory, and smaller ones are not worth a goroutine.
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

// Writer encodes the sketches of a series of states. It is a [Tracker] in two halves: the caller finds what
// changed, and a goroutine does the arithmetic for one batch of ticks while the next is filled. The goroutine
// ends with its batch, so a Writer needs no closing.
type Writer struct {
	differs  differs
	objects  objectSummer
	filling  batch
	finished bool // Finish has been called
	size     int  // of the encoded sketches, as of the last handover

	// Only the goroutine may use these while it runs.
	running sync.WaitGroup
	working batch
	sums    *accumulator
	encoder *encoder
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
	named       namedSums
}

// NewWriter returns a writer for states of a valid schema.
func NewWriter(schema state.Schema) *Writer {
	return &Writer{
		differs: newDiffers(schema),
		sums:    newAccumulator(schema, true),
		encoder: newEncoder(schema),
		digest:  NewDigest(schema),
	}
}

// Add adds the state of the next tick, and keeps no reference to it. Its rows must be whole. If its ids are out
// of order, Add adds nothing and returns false.
func (w *Writer) Add(tick uint32, s state.Snapshot) bool {
	b := &w.filling
	if !w.differs.find(&b.changes, s) {
		// Remove all rows again. The changes add up, so the next sketch is still right.
		w.differs.find(&b.changes, state.Snapshot{Tables: make([][]byte, len(s.Tables))})
		return false
	}
	b.ends = append(b.ends, batchEnd{tick, len(b.rows), len(b.words), w.objects.update(s).clone()})
	if len(b.ends) == batchTicks || len(b.words) >= batchWords(s) {
		w.handOver()
		w.running.Go(w.work)
	}
	return true
}

func (w *Writer) handOver() {
	w.running.Wait()
	w.size = w.encoder.Len()
	w.filling, w.working = w.working, w.filling
}

func (w *Writer) work() {
	b := &w.working
	var start batchEnd
	for _, end := range b.ends {
		w.sums.apply(&changes{b.rows[start.rows:end.rows], b.words[start.words:end.words]})
		w.encoder.Add(w.sums.endTick(end.named))
		w.digest.addTick(end.tick, w.sums.contents, end.named)
		start = end
	}
	b.reset()
	b.ends = b.ends[:0]
}

// Len returns about how many bytes the series takes, without the last two batches.
func (w *Writer) Len() int { return w.size }

// Finish appends the series to b, and starts a new one.
func (w *Writer) Finish(b []byte) []byte {
	w.handOver()
	w.work()
	if !w.finished { // the first state has changed every word, which no later batch needs the room for
		w.working, w.finished = batch{}, true
	}
	w.size = 0
	return w.encoder.Finish(b)
}

// TakeDigest returns the digest of the ticks since the last call. It must follow [Writer.Finish].
func (w *Writer) TakeDigest() *Digest {
	taken := w.digest
	w.digest = NewDigest(taken.schema)
	return taken
}
