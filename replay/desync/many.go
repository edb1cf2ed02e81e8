package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Groups says which of several runs of one match agree with which.
type Groups struct {
	Result replay.Result `json:"result"`
	Groups []Group       `json:"groups"` // the largest first

	// Majority says that the first group is larger than any other.
	Majority bool `json:"majority"`

	// Undecided are the files that agree with several groups, since they do not hold the
	// ticks or the fields in which those differ.
	Undecided []string `json:"undecided,omitempty"`

	Short []string `json:"short,omitempty"` // the files that end before the longest does

	LeftOut   []string `json:"leftOut,omitempty"`   // what was not compared
	Unchecked string   `json:"unchecked,omitempty"` // why the result is Partial
}

// Group is some files of which no two are known to differ.
type Group struct {
	Files []string `json:"files"`

	// Report has a file of the first group as side a, and one of this group as side b.
	// It is nil for the first group.
	Report *Report `json:"report,omitempty"`
}

// DiffMany sorts two or more files into groups that agree, and diffs each smaller group
// against the largest. In the options, side a is the largest group and side b any other.
// If the result is [Partial], the groups come with an error that says why.
func DiffMany(ctx context.Context, paths []string, o Options) (*Groups, error) {
	if len(paths) < 2 {
		return nil, errors.New("it takes two files or more to compare")
	}
	return withFiles(ctx, paths, o, func(files []*Side) (*Groups, error) {
		s := &grouper{options: o, files: files, agreements: make(map[[2]*Side]agreement)}
		if err := s.sort(ctx); err != nil {
			return nil, err
		}
		return s.report(ctx)
	})
}

// agreement is how two files compare.
type agreement int

const (
	agreeOnNothing agreement = iota + 1 // they have no tick to compare
	agree
	disagree
)

// grouper sorts files into groups.
type grouper struct {
	options    Options
	files      []*Side // as they were given
	groups     [][]*Side
	undecided  []*Side
	agreements map[[2]*Side]agreement
	account    replay.Account // of the pairs that agree
}

// sort makes the groups from the longest files, and only then adds the others. So a short file is
// compared with every group, and does not just join the one that happened to come first.
func (s *grouper) sort(ctx context.Context) error {
	length := func(file *Side) uint32 { return file.Last - file.First }
	longestFirst := slices.Clone(s.files)
	slices.SortStableFunc(longestFirst, func(p, q *Side) int { return cmp.Compare(length(q), length(p)) })
	var others []*Side
	for _, file := range longestFirst {
		fits, isAlone, err := s.fit(ctx, file)
		if err != nil {
			return err
		}
		if isAlone && fits == nil {
			s.groups = append(s.groups, []*Side{file})
		} else {
			others = append(others, file)
		}
	}
	for _, file := range others {
		switch fits, isAlone, err := s.fit(ctx, file); {
		case err != nil:
			return err
		case len(fits) == 1:
			s.groups[fits[0]] = append(s.groups[fits[0]], file)
		case len(fits) > 1:
			s.undecided = append(s.undecided, file)
		case isAlone:
			s.groups = append(s.groups, []*Side{file})
		default:
			return file.Wrap(errors.New("it has no step in common with the others that can be compared"))
		}
	}
	return s.dropUndecided(ctx)
}

// dropUndecided takes a file out of its group if it agrees with another group too. That happens when
// it lacks the field in which the two groups differ.
func (s *grouper) dropUndecided(ctx context.Context) error {
	for i := range s.groups {
		for _, file := range slices.Clone(s.groups[i]) {
			fits, _, err := s.fit(ctx, file)
			if err != nil {
				return err
			}
			if len(s.groups[i]) > 1 && slices.ContainsFunc(fits, func(group int) bool { return group != i }) {
				s.groups[i] = slices.DeleteFunc(s.groups[i], func(member *Side) bool { return member == file })
				s.undecided = append(s.undecided, file)
			}
		}
	}
	return nil
}

// fit returns the groups that a file agrees with, and whether it disagrees with all.
func (s *grouper) fit(ctx context.Context, file *Side) (fits []int, isAlone bool, err error) {
	isAlone = true
	for i, group := range s.groups {
		with := agreeOnNothing
		for _, member := range group {
			if member == file {
				break
			}
			one, err := s.agreement(ctx, member, file)
			if err != nil {
				return nil, false, err
			}
			with = max(with, one)
			// Files of the same ticks agree with the same others.
			if one == disagree || one == agree && holdSameTicks(member, file) {
				break
			}
		}
		if with == agree {
			fits = append(fits, i)
		}
		isAlone = isAlone && with == disagree
	}
	return fits, isAlone, nil
}

