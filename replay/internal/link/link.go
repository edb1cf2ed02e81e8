// Package link is the client's end of a host's websocket, which the lockstep
// client and the feed client share: it dials, notices a host that has fallen silent,
// and dials again when the connection is lost.
package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"time"
)

// Together these let a client give up on a silent host in under 20 seconds.
const (
	pingPeriod = 2 * time.Second  // of silence, after which a client asks for a sign of life
	maxSilence = 8 * time.Second  // after which the connection is lost
	patience   = 10 * time.Second // for which it then goes on dialling

	firstDial = 20 * time.Second // that the host may take to accept the first connection
	farewell  = 3 * time.Second  // that it may take to answer a client that leaves
)

// ErrClosed says that the host has ended the connection in good order.
var ErrClosed = errors.New("the host closed the connection")

// ErrUnanswered says that a client was stopped at a time when its host did not answer.
var ErrUnanswered = errors.New("interrupted while the host was not answering")

// errLost marks the errors after which dialling again can help.
var errLost = errors.New("lost the host")

// Match returns the match that a URL names, or "" for the host's default.
func Match(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Query().Get("match")
}

// Keep runs session on a connection to address, and on a new one whenever a session returns an
// error of [Conn] that says the connection broke. If the first dial fails, it fails at once.
//
// When ctx ends, it leaves the match and returns the cause. If the host does not answer then, that
// is wrapped with [ErrUnanswered].
func Keep(ctx context.Context, address string, trust *tls.Config, session func(*Conn) error) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" {
		return fmt.Errorf("%q is not a URL; give the one that serve printed, such as ws://127.0.0.1:8642/", address)
	}
	c, err := dial(ctx, address, trust, time.Now().Add(firstDial))
	if ctx.Err() != nil && err != nil {
		return context.Cause(ctx)
	}
	var loss error // of the last connection that worked
	var deadline time.Time
	for err == nil {
		err = c.run(ctx, session)
		if !errors.Is(err, errLost) {
			return err
		}
		if loss == nil || c.heard.Load() != nil {
			loss, deadline = err, time.Now().Add(patience)
		}
		c, err = redial(ctx, address, trust, deadline)
		if err != nil && ctx.Err() != nil {
			return unanswered(ctx)
		}
		if err != nil {
			return fmt.Errorf("%w; gave up after trying for %v to resume", loss, patience)
		}
	}
	return err
}

func redial(ctx context.Context, address string, trust *tls.Config, deadline time.Time) (*Conn, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		if c, err := dial(ctx, address, trust, deadline); err == nil {
			return c, nil
		}
	}
}

// interruption reads as ErrUnanswered, and wraps that and why the context ended.
type interruption struct{ cause error }

func unanswered(ctx context.Context) error { return interruption{context.Cause(ctx)} }

func (interruption) Error() string     { return ErrUnanswered.Error() }
func (i interruption) Unwrap() []error { return []error{ErrUnanswered, i.cause} }
