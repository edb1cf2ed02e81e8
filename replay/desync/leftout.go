package desync

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// noteLeftOut lists all that was not compared, but for the fields that only one schema has.
func (c *comparison) noteLeftOut(t *timeline) {
	r := c.report
	r.LeftOut = slices.Concat(c.sides[0].unchosen, r.LeftOut)
	for i, s := range c.sides {
		for _, what := range s.leftOut {
			r.LeftOut = append(r.LeftOut, "in "+letters[i]+" "+what)
		}
		if own := s.ticks - t.compared; own > 0 && !r.Asked && (s.dump != nil || t.compared == t.visited) {
			r.LeftOut = append(r.LeftOut, words.Count(own, "tick")+" that only "+letters[i]+" holds")
		}
		if s.dump != nil && r.Tick != nil && *r.Tick == s.run.Last && r.Result == Diverged && s.dump.EndsMidLine() {
			c.note("%s does not end with a line break, so its last line may be cut off.", letters[i])
		}
	}
	unknown := t.visited - t.compared
	if unknown > 0 && c.sides[0].reader != nil && (c.choice != nil || t.countsFirst) {
		r.LeftOut = append(r.LeftOut, words.Count(unknown, "tick")+" of which the files do not tell enough")
	}
}
