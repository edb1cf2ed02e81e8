package cob

import (
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// These fields are exported as uint8, so their names stand in tags.
func TestTheTagsNameEveryValue(t *testing.T) {
	names := func(table state.Table, field string) []string {
		return table.Fields[table.Index(field)].Names
	}
	states := [threadStates]string{
		ready: "ready", sleeping: "sleeping", turning: "turning", moving: "moving", calling: "calling",
	}
	if got := names(state.Describe[Thread]("thread"), "state"); !slices.Equal(got, states[:]) {
		t.Errorf("the tag of Thread.State has %q; want %q", got, states)
	}
	kinds := [motionKinds]string{slide: "move", turn: "turn", spin: "spin"}
	if got := names(state.Describe[Motion]("motion"), "kind"); !slices.Equal(got, kinds[:]) {
		t.Errorf("the tag of Motion.Kind has %q; want %q", got, kinds)
	}
}
