package desync_test

import (
	"bytes"
	"os"
	"testing"
	"testing/iotest"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

func TestReadersGiveTheReportOfTheirFiles(t *testing.T) {
	pathA := record(t, battle())
	pathB := record(t, battle(), "150:unit[3].health+=-1")
	a := must(desync.Read(pathA, bytes.NewReader(must(os.ReadFile(pathA)))))
	b := must(desync.Read(pathB, iotest.HalfReader(bytes.NewReader(must(os.ReadFile(pathB))))))
	r := must(a.Diff(t.Context(), b, desync.Options{Driver: stock}))
	diverged(t, r, desync.CauseState, 150)
	equal(t, "text", textOf(r), textOf(diff(t, pathA, pathB)))

	_, err := desync.Read("upload", iotest.ErrReader(os.ErrClosed))
	contains(t, err.Error(), "upload: ", os.ErrClosed.Error())
}
