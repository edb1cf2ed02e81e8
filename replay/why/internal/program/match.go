package program

import "github.com/kbot-replay/kbot-replay/replay/why/internal/align"

// Matching is how the steps of two programs correspond. Side 0 is a, and side 1 is b.
type Matching struct {
	Programs [2]*Program
	Steps    [2][]StepMatch // by side, and by Site.Index

	pairs    map[[2]*Site]stepPair
	partners [2]map[*Function]*Function
}

// StepMatch is how one step relates to the other side's source.
type StepMatch struct {
	Class   int   // equal for steps that correspond; 0 for one that only its side has
	Partner *Site // a step of the other side that corresponds, or nil
	Moved   bool  // it has another place among its neighbours than Partner has
	changed bool
}

// Intact reports whether the step has partners, and the same text as all of them.
func (s StepMatch) Intact() bool { return s.Class != 0 && !s.changed }

// stepPair is what is known of two steps that have been paired.
type stepPair struct {
	scope   *scope
	changed bool
}

// Edited reports whether the two sources differ at all.
func (m *Matching) Edited() bool { return m.Programs[0].Digest != m.Programs[1].Digest }

// Changed reports whether two corresponding steps differ in more than their names.
func (m *Matching) Changed(a, b *Site) bool {
	if pair, paired := m.pairs[[2]*Site{a, b}]; paired {
		return pair.changed
	}
	return !m.Steps[0][a.Index].Intact() || !m.Steps[1][b.Index].Intact()
}

// Match pairs the steps of two programs, which may be the same one. It sees through renamings, moved
// functions and extracted helpers.
func Match(a, b *Program) *Matching {
	m := &Matching{Programs: [2]*Program{a, b}, pairs: map[[2]*Site]stepPair{}}
	for side, p := range m.Programs {
		m.Steps[side] = make([]StepMatch, len(p.Sites))
		m.partners[side] = map[*Function]*Function{}
	}
	m.pairByName()
	m.pairBySimilarity()
	helpers := [2]map[string]*Function{m.unpaired(0), m.unpaired(1)}
	for _, f := range a.Functions {
		if g := m.partners[0][f]; g != nil {
			m.pairSteps(inline(f, helpers[0], 0), inline(g, helpers[1], 0))
		}
	}
	return m
}

func (m *Matching) pairFunctions(a, b *Function) {
	m.partners[0][a] = b
	m.partners[1][b] = a
}

func (m *Matching) pairByName() {
	byName := map[[2]string][]*Function{} // a package may have many called init
	for _, g := range m.Programs[1].Functions {
		name := [2]string{g.Package, g.Name}
		byName[name] = append(byName[name], g)
	}
	for _, f := range m.Programs[0].Functions {
		name := [2]string{f.Package, f.Name}
		if others := byName[name]; len(others) > 0 {
			m.pairFunctions(f, others[0])
			byName[name] = others[1:]
		}
	}
}

// pairBySimilarity pairs the functions that have been renamed, or moved to another package.
func (m *Matching) pairBySimilarity() {
	const least = 0.7
	for _, f := range m.Programs[0].Functions {
		if m.partners[0][f] != nil {
			continue
		}
		var best *Function
		most := least
		for _, g := range m.Programs[1].Functions {
			if m.partners[1][g] != nil {
				continue
			}
			s := m.newScope(f.Steps, g.Steps)
			if alike := align.Similarity(s.words(0, f.Steps...), s.words(1, g.Steps...)); alike > most {
				best, most = g, alike
			}
		}
		if best != nil {
			m.pairFunctions(f, best)
		}
	}
}

// unpaired returns the functions that only one side has, by their keys.
func (m *Matching) unpaired(side int) map[string]*Function {
	byKey := map[string]*Function{}
	for _, f := range m.Programs[side].Functions {
		if m.partners[side][f] == nil && f.Key != "" {
			byKey[f.Key] = f
		}
	}
	return byKey
}

// inline returns the steps of a function. After each step that calls a helper, it inserts the helper's steps.
func inline(f *Function, helpers map[string]*Function, depth int) []*Site {
	const maxDepth = 3
	var steps []*Site
	for _, s := range f.Steps {
		steps = append(steps, s)
		for _, t := range s.Tokens {
			if helper := helpers[t.Key]; helper != nil && depth < maxDepth && helper != f {
				steps = append(steps, inline(helper, helpers, depth+1)[1:]...)
			}
		}
	}
	return steps
}

// join makes two steps correspond.
func (m *Matching) join(a, b *Site, s *scope, changed, moved bool) {
	x, y := &m.Steps[0][a.Index], &m.Steps[1][b.Index]
	class := max(x.Class, y.Class) // a helper's step stands for one in each of its callers
	if class == 0 {
		class = a.Index + 1
	}
	*x = StepMatch{class, b, moved, x.changed || changed}
	*y = StepMatch{class, a, moved, y.changed || changed}
	m.pairs[[2]*Site{a, b}] = stepPair{s, changed}
	if a.Iteration != nil {
		m.join(a.Iteration, b.Iteration, s, changed, false)
	}
}
