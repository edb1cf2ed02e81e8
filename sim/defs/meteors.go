package defs

import (
	"cmp"
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Meteors are a map's showers. The zero value is none.
type Meteors struct {
	Weapon   string // in lower case; a game need not define it
	Radius   int32  // wu round the middle of a shower
	Gap      int32  // ticks from one meteor to the next; at least 1
	Duration int32  // ticks of a shower
	Interval int32  // ticks from its end to the start of the next; at least 1
}

// The limits of a shower.
const (
	MaxMeteorRadius  = 30_000 // wu
	MaxMeteorDensity = 10_000 // a second
	MaxMeteorSeconds = 1_000_000
)

// Shower is meteors in the units of the original's files.
type Shower struct {
	Radius             int32      // wu
	Density            fixed.Wide // meteors a second
	Duration, Interval fixed.Wide // seconds
}

// UsualShower has the values for a map and a game that state none.
func UsualShower() Shower {
	return Shower{Radius: 300, Density: 2 * fixed.One, Duration: 5 * fixed.One, Interval: 60 * fixed.One}
}

// Of returns the shower as meteors of a weapon. No more than one falls in a tick.
func (s Shower) Of(weapon string) Meteors {
	ticks := func(seconds fixed.Wide) int32 { return int32((seconds*ticksPerSecond + fixed.One/2).Floor()) }
	gap := ticksPerSecond * fixed.One / max(s.Density, 1)
	return Meteors{tdf.Canonical(weapon), s.Radius, int32(max(gap, 1)), ticks(s.Duration), max(ticks(s.Interval), 1)}
}

// ReadMeteors takes the showers from the [GlobalHeader] section of the map's OTA file. A value that is
// absent or 0 comes from defaults, which is the [Default] section of the game's meteor.tdf or nil.
func (m *Map) ReadMeteors(header, defaults *tdf.Section) {
	schema := pickSchema(header)
	if weapon := schema.Value("meteorweapon"); weapon != "" {
		m.Meteors = UsualShower().with(keys{Section: defaults}).with(keys{Section: schema}).Of(weapon)
	}
}

func (s Shower) with(k keys) Shower {
	return Shower{
		Radius:   cmp.Or(k.integer("meteorradius", 0, 0, MaxMeteorRadius), s.Radius),
		Density:  cmp.Or(k.amount("meteordensity", 0, MaxMeteorDensity), s.Density),
		Duration: cmp.Or(k.amount("meteorduration", 0, MaxMeteorSeconds), s.Duration),
		Interval: cmp.Or(k.amount("meteorinterval", 0, MaxMeteorSeconds), s.Interval),
	}
}

// String describes the showers in a line.
func (m Meteors) String() string {
	if m == (Meteors{}) {
		return "none"
	}
	return fmt.Sprintf("%.128q within %d wu, every %d ticks for %d, and then none for %d",
		m.Weapon, m.Radius, m.Gap, m.Duration, m.Interval)
}

func (m Meteors) validate() error {
	const maxTicks = MaxMeteorSeconds * ticksPerSecond
	switch {
	case m == Meteors{}:
		return nil
	case !tdf.ValidName(m.Weapon):
		return fmt.Errorf("the map's meteors are %v; want a weapon's name of 1 to %d bytes, in lower case",
			m, tdf.MaxNameBytes)
	case m.Radius < 0 || m.Radius > MaxMeteorRadius || m.Duration < 0 || min(m.Gap, m.Interval) < 1 ||
		max(m.Duration, m.Interval) > maxTicks:
		return fmt.Errorf("the map's meteors are %v; want up to %d wu and %d ticks, and a gap and an interval above 0",
			m, MaxMeteorRadius, maxTicks)
	}
	return nil
}
