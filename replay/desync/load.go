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
	for _, in := range inputs {
		defer in.Close()
	}
	return withSides(ctx, inputs, o, use)
}

// withSides reads some inputs as the kind of file that all are, and calls use on them.
func withSides[Result any](
	ctx context.Context, inputs []*Side, o Options, use func([]*Side) (*Result, error),
) (*Result, error) {
	r := sideReader{Options: o, inputs: inputs}
	defer r.close()
	sides, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	return use(sides)
}

type sideReader struct {
	Options
	inputs  []*Side
	closers []func()
}

func (r *sideReader) close() {
	for _, closeOne := range r.closers {
		closeOne()
	}
}

func (r *sideReader) read(ctx context.Context) ([]*Side, error) {
	if i := slices.IndexFunc(r.inputs, func(in *Side) bool { return in.Reader != nil }); i >= 0 {
		return r.readReplays(ctx, r.inputs[i])
	}
	if r.EngineA != nil || r.EngineB != nil {
		return nil, errors.New("dumps and wire captures cannot be run again, so an engine is of no use")
	}
	var forms []capture.Form
	for _, in := range r.inputs {
		forms = append(forms, in.form())
	}
	chooses := len(r.Fields.Ignore)+len(r.Fields.Only) > 0
	switch messages, other := slices.Index(forms, capture.OfMessages), slices.Index(forms, capture.Other); {
	case messages >= 0 && other >= 0:
		return nil, r.otherKinds(ctx, r.inputs[messages], "a wire capture", r.inputs[other])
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

// otherKinds returns the error for an input that is not of another's kind.
func (r *sideReader) otherKinds(ctx context.Context, in *Side, kind string, other *Side) error {
	otherKind := "a wire capture"
	if other.form() == capture.Other {
		files, err := logs.Read(ctx, []logs.Input{other.asDump()}, logs.Options{}, nil)
		if err != nil {
			return err
		}
		files.Close()
		otherKind = "a dump"
	}
	if slices.Index(r.inputs, other) < slices.Index(r.inputs, in) {
		in, other = other, in
	}
	return fmt.Errorf("of %s and %s, one is %s and one %s; give two of a kind", in.Name, other.Name, kind, otherKind)
}

func (in *Side) contents() *io.SectionReader { return io.NewSectionReader(in.data, 0, in.data.Size()) }

func (in *Side) form() capture.Form {
	if in.parts != nil {
		return capture.Other
	}
	return capture.FormOf(in.contents())
}

func (in *Side) asDump() logs.Input {
	return logs.Input{Name: in.Name, Data: in.data, Parts: in.parts}
}

func (r *sideReader) readCaptures() (sides []*Side, err error) {
	for _, in := range r.inputs {
		s, err := captureSide(in)
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
	}
	return sides, nil
}

// readReplays takes dumps too, if the first replay was imported from one.
func (r *sideReader) readReplays(ctx context.Context, first *Side) (sides []*Side, err error) {
	if err := r.checkImports(first); err != nil {
		return nil, err
	}
	if !r.Logs.isZero() && !slices.ContainsFunc(r.inputs, func(in *Side) bool { return in.Reader == nil }) {
		return nil, errNotLogs
	}
	for _, in := range r.inputs {
		var leftOut []string
		if in.Reader == nil {
			if first.Reader.Header().Import == nil {
				return nil, r.otherKinds(ctx, first, "a replay", in)
			}
			in, leftOut, err = r.importLike(ctx, in, first.Reader.Header())
			if err != nil {
				return nil, err
			}
		}
		s := replaySide(in, in.Reader.Stretches(), r.Driver)
		if leftOut != nil {
			s.leftOut = leftOut
		}
		sides = append(sides, s)
	}
	return sides, chooseFields(r.Fields, sides...)
}

// unasked returns what an import has left out of a replay, and the comparison's own flags do not.
func (r *sideReader) unasked(in *Side) (f replay.Fields) {
	imported := in.Reader.Header().Import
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

// checkImports returns an error if what an import has left out would go unnoticed between two other
// files, or would make one file seem to lack what another has.
func (r *sideReader) checkImports(first *Side) error {
	want, dumpCount := r.unasked(first), 0
	for _, in := range r.inputs {
		if in.Reader == nil {
			dumpCount++
		} else if f := r.unasked(in); !slices.Equal(f.Ignore, want.Ignore) || !slices.Equal(f.Only, want.Only) {
			return fmt.Errorf("%s and %s were imported with other --ignore or --only; import both alike, "+
				"or repeat those flags here", first.Name, in.Name)
		}
	}
	if dumpCount > 1 && len(want.Ignore)+len(want.Only) > 0 {
		return fmt.Errorf("%s was imported with --ignore or --only, and the dumps hold more; "+
			"repeat those flags here, or compare the dumps by themselves", first.Name)
	}
	return nil
}

// chooseFields is for the sides of replays.
func chooseFields(f replay.Fields, sides ...*Side) error {
	var schemas []state.Schema
	for _, s := range sides {
		schemas = append(schemas, s.Header.Schema)
	}
	if i := slices.IndexFunc(schemas, hasLineOrder); i >= 0 && slices.ContainsFunc(schemas, lacksLineOrder) {
		f.Ignore = append(slices.Clip(f.Ignore), logs.LineOrder) // an import of format 2 has none
	}
	chosen, leftOut, err := fields.For(f, schemas...)
	for _, s := range sides {
		s.choice, s.unchosen = chosen, leftOut
	}
	return err
}

func hasLineOrder(s state.Schema) bool   { return s.Nested() && s[0].Index(logs.LineOrder) >= 0 }
func lacksLineOrder(s state.Schema) bool { return !hasLineOrder(s) }

// readDumps goes through all of them at once.
func (r *sideReader) readDumps(ctx context.Context) (sides []*Side, err error) {
	chosen, choiceErr := fields.New(r.Fields)
	o, err := dumpOptions(r.Keys, r.Logs, r.Fields)
	if err := cmp.Or(choiceErr, err); err != nil {
		return nil, err
	}
	o.OnePass = r.onePass
	var inputs []logs.Input
	for _, in := range r.inputs {
		inputs = append(inputs, in.asDump())
	}
	files, err := logs.Read(ctx, inputs, o, chosen)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, files.Close)
	unchosen, err := chosen.LeftOut()
	for i, file := range files {
		s := dumpSide(r.inputs[i], file)
		s.unchosen = unchosen
		sides = append(sides, s)
	}
	return sides, err
}
