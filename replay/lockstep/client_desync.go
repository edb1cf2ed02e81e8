package lockstep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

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

	// Unexplained is why there is no Report despite an EvidenceDir, such as a host that has gone.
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

// evidence records a client's ticks since its last snapshot, in a temporary file. It is separate from the
// replay that the caller asks for, so that a desync can finish it at the bad tick,
// and so that it holds no earlier desync.
type evidence struct {
	*replay.Recorder
	file *os.File
}

func (e *evidence) discard() {
	if e != nil {
		e.file.Close()
		os.Remove(e.file.Name())
	}
}

// save finishes the recording with its recent states, and copies it to a path.
func (e *evidence) save(path string, last state.Snapshot) error {
	if err := cmp.Or(e.Desynced(), e.Finish(last)); err != nil {
		return err
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(e.file, 0, math.MaxInt64))
	return cmp.Or(err, out.Close())
}

// download is the fetching of the host's replay, to explain a desync.
type download struct {
	*Desync
	file          *os.File
	fetched, size int64
}

// makeEvidenceDir makes desync-TICK or, so as to keep earlier evidence, desync-TICK-2 and so on.
func makeEvidenceDir(parent string, tick uint32) (string, error) {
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

// investigate saves the client's side of a desync, and asks for the host's.
func (f *follower) investigate(d *Desync) (err error) {
	f.Desyncs++
	if f.recorder != nil {
		if err := f.recorder.Desynced(); err != nil {
			return errors.Join(d, err)
		}
	}
	if f.evidence == nil {
		return f.resyncOrStop(d)
	}
	var file *os.File
	d.Dir, err = makeEvidenceDir(f.options.EvidenceDir, d.Tick)
	if err == nil {
		err = f.evidence.save(filepath.Join(d.Dir, clientFile), f.engine.State())
	}
	if err == nil {
		file, err = os.Create(filepath.Join(d.Dir, hostFile))
	}
	if err != nil {
		d.Unexplained = err
		return f.resyncOrStop(d)
	}
	f.stage, f.download = fetching, &download{Desync: d, file: file}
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
	n, err := d.file.Write(part.Data[:min(int64(len(part.Data)), d.size-d.fetched)])
	d.fetched += int64(n)
	if err == nil && d.fetched < d.size {
		return f.sendRequest()
	}
	f.download = nil
	d.Unexplained = cmp.Or(err, replay.Seal(d.file), d.file.Close())
	if d.Unexplained == nil {
		d.Unexplained = d.writeReport(ctx)
	}
	return f.resyncOrStop(d.Desync)
}

// writeReport diffs the two replays in the folder of evidence.
func (d *Desync) writeReport(ctx context.Context) (err error) {
	d.Report, err = desync.Diff(ctx, filepath.Join(d.Dir, hostFile),
		filepath.Join(d.Dir, clientFile), desync.Options{Driver: kbot.Driver{}})
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := d.Report.WriteText(&text); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.Dir, reportFile), text.Bytes(), 0o666)
}

// resyncOrStop does what OnDesync chooses.
func (f *follower) resyncOrStop(d *Desync) error {
	switch {
	case f.options.OnDesync == nil || !f.options.OnDesync(d):
		return d
	case f.ranAllTicks():
		return errDone
	}
	f.stage = resyncing
	return f.sendRequest()
}
