package lockstep

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// flushInterval bounds what a host that is killed loses.
const flushInterval = time.Second

// recording is a live match's replay. It is also the history that clients fetch.
type recording struct {
	*replay.Recorder
	file     *os.File
	path     string
	flushed  time.Time
	finished bool
}

// newRecording names the file by the time and the run. The match's id comes from
// a client, so it is no part of the name.
func newRecording(dir string, h *replay.Header, run string, start state.Snapshot) (*recording, error) {
	now := time.Now()
	name := fmt.Sprintf("match-%s-%s.rep", now.UTC().Format("20060102-150405"), strings.ToLower(run[:6]))
	r := &recording{path: filepath.Join(dir, name), flushed: now}
	var err error
	r.file, err = os.OpenFile(r.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	r.Recorder, err = replay.NewRecorder(r.file, h, 0, start)
	if err != nil {
		r.close()
		os.Remove(r.path)
		return nil, err
	}
	return r, nil
}

func (r *recording) name() string { return filepath.Base(r.path) }

func (r *recording) keepUp(now time.Time) error {
	if now.Sub(r.flushed) < flushInterval {
		return nil
	}
	r.flushed = now
	return r.Flush()
}

func (r *recording) finish(last state.Snapshot) error {
	r.finished = true
	return r.Finish(last)
}

// abandon keeps the ticks so far, in a file that reads as cut off.
func (r *recording) abandon() {
	_ = r.Flush() // the match has failed already
}

func (r *recording) close() { r.file.Close() }

// writeResult puts the result beside the replay, under the same name.
func (r *recording) writeResult(match string, result *wire.Result) error {
	text, err := json.Marshal(struct {
		Match string `json:"match"`
		*wire.Result
	}{match, result})
	if err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(r.path, ".rep")+".json", append(text, '\n'), 0o666)
}

// history returns the file, once it holds every tick.
func (r *recording) history() (*io.SectionReader, error) {
	if !r.finished {
		if err := r.Flush(); err != nil {
			return nil, err
		}
	}
	info, err := r.file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(r.file, 0, info.Size()), nil
}

func (m *match) sendHistory(p *member, offset int64) *wire.Error {
	history, err := m.file.history()
	if !m.check(err) {
		return nil
	}
	size := history.Size()
	if offset < 0 || offset > size {
		return refuse(wire.Malformed, "the history has %d bytes, so it has no offset %d", size, offset)
	}
	part := wire.Recording{Offset: offset, Size: size, Data: make([]byte, min(size-offset, historyPart))}
	if _, err := io.ReadFull(io.NewSectionReader(history, offset, size), part.Data); m.check(err) {
		p.out.send(notice(wire.ServerMessage{Type: wire.TypeRecording, Recording: &part}))
	}
	return nil
}
