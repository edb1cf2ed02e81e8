package sim

import (
	"cmp"
	"io/fs"
	"sync"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

var (
	sharedGame       = sync.OnceValues(gamedata.Builtin)
	sharedSpringGame = sync.OnceValues(gamedata.BuiltinSpring)
)

// failer is what *testing.T and *rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// plan is how a test's world differs from the usual: the built-in game, a flat dry
// map of 128 by 128 cells, and sides 0 and 1 at war, with side 2 allied to 0.
type plan struct {
	layer   fs.FS // game data in place of the built-in game
	spring  bool  // the built-in game is in the Spring dialect
	game    func(*defs.Game)
	terrain func(*defs.Map)
	cells   int32
	setup   Setup
}

// arena is a world under test. It keeps every event, and checks now and then
// that the caches are right and the state is one that Restore would take.
type arena struct {
	*World
	t   failer
	log []Event
}

const rich = 100_000

func richSide(team uint8) Side { return Side{Team: team, Metal: rich, Energy: rich} }

func newArena(t failer, p plan) *arena {
	t.Helper()
	game, err := sharedGame()
	if p.spring {
		game, err = sharedSpringGame()
	}
	if p.game != nil {
		game, err = gamedata.Builtin()
		p.game(game)
	}
	if p.layer != nil {
		game, err = gamedata.Load(p.layer)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	terrain := gamedata.FlatMap(cmp.Or(p.cells, 128), cmp.Or(p.cells, 128))
	if p.terrain != nil {
		p.terrain(terrain)
	}
	if p.setup.Sides == nil {
		p.setup.Sides = []Side{richSide(0), richSide(1), richSide(0)}
	}
	w, err := New(game, terrain, p.setup)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return &arena{World: w, t: t}
}

func xz(x, z int32) fixed.Vec2 { return fixed.Vec2{X: fixed.FromInt(x), Z: fixed.FromInt(z)} }

// raise sets the height of a block of corners.
func raise(m *defs.Map, x, z, w, h int32, height uint8) {
	for c := range (nav.Rect{Cell: nav.Cell{X: x, Z: z}, W: w, H: h}).Cells {
		m.Heights[c.Z*m.Width+c.X] = height
	}
}

// coast makes everything east of x = 1024 a sea 28 deep, with a beach that any unit can climb.
func coast(m *defs.Map) {
	m.SeaLevel, m.Tidal = 28, 20*fixed.One
	for step := range int32(4) {
		raise(m, 64+step, 0, m.Width-64-step, m.Height, uint8(24-8*step))
	}
}

// put adds a finished unit that faces -Z.
func (a *arena) put(name string, side uint8, x, z int32) uint32 {
	return a.spawn(a.kindNamed(name), side, xz(x, z), 0).ID
}

// dummy adds a unit that does nothing unless it is told to.
func (a *arena) dummy(name string, side uint8, x, z int32) uint32 {
	id := a.put(name, side, x, z)
	a.get(id).FireMode, a.get(id).MoveMode = order.HoldFire, order.HoldPosition
	return id
}

func (a *arena) plant(name string, x, z int32) uint32 {
	return a.placeFeature(a.game.Feature(name), cellOf(xz(x, z)), nil).ID
}

// get returns a living unit, which is good until the next tick.
func (a *arena) get(id uint32) actor {
	a.t.Helper()
	u, ok := a.find(id)
	if !ok {
		a.t.Fatalf("tick %d: unit[%d] is gone", a.Tick(), id)
	}
	return u
}

func (a *arena) gun(id uint32, slot int) *weapon { return &a.weapons.Of(a.get(id).i)[slot] }

// step runs one tick with orders that must all apply.
func (a *arena) step(orders ...order.Order) {
	a.t.Helper()
	a.Step(orders)
	a.log = append(a.log, a.Events()...)
	for _, e := range a.Events() {
		if e.Kind == Rejected || e.Kind == ScriptFault {
			a.t.Fatalf("tick %d: %v", a.Tick(), e)
		}
	}
	if a.Tick()%16 == 1 {
		a.checkSound()
	}
}

func (a *arena) checkSound() {
	a.t.Helper()
	if err := cmp.Or(a.CheckCaches(), a.State().Validate(), a.validate(&a.tables)); err != nil {
		a.t.Fatalf("tick %d: %v", a.Tick(), err)
	}
}

func (a *arena) run(ticks int) {
	a.t.Helper()
	for range ticks {
		a.step()
	}
}

// await runs until something holds, and returns how many ticks that took.
func (a *arena) await(what string, limit int, holds func() bool) (ticks int) {
	a.t.Helper()
	for ; !holds(); ticks++ {
		if ticks == limit {
			a.t.Fatalf("waited %d ticks for %s; the last events were %v", limit, what, a.log[max(len(a.log)-4, 0):])
		}
		a.step()
	}
	return ticks
}

func (a *arena) gone(id uint32) func() bool {
	return func() bool { return a.index.find(a.units, id) < 0 }
}

func (a *arena) idle(id uint32) func() bool {
	return func() bool { return a.commands.Len(a.get(id).i) == 0 && a.get(id).Speed == 0 }
}

func (a *arena) hurt(id uint32) func() bool {
	return func() bool { u, ok := a.find(id); return !ok || u.Health < u.kind.Health }
}

func (a *arena) saw(kind EventKind) func() bool { return func() bool { return a.count(kind) > 0 } }

func (a *arena) count(kind EventKind) (n int) {
	for _, e := range a.log {
		n += int(flag(e.Kind == kind))
	}
	return n
}

// last returns the latest event of a kind.
func (a *arena) last(kind EventKind) (found Event) {
	for _, e := range a.log {
		if e.Kind == kind {
			found = e
		}
	}
	return found
}

func (a *arena) wantNear(id uint32, x, z, within int32) {
	a.t.Helper()
	if u := a.get(id); !u.near(xz(x, z), fixed.FromInt(within)) {
		a.t.Fatalf("tick %d: unit[%d] is at %v, want within %d of %d, %d", a.Tick(), id, u.at(), within, x, z)
	}
}

func want[T comparable](t failer, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}

// to is an order with a place, and on one with a target.
func to(kind order.Kind, id uint32, x, z int32) order.Order {
	o := on(kind, id, 0)
	o.Target = xz(x, z)
	return o
}

func on(kind order.Kind, id, target uint32) order.Order {
	if kind.OneUnit() {
		return order.Order{Kind: kind, UnitID: id, TargetUnit: target}
	}
	return order.Order{Kind: kind, UnitIDs: []uint32{id}, TargetUnit: target}
}

func build(id uint32, name string, x, z int32) order.Order {
	return order.Order{Kind: order.Build, UnitID: id, Name: name, Target: xz(x, z)}
}

func queued(o order.Order) order.Order {
	o.Queued = true
	return o
}
