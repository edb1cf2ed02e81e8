package nav

// Trail is the way of one search, kept so that others who go much the same way need none.
// The zero Trail has no way.
type Trail struct {
	open  *Ground
	cells []Cell // the start, the corners and the goal
}

// Keep takes a way that [Planner.Route] has found to its very goal. The ground must not change until [Trail.Forget].
func (t *Trail) Keep(open *Ground, start Cell, corners []Cell) {
	t.open, t.cells = open, append(append(t.cells[:0], start), corners...)
}

// Forget drops the way.
func (t *Trail) Forget() { t.open = nil }

// Follow is [Planner.Route] by way of a trail's corners. It fails unless start and goal are near the trail's own,
// and can see its first and last corner.
func (p *Planner) Follow(t *Trail, open *Ground, start, goal Cell) (corners []Cell, arrives bool) {
	const spanPerGap = 8 // so the way is hardly longer than a search would find
	last := len(t.cells) - 1
	if t.open != open || last < 2 {
		return nil, false
	}
	gap := max(start.squared(t.cells[0]), goal.squared(t.cells[last]))
	if gap > start.squared(goal)/(spanPerGap*spanPerGap) ||
		!p.Line(open, start.centre(), t.cells[1].centre()) || !p.Line(open, t.cells[last-1].centre(), goal.centre()) {
		return nil, false
	}
	p.chain = append(p.chain[:0], t.cells...)
	p.chain[0], p.chain[last] = start, goal
	return p.tighten(open, p.chain)[1:], true
}
