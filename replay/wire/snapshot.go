package wire

import "github.com/kbot-replay/kbot-replay/fixed"

// Snapshot is the state after a tick. kbot's keys describe it in part, for tools
// to read; only State restores it. A backstop leaves out RuntimeRng, State and
// every unit's Cob. Headings count from +Z.
type Snapshot struct {
	Tick        uint32       `json:"tick"`
	Hash        uint64       `json:"hash,string"`
	Units       []Unit       `json:"units"`
	Projectiles []Projectile `json:"projectiles,omitempty"`
	RuntimeRng  uint32       `json:"runtimeRng,omitempty"`
	Diagnostic  bool         `json:"diagnostic,omitempty"` // to diff, never to restore from

	State []byte `json:"state,omitempty"` // ours: the binary form of a state.Snapshot, in zstd
	Bare  bool   `json:"bare,omitempty"`  // ours: Units and Projectiles are not filled in
}

// Unit is a unit in a [Snapshot].
type Unit struct {
	ID      uint32     `json:"id"`
	Name    string     `json:"name"`
	Side    int        `json:"side"`
	X       fixed.Wide `json:"x"`
	Y       fixed.Wide `json:"y"`
	Z       fixed.Wide `json:"z"`
	Heading fixed.Wide `json:"heading"` // a fixed-point count of angle units
	Speed   fixed.Wide `json:"speed"`
	HasMove bool       `json:"hasMove"`
	TX      fixed.Wide `json:"tx"`
	TZ      fixed.Wide `json:"tz"`
	Health  fixed.Wide `json:"health"` // per cent
	Dead    bool       `json:"dead"`

	HasAttack    bool      `json:"hasAttack"`
	AttackTarget uint32    `json:"attackTarget"`
	Weapons      [3]Weapon `json:"weapons"`
	Queue        []Queued  `json:"queue,omitempty"`

	BuildPercent  fixed.Wide `json:"buildPercent"`
	BuildState    uint8      `json:"buildState,omitempty"`
	BuildName     string     `json:"buildName,omitempty"`
	BuildSiteX    fixed.Wide `json:"buildSiteX,omitempty"`
	BuildSiteZ    fixed.Wide `json:"buildSiteZ,omitempty"`
	BuildTargetID uint32     `json:"buildTargetId,omitempty"`
	BuildGateMs   int64      `json:"buildGateMs,omitempty"`
	ProdQueue     []string   `json:"prodQueue,omitempty"`

	MoveMode    uint8      `json:"moveMode"`
	FireMode    uint8      `json:"fireMode"`
	HomeX       fixed.Wide `json:"homeX"`
	HomeZ       fixed.Wide `json:"homeZ"`
	AutoEngaged bool       `json:"autoEngaged,omitempty"`
	CurIsPatrol bool       `json:"curIsPatrol,omitempty"`
	SelfDAtMs   int64      `json:"selfDAtMs,omitempty"`

	CarriedBy  uint32     `json:"carriedBy,omitempty"`
	Carrying   []uint32   `json:"carrying,omitempty"`
	LoadTarget uint32     `json:"loadTarget,omitempty"`
	StallTicks uint16     `json:"stallTicks,omitempty"`
	AvoidFlip  bool       `json:"avoidFlip,omitempty"`
	ProgressX  fixed.Wide `json:"progressX,omitempty"`
	ProgressZ  fixed.Wide `json:"progressZ,omitempty"`
	HasUnload  bool       `json:"hasUnload,omitempty"`
	UnloadX    fixed.Wide `json:"unloadX,omitempty"`
	UnloadZ    fixed.Wide `json:"unloadZ,omitempty"`

	Cob *Cob `json:"cob,omitempty"`
}

// Weapon is one weapon slot of a [Unit].
type Weapon struct {
	HasTarget  bool       `json:"hasTarget,omitempty"`
	TargetUnit uint32     `json:"targetUnit,omitempty"`
	PX         fixed.Wide `json:"px,omitempty"`
	PY         fixed.Wide `json:"py,omitempty"`
	PZ         fixed.Wide `json:"pz,omitempty"`
	Source     string     `json:"source,omitempty"`
	LastFireMs int64      `json:"lastFireMs,omitempty"`
}

