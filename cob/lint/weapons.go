package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// In Spring, emit-sfx with one of these plus a slot fires or detonates that slot's weapon.
const (
	emitFires     = 2048
	emitDetonates = 4096
)

func (c *checker) checkWeapons() {
	emitted := map[int]bool{}
	for _, in := range c.live {
		if in.op == op.EmitSfx && c.game.Profile == cob.Spring {
			emitted[int(in.top.n)] = true
		}
	}
	for slot := range maxSlots {
		script, defined := c.scriptFor(callin.Aim, slot)
		switch {
		case emitted[emitFires+slot], emitted[emitDetonates+slot]: // the script fires it, and the engine need not
		case defined:
			c.checkAimResult(script)
		default:
			c.checkMissingAim(slot)
		}
	}
}

func (c *checker) scriptFor(callIn callin.Weapon, slot int) (script int, defined bool) {
	script, defined = c.scriptOf[duty{weapon: callIn, slot: slot}]
	return script, defined
}

// isEmpty reports whether the file has units, and none of them has a weapon in a slot.
func (c *checker) isEmpty(slot int) bool {
	armed := func(u Unit) bool { return slot < len(u.Weapons) && u.Weapons[slot].Name != "" }
	return len(c.game.Units) > 0 && !slices.ContainsFunc(c.game.Units, armed)
}

// aimedWeapon describes the weapon that a unit has to aim in a slot, or gives "" if there is none.
func (c *checker) aimedWeapon(slot int) string {
	for _, u := range c.game.Units {
		if slot < len(u.Weapons) && u.Weapons[slot].Aimed {
			return fmt.Sprintf("weapon %d of %q (%q)", slot+1, u.Name, u.Weapons[slot].Name)
		}
	}
	return ""
}

// unaimed ends the sentence about a misspelt call-in, if that leaves a weapon without an aim script.
func (c *checker) unaimed(d duty) string {
	if weapon := c.aimedWeapon(d.slot); d.weapon == callin.Aim && weapon != "" {
		return ", and " + weapon + " has no aim script"
	}
	return ""
}

// checkMissingAim reports a weapon without an aim script, where one seems meant.
func (c *checker) checkMissingAim(slot int) {
	weapon := c.aimedWeapon(slot)
	if weapon == "" {
		return
	}
	problem := weapon + " has no aim script, so it fires unaimed here, and never in the real engines"
	names := callin.Aim.Names(slot)
	wanted := names[0]
	if slices.ContainsFunc(c.file.Scripts, func(s cob.Script) bool { return strings.HasSuffix(s.Name, "Primary") }) {
		wanted = names[len(names)-1] // in the file's own style
	}
	if stray := c.strayAim(); stray != none {
		c.reportScript(NoAimScript, stray, "%s; %q aims no weapon, so did you mean %q?",
			problem, c.file.Scripts[stray].Name, wanted)
		return
	}
	script := c.preparesShot(slot)
	if script != none || c.aimsOthers() {
		c.reportScript(NoAimScript, script, "%s; add %s(heading, pitch), which returns 1 once it has aimed",
			problem, wanted)
	}
}

// aimsOthers reports whether a weapon that has no call-ins at all has likely been forgotten. In the original game it
// has not: mods give a unit a weapon that cannot fire, so that the unit keeps its distance.
func (c *checker) aimsOthers() bool {
	isAim := func(r role) bool { return r.weapon == callin.Aim }
	return c.game.Profile == cob.Spring && slices.ContainsFunc(c.roles, isAim)
}

// strayAim returns a script that aims and that no weapon starts, or none.
func (c *checker) strayAim() int {
	for script, r := range c.roles {
		body := c.body(script)
		if len(body) == 0 || !strings.HasPrefix(strings.ToLower(c.file.Scripts[script].Name), "aim") {
			continue
		}
		if r.weapon == callin.Aim && c.isEmpty(r.slot) || !body[0].live && slices.ContainsFunc(body, aims) {
			return script
		}
	}
	return none
}

// aims reports whether an instruction turns a piece to an angle that is not a constant.
func aims(in instruction) bool { return (in.op == op.Turn || in.op == op.TurnNow) && !in.top.known }

// preparesShot returns a call-in which shows that a slot's weapon is meant to fire, or none. A fire script that does
// nothing shows the opposite.
func (c *checker) preparesShot(slot int) int {
	if script, defined := c.scriptFor(callin.AimFrom, slot); defined {
		return script
	}
	if script, defined := c.scriptFor(callin.Fire, slot); defined && !c.acts(script) {
		return none
	}
	for _, callIn := range callin.OfWeapons() {
		if script, defined := c.scriptFor(callIn, slot); defined {
			return script
		}
	}
	return none
}

// checkAimResult reports an aim script that aims, but whose every way out gives 0.
func (c *checker) checkAimResult(script int) {
	body, slot := c.body(script), c.roles[script].slot
	if !slices.ContainsFunc(body, aims) || len(c.game.Units) > 0 && c.aimedWeapon(slot) == "" {
		return
	}
	var last *instruction
	for i := range body {
		in := &body[i]
		switch {
		case !in.live:
		case c.leaves(c.entries[script] + i), in.op == op.Return && !returnsZero(body, i):
			return
		case in.op == op.Return:
			last = in
		}
	}
	if last != nil {
		c.report(AimNeverReady, last,
			`%q aims but can only return 0, so its weapon never fires; end it with "return 1;"`,
			c.file.Scripts[script].Name)
	}
}

// returnsZero reports whether a return gives 0, as a bare one does.
func returnsZero(body []instruction, i int) bool {
	return body[i].top.known && body[i].top.n == 0 || i > 0 && body[i-1].op == op.AllocLocal
}
