package match

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// scope knows which names each side has, within a pair of functions.
type scope struct {
	declared [2]map[string]bool
	steps    [2][]*program.Site
}

func (m *Matching) newScope(a, b []*program.Site) *scope {
	declared := [2]map[string]bool{m.Programs[0].Declared, m.Programs[1].Declared}
	return &scope{declared, [2][]*program.Site{a, b}}
}

// renamed stands for every name that the other side does not have.
const renamed = "·"

func (s *scope) word(side int, t *program.Token) string {
	declares := func(step *program.Site) bool { return step.Function.Locals[t.Text] }
	if t.Key != "" && !s.declared[1-side][t.Key] || t.Local && !slices.ContainsFunc(s.steps[1-side], declares) {
		return renamed
	}
	if len(t.Constants) == 1 && s.declared[1-side][t.Constants[0].Key] { // another may have taken over its value
		return t.Constants[0].Name + "=" + t.Text
	}
	return t.Text
}

func (s *scope) wordsOf(side int, tokens []program.Token) (words []string) {
	for i := range tokens {
		words = append(words, s.word(side, &tokens[i]))
	}
	return words
}

func (s *scope) words(side int, steps ...*program.Site) (words []string) {
	for _, step := range steps {
		words = append(words, s.wordsOf(side, step.Tokens)...)
	}
	return words
}

// likeness is the share of their words that two texts have in common, from 0 to 1.
func likeness(a, b []string) float64 {
	left := make(map[string]int, len(a))
	for _, word := range a {
		left[word]++
	}
	common := 0
	for _, word := range b {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return float64(2*common) / float64(max(len(a)+len(b), 1))
}

// text is a step with its words.
type text struct {
	*program.Site
	words []string
	taken bool
}

func (t *text) equal(other *text) bool {
	return t.Role == other.Role && slices.Equal(t.words, other.words)
}

// score says how much is gained by pairing two steps. It is 0 if they are no pair.
func (t *text) score(other *text) float64 {
	const ofEqual, ofEntries, ofSameTarget, leastAlike = 4, 2, 1, 0.3
	switch {
	case t.equal(other):
		return ofEqual
	case t.Role != other.Role || (t.Target > 0) != (other.Target > 0):
		return 0
	case t.Role == program.Entry:
		return ofEntries
	}
	alike := likeness(t.words, other.words)
	switch {
	case t.Target > 0 && slices.Equal(t.words[:t.Target], other.words[:other.Target]):
		return ofSameTarget + alike
	case t.Role != program.Statement:
		return max(alike, leastAlike/2)
	case alike < leastAlike:
		return 0
	}
	return alike
}

// pairSteps pairs the steps of two functions: in order, but for equal ones that have moved.
func (m *Matching) pairSteps(a, b []*program.Site) {
	s := m.newScope(a, b)
	var texts [2][]*text
	for side, steps := range s.steps {
		for _, step := range steps {
			texts[side] = append(texts[side], &text{Site: step, words: s.words(side, step)})
		}
	}
	pairs := inOrder(texts[0], texts[1])
	join := func(x, y *text, moved bool) {
		if !x.taken && !y.taken {
			x.taken, y.taken = true, true
			m.join(x.Site, y.Site, s, !x.equal(y), moved)
		}
	}
	join(texts[0][0], texts[1][0], false)
	for _, pair := range pairs {
		if pair[0].equal(pair[1]) {
			join(pair[0], pair[1], false)
		}
	}
	for _, x := range texts[0] {
		for i := 0; i < len(texts[1]) && !x.taken; i++ {
			if y := texts[1][i]; !y.taken && x.equal(y) {
				join(x, y, true)
			}
		}
	}
	for _, pair := range pairs {
		join(pair[0], pair[1], false)
	}
}

// inOrder returns the pairs with the greatest sum of scores that do not cross.
func inOrder(a, b []*text) (pairs [][2]*text) {
	for len(a) > 0 && len(b) > 0 && a[0].equal(b[0]) {
		pairs = append(pairs, [2]*text{a[0], b[0]})
		a, b = a[1:], b[1:]
	}
	best := make([][]float64, len(a)+1) // of a[i:] and b[j:]
	best[len(a)] = make([]float64, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		best[i] = make([]float64, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+a[i].score(b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch score := a[i].score(b[j]); {
		case score > 0 && best[i][j] == best[i+1][j+1]+score:
			pairs = append(pairs, [2]*text{a[i], b[j]})
			i++
			j++
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}
