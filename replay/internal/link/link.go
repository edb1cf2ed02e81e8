// Package link keeps a client connected to a host, for the clients of lockstep and feed. [Keep] dials
// the websocket, detects a host that has fallen silent, and dials again when the connection is lost.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// With these timeouts, a client gives up on a silent host in under 20 seconds.
const (
	pingInterval  = 2 * time.Second  // of silence, after which a client pings the host
	readTimeout   = 8 * time.Second  // of silence, after which the connection is lost
	redialTimeout = 10 * time.Second // for which a client then tries to reconnect

	dialTimeout  = 20 * time.Second // for the host to accept the first connection
	leaveTimeout = 3 * time.Second  // for the host to answer a client that leaves
)

// ErrClosed says that the host has closed the connection normally.
var ErrClosed = errors.New("the host closed the connection")

// errLost marks the errors after which dialling again can help.
var errLost = errors.New("lost the host")

// MatchID returns the id of the match that a URL names, or "" for the host's default.
func MatchID(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Query().Get("match")
}

// Keep runs session on a connection to address. Whenever session returns an error of [Conn.Receive]
// that says the connection is lost, Keep reconnects and runs it again. If the first dial fails, Keep
// fails at once.
//
// When ctx ends, Keep leaves the match and returns the context's cause. If the host does not answer
// then, the error says so, and wraps the cause.
func Keep(ctx context.Context, address string, dialer wire.Dialer, session func(*Conn) error) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" {
		return fmt.Errorf("%q is not a URL; give the one that serve printed, such as ws://127.0.0.1:8642/", address)
	}
	c, err := dial(ctx, address, dialer)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	var loss error // of the last connection that worked
	var deadline time.Time
	for {
		err := c.run(ctx, session)
		if !errors.Is(err, errLost) {
			return err
		}
		if loss == nil || c.lastHeard.Load() != nil {
			loss, deadline = err, time.Now().Add(redialTimeout)
		}
		c = redial(ctx, address, dialer, deadline)
		switch {
		case c == nil && ctx.Err() != nil:
			return unanswered(ctx)
		case c == nil:
			return fmt.Errorf("%w; gave up after trying for %v to resume", loss, redialTimeout)
		}
	}
}

// redial dials with exponential backoff. It returns nil if it has not connected by the deadline.
func redial(ctx context.Context, address string, dialer wire.Dialer, deadline time.Time) *Conn {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if c, err := dial(ctx, address, dialer); err == nil {
			return c
		}
	}
}

// unanswered wraps the cause of an ended context, and leaves its text out.
func unanswered(ctx context.Context) error {
	return fmt.Errorf("interrupted while the host was not answering%.0w", context.Cause(ctx))
}
