package lockstep

import (
	"bytes"
	"net/netip"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// FuzzMatch gives a match any lines from a player, with a tick after each. Nothing
// may fail the match, and all that it says must decode.
func FuzzMatch(f *testing.F) {
	f.Add([]byte(stop1 + `
{"type":"order","order":{"Kind":5,"Name":"jackal","Side":1,"SpawnAt":{"X":9999999,"Z":9999999}},"seq":3}
{"type":"ack","ack":{"confirmedTick":1,"hash":"1"}}
{"type":"control","control":{"action":"rate","rate":2}}
{"type":"history","history":{"offset":9}}
{"type":"resync"}
{"type":"diagnose"}`))
	f.Add([]byte(`{"type":"claim","claim":{"topic":"unit:x/0.5,heading/5,health/3@10ms","binary":true}}
{"type":"claim","claim":{"topic":"projectile"}}
{"type":"claim","claim":{"topic":"lane"}}
{"type":"feed","feed":{"topic":"focus","value":{"unit":1,"radius":99999999,"intervalMs":1}}}
{"type":"release","claim":{"topic":"lane"}}`))
	const small = "{ticks: 12, map: {size: [32, 32]}, units: [{type: jackal, at: [100, 100]}, {type: jackal, " +
		"side: 1, at: [200, 200]}]}"
	h := must(NewHost(must(scenario.Parse("small", []byte(small), scenario.Options{})),
		HostOptions{Sandbox: true, Dir: f.TempDir()}))
	f.Fuzz(func(t *testing.T, lines []byte) {
		h.options.Dir = t.TempDir()
		m, out := newMatch(h, "fuzz", h.offers[0], netip.Prefix{}), newOutbox(defaultLimits.backlog)
		must(0, m.open())
		p, _ := m.admit(out, &wire.Join{Frames: true})
		for line := range bytes.Lines(lines) {
			message, err := wire.DecodeClient(line)
			if err == nil && !m.done {
				m.handle(p, &message)
			}
			if !m.runner.over() {
				m.runner.tick()
			}
		}
		m.close()
		for it, open := out.next(); open; it, open = out.next() {
			if _, err := wire.DecodeServer(it.data); it.data != nil && err != nil {
				t.Error(err)
			}
		}
		if m.failed {
			t.Error(h.failure)
		}
	})
}
