package order

// Kind says what an order asks for. Kinds below 64 have kbot's numbers.
type Kind uint8

// The kinds of order, each with the fields of [Order] that it reads. Kinds that
// take Queued go to the back of the unit's queue when it is set, and replace
// the queue when it is not.
const (
	Move   Kind = 1 // UnitIDs go to Target; a factory's products do. Queued.
	Attack Kind = 2 // UnitIDs pursue and shoot TargetUnit, or else shell Target. Queued.
	Stop   Kind = 3 // UnitIDs drop their orders and targets.
	Fire   Kind = 4 // UnitID shoots weapon Slot once at TargetUnit, or else at Target.
	Spawn  Kind = 5 // A finished unit of type Name appears at SpawnAt with Heading, for Side.
	Remove Kind = 6 // UnitID vanishes without a blast or a wreck.
	// UnitID builds Name at Target, a factory builds Count of Name, or it assists or repairs TargetUnit. Queued.
	Build        Kind = 7
	Patrol       Kind = 8  // UnitIDs go to and fro between where they are and Target, fighting on the way. Queued.
	Stance       Kind = 9  // UnitIDs take MoveMode and FireMode.
	SelfDestruct Kind = 10 // UnitIDs start their countdown, or cancel it.
	Load         Kind = 11 // The transports UnitIDs pick up TargetUnit. Queued.
	Unload       Kind = 12 // The transports UnitIDs set their cargo down at Target. Queued.
	Capture      Kind = 13 // UnitIDs capture TargetUnit. Queued.
	Reclaim      Kind = 14 // UnitIDs reclaim TargetUnit, or else the feature at Target. Queued.
	Cloak        Kind = 15 // UnitIDs switch their cloak on, or off again.
	Kamikaze     Kind = 16 // UnitIDs run at TargetUnit, or else at Target, and blow up. Queued.
	Share        Kind = 17 // Side ShareFrom gives ShareMetal and ShareEnergy to side ShareTo.
	Unbuild      Kind = 18 // The factory UnitID drops Count of Name from its queue, last first.

	Guard      Kind = 64 // UnitIDs follow, defend and assist TargetUnit. Queued.
	Resurrect  Kind = 65 // UnitIDs raise the wreck at Target. Queued.
	Activate   Kind = 66 // UnitIDs switch on.
	Deactivate Kind = 67 // UnitIDs switch off.
	Stockpile  Kind = 68 // UnitIDs make Count more rounds for their stockpile weapons.
	End        Kind = 69 // The match ends, and Team has won it.
)

// Draw is the Team of an [End] order by which nobody wins.
const Draw = -1

// declaration is all that is known of a kind outside the simulation. Validation,
// text and the keys of scenarios follow from it.
type declaration struct {
	name       string
	needs      fields // must be given
	either     fields // two, of which one must be given
	may        fields // may be left out
	makesUnits bool   // it can lead to a unit with a new id
}

var kinds = [...]declaration{
	Move:   {name: "move", needs: group | place, may: queued},
	Attack: {name: "attack", needs: group, either: target | place, may: queued},
	Stop:   {name: "stop", needs: group},
	Fire:   {name: "fire", needs: oneUnit, either: target | place, may: slot},
	Spawn:  {name: "spawn", needs: unitType | spawnAt, may: side | heading, makesUnits: true},
	Remove: {name: "remove", needs: oneUnit},
	Build: {
		name: "build", needs: oneUnit, either: unitType | target, may: place | count | queued, makesUnits: true,
	},
	Patrol:       {name: "patrol", needs: group | place, may: queued},
	Stance:       {name: "stance", needs: group | moveMode | fireMode},
	SelfDestruct: {name: "selfdestruct", needs: group},
	Load:         {name: "load", needs: group | target, may: queued},
	Unload:       {name: "unload", needs: group | place, may: queued},
	Capture:      {name: "capture", needs: group | target, may: queued, makesUnits: true},
	Reclaim:      {name: "reclaim", needs: group, either: target | place, may: queued},
	Cloak:        {name: "cloak", needs: group},
	Kamikaze:     {name: "kamikaze", needs: group, either: target | place, may: queued},
	Share:        {name: "share", needs: shareFrom | shareTo, may: metal | energy},
	Unbuild:      {name: "unbuild", needs: oneUnit | unitType, may: count},
	Guard:        {name: "guard", needs: group | target, may: queued},
	Resurrect:    {name: "resurrect", needs: group | place, may: queued, makesUnits: true},
	Activate:     {name: "activate", needs: group},
	Deactivate:   {name: "deactivate", needs: group},
	Stockpile:    {name: "stockpile", needs: group, may: count},
	End:          {name: "end", needs: team},
}
