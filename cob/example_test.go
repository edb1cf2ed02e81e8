package cob_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
)

// gunner implements only the part of Host that the example's script needs.
type gunner struct{ cob.Host }

func (gunner) Returned(_ uint8, value int32) { fmt.Println("AimPrimary returned", value) }

func Example() {
	sources := fstest.MapFS{"tank.bos": {Data: []byte(`
		piece turret;
		AimPrimary(heading) {
			turn turret to y-axis heading speed <90>;
			wait-for-turn turret around y-axis;
			return 1;
		}`)}}
	file, _, err := bos.Compile(sources, "tank.bos", bos.Options{})
	if err != nil {
		log.Fatal(err)
	}
	program := cob.Link(file, cob.Original)
	memory := &cob.Memory{Pieces: make([]cob.Piece, 1)}
	rng := cob.NewRNG(1)
	vm := cob.VM{Host: gunner{}, RNG: &rng}

	const listener = 1
	vm.Start(program, memory, program.Script("AimPrimary"), listener, [4]int32{8192})
	for len(memory.Threads) > 0 {
		vm.Clock++
		vm.Run(program, memory)
		vm.Animate(memory)
	}
	fmt.Println("at tick", vm.Clock, "with the turret at", memory.Pieces[0].Turn[1])
	// Output:
	// AimPrimary returned 1
	// at tick 17 with the turret at 45°
}
