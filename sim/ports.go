package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// Ports are the values that scripts read and write. The original has 1 to 20;
// the rest exist only under the rule SpringPorts.
const (
	portActivation = iota + 1
	portMoveOrders
	portFireOrders
	portHealth
	portInBuildStance
	portBusy
	portPieceXZ
	portPieceY
	portUnitXZ
	portUnitY
	portUnitHeight
	portXZAtan
	portXZHypot
	portAtan
	portHypot
	portGroundHeight
	portBuildPercentLeft
	portYardOpen
	portBuggerOff
	portArmored

	portInWater              = 28
	portCurrentSpeed         = 29
	portVeteranLevel         = 32
	portMinID                = 69
	portMaxID                = 70
	portMyID                 = 71
	portUnitTeam             = 72
	portUnitBuildPercentLeft = 73
	portUnitAllied           = 74
	portMaxSpeed             = 75
	portCloaked              = 76
	portGroundWaterHeight    = 78
	portUpright              = 79
	portHeading              = 82
	portTargetID             = 83
	portSightRadius          = 85
	portAirSightRadius       = 86
	portRadarRadius          = 87
	portSonarRadius          = 89
	portTransportID          = 94
	portStealth              = 96
	portKillUnit             = 102
	portWeaponReloadState    = 125
	portWeaponRange          = 129
	portMin                  = 131
	portMax                  = 132
	portAbs                  = 133
	portGameFrame            = 134
	portKSin                 = 135
	portKCos                 = 136
	portKTan                 = 137
	portSqrt                 = 138
)

func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}

// packXZ packs whole coordinates by addition, so that scripts can subtract one
// packed position from another.
func packXZ(at fixed.Vec2) int32 { return at.X.Floor()<<16 + at.Z.Floor() }

func unpackXZ(packed int32) fixed.Vec2 {
	z := int32(int16(packed))
	return fixed.Vec2{X: fixed.Num(packed - z), Z: fixed.FromInt(z)}
}

func (u actor) buildPercentLeft() int32 {
	if u.WorkLeft == 0 {
		return 0
	}
	return 1 + int32(99*int64(u.WorkLeft)/int64(u.kind.BuildTime))
}

// Get reads a port.
func (h *scriptHost) Get(port, a, b, _, _ int32) int32 {
	if h.w.rules.RecoilPorts {
		return h.getRecoil(port, a, b)
	}
	value, _ := h.getOfEither(port, a, b)
	return value
}

// getOfEither reads a port that is not Recoil's alone. It reports whether there is one.
func (h *scriptHost) getOfEither(port, a, b int32) (value int32, known bool) {
	switch {
	case port <= portArmored:
		return h.getOriginal(port, a, b), port > 0
	case !h.w.rules.SpringPorts:
		return 0, false
	case port >= portMin:
		return h.calculate(port, a, b), port <= portSqrt
	}
	return h.getSpring(port, a)
}

func (h *scriptHost) getOriginal(port, a, b int32) int32 {
	switch u := h.u; port {
	case portActivation:
		return flag(u.Active)
	case portMoveOrders:
		return int32(u.MoveMode)
	case portFireOrders:
		return int32(u.FireMode)
	case portHealth:
		return u.healthOf(percent)
	case portInBuildStance:
		return flag(u.InStance)
	case portBusy:
		return flag(u.Busy)
	case portPieceXZ:
		return packXZ(h.w.piecePosition(u, a).Flat())
	case portPieceY:
		return int32(h.w.piecePosition(u, a).Y)
	case portUnitXZ, portUnitY, portUnitHeight:
		return h.getOfUnit(port, a)
	case portXZAtan:
		return int32(unpackXZ(a).Heading() + fixed.Half - u.Heading + h.w.rules.XZAtanOffset)
	case portXZHypot:
		return int32(unpackXZ(a).Len())
	case portAtan:
		return h.w.scriptAngle(fixed.Atan2(fixed.Num(a), fixed.Num(b)))
	case portHypot:
		return int32(fixed.Vec2{X: fixed.Num(a), Z: fixed.Num(b)}.Len())
	case portGroundHeight:
		if at := unpackXZ(a); h.w.terrain.contains(at) {
			return int32(h.w.terrain.ground(at))
		}
		return -fixed.One
	case portBuildPercentLeft:
		return u.buildPercentLeft()
	case portYardOpen:
		return flag(u.YardOpen)
	case portBuggerOff:
		return flag(u.BuggerOff)
	case portArmored:
		return flag(u.Armored)
	}
	return 0
}

