package audit_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

var stock = kbot.Driver{}

func TestMain(m *testing.M) {
	testkit.ServeFaults()
	workIfAsked()
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func textOf(r interface{ WriteText(io.Writer) error }) string {
	var text strings.Builder
	check(r.WriteText(&text))
	return text.String()
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "match.rep")
	check(os.WriteFile(path, data, 0o600))
	return path
}

func battle(units int, ticks uint32) *scenario.Scenario {
	s := must(scenario.Scene("battle", scenario.Options{Units: units}))
	s.Ticks = ticks
	return s
}

func record(t *testing.T, s *scenario.Scenario) string {
	var file bytes.Buffer
	must(s.Record(t.Context(), &file, scenario.RecordOptions{}))
	return save(t, file.Bytes())
}
