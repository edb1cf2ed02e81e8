// Package preload compiles a library for LD_PRELOAD under glibc. It fills the heap blocks that one chain of
// calls allocates, and no others.
package preload

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

//go:embed c/fill.c
var source string

// FillVariable is the environment variable that gives the byte to fill with, in decimal.
const FillVariable = "KBOT_FILL"

// Compile builds the library in a new folder within dir, and returns its path. The chain is the return
// addresses from the caller of malloc outwards, in any process of the program.
func Compile(ctx context.Context, dir string, chain []uint64) (string, error) {
	const page = 4096
	dir, err := os.MkdirTemp(dir, "preload")
	if err != nil {
		return "", err
	}
	calls := "-DCALLS="
	for _, address := range chain {
		calls += fmt.Sprint(address%page, ",")
	}
	library := filepath.Join(dir, "fill.so")
	var stderr child.Tail
	cmd := child.Command(ctx, "cc", "-shared", "-fPIC", "-O1", "-fno-builtin", calls, "-o", library, "-x", "c", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%w%s", err, stderr.Quote())
	}
	return library, nil
}
