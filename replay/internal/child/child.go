// Package child runs other programs, and stops them together with whatever they start.
package child

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// Command is [exec.CommandContext] for a program and its arguments. When ctx ends, the
// program's own children are killed too.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.WaitDelay = time.Second
	killWithChildren(cmd)
	return cmd
}

// Tail keeps the end of what a program prints. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

const (
	keptBytes   = 1 << 20 // enough for the stacks of a crash
	quotedBytes = 2048
)

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-keptBytes, 0):]
	return len(p), nil
}

// String returns all that is kept.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// Quote returns the end of the text, worded to follow an error message, or "" if there is no text.
func (t *Tail) Quote() string {
	text := t.String()
	text = strings.TrimSpace(text[max(len(text)-quotedBytes, 0):])
	if text == "" {
		return ""
	}
	return "; it printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
