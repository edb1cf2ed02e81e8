// Package match pairs the statements of two versions of a program. It sees through
// renamings, moved functions and extracted helpers, and says which pairs differ in text.
package match

import (
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// Matching is how the steps of two programs correspond. Side 0 is a, and side 1 is b.
type Matching struct {
	Programs [2]*program.Program

	steps    [2][]step // by the index of the site
	changed  map[[2]*program.Site]bool
	partners [2]map[*program.Function]*program.Function
	scopes   map[[2]*program.Site]*scope
}

// step is what is known of one site.
type step struct {
	class   int // the same for sites that correspond; 0 for one that has no counterpart
	partner *program.Site
	changed bool
	moved   bool
}

// Class is the same for steps that correspond. It is 0 for one that only its side has.
func (m *Matching) Class(side int, s *program.Site) int { return m.steps[side][s.Index].class }

// Partner returns a counterpart of a step, or nil.
func (m *Matching) Partner(side int, s *program.Site) *program.Site {
	return m.steps[side][s.Index].partner
}

// Intact reports whether a step has counterparts, and the same text as they.
func (m *Matching) Intact(side int, s *program.Site) bool {
	return m.Class(side, s) != 0 && !m.steps[side][s.Index].changed
}

// Moved reports whether a step has another place among its neighbours than its counterpart.
func (m *Matching) Moved(side int, s *program.Site) bool { return m.steps[side][s.Index].moved }

// Changed reports whether two corresponding steps differ in more than their names.
func (m *Matching) Changed(a, b *program.Site) bool {
	if changed, paired := m.changed[[2]*program.Site{a, b}]; paired {
		return changed
	}
	return !m.Intact(0, a) || !m.Intact(1, b)
}

// Programs matches two programs, which may be the same.
func Programs(a, b *program.Program) *Matching {
	m := &Matching{
		Programs: [2]*program.Program{a, b},
		changed:  map[[2]*program.Site]bool{},
		scopes:   map[[2]*program.Site]*scope{},
	}
	for side, p := range m.Programs {
		m.steps[side] = make([]step, len(p.Sites))
		m.partners[side] = map[*program.Function]*program.Function{}
	}
	m.pairByName()
	m.pairByLikeness()
	helpers := [2]map[string]*program.Function{m.unpaired(0), m.unpaired(1)}
	for _, f := range a.Functions {
		if g := m.partners[0][f]; g != nil {
			m.pairSteps(inline(f, helpers[0], 0), inline(g, helpers[1], 0))
		}
	}
	return m
}

func (m *Matching) pairFunctions(a, b *program.Function) {
	m.partners[0][a] = b
	m.partners[1][b] = a
}

func (m *Matching) pairByName() {
	byName := map[[2]string][]*program.Function{} // a package may have many called init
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

// pairByLikeness finds the functions that have been renamed, or moved to another package.
func (m *Matching) pairByLikeness() {
	const least = 0.7
	var others []*program.Function
	for _, g := range m.Programs[1].Functions {
		if m.partners[1][g] == nil {
			others = append(others, g)
		}
	}
	for _, f := range m.Programs[0].Functions {
		if m.partners[0][f] != nil {
			continue
		}
		var best *program.Function
		most := least
		for _, g := range others {
			s := m.newScope(f.Steps, g.Steps)
			alike := likeness(s.words(0, f.Steps...), s.words(1, g.Steps...))
			if alike > most && m.partners[1][g] == nil {
				best, most = g, alike
			}
		}
		if best != nil {
			m.pairFunctions(f, best)
		}
	}
}

// unpaired returns the functions that only one side has, by their keys.
func (m *Matching) unpaired(side int) map[string]*program.Function {
	byKey := map[string]*program.Function{}
	for _, f := range m.Programs[side].Functions {
		if m.partners[side][f] == nil && f.Key != "" {
			byKey[f.Key] = f
		}
	}
	return byKey
}

// inline returns the steps of a function, with those of a helper after each call of one.
func inline(f *program.Function, helpers map[string]*program.Function, depth int) []*program.Site {
	const maxDepth = 3
	var steps []*program.Site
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
func (m *Matching) join(a, b *program.Site, s *scope, changed, moved bool) {
	x, y := &m.steps[0][a.Index], &m.steps[1][b.Index]
	class := max(x.class, y.class) // a helper's step stands for one in each of its callers
	if class == 0 {
		class = a.Index + 1
	}
	*x = step{class, b, x.changed || changed, moved}
	*y = step{class, a, y.changed || changed, moved}
	m.changed[[2]*program.Site{a, b}] = changed
	m.scopes[[2]*program.Site{a, b}] = s
	if a.Iteration != nil {
		m.join(a.Iteration, b.Iteration, s, changed, false)
	}
}
