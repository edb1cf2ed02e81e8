package nav

import "slices"

const (
	windowSize = 32 // cells along each side of the area that a detour sees
	maxWaves   = 15 // cells that a detour may be long; it cannot leave the window
	detourCost = 256
)

// Detour finds a short way for the footprint at towards goal, over the set
// cells of open and round the set cells of crowd. It returns the corners of the
// way, or none when no cell that it can reach is nearer to goal.
func (p *Planner) Detour(open *Ground, crowd *Bitmap, at Rect, goal Cell) []Cell {
	const middle = windowSize / 2
	p.Steps += detourCost
	origin := Cell{at.X - middle, at.Z - middle}
	goal = Cell{goal.X - origin.X, goal.Z - origin.Z}
	free := p.survey(open, crowd, Rect{origin, at.W, at.H})

	depth := 1
	p.waves[0] = [windowSize]uint32{middle: 1 << middle}
	for ; depth < maxWaves; depth++ {
		before, wave := &p.waves[depth-1], &p.waves[depth]
		*wave = *before
		for z := middle - depth; z <= middle+depth; z++ {
			wave[z] |= (before[z]<<1 | before[z]>>1 | before[z-1] | before[z+1]) & free[z]
		}
		if *wave == *before {
			break
		}
	}

	end := Cell{middle, middle}
	for z, row := range &p.waves[depth-1] {
		if row == 0 {
			continue
		}
		if c := (Cell{nearestBit(uint64(row), goal.X), int32(z)}); c.squared(goal) < end.squared(goal) {
			end = c
		}
	}
	corners := p.tighten(&p.window, p.descend(end, depth-1))[1:]
	for i, c := range corners {
		corners[i] = Cell{c.X + origin.X, c.Z + origin.Z}
	}
	return corners
}

// survey fills the window with the cells where the footprint can stand.
func (p *Planner) survey(open *Ground, crowd *Bitmap, first Rect) (free [windowSize]uint32) {
	var rows [windowSize]uint64
	var crowded [2 * windowSize]uint64
	open.spans(rows[:], first.X, first.Z)
	crowd.spans(crowded[:windowSize+first.H-1], first.X, first.Z)
	for z := range rows {
		var others uint64
		for _, row := range crowded[z:][:first.H] {
			others |= row
		}
		for range first.W - 1 {
			others |= others >> 1
		}
		free[z] = uint32(rows[z] &^ others)
	}
	free[windowSize/2] |= 1 << (windowSize / 2) // it stands there already
	for z, row := range &free {
		p.window.words[z*int(p.window.stride)+1] = uint64(row)
	}
	return free
}

// descend returns each cell of a shortest way from the window's middle to end.
func (p *Planner) descend(end Cell, depth int) []Cell {
	p.chain = append(p.chain[:0], end)
	for depth--; depth >= 0; depth-- {
		wave := &p.waves[depth]
		for _, c := range [5]Cell{end, {end.X, end.Z - 1}, {end.X, end.Z + 1}, {end.X - 1, end.Z}, {end.X + 1, end.Z}} {
			if wave[c.Z]>>c.X&1 != 0 {
				if c != end {
					end, p.chain = c, append(p.chain, c)
				}
				break
			}
		}
	}
	slices.Reverse(p.chain)
	return p.chain
}
