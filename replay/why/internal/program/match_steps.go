package program

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/align"
)

// scope knows which names each side has, within a pair of functions.
type scope struct {
	declared [2]map[string]bool
	steps    [2][]*Site
}

func (m *Matching) newScope(a, b []*Site) *scope {
	declared := [2]map[string]bool{m.Programs[0].Declared, m.Programs[1].Declared}
	return &scope{declared, [2][]*Site{a, b}}
}

// renamed stands for every name that the other side does not have.
const renamed = "·"

// word returns the text by which a token is compared with those of the other side.
func (s *scope) word(side int, t *Token) string {
	declares := func(step *Site) bool { return step.Function.Locals[t.Text] }
	if t.Key != "" && !s.declared[1-side][t.Key] || t.Local && !slices.ContainsFunc(s.steps[1-side], declares) {
		return renamed
	}
	if len(t.Constants) == 1 && s.declared[1-side][t.Constants[0].Key] { // another constant may have the same value
		return t.Constants[0].Name + "=" + t.Text
	}
	return t.Text
}

func (s *scope) words(side int, steps ...*Site) (words []string) {
	for _, step := range steps {
		for i := range step.Tokens {
			words = append(words, s.word(side, &step.Tokens[i]))
		}
	}
	return words
}

// stepText is a step with its tokens as words.
type stepText struct {
	*Site
	words  []string
	paired bool
}

func (t *stepText) equal(other *stepText) bool {
	return t.Role == other.Role && slices.Equal(t.words, other.words)
}

// score says how much is gained by pairing two steps. It is 0 if they are no pair.
func (t *stepText) score(other *stepText) float64 {
	const ofEntries, ofSameTarget, leastAlike = 2, 1, 0.3
	switch {
	case t.equal(other):
		return align.Equal
	case t.Role != other.Role || (t.Target > 0) != (other.Target > 0):
		return 0
	case t.Role == Entry:
		return ofEntries
	}
	alike := align.Similarity(t.words, other.words)
	switch {
	case t.Target > 0 && slices.Equal(t.words[:t.Target], other.words[:other.Target]):
		return ofSameTarget + alike
	case t.Role != Statement:
		return max(alike, leastAlike/2)
	case alike < leastAlike:
		return 0
	}
	return alike
}

// pairSteps pairs the steps of two functions. Pairs keep the order of the source, except that equal
// steps are paired even if they have moved.
func (m *Matching) pairSteps(a, b []*Site) {
	s := m.newScope(a, b)
	var texts [2][]*stepText
	for side, steps := range s.steps {
		for _, step := range steps {
			texts[side] = append(texts[side], &stepText{Site: step, words: s.words(side, step)})
		}
	}
	var pairs [][2]*stepText
	for _, pair := range align.Pairs(texts[0], texts[1], (*stepText).score) {
		pairs = append(pairs, [2]*stepText{texts[0][pair[0]], texts[1][pair[1]]})
	}
	join := func(x, y *stepText, moved bool) {
		if !x.paired && !y.paired {
			x.paired, y.paired = true, true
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
		for i := 0; i < len(texts[1]) && !x.paired; i++ {
			if y := texts[1][i]; !y.paired && x.equal(y) {
				join(x, y, true)
			}
		}
	}
	for _, pair := range pairs {
		join(pair[0], pair[1], false)
	}
}
