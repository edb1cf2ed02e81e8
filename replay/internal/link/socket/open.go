//go:build !js

package socket

import (
	"context"
	"crypto/tls"
	"net/http"

	"github.com/coder/websocket"
)

// openSocket dials a websocket on which the host's pings reset the watchdog.
func openSocket(
	ctx context.Context, address string, config *tls.Config, watchdog *Watchdog,
) (*websocket.Conn, *http.Response, error) {
	options := &websocket.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
		watchdog.Reset()
		return true
	}}
	if config != nil {
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config}
		defer transport.CloseIdleConnections()
		options.HTTPClient = &http.Client{Transport: transport}
	}
	return websocket.Dial(ctx, address, options)
}

// ResetOnPong makes the answers to a host's pings reset the watchdog.
func (w *Watchdog) ResetOnPong(options *websocket.AcceptOptions) {
	options.OnPongReceived = func(context.Context, []byte) { w.Reset() }
}
