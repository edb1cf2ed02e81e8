package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// ChangeOptions holds the options of [Changes].
type ChangeOptions struct {
	Driver replay.Driver

	// Recording, if not nil, returns the options with which a replay is recorded again. If it
	// returns an error, nothing is written.
	Recording func(old *replay.Reader) (replay.RerecordOptions, error)

	// Afresh has this build's bots play a match that bots played, in place of their old orders.
	Afresh bool

	// Expect has patterns, like those of [replay.Fields], for the fields in which the match may first differ.
	Expect []string

	// OldBuild, if not nil, is the build that made the old file. If that file has only hashes, it takes
	// this build to name the fields that differ.
	OldBuild *engine.Program
}

// Check returns an error if a pattern in Expect is not valid.
func (o ChangeOptions) Check() error {
	_, err := fields.New(replay.Fields{Only: o.Expect})
	return err
}

// Change is how a new recording of a match differs from the old one.
type Change struct {
	Path   string `json:"path"`
	Ticks  int64  `json:"ticks"` // the length of the new recording
	Rules  int    `json:"rules"` // the rules revision of the new recording
	Afresh bool   `json:"afresh,omitempty"`

	Tick       *uint32  `json:"tick,omitempty"`       // the first at which the recordings differ, or nil
	Fields     []string `json:"fields,omitempty"`     // that differ at Tick, if the old file can name them
	Unexpected []string `json:"unexpected,omitempty"` // the Fields that [ChangeOptions.Expect] does not match
	Unknown    string   `json:"unknown,omitempty"`    // why those three may be incomplete

	Before Score `json:"before"`
	After  Score `json:"after"`

	// Warnings are the signs that the new recording tests less than the old one.
	Warnings []string `json:"warnings,omitempty"`
}

// Changes records the replay at path again, as [replay.Rerecord] does, writes the new recording to w,
// and compares the two.
func Changes(ctx context.Context, w io.Writer, path string, o ChangeOptions) (*Change, error) {
	old, err := replay.OpenContext(ctx, path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	defer old.Close()
	temp, err := files.NewTemp()
	if err != nil {
		return nil, err
	}
	defer temp.Close()
	c := &Change{Path: path}
	c.Afresh, err = rerecord(ctx, io.MultiWriter(w, temp), old, o)
	if err != nil {
		return nil, err
	}
	size, err := temp.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	const newName = "the new recording"
	now, err := replay.NewReader(temp, size)
	if err != nil {
		return nil, replay.InFile(newName, err)
	}
	c.Ticks, c.Rules = now.Ticks(), now.Header().Rules
	if err := c.findDifference(ctx, desync.NewSide(path, old), desync.NewSide(newName, now), o); err != nil {
		c.Unknown = err.Error()
	}
	c.compareScores(old, now)
	return c, ctx.Err()
}

// rerecord writes the new recording, and reports whether bots played it afresh.
func rerecord(ctx context.Context, w io.Writer, old *replay.Reader, o ChangeOptions) (afresh bool, err error) {
	var options replay.RerecordOptions
	if o.Recording != nil {
		options, err = o.Recording(old)
		if err != nil {
			return false, err
		}
	}
	if o.Afresh {
		if err := playAfresh(ctx, w, old, options); !errors.Is(err, scenario.ErrNoBots) {
			return true, err
		}
	}
	options.Summarise = true
	return false, replay.Rerecord(ctx, w, old, o.Driver, options)
}

func playAfresh(ctx context.Context, w io.Writer, old *replay.Reader, o replay.RerecordOptions) error {
	s, err := scenario.OfReplay(old, o.Game, o.Symbols)
	if err != nil {
		return err
	}
	evidence := cmp.Or(o.Evidence, old.Header().Evidence)
	_, err = s.Record(ctx, w, scenario.RecordOptions{Evidence: evidence, Pokes: o.Pokes, Progress: o.Progress})
	return err
}

// findDifference sets Tick, Fields and Unexpected. Its error says why they may be incomplete.
func (c *Change) findDifference(ctx context.Context, old, now *desync.Side, o ChangeOptions) error {
	options := desync.Options{Driver: o.Driver}
	if o.OldBuild != nil {
		options.EngineA, options.Timeout = o.OldBuild.Command, o.OldBuild.Timeout
	}
	report, err := old.Diff(ctx, now, options)
	if report == nil {
		return err
	}
	c.Tick, c.Fields = report.Tick, report.Fields
	switch _, damaged := errors.AsType[*replay.Damage](err); {
	case report.A.OwnFields != nil && (c.Tick == nil || len(o.Expect) > 0):
		return fmt.Errorf("this build has no %s to compare with the file's", strings.Join(report.A.OwnFields, ", "))
	case damaged && report.TicksSame == old.Reader.Ticks(): // the caller has accepted the damaged file
		return nil
	case err != nil:
		return err
	case report.Range != nil:
		c.Fields = nil
		return fmt.Errorf("it first differs within %v, and the old file does not tell where", report.Range)
	case c.Tick == nil || len(o.Expect) == 0:
		return nil
	case len(c.Fields) == 0 && report.Cause == desync.CauseOrders:
		c.Unexpected = []string{"the orders"}
		return nil
	}
	c.Unexpected, err = unexpectedFields(&report.Finding, o.Expect)
	if err != nil || len(c.Unexpected) > 0 || report.Exact {
		return err
	}
	return whyInexact(old.Reader.Header(), o)
}

// unexpectedFields returns the differing fields that no pattern is sure to match. A pattern that
// names rows, such as unit[2], matches a field only if every differing value is known and in those rows.
func unexpectedFields(f *desync.Finding, expect []string) ([]string, error) {
	expected, err := fields.New(replay.Fields{Only: expect})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field string) bool {
		if expected.Selects(field) || expected.Selects(strings.Replace(field, ".", "[].", 1)) {
			return true
		}
		changes := slices.DeleteFunc(slices.Clone(f.Changes), func(c desync.Change) bool {
			return tree.Field(c.Path) != field
		})
		isOutside := func(c desync.Change) bool { return !expected.Selects(c.Path) }
		return f.Exact && len(changes) > 0 && !slices.ContainsFunc(changes, isOutside)
	}), nil
}

// whyInexact says why the whole difference at the first bad tick is unknown.
func whyInexact(old *replay.Header, o ChangeOptions) error {
	evidence := "its sketches cannot prove that no other field differs"
	if old.Evidence == replay.EvidenceHash {
		evidence = "it has only hashes, which name no fields"
	}
	if o.OldBuild != nil {
		return fmt.Errorf("%s, and the build of --engine-a does not reproduce it", evidence)
	}
	return fmt.Errorf("%s; give the build that recorded it with --engine-a, or raise the rules revision first",
		evidence)
}
