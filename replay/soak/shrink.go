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

// A failure is best told from its setup. If that takes more orders than mostOrders, or more
// work than the budget, the replay starts from the state of a later tick instead.
const (
	mostOrders  = 10
	budgetTicks = 200_000
	ticksPerRun = 100 // what it costs to start a match
)

var errBudget = errors.New("the budget for shrinking is spent")

// shrinking is the work of cutting down a match that has failed.
type shrinking struct {
	*checker
	*Failure
	keep func(f *Failure, file []byte) error

	best     reduce.Match
	last     *failure // of the last run that failed
	spent    int64    // of the budget
	restored bool     // the replay is of a run with restores
}

// run takes a recording, and how it has failed.
func (s *shrinking) run(ctx context.Context, file []byte, first *failure) error {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	whole, err := reduce.Load(r, r.Stretches()[0], kbot.Driver{})
	if err != nil {
		return err
	}
	s.last = first
	s.Before = sizeOf(whole)
	if err := s.accept(whole, file); err != nil {
		return err
	}
	s.best = whole.EndingAt(min(max(first.by, 1), whole.Last)).WithEvidence(replay.EvidenceFields)
	if first.hung {
		return s.cutHang(ctx)
	}
	err = s.reduce(ctx, true)
	if errors.Is(err, errBudget) || err == nil && s.best.Orders() > mostOrders {
		err = s.reduce(ctx, false)
	}
	if errors.Is(err, reduce.ErrPasses) {
		s.Flaky = true
		return nil
	}
	if err == nil && s.Check == Restore {
		return s.recordRestored(ctx)
	}
	return err
}

// recordRestored keeps the run with restores in place of the plain one, if that can be recorded
// and goes another way. The replay then fails by itself.
func (s *shrinking) recordRestored(ctx context.Context) error {
	file, err := s.best.Record(ctx, restoringDriver{})
	if err != nil {
		return ctx.Err()
	}
	if f, err := s.checker.run(ctx, Twice, file); f == nil {
		return err
	}
	s.restored = true
	return s.accept(s.best, file)
}

func (s *shrinking) reduce(ctx context.Context, keepStart bool) error {
	reducer := &reduce.Reducer{Driver: kbot.Driver{}, Keep: s.accept, KeepStart: keepStart, CutShort: true}
	reducer.Test = func(ctx context.Context, file []byte) (failed bool, err error) {
		s.spent += ticksPerRun + int64(s.best.Last-s.best.First)
		if keepStart && s.spent > budgetTicks {
			return false, errBudget
		}
		return s.fails(ctx, file)
	}
	err := reducer.Reduce(ctx, s.best)
	s.Flaky = s.Flaky || reducer.Flaky()
	return err
}

// cutHang makes as few cuts as will do, since each run that fails waits for the timeout.
func (s *shrinking) cutHang(ctx context.Context) (err error) {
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
		for from := 0; from < s.best.Orders() && s.best.Orders() > mostOrders; {
			m, _ := s.best.WithoutOrders(from, min(from+chunk, s.best.Orders()))
			failed, err := s.try(ctx, m)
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
func (s *shrinking) try(ctx context.Context, m reduce.Match) (failed bool, err error) {
	file, err := m.Record(ctx, kbot.Driver{})
	if err != nil {
		return false, err
	}
	if failed, err := s.fails(ctx, file); !failed {
		return false, err
	}
	return true, s.accept(m, file)
}

func (s *shrinking) fails(ctx context.Context, file []byte) (bool, error) {
	f, err := s.checker.run(ctx, s.Check, file)
	if f == nil || f.hung && !s.last.hung || f.stopped && !s.last.stopped { // that would be a worse example
		return false, err
	}
	s.last = f
	return true, nil
}

// accept takes the match of the last run that failed.
func (s *shrinking) accept(m reduce.Match, file []byte) error {
	s.best = m
	s.After = sizeOf(m)
	s.Message = s.last.message
	s.Crash = s.last.crash
	s.Verifies = s.Check != Engine && !s.restored && (s.Check == Restore || s.Crash == nil)
	return s.keep(s.Failure, file)
}

func sizeOf(m reduce.Match) audit.Size { return audit.Size(m.Size(kbot.Driver{})) }