// getOfUnit reads a port that asks about any unit.
func (h *scriptHost) getOfUnit(port, id int32) int32 {
	other, ok := h.w.find(uint32(id))
	if id == 0 && h.w.rules.ZeroIsOwnUnit {
		other, ok = h.u, true
	}
	if !ok {
		return 0
	}
	switch port {
	case portUnitXZ:
		return packXZ(other.at())
	case portUnitY:
		return int32(other.Pos.Y)
	case portUnitHeight:
		return int32(other.kind.height)
	case portUnitTeam:
		return int32(other.Side)
	case portUnitBuildPercentLeft:
		return other.buildPercentLeft()
	case portUnitAllied:
		return flag(!h.w.hostile(h.u.Side, other.Side))
	case portKillUnit:
		h.w.doom(other, destroyed)
		return 1
	}
	return int32(other.Heading + fixed.Half) // portHeading: Spring's 0 faces +Z
}

func (h *scriptHost) getSpring(port, a int32) (value int32, known bool) {
	switch u := h.u; port {
	case portUnitTeam, portUnitBuildPercentLeft, portUnitAllied, portKillUnit, portHeading:
		value = h.getOfUnit(port, a)
	case portTargetID, portWeaponReloadState, portWeaponRange:
		value = h.getOfWeapon(port, max(a, -a)-1)
	case portInWater:
		value = flag(u.Pos.Y < h.w.terrain.sea)
	case portCurrentSpeed:
		value = int32(u.Speed)
	case portVeteranLevel:
		value = percent / maxRank * u.rank()
		if h.w.rules.RecoilDamage {
			value = int32(h.w.conditionOf(u).Experience.Floor())
		}
	case portMinID:
		value = 1
	case portMaxID:
		value = int32(h.w.global.NextUnit - 1)
	case portMyID:
		value = int32(u.ID)
	case portMaxSpeed:
		value = int32(u.TopSpeed)
	case portCloaked:
		value = flag(u.Cloaked)
	case portGroundWaterHeight:
		value = int32(h.w.terrain.ground(unpackXZ(a)) - h.w.terrain.sea)
	case portUpright:
		value = flag(u.kind.Upright)
	case portSightRadius, portAirSightRadius:
		value = u.kind.Sight.Floor()
	case portRadarRadius:
		value = u.kind.Radar.Floor()
	case portSonarRadius:
		value = u.kind.Sonar.Floor()
	case portTransportID:
		value = int32(u.Carrier) - flag(u.Carrier == 0)
	case portStealth:
		value = flag(u.kind.Stealth)
	default:
		return 0, false
	}
	return value, true
}

func (h *scriptHost) getOfWeapon(port, slot int32) int32 {
	if h.u.mount(slot) == nil {
		return -1
	}
	switch g := &h.w.weapons.Of(h.u.i)[slot]; {
	case port == portWeaponRange:
		return int32(h.u.kind.mounts[slot].Weapon.Range)
	case port == portWeaponReloadState:
		return int32(h.w.global.Tick) + g.Reload
	case g.Lock == onUnit:
		return int32(g.Target)
	default:
		return -int32(max(g.Lock, 1)) // -1 for nothing, -2 for the ground, -3 for a shot
	}
}

func (h *scriptHost) calculate(port, a, b int32) int32 {
	switch angle := fixed.Angle(a); port {
	case portMin:
		return min(a, b)
	case portMax:
		return max(a, b)
	case portAbs:
		return max(a, -a)
	case portGameFrame:
		return int32(h.w.global.Tick)
	case portKSin:
		return int32(angle.Sin(trigScale))
	case portKCos:
		return int32(angle.Cos(trigScale))
	case portKTan:
		return int32(angle.Sin(fixed.One).Div(angle.Cos(fixed.One)) / (fixed.One / trigScale))
	case portSqrt:
		return int32(fixed.Sqrt(uint64(max(a, 0))))
	}
	return 0
}

// Set writes a port.
func (h *scriptHost) Set(port, value int32) {
	if h.w.rules.RecoilPorts {
		h.setRecoil(port, value)
	} else {
		h.setEither(port, value)
	}
}

func (h *scriptHost) setEither(port, value int32) {
	u := h.u
	on := value&1 != 0 || h.w.rules.NonzeroIsOn && value != 0
	switch port {
	case portActivation:
		u.Active = value != 0
	case portInBuildStance:
		u.InStance = on
	case portBusy:
		u.Busy = on
	case portYardOpen:
		h.w.setYard(u, value != 0)
	case portBuggerOff:
		u.BuggerOff = on
	case portArmored:
		u.Armored = value != 0
	}
	switch isMode := value >= 0 && value <= 2; {
	case !h.w.rules.SpringPorts:
	case port == portMoveOrders && isMode:
		u.MoveMode = order.MoveMode(value)
	case port == portFireOrders && isMode:
		u.FireMode = order.FireMode(value)
	case port == portMaxSpeed && value > 0:
		u.TopSpeed = min(fixed.Num(value), cellSize)
	}
}

// scriptAngle gives an angle as the game's scripts expect it.
func (w *World) scriptAngle(a fixed.Angle) int32 {
	if w.rules.SignedAngles {
		return a.Signed()
	}
	return int32(a)
}

// trigScale stands for 1 in the results of the ports KSIN, KCOS and KTAN.
const trigScale = 1024
