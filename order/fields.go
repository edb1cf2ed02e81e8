package order

// fields is a set of the fields of an [Order].
type fields uint32

const (
	group    fields = 1 << iota // UnitIDs
	oneUnit                     // UnitID
	unitType                    // Name
	target                      // TargetUnit
	place                       // Target
	spawnAt
	slot
	count
	queued
	side
	heading
	moveMode
	fireMode
	shareFrom
	shareTo
	metal
	energy
	team
)

// keys gives the key for each field in a scenario, in the order of the manual.
var keys = [...]struct {
	field fields
	key   string
}{
	{group | oneUnit, "units"}, {unitType, "type"}, {target, "target"}, {place | spawnAt, "at"},
	{slot, "slot"}, {count, "count"}, {queued, "queued"}, {side, "side"}, {heading, "heading"},
	{moveMode, "move"}, {fireMode, "fire"},
	{shareFrom, "from"}, {shareTo, "to"}, {metal, "metal"}, {energy, "energy"}, {team, "team"},
}

func (f fields) keys() []string {
	var list []string
	for _, k := range keys {
		if f&k.field != 0 {
			list = append(list, k.key)
		}
	}
	return list
}

// Form says how a kind of order is written in a scenario, by its keys.
type Form struct {
	Needs      []string // each must be given
	Either     []string // none, or two of which exactly one must be given
	May        []string // each may be left out
	MakesUnits bool     // the order can lead to a unit with a new id
}

// Form returns the kind's form, which is empty for an unknown kind.
func (k Kind) Form() Form {
	if !k.known() {
		return Form{}
	}
	d := &kinds[k]
	return Form{Needs: d.needs.keys(), Either: d.either.keys(), May: d.may.keys(), MakesUnits: d.makesUnits}
}

// OneUnit reports whether orders of this kind command UnitID and not UnitIDs.
func (k Kind) OneUnit() bool { return k.needs(oneUnit) }

func (k Kind) known() bool { return int(k) < len(kinds) && kinds[k].name != "" }

// needs reports whether the kind requires any of the fields.
func (k Kind) needs(f fields) bool { return k.known() && kinds[k].needs&f != 0 }

// reads reports whether any of the fields counts for the kind.
func (k Kind) reads(f fields) bool {
	return k.known() && (kinds[k].needs|kinds[k].either|kinds[k].may)&f != 0
}
