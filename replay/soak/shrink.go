package soak

import (
	"bytes"
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/internal/reduce"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// A failure is easiest to read from its setup. If that takes more than maxOrders orders, or shrinking exceeds
// its budget, the replay starts from the state of a later tick instead.
const (
	maxOrders   = 10
	budgetTicks = 200_000
	ticksPerRun = 100 // what it costs to start a match
)

var errBudget = errors.New("the budget for shrinking is spent")

// shrinker cuts down a match that has failed.
type shrinker struct {
	checker *checker
	failure *Failure // describes the smallest failing match so far
	keep    func(f *Failure, file []byte) error

	best     reduce.Match
	last     *symptom // of the last run that failed
	spent    int64    // of the budget
	restored bool     // the replay is of a run with restores
}

// run shrinks the recording of the failed match.
func (s *shrinker) run(ctx context.Context, file []byte) error {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	whole, err := reduce.Load(r, r.Stretches()[0], kbot.Driver{})
	if err != nil {
		return err
	}
	s.failure.Before = audit.Size(whole.Size(kbot.Driver{}))
	if err := s.accept(whole, file); err != nil {
		return err
	}
	s.best = whole.EndingAt(min(max(s.last.by, 1), whole.Last)).WithEvidence(replay.EvidenceFields)
	if s.last.hung {
		return s.cutHang(ctx)
	}
	err = s.reduce(ctx, true)
	if errors.Is(err, errBudget) || err == nil && s.best.Orders() > maxOrders {
		err = s.reduce(ctx, false)
	}
	if errors.Is(err, reduce.ErrPasses) {
		s.failure.Flaky = true
		return nil
	}
	if err == nil && s.failure.Check == Restore {
		return s.recordRestored(ctx)
	}
	return err
}

// recordRestored keeps the run with restores in place of the plain one, if that run can be recorded and differs.
// A plain verify of the replay then fails.
func (s *shrinker) recordRestored(ctx context.Context) error {
	file, err := s.best.Record(ctx, restoringDriver{})
	if err != nil {
		return ctx.Err()
	}
	if found, err := s.checker.run(ctx, Twice, file); found == nil {
		return err
	}
	s.restored = true
	return s.accept(s.best, file)
}

func (s *shrinker) reduce(ctx context.Context, keepStart bool) error {
	reducer := &reduce.Reducer{Driver: kbot.Driver{}, Keep: s.accept, KeepStart: keepStart, CutShort: true}
	reducer.Test = func(ctx context.Context, file []byte) (failed bool, err error) {
		s.spent += ticksPerRun + int64(s.best.Last-s.best.First)
		if keepStart && s.spent > budgetTicks {
			return false, errBudget
		}
		return s.fails(ctx, file)
	}
	err := reducer.Reduce(ctx, s.best)
	s.failure.Flaky = s.failure.Flaky || reducer.Flaky()
	return err
}

// cutHang shrinks a match on which the other build hangs. It tries far fewer cuts than a [reduce.Reducer], since
// each run that fails waits for the timeout.
func (s *shrinker) cutHang(ctx context.Context) (err error) {
	end := s.best
	if s.last.after > 0 {
		end, err = end.StartingAt(ctx, kbot.Driver{}, s.last.after)
		if err != nil {
			return err
		}
	}
	if failed, err := s.try(ctx, end); !failed {
		return err
	}
	for chunk := s.best.Orders() / 2; chunk > 0; chunk /= 2 {
		for from := 0; from < s.best.Orders() && s.best.Orders() > maxOrders; {
			failed, err := s.try(ctx, s.best.WithoutOrders(from, min(from+chunk, s.best.Orders())))
			if err != nil {
				return err
			}
			if !failed {
				from += chunk
			}
		}
	}
	return nil
}

// try accepts a match if it fails.
func (s *shrinker) try(ctx context.Context, m reduce.Match) (failed bool, err error) {
	file, err := m.Record(ctx, kbot.Driver{})
	if err != nil {
		return false, err
	}
	if failed, err := s.fails(ctx, file); !failed {
		return false, err
	}
	return true, s.accept(m, file)
}

// fails does not count a hang or a stop where the last failure had neither, since that would be a worse example.
func (s *shrinker) fails(ctx context.Context, file []byte) (bool, error) {
	found, err := s.checker.run(ctx, s.failure.Check, file)
	if found == nil || found.hung && !s.last.hung || found.stopped && !s.last.stopped {
		return false, err
	}
	s.last = found
	return true, nil
}

// accept makes the match of the last failed run the best one.
func (s *shrinker) accept(m reduce.Match, file []byte) error {
	f := s.failure
	s.best = m
	f.After = audit.Size(m.Size(kbot.Driver{}))
	f.Message, f.Crash = s.last.message, s.last.crash
	f.Verifies = f.Check != Engine && !s.restored && (f.Check == Restore || f.Crash == nil)
	return s.keep(f, file)
}
