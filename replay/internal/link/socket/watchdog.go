package socket

import (
	"context"
	"io"
	"time"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// Watchdog reads a websocket, and closes it if nothing arrives for too long; its error is then
// [wire.ErrSilent]. Only time that is spent in Read counts, so a reader that is busy does not blame its peer.
type Watchdog struct {
	timeout time.Duration
	timer   *time.Timer
	ctx     context.Context
	cancel  context.CancelCauseFunc
}

// NewWatchdog returns a watchdog that allows silences of up to timeout.
func NewWatchdog(timeout time.Duration) *Watchdog {
	w := &Watchdog{timeout: timeout}
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	w.timer = time.AfterFunc(timeout, func() { w.cancel(wire.ErrSilent) })
	w.timer.Stop()
	return w
}

// Reset restarts the timeout. Call it when a ping or a pong arrives.
func (w *Watchdog) Reset() { w.timer.Reset(w.timeout) }

// Read returns the next message, cut off at limit bytes. A long message may take any time, as long as
// its parts keep coming.
func (w *Watchdog) Read(socket *websocket.Conn, limit int64) (data []byte, binary bool, err error) {
	w.Reset()
	defer w.timer.Stop()
	kind, message, err := socket.Reader(w.ctx)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(watchedReader{message, w}, limit))
	}
	if err != nil && w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	return data, kind == websocket.MessageBinary, err
}

// watchedReader restarts the timeout for each part of a message.
type watchedReader struct {
	io.Reader
	watchdog *Watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	const part = 16 << 10 // because a read blocks until its buffer is full
	r.watchdog.Reset()
	return r.Reader.Read(p[:min(len(p), part)])
}
