package cob_test

import (
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
)

// TestMotion gives the sum of a piece's x offset and x angle after each tick.
func TestMotion(t *testing.T) {
	for _, c := range []struct {
		body   string
		want   []int32
		moving bool
	}{
		{"move p to x-axis 25 speed 329;", []int32{10, 20, 25, 25}, false},
		{"move p to x-axis -20 speed 300;", []int32{-10, -20}, false},
		{"move p to x-axis 2147483640 now; move p to x-axis 2147483647 speed 300;", []int32{2147483647}, false},
		{"move p to x-axis 99 speed 300; sleep 0; move p to x-axis 0 speed 120;", []int32{10, 6, 2, 0}, false},
		{"move p to x-axis 99 speed 300; sleep 0; move p to x-axis 0 speed 0;", []int32{10, 10}, false},
		{"turn p to x-axis -25 speed 300;", []int32{65526, 65516, 65511}, false},
		{"turn p to x-axis -5 now; turn p to x-axis 10 speed 300;", []int32{5, 10}, false},
		{"turn p to x-axis 10 speed -300;", []int32{65526, 65516}, true},
		{"turn p to x-axis 32768 speed 300;", []int32{10}, true},
		{"turn p to x-axis 32768 now; turn p to x-axis 0 speed 300;", []int32{32758}, true},
		{"turn p to x-axis 99 speed 300; sleep 0; turn p to x-axis 3 now;", []int32{10, 3, 3}, false},
		{"spin p around x-axis speed -300;", []int32{65526, 65516}, true},
		{"spin p around x-axis speed 300 accelerate 120;", []int32{4, 12, 22, 32}, true},
		{"spin p around x-axis speed 300; stop-spin p around x-axis decelerate 120;", []int32{6, 8, 8}, false},
		{"spin p around x-axis speed -300; stop-spin p around x-axis decelerate 30;", []int32{0}, false},
		{"spin p around x-axis speed 300 accelerate 120; turn p to x-axis 3 speed 60;", []int32{2, 3, 3}, false},
		{"spin p around x-axis speed 30; move p to x-axis 200 speed 3000; turn p to z-axis 9 speed 30;",
			[]int32{101, 202, 203}, true},
	} {
		u := newUnit(t, compile(t, "piece other, p; Main() {"+c.body+"}"), cob.Original)
		u.start("Main", 0)
		var got []int32
		for range c.want {
			u.tick(1)
			got = append(got, int32(u.m.Pieces[1].Move[0])+int32(u.m.Pieces[1].Turn[0]))
		}
		if moving := len(u.m.Motions) > 0; !slices.Equal(got, c.want) || moving != c.moving {
			t.Errorf("%s\ngot %v and moving %v, want %v and %v", c.body, got, moving, c.want, c.moving)
		}
	}
}

func TestPieceFlags(t *testing.T) {
	f := compile(t, `piece a, b, c; Main() {
		hide a; dont-cache a; dont-shade a;
		hide b; dont-cache b; dont-shade b; show b; cache b; shade b; explode b type 32; emit-sfx 1 from b;
		explode c type 4; }`)
	for profile, draws := range []uint32{6, 0} {
		u := newUnit(t, f, cob.Profile(profile))
		u.start("Main", 0)
		u.tick(1)
		want := []cob.Piece{
			{Owner: 17, Slot: 0, Hidden: true, Uncached: true, Unshaded: true},
			{Owner: 17, Slot: 1},
			{Owner: 17, Slot: 2, Exploded: true, Hidden: u.p.Profile() == cob.Original},
		}
		if !slices.Equal(u.m.Pieces, want) || u.rng.Draws != draws {
			t.Errorf("profile %d: got %+v in %d draws, want %+v in %d", profile, u.m.Pieces, u.rng.Draws, want, draws)
		}
	}
}
