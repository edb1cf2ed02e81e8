package engine

import (
	"context"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Program is another program that speaks the line protocol.
type Program struct {
	// Command is the program and its arguments. It is given the further argument "engine".
	Command []string

	// Timeout, if not zero, is how long it has for each answer.
	Timeout time.Duration
}

// Use calls f with a driver whose engines are processes of the command, and then ends those.
// If one dies, hangs or breaks the protocol, the error says so, and whatever f has found is void.
func (p Program) Use(ctx context.Context, f func(replay.Driver) error) (err error) {
	d := NewDriver(ctx, p.Command, p.Timeout)
	defer func() {
		if failure := d.Close(); failure != nil {
			err = failure
		}
	}()
	return f(d)
}
