package main

import (
	"os"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// damage is "damage cut|flip PERCENT FROM TO". It copies a file, cut off or with
// one bit flipped so far into it.
func damage(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 4 {
		ts.Fatalf("usage: damage cut|flip PERCENT FROM TO")
	}
	percent, err := strconv.Atoi(args[1])
	ts.Check(err)
	data := []byte(ts.ReadFile(args[2]))
	if at := (len(data) - 1) * percent / 100; args[0] == "cut" {
		data = data[:at]
	} else {
		data[at] ^= 1
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[3]), data, 0o666))
}

// grows is "grows FILE", which waits until a file has been written to twice.
func grows(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: grows FILE")
	}
	var first int64
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		switch info, err := os.Stat(ts.MkAbs(args[0])); {
		case err != nil:
		case first == 0:
			first = info.Size()
		case info.Size() > first:
			return
		}
	}
	ts.Fatalf("%s does not grow", args[0])
}
