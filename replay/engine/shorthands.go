package engine

import (
	"context"
	"time"
)

// Command is a [Program] for [Start].
type Command Program

// EngineCommand returns the Command of a program.
func EngineCommand(program []string, timeout time.Duration) Command {
	return Command{Command: program, Timeout: timeout}
}

// Start is [Program.Start].
func Start(ctx context.Context, c Command) (*Process, error) { return Program(c).Start(ctx) }

// NewDriver is [Program.Driver].
func NewDriver(ctx context.Context, command []string, timeout time.Duration) *Driver {
	return Program{Command: command, Timeout: timeout}.Driver(ctx)
}
