package lockstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxHistory is the largest replay that a client fetches from a host.
const maxHistory = 4 << 30

// The files in a folder of evidence.
const (
	hostFile   = "host.rep"
	clientFile = "client.rep"
	reportFile = "report.txt"
)

// Desync is the first tick since a client's last snapshot at which its hash is not
// the host's.
type Desync struct {
	Tick           uint32
	Hash, HostHash uint64

	// Dir holds host.rep, client.rep and report.txt, and Report is the diff of the
	// two replays: a is the host. Both are empty without an EvidenceDir.
	Dir    string
	Report *desync.Report

	// Unexplained is why there is no Report after all, such as a host that has gone.
	Unexplained error
}

// Error names the tick, and the evidence.
func (d *Desync) Error() string {
	text := fmt.Sprintf("the client's state is not the host's at tick %d", d.Tick)
	if d.Dir != "" {
		text += "; the evidence is in " + d.Dir
	}
	if d.Unexplained != nil {
		text += fmt.Sprintf("; there is no report: %v", d.Unexplained)
	}
	return text
}

// witness records a client since its last snapshot. It is apart from the replay
// that the caller asks for, so that a desync can finish it with the whole state of
// the bad tick, and so that it holds no earlier desync.
type witness struct {
	*replay.Recorder
	file *os.File
}

// newWitness returns one with its file, and no recorder yet.
func newWitness() (*witness, error) {
	file, err := os.CreateTemp("", "kbot-replay-*.rep")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name()) // where an open file can be removed, not even a kill leaves it behind
	return &witness{file: file}, nil
}

func (w *witness) discard() {
	if w != nil {
		w.file.Close()
		os.Remove(w.file.Name())
	}
}

func (w *witness) save(path string, last state.Snapshot) error {
	if err := w.Finish(last); err != nil {
		return err
	}
	if _, err := w.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, w.file)
	return cmp.Or(err, out.Close())
}

// inquiry is a desync whose evidence is on its way.
type inquiry struct {
	*Desync
	history       *os.File
	fetched, size int64
}

func (q *inquiry) abandon(why error) error {
	q.history.Close()
	q.Unexplained = why
	return q.Desync
}

// newFolder makes desync-TICK or, so as to keep earlier evidence, desync-TICK-2 and so on.
func newFolder(parent string, tick uint32) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	stem := filepath.Join(parent, fmt.Sprint("desync-", tick))
	for n, dir := 2, stem; ; n, dir = n+1, fmt.Sprint(stem, "-", n) {
		if err := os.Mkdir(dir, 0o777); err == nil {
			return dir, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// inquire saves the client's side of a desync, and asks for the host's.
func (f *follower) inquire(d *Desync) (err error) {
	f.Desyncs++
	if f.witness == nil {
		return f.decide(d)
	}
	q := &inquiry{Desync: d}
	d.Dir, err = newFolder(f.options.EvidenceDir, d.Tick)
	if err == nil {
		err = f.witness.save(filepath.Join(d.Dir, clientFile), f.engine.State())
	}
	if err == nil {
		q.history, err = os.Create(filepath.Join(d.Dir, hostFile))
	}
	d.Unexplained = err
	if err != nil {
		return f.decide(d)
	}
	f.stage, f.inquiry = fetching, q
	return f.ask()
}

// collect takes the next part of the host's replay. It stops at the size that the
// file had at first, which ends on a whole tick past the bad one.
func (f *follower) collect(ctx context.Context, part *wire.Recording) error {
	q := f.inquiry
	if q == nil || part.Offset != q.fetched {
		return nil
	}
	q.size = cmp.Or(q.size, part.Size)
	if q.size < 0 || q.size > maxHistory || len(part.Data) == 0 {
		return fmt.Errorf("the host sent %d bytes of a history of %d; the limit is %d",
			len(part.Data), q.size, int64(maxHistory))
	}
	n, err := q.history.Write(part.Data[:min(int64(len(part.Data)), q.size-q.fetched)])
	q.fetched += int64(n)
	if err == nil && q.fetched < q.size {
		return f.ask()
	}
	f.inquiry = nil
	q.Unexplained = cmp.Or(err, replay.Seal(q.history), q.history.Close())
	if q.Unexplained == nil {
		q.Unexplained = q.explain(ctx)
	}
	return f.decide(q.Desync)
}

func (d *Desync) explain(ctx context.Context) (err error) {
	d.Report, err = desync.Diff(ctx, filepath.Join(d.Dir, hostFile),
		filepath.Join(d.Dir, clientFile), desync.Options{Driver: kbot.Driver{}})
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := d.Report.WriteText(&text); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.Dir, reportFile), []byte(text.String()), 0o666)
}

func (f *follower) decide(d *Desync) error {
	switch {
	case f.options.OnDesync == nil || !f.options.OnDesync(d):
		return d
	case f.spent():
		return errDone
	}
	f.stage = resyncing
	return f.ask()
}
