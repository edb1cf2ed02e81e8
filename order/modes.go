package order

import (
	"strconv"
	"strings"
)

// MoveMode says how far a unit goes after an enemy without being told to.
type MoveMode uint8

// The move modes.
const (
	HoldPosition MoveMode = iota // never pursues
	Manoeuvre                    // pursues as far as its leash, then walks back
	Roam                         // pursues without limit
)

// FireMode says when a unit shoots without being told to.
type FireMode uint8

// The fire modes.
const (
	HoldFire   FireMode = iota // never
	ReturnFire                 // at whoever hits it
	FireAtWill                 // at any enemy in sight
)

var (
	moveModes = []string{HoldPosition: "hold", Manoeuvre: "manoeuvre", Roam: "roam"}
	fireModes = []string{HoldFire: "hold", ReturnFire: "return", FireAtWill: "at-will"}
)

// EnumNames names the modes in a schema.
func (MoveMode) EnumNames() []string { return camelCase(moveModes) }

// EnumNames names the modes in a schema.
func (FireMode) EnumNames() []string { return camelCase(fireModes) }

// camelCase turns "at-will" into "atWill".
func camelCase(names []string) []string {
	var list []string
	for _, name := range names {
		head, tail, hyphen := strings.Cut(name, "-")
		if hyphen {
			head += strings.ToUpper(tail[:1]) + tail[1:]
		}
		list = append(list, head)
	}
	return list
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
