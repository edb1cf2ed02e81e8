package order

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// uses is the set of an order's fields that its kind reads.
type uses uint16

const (
	usesGroup      uses = 1 << iota // UnitIDs
	usesUnit                        // UnitID
	usesTarget                      // Target
	usesTargetUnit                  // TargetUnit, which is required unless the kind also uses Target
	usesQueued
	usesAny = usesTarget | usesTargetUnit
)

var kinds = [...]struct {
	name string
	uses uses
}{
	Move:         {"move", usesGroup | usesTarget | usesQueued},
	Attack:       {"attack", usesGroup | usesAny | usesQueued},
	Stop:         {"stop", usesGroup},
	Fire:         {"fire", usesUnit | usesAny},
	Spawn:        {"spawn", 0},
	Remove:       {"remove", usesUnit},
	Build:        {"build", usesUnit | usesAny | usesQueued},
	Patrol:       {"patrol", usesGroup | usesTarget | usesQueued},
	Stance:       {"stance", usesGroup},
	SelfDestruct: {"selfdestruct", usesGroup},
	Load:         {"load", usesGroup | usesTargetUnit | usesQueued},
	Unload:       {"unload", usesGroup | usesTarget | usesQueued},
	Capture:      {"capture", usesGroup | usesTargetUnit | usesQueued},
	Reclaim:      {"reclaim", usesGroup | usesAny | usesQueued},
	Cloak:        {"cloak", usesGroup},
	Kamikaze:     {"kamikaze", usesGroup | usesAny | usesQueued},
	Share:        {"share", 0},
	Unbuild:      {"unbuild", usesUnit},
	Guard:        {"guard", usesGroup | usesTargetUnit | usesQueued},
	Resurrect:    {"resurrect", usesGroup | usesTarget | usesQueued},
	Activate:     {"activate", usesGroup},
	Deactivate:   {"deactivate", usesGroup},
	Stockpile:    {"stockpile", usesGroup},
}

var (
	moveModes = []string{"hold", "manoeuvre", "roam"}
	fireModes = []string{"hold", "return", "at-will"}
)

// Kinds returns every kind of order, in rising order.
func Kinds() []Kind {
	var all []Kind
	for k := range Kind(len(kinds)) {
		if k.known() {
			all = append(all, k)
		}
	}
	return all
}

func (k Kind) known() bool { return int(k) < len(kinds) && kinds[k].name != "" }

func (k Kind) uses(fields uses) bool { return k.known() && kinds[k].uses&fields != 0 }

// OneUnit reports whether orders of this kind command UnitID and not UnitIDs.
func (k Kind) OneUnit() bool { return k.uses(usesUnit) }

// String gives the kind's name in lower case, as in "selfdestruct".
func (k Kind) String() string {
	if !k.known() {
		return "kind " + strconv.Itoa(int(k))
	}
	return kinds[k].name
}

// String gives "hold", "manoeuvre" or "roam".
func (m MoveMode) String() string { return modeName(moveModes, int(m)) }

// String gives "hold", "return" or "at-will".
func (m FireMode) String() string { return modeName(fireModes, int(m)) }

func modeName(names []string, mode int) string {
	if mode >= len(names) {
		return "mode " + strconv.Itoa(mode)
	}
	return names[mode]
}

// ParseKind reads a kind's name. Letter case, hyphens, underscores and spaces
// do not count.
func ParseKind(name string) (Kind, error) {
	all := Kinds()
	names := make([]string, len(all))
	for i, k := range all {
		names[i] = k.String()
	}
	i, err := lookUp("kind of order", name, names, nil)
	if err != nil {
		return 0, err
	}
	return all[i], nil
}

// ParseMoveMode reads a move mode's name as ParseKind reads a kind's. It also
// takes "hold-position" and "maneuver".
func ParseMoveMode(name string) (MoveMode, error) {
	i, err := lookUp("move mode", name, moveModes, []string{"hold-position", "maneuver"})
	return MoveMode(i), err
}

// ParseFireMode reads a fire mode's name as ParseKind reads a kind's. It also
// takes "hold-fire", "return-fire" and "fire-at-will".
func ParseFireMode(name string) (FireMode, error) {
	i, err := lookUp("fire mode", name, fireModes, []string{"hold-fire", "return-fire", "fire-at-will"})
	return FireMode(i), err
}

// lookUp returns the position of name in names, or else in aliases.
func lookUp(what, name string, names, aliases []string) (int, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	matches := func(known string) bool { return strings.EqualFold(plain.Replace(known), plain.Replace(name)) }
	if i := max(slices.IndexFunc(names, matches), slices.IndexFunc(aliases, matches)); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%.40q is not a %s; use one of %s", name, what, strings.Join(names, ", "))
}
