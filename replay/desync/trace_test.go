package desync_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/sim"
)

func TestTraceTellsPhasesOrdersAndEvents(t *testing.T) {
	file := record(t, battle())
	tick, hit := firstEvent(t, battle(), sim.Hit)
	field := fmt.Sprintf("unit[%d].health", hit.Unit)
	h := must(desync.Trace(t.Context(), file, field, 0, tick, stock))
	last := h.Moments[len(h.Moments)-1]
	if last.Tick != tick || last.Phase != "projectiles" || last.Changes[0].From.Raw != 625 ||
		last.Changes[0].To.Raw != valueAt(t, file, tick, field) {
		t.Error(textOf(h))
	}
	contains(t, textOf(h), "order: patrol", "event: "+hit.String())
	contains(t,
		textOf(must(desync.Trace(t.Context(), file, fmt.Sprintf("projectile[%d]", hit.Projectile),
			0, math.MaxUint32, stock))), "the row is new", "the row is gone")
	contains(t, textOf(must(desync.Trace(t.Context(), file, "thread[1:1].pc", 0, 200, stock))),
		"(SmokeUnit: sleep 300 at unit.h:47)")
	contains(t, textOf(must(desync.Trace(t.Context(), file, "piece[1:1]", 0, 200, stock))), "(turret of Jackal)")
}

func TestTraceFollowsTheRecordingOrSaysThatItCannot(t *testing.T) {
	h := must(desync.Trace(t.Context(), record(t, battle(), "20:unit[1].kills=3"), "unit[1].kills", 10, 30, stock))
	contains(t, textOf(h), "20  (recorded)  kills 0 -> 3", "does not reproduce tick 20")
	equal(t, "end", h.To, 30)

	h = must(desync.Trace(t.Context(), record(t, battle(), "0:unit[1].kills=3"), "unit[1].kills", 0, 5, stock))
	contains(t, textOf(h), "does not reproduce tick 0")

	var pokes []string
	for id := range 13 {
		pokes = append(pokes, fmt.Sprintf("20:unit[%d].kills=3", id+1))
	}
	file := record(t, scene("battle", 16, 300), pokes...)
	contains(t, textOf(must(desync.Trace(t.Context(), file, "unit[1].kills", 10, 30, stock))),
		"The history stops at tick 19")
	_, err := desync.Trace(t.Context(), file, "unit[1].kills", 200, 210, stock)
	contains(t, fmt.Sprint(err), "the nearest stored state is that of tick 256")

	toyFile := save(t, toyMatch(300))
	_, err = desync.Trace(t.Context(), toyFile, "walker[999]", 0, 300, stock)
	contains(t, fmt.Sprint(err), "row walker[999] is in no stored state of those ticks, and may be in the others")
	h, err = desync.Trace(t.Context(), toyFile, "world[0].tick", 0, 300, stock)
	equal(t, "result", h.Result, desync.Partial)
	contains(t, fmt.Sprint(err), "298 ticks could not be read")
	contains(t, textOf(h), "tick 0 -> 256", "only its stored states were read")
}
