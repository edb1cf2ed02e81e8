package view

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// absence says why the selected path does not exist.
type absence struct {
	Text string  `json:"text"`
	Seen *uint32 `json:"seen,omitempty"` // the nearest tick that is known to have it
}

func (v *viewer) absence(t *tickView, states inspect.States) *absence {
	where := ""
	if unknown := slices.Index(states, nil); unknown >= 0 {
		where = v.inSide(1 - unknown)
	}
	if len(t.Row.Groups) > 0 {
		return &absence{Text: fmt.Sprintf("There is no %s at %s %d%s.", t.selected, v.noun, t.Tick, where)}
	}
	var lives [2][]life
	for side, s := range v.sides {
		if states[side] != nil {
			lives[side] = s.scan.findLives(func(unit inspect.Entry) bool { return unit.Path == t.Row.Path })
		}
	}
	if fate := v.fateOf(lives, t.Tick); fate != nil {
		return &absence{fmt.Sprintf("%s %s.", t.Row.Path, fate.Text), fate.Seen}
	}
	return &absence{Text: fmt.Sprintf("There is no %s at %s %d%s.", t.Row.Path, v.noun, t.Tick, where)}
}

// fateOf says when a unit has died or will come, given all the lives that have had its path on each side. It
// returns nil if the scan does not tell.
func (v *viewer) fateOf(lives [2][]life, tick uint32) *absence {
	a, b := v.fateIn(0, lives[0], tick), v.fateIn(len(v.sides)-1, lives[len(v.sides)-1], tick)
	switch {
	case a == nil && b == nil:
		return nil
	case a == nil:
		return &absence{b.Text + " in b", b.Seen}
	case b == nil:
		return &absence{a.Text + " in a", a.Seen}
	case a.Text != b.Text:
		return &absence{fmt.Sprintf("%s in a, and %s in b", a.Text, b.Text), a.Seen}
	}
	return a
}

func (v *viewer) fateIn(side int, lives []life, tick uint32) *absence {
	next := slices.IndexFunc(lives, func(l life) bool { return l.born > tick })
	if next == 0 {
		return &absence{fmt.Sprintf("is first seen at %s %d", v.noun, lives[0].born), &lives[0].born}
	}
	if next > 0 {
		lives = lives[:next]
	}
	if len(lives) == 0 {
		return nil
	}
	died := lives[len(lives)-1].died
	switch isOwnGame := v.sides[side].inspector.Game != nil; {
	case died == nil || died.To > tick:
		return nil
	case isOwnGame && died.From+1 == died.To:
		return &absence{fmt.Sprintf("died at tick %d", died.To), &died.From}
	case isOwnGame || v.reached.Load() >= tick: // another game may reuse a path
		return &absence{fmt.Sprintf("is gone since %s %d", v.noun, died.To), &died.From}
	}
	return nil
}