func holdSameTicks(a, b *Side) bool {
	sameTicks := func(p, q stretch) bool { return p.First() == q.First() && p.Last() == q.Last() }
	sameKind := a.capture == nil && a.ticks == b.ticks && a.Header.Schema.SameLayout(b.Header.Schema)
	return sameKind && slices.EqualFunc(a.stretches, b.stretches, sameTicks)
}

func (s *grouper) agreement(ctx context.Context, a, b *Side) (_ agreement, err error) {
	pair := [2]*Side{a, b}
	if s.agreements[pair] == 0 {
		s.agreements[pair], err = s.compare(ctx, a, b)
	}
	return s.agreements[pair], err
}

// compare only decides whether two sides agree. It does not examine a difference.
func (s *grouper) compare(ctx context.Context, a, b *Side) (agreement, error) {
	account, err := s.accountOf(ctx, a, b)
	switch {
	case errors.Is(err, errApart):
		return agreeOnNothing, nil
	case err != nil:
		return 0, err
	case account.Result() == Diverged:
		return disagree, nil
	}
	s.account.Enter(account.Result(), replay.InFile(a.Name+" and "+b.Name, account.Err()))
	return agree, nil
}

// accountOf returns errApart for two files that have no step in common.
func (s *grouper) accountOf(ctx context.Context, a, b *Side) (account replay.Account, err error) {
	c, err := newComparison(a, b, s.options.Driver)
	if errors.Is(err, errNoCommonField) {
		err = fmt.Errorf("%s and %s: %w", a.Name, b.Name, err)
	}
	if err != nil {
		return account, err
	}
	t, err := c.scan(ctx)
	switch {
	case err != nil:
		return account, err
	case s.options.Tick != nil:
		c.driver = nil // which would only look into a difference
		return c.atTick(ctx, t, *s.options.Tick)
	}
	account = c.accountOf(t)
	if account.Result() == Partial && t.ticksSame == 0 && t.unproved == nil && !c.areCaptures {
		return account, errApart
	}
	return account, nil
}

func (s *grouper) report(ctx context.Context) (*Groups, error) {
	asGiven := func(p, q *Side) int { return slices.Index(s.files, p) - slices.Index(s.files, q) }
	for _, group := range s.groups {
		slices.SortFunc(group, asGiven)
	}
	slices.SortFunc(s.groups, func(p, q []*Side) int { return cmp.Or(len(q)-len(p), asGiven(p[0], q[0])) })
	slices.SortFunc(s.undecided, asGiven)
	g := &Groups{Undecided: namesOf(s.undecided), Short: namesOf(s.short())}
	g.Majority = len(s.groups) == 1 || len(s.groups[0]) > len(s.groups[1])
	g.LeftOut = slices.Clone(s.files[0].unchosen)
	for _, file := range s.files {
		for _, what := range file.leftOut {
			g.LeftOut = append(g.LeftOut, "in "+file.Name+" "+what)
		}
		for _, field := range s.fieldsLackedBy(file) {
			g.LeftOut = append(g.LeftOut, field+" (not in "+file.Name+")")
		}
	}
	for i, members := range s.groups {
		group := Group{Files: namesOf(members)}
		if i > 0 {
			var err error
			group.Report, err = s.diff(ctx, s.groups[0], members)
			if err != nil {
				return nil, err
			}
		}
		g.Groups = append(g.Groups, group)
	}
	if len(s.groups) > 1 {
		s.account.Differ()
	}
	if g.Short != nil {
		s.account.Enter(Prefix, nil)
	}
	g.Result = s.account.Result()
	if err := s.account.Err(); err != nil {
		g.Unchecked = err.Error()
	}
	return g, s.account.Err()
}

// fieldsLackedBy lists the chosen fields that another file has, and one does not.
func (s *grouper) fieldsLackedBy(file *Side) (fields []string) {
	for _, other := range s.files {
		fields = append(fields, file.filter.Lacking(other.Header.Schema, file.Header.Schema)...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// short returns the files that end before another does.
func (s *grouper) short() []*Side {
	longest := slices.MaxFunc(s.files, func(p, q *Side) int { return cmp.Compare(p.Last, q.Last) })
	return slices.DeleteFunc(slices.Clone(s.files), func(file *Side) bool {
		return !endsEarly(file, longest) || file.isLone() || s.options.Tick != nil
	})
}

// diff reports on the first two files of two groups that disagree.
func (s *grouper) diff(ctx context.Context, as, bs []*Side) (*Report, error) {
	for _, a := range as {
		for _, b := range bs {
			with, err := s.agreement(ctx, a, b)
			if err != nil {
				return nil, err
			}
			if with == disagree {
				return compare(ctx, a, b, s.options)
			}
		}
	}
	return nil, fmt.Errorf("%s and %s have no step in common that can be compared", as[0].Name, bs[0].Name)
}

func namesOf(files []*Side) (names []string) {
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}
