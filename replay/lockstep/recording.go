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

	// old is the same match in format 1, as history for the first release's clients. Only a match
	// under rules revision 1 has one, since they can follow no other.
	old *witness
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
	if err == nil && h.Rules == 1 {
		r.old, err = newWitness()
	}
	if r.old != nil {
		r.old.Recorder, err = replay.NewRecorder(r.old.file, inFormat1(h), 0, start)
	}
	if err != nil {
		r.close()
		os.Remove(r.path)
		return nil, err
	}
	return r, nil
}

func (r *recording) name() string { return filepath.Base(r.path) }

func (r *recording) record(orders []replay.Order, after state.Snapshot) error {
	err := r.Record(orders, after)
	if err == nil && r.old != nil {
		err = r.old.Record(orders, after)
	}
	return err
}

func (r *recording) keepUp(now time.Time) error {
	if now.Sub(r.flushed) < flushInterval {
		return nil
	}
	r.flushed = now
	return r.Flush()
}

func (r *recording) finish(last state.Snapshot) error {
	r.finished = true
	err := r.Finish(last)
	if err == nil && r.old != nil {
		err = r.old.Finish(last)
	}
	return err
}

// abandon keeps the ticks so far, in a file that reads as cut off.
func (r *recording) abandon() {
	_ = r.Flush() // the match has failed already
}

func (r *recording) close() {
	r.file.Close()
	r.old.discard()
}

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

// history returns the file for a client that reads up to a format, once it holds every tick.
func (r *recording) history(format int) (*io.SectionReader, error) {
	recorder, file := r.Recorder, r.file
	if format <= 1 && r.old != nil {
		recorder, file = r.old.Recorder, r.old.file
	}
	if !r.finished {
		if err := recorder.Flush(); err != nil {
			return nil, err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, info.Size()), nil
}

func (m *match) sendHistory(p *member, offset int64) *wire.Error {
	history, err := m.file.history(p.format)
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
