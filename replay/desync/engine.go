package desync

import (
	"context"
	"io"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

// ServeEngine makes this program an engine for another. It answers the requests on in
// until that ends, or until a request arrives after ctx has ended.
func ServeEngine(ctx context.Context, in io.Reader, out io.Writer, d replay.Driver) error {
	server := engine.Server{Driver: d}
	return server.Serve(ctx, in, out)
}
