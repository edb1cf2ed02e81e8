package wire

import (
	"context"
	"errors"
	"time"
)

// Socket is a client's websocket. One goroutine may read it while any others write.
type Socket interface {
	// Read returns the next message. Its error is [ErrSilent], a [*CloseError], or any other for a
	// connection that has broken.
	Read() (data []byte, binary bool, err error)

	// Write sends a text message. A failure is left for Read to report, after the messages that have
	// already arrived.
	Write(data []byte)

	// Close sends a last message and closes the socket. It reports whether the host answered within a timeout.
	Close(last []byte, timeout time.Duration) (answered bool)

	// Abort closes the socket without waiting for the host.
	Abort()
}

// Dialer opens a [Socket], whose Read gives up after a time of silence.
type Dialer func(ctx context.Context, address string, silence time.Duration) (Socket, error)

// ErrSilent is the error of a socket on which nothing has arrived for too long.
var ErrSilent = errors.New("silent")

// CloseError is the error of a socket that has been closed with a websocket close code.
type CloseError struct {
	Code int
	Text string // describes the code and the reason that came with it
}

// Error returns the text.
func (e *CloseError) Error() string { return e.Text }
