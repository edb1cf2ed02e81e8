//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/lockstep/follow"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxChanges is the most differences that a desync lists.
const maxChanges = 100

// change is the Change of ../index.d.ts.
type change struct {
	Path string `json:"path"`
	Host string `json:"host"`
	Own  string `json:"own"`
}

// Restart implements [follow.Evidence]. The client's own replay is all the evidence of its side.
func (*match) Restart() (io.Writer, error) { return nil, nil }

// Collect implements [follow.Evidence].
func (m *match) Collect(*follow.Desync) (io.Writer, error) {
	m.isFollowing = false
	return &m.history, nil
}

// reportDesync tells the page of a desync, with the host's replay and the fields that differ.
func (m *match) reportDesync(_ context.Context, d *follow.Desync) (resync bool) {
	var hostReplay []byte
	var changes []change
	err := d.Unfetched
	if err == nil {
		hostReplay, err = sealed(m.history.Bytes())
	}
	if err == nil {
		changes, err = m.changesFrom(hostReplay, d.Tick)
	}
	m.history, m.reported = bytes.Buffer{}, d
	report := map[string]any{
		"tick": d.Tick, "hash": strconv.FormatUint(d.Hash, 10), "hostHash": strconv.FormatUint(d.HostHash, 10),
		"changes": toObject(append([]change{}, changes...)),
	}
	if hostReplay != nil {
		report["hostRecording"] = toBytes(hostReplay)
	}
	if err != nil {
		report["unexplained"] = toError(err)
	}
	m.wait(m.page.Call("desync", report))
	return m.options.Resync
}

// changesFrom compares the world with the state that the host's replay has for a tick.
func (m *match) changesFrom(hostReplay []byte, tick uint32) (changes []change, err error) {
	theirs, err := stateAt(hostReplay, tick)
	if err != nil {
		return nil, err
	}
	for c := range state.Diff(theirs, m.world.State()) {
		if len(changes) == maxChanges {
			break
		}
		changes = append(changes, change{c.Path.String(), valueText(theirs.Schema, c.Path, c.A),
			valueText(theirs.Schema, c.Path, c.B)})
	}
	return changes, nil
}

// stateAt returns a replay's state of a tick. The host stores the states around a desync, unless it has
// learnt of that too late; then the replay is run.
func stateAt(file []byte, tick uint32) (state.Snapshot, error) {
	p, err := newPlayer(file, false)
	if err != nil {
		return state.Snapshot{}, err
	}
	stretch, err := p.reader.At(tick)
	if err != nil {
		return state.Snapshot{}, err
	}
	if stored, err := stretch.State(tick); err == nil {
		return stored, nil
	}
	err = p.seek(tick)
	return p.engine.State(), err
}

// valueText gives one side's value in a [state.Change].
func valueText(schema state.Schema, path state.Path, raw int64) string {
	switch {
	case path.Field != "":
		table := &schema[schema.Index(path.Table)]
		return table.Fields[table.Index(path.Field)].Text(raw)
	case raw == 0:
		return "absent"
	}
	return "present"
}
