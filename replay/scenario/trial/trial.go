// Package trial tests that each unit type of a game can do its jobs: move, build, carry or attack.
// Each job runs in a match of its own, and each failure comes with its cause.
package trial

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Report is how a game's types have done.
type Report struct {
	Kinds    []Tally   `json:"kinds"`
	Failures []Failure `json:"failures"` // by kind, then by unit
}

// Tally counts the types of one kind. A type may be of several kinds.
type Tally struct {
	Kind    string `json:"kind"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	LeftOut int    `json:"leftOut"`
}

// Failure is a job that a type has not done.
type Failure struct {
	Unit  string `json:"unit"`
	Kind  string `json:"kind"`
	Job   string `json:"job"` // as in "to attack a jackal"
	Cause string `json:"cause"`
	// LeftOut says that the game lacks a part of the type, or anything for it to work on.
	LeftOut bool     `json:"leftOut"`
	Lacks   []string `json:"lacks,omitempty"`
}

// kind is a sort of unit, with the job that shows whether a type is fit to be one.
type kind struct {
	name string
	has  func(*defs.Unit) bool
	job  func(*bench, *defs.Unit) result
}

var kinds = []kind{
	{"ground", func(u *defs.Unit) bool { return u.Mobile && !u.CanFly && !site.NeedsWater(u) }, (*bench).travel},
	{"ship", func(u *defs.Unit) bool { return u.Mobile && site.NeedsWater(u) }, (*bench).travel},
	{"aircraft", func(u *defs.Unit) bool { return u.CanFly }, (*bench).travel},
	{"factory", func(u *defs.Unit) bool { return u.Factory }, (*bench).produce},
	{"mobile builder", func(u *defs.Unit) bool { return builds(u) && u.Mobile }, (*bench).build},
	{"fixed builder", func(u *defs.Unit) bool { return builds(u) && !u.Mobile }, (*bench).build},
	{"transport", func(u *defs.Unit) bool { return u.CanLoad && u.Mobile }, (*bench).carry},
	{"armed", site.Armed, (*bench).attack},
}

// builds reports whether a type that is no factory is meant to build or to mend.
func builds(u *defs.Unit) bool {
	return !u.Factory && (len(u.Menu) > 0 || u.Builder && !u.NoRepairing)
}

// result is how a job ended. Its cause of failure is "" if the job was done.
type result struct {
	job, cause string
	impossible bool // the game has no product, cargo or target for the job
	counter    *script.Counter
}

// bench is what all the trials of one game share.
type bench struct {
	ctx  context.Context
	game *defs.Game
	// props are the types that stand in as cargo and targets, the plainest first.
	props   []*defs.Unit
	scripts *kbot.Scripts
	counter *script.Counter // of one job; nil unless lines are counted
	witness *witness        // of that job's last match; nil if it has had none
}

// Run tries every type. The same game gives the same report. It fails only when ctx ends.
func Run(ctx context.Context, game *defs.Game) (*Report, error) { return run(ctx, game, nil) }

// Cover is [Run], and also counts the lines of the scripts that the trials run.
func Cover(ctx context.Context, game *defs.Game) (*Report, *script.Coverage, error) {
	total := script.NewCounter(kbot.NewScripts(game, nil))
	report, err := run(ctx, game, total)
	coverage := &script.Coverage{}
	coverage.Add(total)
	return report, coverage, err
}

func run(ctx context.Context, game *defs.Game, total *script.Counter) (*Report, error) {
	shared := bench{ctx: ctx, game: game, props: plainestFirst(game), scripts: kbot.NewScripts(game, nil)}
	report := &Report{Failures: []Failure{}}
	for _, k := range kinds {
		results := make([]*result, len(game.Units))
		var trials errgroup.Group
		trials.SetLimit(runtime.GOMAXPROCS(0))
		for i, u := range game.Units {
			if k.has(u) || k.name == "armed" && lacksWeapons(game, u) {
				trials.Go(func() error {
					results[i] = shared.try(k, u, total != nil)
					return ctx.Err()
				})
			}
		}
		if err := trials.Wait(); err != nil {
			return nil, err
		}
		report.add(game, k.name, results)
		for _, r := range results {
			if r != nil && total != nil {
				total.Add(r.counter)
			}
		}
	}
	return report, nil
}

// try sets a type one job, on a copy of the bench.
func (b bench) try(k kind, u *defs.Unit, countsLines bool) *result {
	if countsLines {
		b.counter = script.NewCounter(b.scripts)
	}
	r := k.job(&b, u)
	r.counter = b.counter
	if r.cause == "" && b.witness != nil && b.witness.fatal != "" {
		r.cause = "it does that, but " + b.witness.fatal
	}
	return &r
}

func lacksWeapons(game *defs.Game, u *defs.Unit) bool {
	return slices.ContainsFunc(game.Lacks(u), func(part string) bool { return strings.HasPrefix(part, "weapon ") })
}

// add takes the results of one kind, by Unit.Index.
func (r *Report) add(game *defs.Game, kind string, results []*result) {
	tally := Tally{Kind: kind}
	for i, outcome := range results {
		if outcome == nil {
			continue
		}
		if outcome.cause == "" {
			tally.Passed++
			continue
		}
		u := game.Units[i]
		f := Failure{Unit: u.Name, Kind: kind, Job: outcome.job, Cause: outcome.cause, Lacks: game.Lacks(u)}
		f.LeftOut = outcome.impossible || len(f.Lacks) > 0
		if f.LeftOut {
			tally.LeftOut++
		} else {
			tally.Failed++
		}
		r.Failures = append(r.Failures, f)
	}
	r.Kinds = append(r.Kinds, tally)
}

// plainestFirst puts last the types that would get in a trial's way, or are hard to hit.
func plainestFirst(game *defs.Game) []*defs.Unit {
	const leastHeight = site.Cell * fixed.One
	oddities := make([]int, len(game.Units))
	for i, u := range game.Units {
		for _, odd := range []bool{
			len(game.Lacks(u)) > 0, site.Armed(u), u.Commander, u.CanCloak, u.Stealth,
			u.Class.FootprintX < 2, u.Model.Height < leastHeight, u.DamageModifier != fixed.One, len(u.Mounts) > 0,
		} {
			if odd {
				oddities[i]++
			}
		}
	}
	props := slices.DeleteFunc(slices.Clone(game.Units), func(u *defs.Unit) bool {
		return u.IsFeature || u.Kamikaze
	})
	slices.SortStableFunc(props, func(a, b *defs.Unit) int { return oddities[a.Index] - oddities[b.Index] })
	return props
}
