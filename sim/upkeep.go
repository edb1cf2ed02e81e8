package sim

const (
	leastHealTime = 4  // a unit type with a lower HealTime does not heal
	healPeriod    = 8  // ticks for each hit point
	fuseSpread    = 15 // ticks, of which a random number is added to a countdown
)

// keepUp runs each unit's timers, and what happens to it with no order.
func (w *World) keepUp() {
	w.markDue(w.agenda.upkeep, 0)
	for i := range w.agenda.upkeep.marked {
		u := w.actor(i)
		if !w.timed(u) {
			w.agenda.upkeep.unmark(i)
		}
		if u.Fate != alive {
			continue
		}
		if u.Stun|u.Fuse|u.Exposed != 0 {
			w.countDown(u)
		}
		if w.numbed(u) {
			w.recoverFeeling(u)
		}
		if u.WorkLeft > 0 {
			w.decay(u)
		} else if u.mends() && w.due(u.ID, healPeriod) {
			w.repair(u, u)
		}
		if w.due(u.ID, TicksPerSecond) {
			w.keepUpEachSecond(u)
		}
	}
}

// timed reports whether a unit may need upkeep more than once a second.
func (w *World) timed(u actor) bool {
	return u.Stun|u.Fuse|u.Exposed != 0 || u.WorkLeft > 0 || u.mends() || w.numbed(u)
}

// mends reports whether a unit is hurt, and of a kind that repairs itself.
func (u actor) mends() bool {
	return u.kind.HealTime >= leastHealTime && u.Health < u.kind.Health && u.Fate == alive
}

func (w *World) countDown(u actor) {
	if u.Stun > 0 {
		u.Stun--
		if u.Stun == 0 {
			u.Stun, u.StunBank = u.StunBank, 0
		}
	}
	if u.Fuse > 0 {
		u.Fuse--
		if u.Fuse == 0 {
			w.detonate(u)
		}
	}
	if u.Exposed > 0 {
		u.Exposed--
	}
}

func (w *World) keepUpEachSecond(u actor) {
	if w.rules.RecoilDamage {
		w.healItself(u)
	} else if u.WorkLeft == 0 && u.kind.AutoHeal > 0 && u.Health < u.kind.Health {
		u.Health = min(u.Health+int32(u.kind.AutoHeal.Floor()), u.kind.Health)
	}
	u.Sampled = uint8(u.healthOf(percent))
	if w.terrain.WaterDamage > 0 && u.grounded() && !u.kind.CanHover &&
		u.Pos.Y <= w.terrain.sea && w.terrain.ground(u.at()) < w.terrain.sea {
		w.wound(u, w.terrain.WaterDamage, blow{})
	}
	if u.BuggerOff {
		w.shoo(u.Side, u.footprint())
	}
	if u.CloakOn {
		if _, ok := w.nearest(u.at(), u.kind.MinCloakDistance, w.enemies[u.Side], func(e actor) bool {
			return w.sees(u.Side, e)
		}); ok {
			w.expose(u, exposedByEnemy)
		}
	}
}

// expose drops a unit's cloak and keeps it off for a number of ticks.
func (w *World) expose(u actor, ticks uint16) {
	if u.kind.CanCloak {
		u.Cloaked, u.Exposed = false, max(u.Exposed, ticks)
		w.agenda.upkeep.mark(u.i)
	}
}

// toggleFuse starts a unit's countdown to self-destruction, or cancels it.
func (w *World) toggleFuse(u actor) {
	if u.Fuse > 0 {
		u.Fuse = 0
		return
	}
	delay := w.global.CombatRng.Draw(fuseSpread)
	u.Fuse = uint16(max(TicksPerSecond*u.kind.SelfDestructCountdown+delay, 1))
	w.agenda.upkeep.mark(u.i)
}

// detonate has a unit destroy itself.
func (w *World) detonate(u actor) {
	w.doom(u, selfDestructed)
	u.Health = min(u.Health-overwhelming, 0)
}
