package gamedata_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// A second layer changes one weapon of a game, and Diff names the change.
func Example() {
	base := fstest.MapFS{ // or os.DirFS("mod")
		"units/tank.fbi":   {Data: []byte("[UNITINFO] { UnitName=Tank; MaxDamage=625; Weapon1=Gun; }")},
		"weapons/guns.tdf": {Data: []byte("[Gun] { turret=1; weaponvelocity=300; reloadtime=0.4; }")},
	}
	patch := fstest.MapFS{
		"weapons/patch.tdf": {Data: []byte("[Gun] { turret=1; weaponvelocity=300; reloadtime=0.5; }")},
	}
	game, err := gamedata.Load(base)
	if err != nil {
		log.Fatal(err)
	}
	patched, err := gamedata.Load(base, patch)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(game.Unit("tank").Mounts[0].Weapon.Reload, "ticks")
	fmt.Println(game.Warnings[0])
	fmt.Println(game.Diff(patched))
	// Output:
	// 12 ticks
	// units/tank.fbi:1: found neither scripts/tank.cob nor its .bos; the unit has no script
	// [{weapon[gun].reloadtime 0.4 0.5}]
}

func ExampleGenerateMap() {
	m, err := gamedata.GenerateMap(nil, gamedata.Terrain{Seed: 7, Starts: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Width, m.Height, len(m.Starts))
	// Output: 256 256 4
}
