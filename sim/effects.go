package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// EffectKind says what there is to see or hear.
type EffectKind uint8

// The kinds of effect, each with the fields of [Effect] that it sets besides At. A shot has one Muzzle, and ends
// with one Impact or one Fade.
const (
	Muzzle EffectKind = iota // Unit fires Shot, of Weapon, toward To
	Beam                     // Shot, of Unit's Weapon, is a beam that reaches To in this tick
	Impact                   // Shot, of Weapon, goes off and ends, on Unit if it strikes one
	Fade                     // Shot, of Weapon, ends without going off
	// Weapon goes off and ends no shot: as Unit dies, as a meteor, or as a beam or a piercing Shot meets something.
	Blast
	Death  // Unit is destroyed: Was
	Sfx    // Unit's script runs emit-sfx number Value, at Piece, which faces To
	Debris // Unit's script runs explode with the flags Value, on Piece, which faces To
	Sound  // Unit's script plays Sound; or Weapon does, after a Muzzle, an Impact or a Blast
)

// EffectKinds is how many kinds of effect there are.
const EffectKinds = Sound + 1

var effectNames = [EffectKinds]string{"muzzle", "beam", "impact", "fade", "blast", "death", "sfx", "debris", "sound"}

func (k EffectKind) String() string { return effectNames[k] }

// Effect is an event with a place, for a [View]. Effects are output: nothing in the simulation reads them.
type Effect struct {
	Kind   EffectKind
	At, To fixed.Vec3 // To is At for a kind that does not set it
	Unit   uint32     // one of the view's, or one whose Death is in the view; else 0
	Shot   uint32
	Weapon *defs.Weapon
	Piece  int // an index into the pieces of the unit's model, or -1
	Value  int32
	Sound  string
	Was    *UnitView // as it was before its Killed script, without its orders
}

// maxScriptEffects bounds the effects that scripts give in one tick. Further ones are dropped.
const maxScriptEffects = 1 << 16

// effectLog is the effects of the present or the last tick.
type effectLog struct {
	kept bool

	list     []loggedEffect
	dead     []UnitView // one for each Death, in id order
	parts    unitParts  // of those
	scripted int        // how many scripts have given

	burst, beam int // the indexes of the latest Blast and Beam; never cleared, so see entry
}

type loggedEffect struct {
	Effect
	witnesses teamSet // those that saw Unit at the time
	ofUnit    bool    // it is hidden with its unit, even on ground that is in sight
}

// KeepEffects says whether the steps from now on keep their effects, for [World.View]. At first they do not.
func (w *World) KeepEffects(keep bool) {
	w.effects.kept, w.vm.Emitter = keep, nil
	if keep || w.rules.EffectsFire {
		w.vm.Emitter = &w.script
	}
}

func (l *effectLog) reset() {
	l.list, l.dead, l.scripted = l.list[:0], l.dead[:0], 0
	l.parts.reset()
}

// entry returns the effect at an index if that is a shot's and of a kind, or else nil.
func (l *effectLog) entry(i int, kind EffectKind, shot uint32) *loggedEffect {
	if i < len(l.list) && l.list[i].Kind == kind && l.list[i].Shot == shot {
		return &l.list[i]
	}
	return nil
}

// show logs an effect, which is a unit's if u has a row.
func (w *World) show(e Effect, u actor, ofUnit bool) {
	logged := loggedEffect{Effect: e, ofUnit: ofUnit}
	if u.unit != nil {
		logged.Unit, logged.witnesses = u.ID, w.witnesses(u)
	}
	w.effects.list = append(w.effects.list, logged)
}

// showShot logs an effect of a weapon, and then its sound unless that is "".
func (w *World) showShot(e Effect, u actor, sound string) {
	e.Piece = -1
	w.show(e, u, false)
	if sound != "" {
		w.show(Effect{Kind: Sound, At: e.At, To: e.At, Weapon: e.Weapon, Piece: -1, Sound: sound}, u, false)
	}
}

func (w *World) showMuzzle(p *projectile, def *defs.Weapon) {
	shooter, _ := w.find(p.Shooter)
	to := p.Pos.Add(velocity(p.Heading, p.Pitch, cellSize))
	w.showShot(Effect{Kind: Muzzle, At: p.Pos, To: to, Shot: p.ID, Weapon: def}, shooter, def.StartSound)
}

// showBeam logs a beam that is about to shine. Its far end is for endBeam to give.
func (w *World) showBeam(beam *projectile, def *defs.Weapon) {
	shooter, _ := w.find(beam.Shooter)
	w.effects.beam = len(w.effects.list)
	w.showShot(Effect{Kind: Beam, At: beam.Pos, Shot: beam.ID, Weapon: def}, shooter, "")
}

// endBeam gives the latest beam its far end, which is where it went off or else its tip.
func (l *effectLog) endBeam(tip fixed.Vec3) {
	beam := &l.list[l.beam]
	beam.To = tip
	if burst := l.entry(l.burst, Blast, beam.Shot); burst != nil && !beam.Weapon.NoExplode {
		beam.To = burst.At
	}
}

// showBlast logs a weapon's going off. If that ends a shot, showEnd makes an Impact of it.
func (w *World) showBlast(def *defs.Weapon, at fixed.Vec3, shot uint32, u actor) {
	w.effects.burst = len(w.effects.list)
	w.showShot(Effect{Kind: Blast, At: at, To: at, Shot: shot, Weapon: def}, u, def.HitSound)
}

// showEnd logs the end of a shot.
func (w *World) showEnd(p *projectile) {
	l, at := &w.effects, p.Pos
	if burst := l.entry(l.burst, Blast, p.ID); burst != nil {
		burst.Kind = Impact
		return
	}
	if beam := l.entry(l.beam, Beam, p.ID); beam != nil { // its row is at the muzzle
		at = beam.To
	}
	w.showShot(Effect{Kind: Fade, At: at, To: at, Shot: p.ID, Weapon: w.game.Weapons[p.Weapon]}, actor{}, "")
}

func (w *World) showDeath(u actor) {
	l := &w.effects
	l.dead = append(l.dead, UnitView{})
	w.viewUnit(&l.dead[len(l.dead)-1], u, &l.parts)
	w.show(Effect{Kind: Death, At: u.Pos, To: u.Pos, Piece: -1, Was: &l.dead[len(l.dead)-1]}, u, true)
}

// show logs an effect of the running script, at one of the script's pieces or at -1.
func (h *scriptHost) show(e Effect, piece int32) {
	w, u := h.w, h.u
	if !w.effects.kept || w.effects.scripted == maxScriptEffects {
		return
	}
	w.effects.scripted++
	e.At, e.Piece = w.pointOn(u, piece), u.kind.bone(piece)
	e.To = e.At
	if e.Piece >= 0 {
		e.To = w.posed(u, e.Piece, fixed.Vec3{Z: cellSize})
	}
	w.show(e, u, true)
}

// Explode takes an explode.
func (h *scriptHost) Explode(flags, piece int32) { h.show(Effect{Kind: Debris, Value: flags}, piece) }

// PlaySound takes a play-sound.
func (h *scriptHost) PlaySound(sound int32) {
	if name, ok := pick(h.u.kind.Script.Sounds(), int64(sound)); ok {
		h.show(Effect{Kind: Sound, Sound: *name}, -1)
	}
}
