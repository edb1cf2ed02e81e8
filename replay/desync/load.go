package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/capture"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// withFiles is withSides for the files at some paths.
func withFiles[Result any](
	ctx context.Context, paths []string, o Options, use func([]*Side) (*Result, error),
) (*Result, error) {
	inputs, err := openAll(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, s := range inputs {
		defer s.Close()
	}
	return withSides(ctx, inputs, o, use)
}

// withSides reads some open files as sides of one kind, and calls use on them.
func withSides[Result any](
	ctx context.Context, inputs []*Side, o Options, use func([]*Side) (*Result, error),
) (*Result, error) {
	r := loader{Options: o, files: inputs}
	defer r.close()
	sides, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	return use(sides)
}

// loader reads open files as sides of one kind.
type loader struct {
	Options
	files   []*Side
	closers []func()
}

func (r *loader) close() {
	for _, closeOne := range r.closers {
		closeOne()
	}
}

func (r *loader) read(ctx context.Context) ([]*Side, error) {
	if i := slices.IndexFunc(r.files, func(file *Side) bool { return file.Reader != nil }); i >= 0 {
		return r.readReplays(ctx, r.files[i])
	}
	if r.EngineA != nil || r.EngineB != nil {
		return nil, errors.New("dumps and wire captures cannot be run again, so an engine is of no use")
	}
	var forms []capture.Form
	for _, file := range r.files {
		forms = append(forms, file.form())
	}
	chooses := len(r.Fields.Ignore)+len(r.Fields.Only) > 0
	switch messages, other := slices.Index(forms, capture.OfMessages), slices.Index(forms, capture.Other); {
	case messages >= 0 && other >= 0:
		return nil, r.otherKinds(ctx, r.files[messages], "a wire capture", r.files[other])
	case messages >= 0 && chooses:
		return nil, errors.New("--ignore and --only cannot be used on wire captures, whose hashes cover every field")
	case messages >= 0 && !r.Logs.isZero():
		return nil, errNotLogs
	case messages >= 0:
		return r.readCaptures()
	case other < 0 && !chooses && r.Keys == (Keys{}) && r.Logs.isZero():
		sides, err := r.readCaptures()
		if err == nil && !slices.ContainsFunc(sides, func(s *Side) bool { return !s.capture.IsPlain() }) {
			return sides, nil
		}
	}
	return r.readDumps(ctx)
}

var errNotLogs = errors.New("--tick-pattern, --skip, --mask, --rollback, --pass, --from and --to are for another " +
	"game's logs; of a replay or a wire capture, --tick compares one tick")

// otherKinds returns the error for two files of different kinds.
func (r *loader) otherKinds(ctx context.Context, s *Side, kind string, other *Side) error {
	otherKind := "a wire capture"
	if other.form() == capture.Other {
		files, err := logs.Read(ctx, []logs.Input{other.asDump()}, logs.Options{}, nil)
		if err != nil {
			return err
		}
		files.Close()
		otherKind = "a dump"
	}
	if slices.Index(r.files, other) < slices.Index(r.files, s) {
		s, other = other, s
	}
	return fmt.Errorf("of %s and %s, one is %s and one %s; give two of a kind", s.Name, other.Name, kind, otherKind)
}

func (s *Side) contents() *io.SectionReader { return io.NewSectionReader(s.data, 0, s.data.Size()) }

func (s *Side) form() capture.Form {
	if s.parts != nil {
		return capture.Other
	}
	return capture.FormOf(s.contents())
}

func (s *Side) asDump() logs.Input {
	return logs.Input{Name: s.Name, Data: s.data, Parts: s.parts}
}

func (r *loader) readCaptures() (sides []*Side, err error) {
	for _, file := range r.files {
		s, err := captureSide(file)
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
	}
	return sides, nil
}

// readReplays reads the sides when at least one is a replay. If that is an import, the dumps among them
// are imported in the same way.
func (r *loader) readReplays(ctx context.Context, first *Side) (sides []*Side, err error) {
	if err := r.checkImports(first); err != nil {
		return nil, err
	}
	if !r.Logs.isZero() && !slices.ContainsFunc(r.files, func(file *Side) bool { return file.Reader == nil }) {
		return nil, errNotLogs
	}
	for _, file := range r.files {
		var leftOut []string
		if file.Reader == nil {
			if first.Reader.Header().Import == nil {
				return nil, r.otherKinds(ctx, first, "a replay", file)
			}
			file, leftOut, err = r.importLike(ctx, file, first.Reader.Header())
			if err != nil {
				return nil, err
			}
		}
		s := replaySide(file, file.Reader.Stretches(), r.Driver)
		if leftOut != nil {
			s.leftOut = leftOut
		}
		sides = append(sides, s)
	}
	return sides, chooseFields(r.Fields, sides...)
}

// leftOutByImport returns the --ignore and --only of a replay's import, less those of this comparison.
func (r *loader) leftOutByImport(s *Side) (f replay.Fields) {
	imported := s.Reader.Header().Import
	if imported == nil {
		return f
	}
	set := func(globs []string) []string { return slices.Compact(slices.Sorted(slices.Values(globs))) }
	isAsked := func(glob string) bool { return slices.Contains(r.Fields.Ignore, glob) }
	f.Ignore = slices.DeleteFunc(set(imported.Ignore), isAsked)
	if !slices.Equal(set(imported.Only), set(r.Fields.Only)) {
		f.Only = set(imported.Only)
	}
	return f
}

// checkImports refuses imports that left out different fields, since one would seem to lack what another
// has. It also refuses two dumps beside such an import, since they would lose those fields unasked.
func (r *loader) checkImports(first *Side) error {
	want, dumpCount := r.leftOutByImport(first), 0
	for _, s := range r.files {
		if s.Reader == nil {
			dumpCount++
		} else if f := r.leftOutByImport(s); !slices.Equal(f.Ignore, want.Ignore) || !slices.Equal(f.Only, want.Only) {
			return fmt.Errorf("%s and %s were imported with other --ignore or --only; import both alike, "+
				"or repeat those flags here", first.Name, s.Name)
		}
	}
	if dumpCount > 1 && len(want.Ignore)+len(want.Only) > 0 {
		return fmt.Errorf("%s was imported with --ignore or --only, and the dumps hold more; "+
			"repeat those flags here, or compare the dumps by themselves", first.Name)
	}
	return nil
}

// chooseFields applies --ignore and --only to sides that are replays.
func chooseFields(f replay.Fields, sides ...*Side) error {
	var schemas []state.Schema
	var recordings []fields.Recording
	for _, s := range sides {
		schemas = append(schemas, s.Header.Schema)
		recordings = append(recordings, s.stretches[0])
	}
	if i := slices.IndexFunc(schemas, hasLineOrder); i >= 0 && slices.ContainsFunc(schemas, lacksLineOrder) {
		f.Ignore = append(slices.Clip(f.Ignore), logs.LineOrder) // an import of format 2 has none
	}
	choice, err := fields.ForBuilds(f, recordings...)
	for _, s := range sides {
		s.filter, s.unchosen, s.unshared = choice.Filter, choice.LeftOut, choice.Unshared
	}
	return err
}

func hasLineOrder(s state.Schema) bool   { return s.Nested() && s[0].Index(logs.LineOrder) >= 0 }
func lacksLineOrder(s state.Schema) bool { return !hasLineOrder(s) }

// readDumps reads all the dumps in one pass, side by side.
func (r *loader) readDumps(ctx context.Context) (sides []*Side, err error) {
	chosen, choiceErr := fields.New(r.Fields)
	o, err := dumpOptions(r.Keys, r.Logs, r.Fields)
	if err := cmp.Or(choiceErr, err); err != nil {
		return nil, err
	}
	o.OnePass = r.onePass
	var inputs []logs.Input
	for _, in := range r.files {
		inputs = append(inputs, in.asDump())
	}
	files, err := logs.Read(ctx, inputs, o, chosen)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, files.Close)
	unchosen, err := chosen.LeftOut()
	for i, file := range files {
		s := dumpSide(r.files[i], file)
		s.unchosen = unchosen
		sides = append(sides, s)
	}
	return sides, err
}
