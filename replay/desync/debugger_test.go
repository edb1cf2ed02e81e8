package desync_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

func TestRequestsTakeAnEngineToTheRecordedState(t *testing.T) {
	const tick = 140
	r := open(t, record(t, battle()))
	var requests, replies bytes.Buffer
	check(engine.WriteRequests(t.Context(), &requests, r, tick))
	check(desync.ServeEngine(t.Context(), &requests, &replies, stock))
	var last struct {
		Hash uint64 `json:",string"`
	}
	for line := range bytes.Lines(replies.Bytes()) {
		check(json.Unmarshal(line, &last))
	}
	equal(t, "hash", last.Hash, must(r.Stretches()[0].Hash(tick)))
}
