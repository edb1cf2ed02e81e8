//go:build js && wasm

package main

import (
	"syscall/js"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/internal/arrays"
	"github.com/kbot-replay/kbot-replay/replay/js/internal/orders"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// exportWorld lets JavaScript ask a world's read-only questions.
func exportWorld(w *sim.World) {
	var view sim.View
	var encoded []byte
	passed := toBytes(nil) // is reused, as a new array for each view would cost as much as the view
	export("game", func([]js.Value) (any, error) { return toBytes(arrays.AppendGame(nil, w)), nil })
	export("view", func(args []js.Value) (any, error) {
		side, err := wholeNumber("side", args[0], sim.Everything, int64(w.Sides()-1))
		if err != nil {
			return nil, err
		}
		w.View(&view, int(side))
		encoded = arrays.AppendView(encoded[:0], &view)
		if passed.Length() < len(encoded) {
			passed = js.Global().Get("Uint8Array").New(cap(encoded))
		}
		js.CopyBytesToJS(passed, encoded)
		return passed.Call("subarray", 0, len(encoded)), nil
	})
	export("groundHeight", func(args []js.Value) (any, error) {
		at, _ := nearestPlace(w.Map(), args[0].Float(), args[1].Float())
		return float64(w.GroundHeight(at)) / fixed.One, nil
	})
	export("canBuild", func(args []js.Value) (any, error) {
		t, err := orders.UnitType(w.Game(), args[0].String())
		if err != nil {
			return nil, err
		}
		at, isOnMap := nearestPlace(w.Map(), args[1].Float(), args[2].Float())
		return isOnMap && w.CanBuild(t, at), nil
	})
}

// nearestPlace returns the place on a map that is nearest to a point in world units.
func nearestPlace(m *defs.Map, x, z float64) (at fixed.Vec2, isOnMap bool) {
	nearX := min(max(x, 0), float64(m.Width*defs.CellSize))
	nearZ := min(max(z, 0), float64(m.Height*defs.CellSize))
	at = fixed.Vec2{X: fixed.Num(nearX * fixed.One), Z: fixed.Num(nearZ * fixed.One)}
	return at, nearX == x && nearZ == z
}
