package lockstep

// This file fills in kbot's keys of a snapshot, wherever this simulation has the same notion. It uses
// kbot's units: per cent for health, seconds for speeds, and headings from +Z.

import (
	"iter"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxListed bounds a factory's queue, which kbot lists unit by unit.
const maxListed = 1000

// describer translates a state into kbot's keys.
type describer struct {
	s    state.Snapshot
	game *defs.Game
	tick int64
}

// describe returns a snapshot with only kbot's keys. Without scripts, that is a backstop.
func describe(w *sim.World, withScripts bool) *wire.Snapshot {
	d := describer{w.State(), w.Game(), int64(w.Tick())}
	out := &wire.Snapshot{Tick: w.Tick(), Hash: d.s.Hash(), Units: []wire.Unit{}}
	for r := range d.rows("unit") {
		u := d.unit(r)
		if withScripts {
			u.Cob = d.script(u.ID, d.game.Units[r.get("type")].Script)
		}
		out.Units = append(out.Units, u)
	}
	for r := range d.rows("projectile") {
		out.Projectiles = append(out.Projectiles, d.projectile(r))
	}
	for r := range d.rows("world") {
		if withScripts {
			out.RuntimeRng = r.ref("scriptRngState")
		}
	}
	return out
}

// row is one row of a table, whose fields are read by name.
type row struct {
	table *state.Table
	data  []byte
}

// rows yields the rows of a table.
func (d describer) rows(table string) iter.Seq[row] { return d.rowsBetween(table, 0, math.MaxUint64) }

// children yields the rows of a child table that belong to a unit.
func (d describer) children(table string, unit uint32) iter.Seq[row] {
	return d.rowsBetween(table, state.ChildID(unit, 0), state.ChildID(unit, math.MaxUint16))
}

func (d describer) rowsBetween(table string, first, last state.ID) iter.Seq[row] {
	return func(yield func(row) bool) {
		t := d.s.Schema.Index(table)
		for i, _ := d.s.Find(t, first); i < d.s.Len(t); i++ {
			if r := (row{&d.s.Schema[t], d.s.Row(t, i)}); r.table.ID(r.data) > last || !yield(r) {
				return
			}
		}
	}
}

func (r row) field(name string) *state.Field { return &r.table.Fields[r.table.Index(name)] }
func (r row) get(name string) int64          { return r.field(name).Get(r.data) }
func (r row) wide(name string) fixed.Wide    { return fixed.Wide(r.get(name)) }
func (r row) ref(name string) uint32         { return uint32(r.get(name)) }
func (r row) text(name string) string        { return r.field(name).Text(r.get(name)) }
func (r row) id() uint32                     { return r.table.ID(r.data).Root() }

func (r row) slot() int {
	slot, _ := r.table.ID(r.data).Slot()
	return int(slot)
}

func milliseconds(ticks int64) int64 { return ticks * 1000 / sim.TicksPerSecond }

func percent(part, whole int64) fixed.Wide { return fixed.Wide(part * 100 * fixed.One / whole) }

// kbotHeading returns a row's heading as kbot counts it, from +Z.
func kbotHeading(r row) int64 { return int64(int16(fixed.Angle(r.get("heading")) + fixed.Half)) }

func (d describer) unit(r row) wire.Unit {
	t := d.game.Units[r.get("type")]
	u := wire.Unit{
		ID: r.id(), Name: t.Name, Side: int(r.get("side")), X: r.wide("x"), Y: r.wide("y"), Z: r.wide("z"),
		Heading: fixed.Wide(kbotHeading(r) * fixed.One), Speed: r.wide("speed") * sim.TicksPerSecond,
		TX: r.wide("goalX"), TZ: r.wide("goalZ"), Health: percent(r.get("health"), int64(t.Health)),
		Dead:         r.text("fate") != "alive",
		BuildPercent: percent(int64(t.BuildTime)-r.get("workLeft"), int64(t.BuildTime)), BuildTargetID: r.ref("job"),
		MoveMode: uint8(r.get("moveMode")), FireMode: uint8(r.get("fireMode")), CarriedBy: r.ref("carrier"),
	}
	switch r.text("travel") {
	case "planning", "moving", "dodging":
		u.HasMove = true
	}
	if fuse := r.get("fuse"); fuse > 0 {
		u.SelfDAtMs = milliseconds(d.tick + fuse)
	}
	for w := range d.children("weapon", u.ID) {
		if lock := w.text("lock"); w.slot() < len(u.Weapons) && lock == "unit" {
			u.Weapons[w.slot()] = wire.Weapon{HasTarget: true, TargetUnit: w.ref("target")}
		} else if w.slot() < len(u.Weapons) && lock == "ground" {
			u.Weapons[w.slot()] = wire.Weapon{HasTarget: true, PX: w.wide("groundX"), PZ: w.wide("groundZ")}
		}
	}
	for c := range d.children("command", u.ID) {
		d.command(&u, c)
	}
	for b := range d.children("production", u.ID) {
		for range min(b.get("count"), int64(maxListed-len(u.ProdQueue))) {
			u.ProdQueue = append(u.ProdQueue, d.game.Units[b.get("type")].Name)
		}
	}
	for p := range d.children("cargo", u.ID) {
		u.Carrying = append(u.Carrying, p.ref("unit"))
	}
	return u
}

// command puts the current command in the unit's own keys, and the rest in its queue.
func (d describer) command(u *wire.Unit, c row) {
	task := c.text("task")
	q := wire.Queued{Kind: uint8(sim.OrderOfTask(task)), TX: c.wide("atX"), TZ: c.wide("atZ")}
	if task != "salvage" && task != "resurrect" {
		q.TargetUnit = c.ref("target")
	}
	if task == "build" {
		q.Name = d.game.Units[c.get("detail")].Name
	}
	if c.slot() > 0 {
		u.Queue = append(u.Queue, q)
		return
	}
	switch task {
	case "attack", "kamikaze":
		u.HasAttack = true
		u.AttackTarget = q.TargetUnit
		u.AutoEngaged = c.get("auto") != 0
	case "patrol":
		u.CurIsPatrol = true
	case "build":
		u.BuildName = q.Name
		u.BuildSiteX = q.TX
		u.BuildSiteZ = q.TZ
	case "load":
		u.LoadTarget = q.TargetUnit
	case "unload":
		u.HasUnload = true
		u.UnloadX = q.TX
		u.UnloadZ = q.TZ
	}
}

func (d describer) projectile(r row) wire.Projectile {
	const second = sim.TicksPerSecond
	w := d.game.Weapons[r.get("weapon")]
	p := wire.Projectile{
		ID: r.id(), OwnerID: r.ref("shooter"), Weapon: w.Name,
		X: r.wide("x"), Y: r.wide("y"), Z: r.wide("z"), TX: r.wide("aimX"), TY: r.wide("aimY"), TZ: r.wide("aimZ"),
		VX: r.wide("velX") * second, VY: r.wide("velY") * second, VZ: r.wide("velZ") * second,
		Speed: r.wide("speed") * second, VMax: fixed.Wide(w.Velocity) * second,
		Accel:   fixed.Wide(w.Acceleration) * second * second,
		TurnAng: w.TurnRate * second, AoE: fixed.Wide(w.AreaOfEffect), Damage: w.Damage,
		Heading: int32(kbotHeading(r)), Pitch: int32(int16(r.get("pitch"))),
	}
	if !w.Interceptor {
		p.TargetID = r.ref("target")
	}
	return p
}
