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
	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
)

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
	text := (&follow.Desync{Tick: d.Tick}).Error()
	if d.Dir != "" {
		text += "; the evidence is in " + d.Dir
	}
	if d.Unexplained != nil {
		text += fmt.Sprintf("; there is no report: %v", d.Unexplained)
	}
	return text
}

// evidence is the [follow.Evidence] of a client with an EvidenceDir.
type evidence struct {
	parent  string
	own     *os.File // temporary: the client's ticks since its last snapshot
	dir     string   // of the desync that is being explained
	history *os.File // the host's replay in dir
}

func (e *evidence) Restart() (_ io.Writer, err error) {
	e.discard()
	e.own, err = os.CreateTemp("", "kbot-replay-*.rep")
	if err != nil {
		return nil, err
	}
	os.Remove(e.own.Name()) // where an open file can be removed, not even a kill leaves it behind
	return e.own, nil
}

func (e *evidence) discard() {
	if e.own != nil {
		e.own.Close()
		os.Remove(e.own.Name())
	}
}

func (e *evidence) Collect(d *follow.Desync) (_ io.Writer, err error) {
	e.dir, err = makeEvidenceDir(e.parent, d.Tick)
	if err != nil {
		return nil, err
	}
	out, err := os.Create(filepath.Join(e.dir, clientFile))
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(out, io.NewSectionReader(e.own, 0, math.MaxInt64))
	if err := cmp.Or(err, out.Close()); err != nil {
		return nil, err
	}
	e.history, err = os.Create(filepath.Join(e.dir, hostFile))
	return e.history, err
}

// explain completes the folder of a desync, if one has been collected.
func (e *evidence) explain(ctx context.Context, found *follow.Desync) *Desync {
	d := &Desync{Tick: found.Tick, Hash: found.Hash, HostHash: found.HostHash, Dir: e.dir, Unexplained: found.Unfetched}
	history := e.history
	e.dir, e.history = "", nil
	switch {
	case history == nil:
	case d.Unexplained != nil:
		history.Close()
	default:
		d.Unexplained = cmp.Or(replay.Seal(history), history.Close())
		if d.Unexplained == nil {
			d.Unexplained = d.writeReport(ctx)
		}
	}
	return d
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
