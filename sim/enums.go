package sim

// These are the enums of the rows. EnumNames gives the schema their names.

type standing uint32

const (
	playing standing = iota
	defeated
)

func (standing) EnumNames() []string {
	return []string{playing: "playing", defeated: "defeated"}
}

// fate is why a unit leaves the world at the next death phase.
type fate uint8

const (
	alive fate = iota
	destroyed
	selfDestructed
	vanished // with no blast and no wreck
)

func (fate) EnumNames() []string {
	return []string{alive: "alive", destroyed: "destroyed", selfDestructed: "selfDestructed", vanished: "vanished"}
}

type travel uint8

const (
	resting  travel = iota
	planning        // it waits for a route, and meanwhile follows the one it has
	moving
	dodging // it waits for a way round other units
	arrived
	stranded // it is as near as it can get
)

func (travel) EnumNames() []string {
	return []string{
		resting: "resting", planning: "planning", moving: "moving",
		dodging: "dodging", arrived: "arrived", stranded: "stranded",
	}
}

type aim uint8

const (
	unaimed aim = iota
	aiming      // the script is running
	fresh       // the script has just answered
	ready
	refused // the script said no, or was stopped; it is asked again shortly
)

func (aim) EnumNames() []string {
	return []string{unaimed: "idle", aiming: "aiming", fresh: "fresh", ready: "ready", refused: "refused"}
}

type lock uint8

const (
	unlocked lock = iota
	onUnit
	onGround
	onProjectile
)

func (lock) EnumNames() []string {
	return []string{unlocked: "none", onUnit: "unit", onGround: "ground", onProjectile: "projectile"}
}

type role uint16

const (
	roleGoal    role = iota
	roleNearest      // the goal cannot be reached, and this is the closest to it
	roleHorizon      // the rest is planned from here
	roleCorner
	roleDetour
)

func (role) EnumNames() []string {
	return []string{
		roleGoal: "goal", roleNearest: "nearest", roleHorizon: "horizon", roleCorner: "corner", roleDetour: "detour",
	}
}

type stage uint8

const (
	flying   stage = iota
	emitting       // it stays at the muzzle and releases a burst
	climbing       // the unguided first phase of two
	coasting       // its motor has burnt out
	spent
)

func (stage) EnumNames() []string {
	return []string{flying: "flying", emitting: "emitting", climbing: "climbing", coasting: "coasting", spent: "spent"}
}
