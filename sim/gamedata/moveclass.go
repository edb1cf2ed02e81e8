package gamedata

// Suits reports whether the class can cross a cell, going by its slope and its
// depth alone. low and high are the heights of the cell's lowest and highest
// corners.
func (c MoveClass) Suits(low, high, seaLevel int32) bool {
	steepest := c.MaxSlope
	if low < seaLevel {
		steepest = c.MaxWaterSlope
	}
	tooSteep := high-low > steepest
	tooDeep := low < seaLevel-c.MaxWaterDepth
	tooShallow := high > seaLevel-c.MinWaterDepth
	return !tooSteep && !tooDeep && !tooShallow
}
