package gate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func isScenarioName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

func readScenario(file io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(file, scenario.MaxFileBytes+1))
}

// isOtherYAML reports whether a YAML file is plainly no scenario. One that cannot be read is left
// for its check to report, and a pipe can be read only once.
func isOtherYAML(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := readScenario(file)
	return err == nil && scenario.IsOtherYAML(text)
}

// play judges the file as a scenario, and puts its recording in its place. Verifying that then
// shows that the judgement holds for a second run, or for the other engine.
func (c *check) play(ctx context.Context) error {
	text, err := readScenario(c.file)
	if err != nil {
		return err
	}
	s, err := scenario.Parse(c.result.Path, text, c.Scenarios)
	if err != nil {
		return err
	}
	var recording bytes.Buffer
	outcome, err := s.Record(ctx, &recording, scenario.RecordOptions{})
	c.file = io.NewSectionReader(bytes.NewReader(recording.Bytes()), 0, int64(recording.Len()))
	if err != nil {
		return err
	}
	if outcome.Expectations == 0 {
		return errors.New(`it has nothing under "expect", so there is nothing to check; ` +
			"add an expectation, or keep the scenario out of the gate")
	}
	c.result.Expectations, c.result.Unmet = outcome.Expectations, outcome.Unmet
	if len(outcome.Unmet) > 0 {
		c.noteProblems(outcome)
	}
	return nil
}

// noteProblems gives the usual causes of an unmet expectation.
func (c *check) noteProblems(o *scenario.Outcome) {
	const most = 3
	problems := slices.Concat(o.Rejected, o.Abandoned, o.Faults)
	for _, problem := range problems[:min(len(problems), most)] {
		c.result.note("On the way: %s.", words.OneLine(problem.String()))
	}
}
