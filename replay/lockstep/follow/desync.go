package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// maxHistory is the largest replay that a client fetches from a host.
const maxHistory = 4 << 30

// Desync is the first tick since a client's last snapshot at which its hash is not the host's.
type Desync struct {
	Tick           uint32
	Hash, HostHash uint64

	// Unfetched is why the [Evidence] lacks the host's replay, or a part of that.
	Unfetched error
}

// Error names the tick.
func (d *Desync) Error() string {
	return fmt.Sprintf("the client's state is not the host's at tick %d", d.Tick)
}

// Evidence is where a client puts the two replays that explain a desync.
type Evidence interface {
	// Restart is called at each snapshot. It returns a writer for a replay of the client's ticks from there on,
	// or nil for none. Unlike that of Record, this replay ends at the bad tick and holds no earlier desync.
	Restart() (io.Writer, error)

	// Collect is called at a desync, once that replay is finished. It returns a writer for the host's replay,
	// which will lack only its [replay.Ending].
	Collect(*Desync) (io.Writer, error)
}

// download is the fetching of the host's replay, to explain a desync.
type download struct {
	*Desync
	to            io.Writer
	fetched, size int64
}

// investigate saves the client's side of a desync, and asks for the host's.
func (f *follower) investigate(ctx context.Context, d *Desync) error {
	f.Desyncs++
	if f.recorder != nil {
		if err := f.recorder.Desynced(); err != nil {
			d.Unfetched = err
			return errors.Join(d, err)
		}
	}
	if f.options.Evidence == nil {
		return f.resyncOrStop(ctx, d)
	}
	if f.evidence != nil {
		d.Unfetched = cmp.Or(f.evidence.Desynced(), f.evidence.Finish(f.engine.State()))
	}
	var to io.Writer
	if d.Unfetched == nil {
		to, d.Unfetched = f.options.Evidence.Collect(d)
	}
	if d.Unfetched != nil {
		return f.resyncOrStop(ctx, d)
	}
	f.stage, f.download = fetching, &download{Desync: d, to: to}
	return f.sendRequest()
}

// handleHistory saves the next part of the host's replay. It stops at the size that the file had at the
// first part, which ends on a whole tick past the bad one.
func (f *follower) handleHistory(ctx context.Context, part *wire.Recording) error {
	d := f.download
	if d == nil || part.Offset != d.fetched {
		return nil
	}
	d.size = cmp.Or(d.size, part.Size)
	if d.size < 0 || d.size > maxHistory || len(part.Data) == 0 {
		return fmt.Errorf("the host sent %d bytes of a history of %d; the limit is %d",
			len(part.Data), d.size, int64(maxHistory))
	}
	n, err := d.to.Write(part.Data[:min(int64(len(part.Data)), d.size-d.fetched)])
	d.fetched += int64(n)
	if err == nil && d.fetched < d.size {
		return f.sendRequest()
	}
	f.download = nil
	d.Unfetched = err
	return f.resyncOrStop(ctx, d.Desync)
}

// resyncOrStop does what OnDesync chooses.
func (f *follower) resyncOrStop(ctx context.Context, d *Desync) error {
	switch {
	case !f.options.OnDesync(ctx, d):
		return d
	case f.ranAllTicks():
		return errDone
	}
	f.stage = resyncing
	return f.sendRequest()
}
