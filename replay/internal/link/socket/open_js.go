package socket

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"

	"github.com/coder/websocket"
)

// openSocket leaves pings and certificates to the browser.
func openSocket(
	ctx context.Context, address string, config *tls.Config, _ *Watchdog,
) (*websocket.Conn, *http.Response, error) {
	if config != nil {
		return nil, nil, errors.New("under WebAssembly only the system's certificates can be trusted")
	}
	return websocket.Dial(ctx, address, nil)
}

// ResetOnPong does nothing, since no websocket can be accepted under WebAssembly.
func (*Watchdog) ResetOnPong(*websocket.AcceptOptions) {}
