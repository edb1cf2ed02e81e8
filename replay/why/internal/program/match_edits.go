package program

import "slices"

// Edit is a line of each side whose texts differ.
type Edit struct {
	A, B     Position
	Declares string // the constant or variable, if the line is its declaration
}

// EditOf returns the line in which two corresponding steps first differ. If that is only
// in the value of a constant, it is the line that gives the constant its value.
func (m *Matching) EditOf(a, b *Site) Edit {
	s := m.pairs[[2]*Site{a, b}].scope
	if s == nil {
		s = m.newScope(a.Function.Steps, b.Function.Steps)
	}
	if edit, found := s.firstEdit(a.Tokens, b.Tokens); found {
		return edit
	}
	return Edit{A: a.Position, B: b.Position}
}

// EditOfVariable is [Matching.EditOf] for the initial values of two package-level variables.
func (m *Matching) EditOfVariable(a, b *Declaration) (edit Edit, found bool) {
	edit, found = m.newScope(nil, nil).firstEdit(a.Tokens, b.Tokens)
	if found && edit.Declares == "" {
		edit.Declares = b.Name
	}
	return edit, found
}

func (s *scope) firstEdit(a, b []Token) (edit Edit, found bool) {
	if len(a) == 0 || len(b) == 0 {
		return Edit{}, false
	}
	i := 0
	for i < len(a) && i < len(b) && s.word(0, &a[i]) == s.word(1, &b[i]) {
		i++
	}
	if i == len(a) && i == len(b) {
		return Edit{}, false
	}
	x, y := &a[min(i, len(a)-1)], &b[min(i, len(b)-1)]
	if len(x.Constants) != len(y.Constants) || s.namesOtherConstant(x, y) {
		return Edit{A: x.Position, B: y.Position}, true
	}
	for n, c := range y.Constants {
		if x.Constants[n].Value == c.Value {
			continue
		}
		edit, found = s.firstEdit(x.Constants[n].Tokens, c.Tokens)
		if !found {
			edit = Edit{A: x.Constants[n].Position, B: c.Position}
		}
		if edit.Declares == "" {
			edit.Declares = c.Name
		}
		return edit, true
	}
	return Edit{A: x.Position, B: y.Position}, true
}

// namesOtherConstant reports whether one constant expression names a constant that both sides have,
// where the other names another.
func (s *scope) namesOtherConstant(x, y *Token) bool {
	for n, c := range y.Constants {
		if own := x.Constants[n]; own.Name != c.Name && (s.declared[1][own.Key] || s.declared[0][c.Key]) {
			return true
		}
	}
	return false
}

// Gap takes a step that only a has, and returns the line of b at which it would stand. The function
// is nil if b lacks the whole function.
func (m *Matching) Gap(missing *Site) (gap Position, function *Function) {
	steps := missing.Function.Steps
	at := slices.IndexFunc(steps, func(s *Site) bool { return s == missing || s.Iteration == missing })
	for i := at - 1; i >= 0 && function == nil; i-- {
		if other := m.Steps[0][steps[i].Index].Partner; other != nil {
			gap, function = other.Position, other.Function
			gap.Line = max(other.LastLine+missing.Line-steps[i].LastLine, other.Line)
		}
	}
	if function == nil {
		return missing.Position, nil
	}
	for _, later := range steps[at+1:] {
		if other := m.Steps[0][later.Index].Partner; other != nil && other.Function == function {
			gap.Line = min(gap.Line, other.Line)
			break
		}
	}
	return gap, function
}

// Extracted reports whether a step that only one side has computes no more than a part of
// a step of the other side, as a new variable or a new helper does. Names need not agree.
func Extracted(part, whole *Site) bool {
	if len(part.Tokens) <= part.Target+1 {
		return false
	}
	value := part.Tokens[part.Target+1:] // after ":=" or "return"
	alike := func(x, y Token) bool { return x.Text == y.Text || x.IsName() && y.IsName() }
	for i := 0; i+len(value) <= len(whole.Tokens); i++ {
		if slices.EqualFunc(value, whole.Tokens[i:i+len(value)], alike) {
			return true
		}
	}
	return false
}
