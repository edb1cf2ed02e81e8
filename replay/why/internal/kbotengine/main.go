// Kbotengine is "kbot-replay engine" without the other commands. Package why builds it from
// each side's source, since it compiles and starts in a fraction of the time of the whole command.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func main() {
	server := engine.Server{Driver: scenario.Driver{}}
	if err := server.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
