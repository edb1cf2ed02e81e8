package bos_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob/bos"
)

func Example() {
	sources := fstest.MapFS{"radar.bos": {Data: []byte(`
		piece dish;
		Activate() { spin dish around y-axis speed <60>; }`)}}
	file, _, err := bos.Compile(sources, "radar.bos", bos.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(file.Disassemble())
	// Output:
	// version 4
	// statics 0
	// piece 0 dish
	//
	// Activate:
	//      0  push 0
	//      2  push 10920
	//      4  spin dish y
	//      7  push 0
	//      9  return
}
