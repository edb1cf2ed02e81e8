package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// This file has the ports that Recoil adds, and those of the original to which it gives another
// meaning, under the rule RecoilPorts. The rest are in ports.go.

const (
	portWantCloak        = 77
	portPow              = 80
	portPrint            = 81
	portLastAttacker     = 84
	portJammerRadius     = 88
	portSonarJamRadius   = 90
	portCurrentFuel      = 93
	portShieldPower      = 95
	portCrashing         = 97
	portChangeTarget     = 98
	portEffectDamage     = 99
	portPlaySound        = 101
	portAimAtUnit        = 106
	portAimAtGround      = 107
	portReversing        = 109
	portWeaponReloadTime = 126
	portWeaponSpeed      = 130
	portOnRoad           = 34
)

// getRecoil reads a port as Recoil does. Heights count from the water's surface.
func (h *scriptHost) getRecoil(port, a, b int32) int32 {
	switch u, t := h.u, h.w.terrain; port {
	case portHealth, portUnitXZ, portUnitY, portUnitHeight, portHeading, portUnitBuildPercentLeft, portKillUnit:
		return h.getOfUnitInRecoil(port, a)
	case portBuildPercentLeft:
		return h.getOfUnitInRecoil(portUnitBuildPercentLeft, int32(u.ID))
	case portPieceY:
		return int32(h.w.piecePosition(u, a).Y - t.sea)
	case portGroundHeight:
		return int32(t.surface(unpackXZ(a)) - t.sea)
	case portXZAtan:
		return (unpackXZ(a).Heading() + fixed.Half).Signed() + fullTurn/2 - (u.Heading + fixed.Half).Signed()
	case portTargetID, portWeaponReloadState, portWeaponReloadTime, portWeaponRange, portWeaponSpeed,
		portAimAtUnit, portAimAtGround:
		return h.getOfWeaponInRecoil(port, a, b)
	case portWantCloak:
		return flag(u.CloakOn)
	case portPow:
		return int32(power(fixed.Num(a), fixed.Num(b)))
	case portLastAttacker:
		return int32(u.Attacker) - flag(u.Attacker == 0)
	case portJammerRadius:
		return u.kind.RadarJam.Floor()
	case portSonarJamRadius:
		return u.kind.SonarJam.Floor()
	case portShieldPower:
		return h.w.shieldPower(u)
	case portPlaySound:
		h.PlaySound(a)
		return 0
	case portBuggerOff, portOnRoad, portPrint, portCurrentFuel, portCrashing, portReversing:
		return 0
	}
	value, known := h.getOfEither(port, a, b)
	if !known {
		h.complain(readsPort, port)
	}
	return value
}

func (h *scriptHost) getOfUnitInRecoil(port, id int32) int32 {
	other, ok := h.w.find(uint32(id))
	if id <= 0 && port != portUnitBuildPercentLeft {
		other, ok = h.u, true
	}
	if !ok {
		return -flag(port == portHeading)
	}
	switch port {
	case portHealth:
		return other.healthOf(percent)
	case portUnitXZ:
		return packXZ(other.at())
	case portUnitY:
		return int32(other.Pos.Y - h.w.terrain.sea)
	case portUnitHeight: // Recoil gives the radius of the model
		if h.w.rules.RecoilVolumes {
			return int32(other.kind.Sphere().Radius)
		}
		return int32(other.kind.half.At(other.kind.height / 2).Len())
	case portUnitBuildPercentLeft:
		return int32(percent * int64(other.WorkLeft) / int64(other.kind.BuildTime))
	case portKillUnit:
		h.w.doom(other, destroyed)
		return 1
	}
	return (other.Heading + fixed.Half).Signed()
}

// getOfWeaponInRecoil takes a weapon's number, from 1. With its negative, a port is written too.
func (h *scriptHost) getOfWeaponInRecoil(port, number, value int32) int32 {
	const noSuchWeapon = -4 // what TARGET_ID says
	slot, aims := max(number, -number)-1, port == portAimAtUnit || port == portAimAtGround
	m := h.u.mount(slot)
	switch {
	case port == portTargetID && (m == nil || number < 0):
		return noSuchWeapon
	case m == nil:
		return -flag(!aims)
	case aims:
		return flag(h.aim(port, m, &h.w.weapons.Of(h.u.i)[slot], value))
	}
	old := h.getOfWeapon(port, slot)
	switch port {
	case portWeaponReloadTime:
		old = m.Weapon.Reload
	case portWeaponSpeed:
		old = int32(m.Weapon.Velocity)
	}
	if number < 0 && port == portWeaponReloadState && !m.Weapon.Stockpile {
		h.w.weapons.Of(h.u.i)[slot].Reload = narrow(int64(value) - int64(h.w.global.Tick))
		h.w.agenda.weapons.mark(h.u.i)
	} else if number < 0 {
		h.ignoreWrite(port)
	}
	return old
}

// aim points a weapon at a unit or at a packed position, and reports whether it can shoot there.
func (h *scriptHost) aim(port int32, m *mount, g *weapon, target int32) bool {
	if at := unpackXZ(target); port == portAimAtGround {
		reaches := m.Shoots() && h.w.terrain.contains(at) && h.u.near(at, m.Weapon.Range)
		if reaches {
			h.w.point(h.u, g, onGround, 0, at)
		}
		return reaches
	}
	e, ok := h.w.find(uint32(target))
	reaches := ok && e.ID != h.u.ID && m.Shoots() && h.w.inRange(h.u, m, e)
	if reaches {
		h.w.point(h.u, g, onUnit, e.ID, fixed.Vec2{})
	}
	return reaches
}

// setRecoil writes a port as Recoil does.
func (h *scriptHost) setRecoil(port, value int32) {
	switch u := h.u; port {
	case portMaxSpeed:
		u.TopSpeed = min(fixed.Num(value).Abs(), 2*cellSize)
	case portCloaked, portWantCloak:
		u.CloakOn = value != 0
	case portHeading:
		u.Heading = fixed.Angle(value) + fixed.Half
	case portChangeTarget:
		if u.mount(value) != nil {
			h.w.point(u, &h.w.weapons.Of(u.i)[value], unlocked, 0, fixed.Vec2{})
		}
	case portFireOrders:
		if value >= 0 && value <= int32(order.FireAtWill)+1 { // the last also fires at neutrals
			u.FireMode = min(order.FireMode(value), order.FireAtWill)
		}
	case portUpright, portCurrentFuel, portEffectDamage: // these are only to be seen
	default:
		if port > portArmored {
			h.ignoreWrite(port)
		}
		h.setEither(port, value)
	}
}

func (h *scriptHost) ignoreWrite(port int32) { h.complain(writesPort, port) }
