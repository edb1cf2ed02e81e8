package desync

import (
	"context"
	"io"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/remote"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
)

// ServeEngine makes this program an engine for another. It answers the requests on in
// until that ends, or until a request arrives after ctx has ended.
func ServeEngine(ctx context.Context, in io.Reader, out io.Writer, d replay.Driver) error {
	server := protocol.Server{Driver: d}
	return server.Serve(ctx, in, out)
}

// Engine is another program that speaks the line protocol.
type Engine struct {
	// Command is the program and its arguments. It is given the further argument "engine".
	Command []string

	// Timeout, if not zero, is how long it has for each answer.
	Timeout time.Duration
}

// Use calls f with a driver whose engines are processes of the command, and then ends those.
// If one dies, hangs or breaks the protocol, the error says so, and whatever f has found is void.
func (e Engine) Use(ctx context.Context, f func(replay.Driver) error) (err error) {
	d := remote.NewDriver(ctx, e.Command, e.Timeout)
	defer func() {
		if failure := d.Close(); failure != nil {
			err = failure
		}
	}()
	return f(d)
}
