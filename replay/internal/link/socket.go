//go:build !js

package link

import (
	"context"
	"crypto/tls"
	"net/http"

	"github.com/coder/websocket"
)

// openSocket counts the host's pings as signs of life.
func openSocket(
	ctx context.Context, address string, trust *tls.Config, watchdog *Watchdog,
) (*websocket.Conn, *http.Response, error) {
	options := &websocket.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
		watchdog.Heard()
		return true
	}}
	if trust != nil {
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust}
		defer transport.CloseIdleConnections()
		options.HTTPClient = &http.Client{Transport: transport}
	}
	return websocket.Dial(ctx, address, options)
}

// HearPongs has a host count the answers to its pings as signs of life.
func (w *Watchdog) HearPongs(options *websocket.AcceptOptions) {
	options.OnPongReceived = func(context.Context, []byte) { w.Heard() }
}
