package lockstep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// flushInterval bounds how much of a match is lost if the host is killed.
const flushInterval = time.Second

// recording is a live match's replay. It is also the history that clients fetch.
type recording struct {
	*replay.Recorder
	file    *os.File
	flushed time.Time
}

// newRecording names the file by the time and the run. The match's id comes from
// a client, so it is not part of the name.
func newRecording(dir string, h *replay.Header, run string, start state.Snapshot) (*recording, error) {
	now := time.Now()
	name := fmt.Sprintf("match-%s-%s.rep", now.UTC().Format("20060102-150405"), strings.ToLower(run[:6]))
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	recorder, err := replay.NewRecorder(file, h, 0, start)
	if err != nil {
		file.Close()
		os.Remove(file.Name())
		return nil, err
	}
	recorder.KeepRecent(follow.RecentStates)
	return &recording{recorder, file, now}, nil
}

func (r *recording) flushIfDue(now time.Time) error {
	if now.Sub(r.flushed) < flushInterval {
		return nil
	}
	r.flushed = now
	return r.Flush()
}

// writeResult writes the result beside the replay, under the same name.
func (r *recording) writeResult(match string, result *wire.Result) error {
	text, err := json.Marshal(struct {
		Match string `json:"match"`
		*wire.Result
	}{match, result})
	if err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(r.file.Name(), ".rep")+".json", append(text, '\n'), 0o666)
}

// isRecording reports whether the replay is still open. It stays so until the result is announced, since
// a client may yet report a desync in the last ticks.
func (m *match) isRecording() bool {
	return m.recording != nil && (m.ending == nil || !m.ending.announced)
}

// recordDesync writes the states since the last hash that a client has sent, if the host still has them.
func (m *match) recordDesync(v *visit) {
	if m.isRecording() {
		m.check(m.recording.DesyncedSince(*cmp.Or(v.compared, &v.first)))
	}
}

// sendHistory sends a member one part of the replay, which is first brought up to the current tick.
func (m *match) sendHistory(p *member, offset int64) *wire.Error {
	if m.isRecording() && !m.check(m.recording.Flush()) {
		return nil
	}
	info, err := m.recording.file.Stat()
	if !m.check(err) {
		return nil
	}
	size := info.Size()
	if offset < 0 || offset > size {
		return wire.Malformed.Errorf("the history has %d bytes, so it has no offset %d", size, offset)
	}
	part := wire.Recording{Offset: offset, Size: size, Data: make([]byte, min(size-offset, historyPart))}
	if _, err := m.recording.file.ReadAt(part.Data, offset); m.check(err) {
		p.out.send(mustEncode(wire.ServerMessage{Type: wire.TypeRecording, Recording: &part}))
	}
	return nil
}
