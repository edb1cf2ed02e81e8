package link

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/coder/websocket"
)

// ErrSilent is why a [Watchdog] cuts a connection.
var ErrSilent = errors.New("silent")

// Watchdog reads a websocket, and cuts it if nothing arrives for too long. Only time that is spent
// in Read counts, so a reader that is busy does not blame its peer.
type Watchdog struct {
	limit time.Duration
	timer *time.Timer
	life  context.Context
	cut   context.CancelCauseFunc
}

// NewWatchdog returns one that bears a silence of up to limit.
func NewWatchdog(limit time.Duration) *Watchdog {
	w := &Watchdog{limit: limit}
	w.life, w.cut = context.WithCancelCause(context.Background())
	w.timer = time.AfterFunc(limit, func() { w.cut(ErrSilent) })
	w.timer.Stop()
	return w
}

// Heard notes a sign of life that is no message.
func (w *Watchdog) Heard() { w.timer.Reset(w.limit) }

// Read returns the next message, or its first so many bytes. A long one may take any time, as long
// as it keeps coming.
func (w *Watchdog) Read(socket *websocket.Conn, most int64) (data []byte, binary bool, err error) {
	w.Heard()
	defer w.timer.Stop()
	kind, message, err := socket.Reader(w.life)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(arriving{message, w}, most))
	}
	if err != nil && w.life.Err() != nil {
		err = context.Cause(w.life)
	}
	return data, kind == websocket.MessageBinary, err
}

// arriving is a message whose every part is a sign of life.
type arriving struct {
	io.Reader
	watchdog *Watchdog
}

func (a arriving) Read(p []byte) (int, error) {
	const part = 16 << 10 // since a read waits until it is full
	a.watchdog.Heard()
	return a.Reader.Read(p[:min(len(p), part)])
}
