package defs

import "github.com/kbot-replay/kbot-replay/fixed"

// Eyes is how a unit looks over terrain and into the air, where [Ruleset.RecoilSight] holds.
type Eyes struct {
	SightHeight, RadarHeight fixed.Num // above the unit's middle
	AirSight                 fixed.Num // its range for aircraft in flight, which terrain does not block
}

func readEyes(u *Unit, k keys) {
	const usualHeight = 20
	if !k.rules.RecoilSight {
		return
	}
	height := k.integer(k.either("sightemitheight", "losemitheight"), usualHeight, -MaxSize, MaxSize)
	u.Eyes = Eyes{
		SightHeight: fixed.FromInt(height),
		RadarHeight: fixed.FromInt(k.integer("radaremitheight", int64(height), -MaxSize, MaxSize)),
		AirSight:    k.length("airsightdistance", min(int64(u.Sight.Floor())*3/2, maxReach), maxReach),
	}
}
