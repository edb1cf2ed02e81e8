// This part says what a change of the rules or of the game data does to a recorded match:
// where it parts from its recording, and how its outcome moves.

package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// ChangeOptions says how a match is recorded again, and judged.
type ChangeOptions struct {
	Driver replay.Driver

	// Recording says how the new file is to differ from an old one. It may be nil. If it
	// fails, nothing is written.
	Recording func(old *replay.Reader) (replay.RerecordOptions, error)

	// Afresh has this build's bots play a match that bots played, in place of their old orders.
	Afresh bool

	// Expect lists the fields in which the match may first differ, as [replay.Fields] has them.
	Expect []string

	// OldBuild, if not nil, is the build that made the old file. It names the fields of one that
	// has only hashes.
	OldBuild *engine.Program
}

// Change is what became of one match.
type Change struct {
	Path   string `json:"path"`
	Ticks  int64  `json:"ticks"` // of the new recording
	Rules  int    `json:"rules"` // under which that was made
	Afresh bool   `json:"afresh,omitempty"`

	// Tick is the first at which the two recordings differ, or nil. Fields is what differs in it,
	// if the old file tells. Unexpected is those of them that [Options.Expect] does not take in.
	Tick       *uint32  `json:"tick,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Unexpected []string `json:"unexpected,omitempty"`

	// Unknown says why not all of that is known.
	Unknown string `json:"unknown,omitempty"`

	Before MatchOutcome `json:"before"`
	After  MatchOutcome `json:"after"`

	// Warnings are the signs that the new recording tests less than the old one.
	Warnings []string `json:"warnings,omitempty"`
}

// Changes is [replay.Rerecord] of the file at a path, which also compares the two recordings.
func Changes(ctx context.Context, w io.Writer, path string, o ChangeOptions) (*Change, error) {
	file, err := files.Open(ctx, path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	defer file.Close()
	old, err := readRecording(path, file)
	if err != nil {
		return nil, err
	}
	copied, err := files.NewTemp()
	if err != nil {
		return nil, err
	}
	defer copied.Close()
	result := &Change{Path: path}
	result.Afresh, err = record(ctx, io.MultiWriter(w, copied), old.Reader, o)
	if err != nil {
		return nil, err
	}
	size, err := copied.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	now, err := readRecording("the new recording", io.NewSectionReader(copied, 0, size))
	if err != nil {
		return nil, err
	}
	result.Ticks, result.Rules = now.Ticks(), now.Header().Rules
	if err := result.findParting(ctx, old, now, o); err != nil {
		result.Unknown = err.Error()
	}
	result.compareOutcomes(old, now)
	return result, ctx.Err()
}

// recording is an open replay.
type recording struct {
	*replay.Reader
	input *desync.Side
}

type sizedFile interface {
	io.Reader
	io.ReaderAt
	Size() int64
}

func readRecording(name string, file sizedFile) (r recording, err error) {
	r.Reader, err = replay.NewReader(file, file.Size())
	if err != nil {
		return r, replay.InFile(name, err)
	}
	r.input, err = desync.Read(name, file)
	return r, err
}

func record(ctx context.Context, w io.Writer, old *replay.Reader, o ChangeOptions) (afresh bool, err error) {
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
	header := *old.Header()
	if o.Game != nil {
		header.Game = o.Game
	}
	s, err := scenario.OfReplay(old, &header)
	if err != nil {
		return err
	}
	evidence := cmp.Or(o.Evidence, header.Evidence)
	_, err = s.Record(ctx, w, scenario.RecordOptions{Evidence: evidence, Pokes: o.Pokes, Progress: o.Progress})
	return err
}

func (r *Change) findParting(ctx context.Context, old, now recording, o ChangeOptions) error {
	diff := desync.Options{Driver: o.Driver}
	if o.OldBuild != nil {
		diff.EngineA, diff.Timeout = o.OldBuild.Command, o.OldBuild.Timeout
	}
	report, err := old.input.Diff(ctx, now.input, diff)
	if report == nil {
		return err
	}
	r.Tick, r.Fields = report.Tick, report.Fields
	switch _, damaged := errors.AsType[*replay.Damage](err); {
	case report.A.OwnFields != nil && (r.Tick == nil || len(o.Expect) > 0):
		return fmt.Errorf("this build has no %s to compare with the file's", strings.Join(report.A.OwnFields, ", "))
	case damaged && report.TicksSame == old.Ticks(): // they agree as far as the user has asked to go
		return nil
	case err != nil:
		return err
	case report.Range != nil:
		r.Fields = nil
		return fmt.Errorf("it first differs within %v, and the old file does not tell where", report.Range)
	case r.Tick == nil || len(o.Expect) == 0:
		return nil
	case len(r.Fields) == 0 && report.Cause == desync.CauseOrders:
		r.Unexpected = []string{"the orders"}
		return nil
	}
	r.Unexpected, err = unexpected(&report.Finding, o.Expect)
	if err != nil || len(r.Unexpected) > 0 || report.Exact {
		return err
	}
	return whyInexact(old.Header(), o)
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