// Queued is an order that waits in a [Unit]'s queue.
type Queued struct {
	Kind       uint8      `json:"kind"`
	TX         fixed.Wide `json:"tx,omitempty"`
	TZ         fixed.Wide `json:"tz,omitempty"`
	TargetUnit uint32     `json:"targetUnit,omitempty"`
	Name       string     `json:"name,omitempty"`
}

// Projectile is a shot in flight in a [Snapshot].
type Projectile struct {
	ID       uint32 `json:"id"`
	OwnerID  uint32 `json:"ownerId"`
	TargetID uint32 `json:"targetId,omitempty"`
	Slot     int    `json:"slot"`
	Mode     uint8  `json:"mode"`
	Phase    uint8  `json:"phase"`
	Model    string `json:"model"`
	Weapon   string `json:"weapon"`

	X  fixed.Wide `json:"x"`
	Y  fixed.Wide `json:"y"`
	Z  fixed.Wide `json:"z"`
	VX fixed.Wide `json:"vx"`
	VY fixed.Wide `json:"vy"`
	VZ fixed.Wide `json:"vz"`
	OX fixed.Wide `json:"ox"`
	OY fixed.Wide `json:"oy"`
	OZ fixed.Wide `json:"oz"`
	TX fixed.Wide `json:"tx"`
	TY fixed.Wide `json:"ty"`
	TZ fixed.Wide `json:"tz"`

	LaunchY   fixed.Wide `json:"launchY"`
	Speed     fixed.Wide `json:"speed"`
	VMax      fixed.Wide `json:"vmax"`
	Accel     fixed.Wide `json:"accel"`
	TurnAng   int32      `json:"turnAng"`
	HomingR   fixed.Wide `json:"homingR"`
	Gravity   fixed.Wide `json:"gravity"`
	AoE       fixed.Wide `json:"aoe"`
	Damage    fixed.Wide `json:"damage"`
	AgeSec    fixed.Wide `json:"ageSec"`
	LifeSec   fixed.Wide `json:"lifeSec"`
	LastDist  fixed.Wide `json:"lastDist"`
	Closing   bool       `json:"closing,omitempty"`
	Heading   int32      `json:"heading"`
	Pitch     int32      `json:"pitch"`
	FromPiece int        `json:"fromPiece,omitempty"`
}

// Cob is the state of a [Unit]'s script.
type Cob struct {
	Static  []int32  `json:"static,omitempty"`
	Anims   []Anim   `json:"anims,omitempty"`
	Hidden  []int    `json:"hidden,omitempty"` // pieces
	Threads []Thread `json:"threads,omitempty"`
	NextID  int32    `json:"nextId,omitempty"`
}

// Anim is the position or rotation of one piece on one axis.
type Anim struct {
	Key    int   `json:"key"` // piece×3 + axis, plus 1<<30 for a rotation
	Kind   int   `json:"kind"`
	Value  int64 `json:"value"`
	Target int64 `json:"target,omitempty"`
	Speed  int64 `json:"speed,omitempty"`
	Decel  int64 `json:"decel,omitempty"`
	Done   bool  `json:"done,omitempty"`
}

// Thread is a running script.
type Thread struct {
	ID          int32   `json:"id"`
	ScriptIndex int     `json:"scriptIndex"`
	PC          int     `json:"pc"`
	Stack       []int32 `json:"stack,omitempty"`
	Locals      []int32 `json:"locals,omitempty"`
	SignalMask  int32   `json:"signalMask,omitempty"`
	SleepMs     int64   `json:"sleepMs,omitempty"`
	Waiting     bool    `json:"waiting,omitempty"`
	WaitRot     bool    `json:"waitRot,omitempty"`
	WaitKey     int     `json:"waitKey,omitempty"`
	CallStack   []Call  `json:"callStack,omitempty"`
	ReturnValue int32   `json:"returnValue,omitempty"`
}

// Call is a script that waits for one that it has called.
type Call struct {
	ScriptIndex int     `json:"scriptIndex"`
	PC          int     `json:"pc"`
	Locals      []int32 `json:"locals,omitempty"`
}
