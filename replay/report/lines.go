package report

// LinePair is one row of two text logs that are laid out side by side.
type LinePair struct {
	Numbers [2]int // 0 for a log that lacks the line
	Texts   [2]string
	Differs bool
	Skipped bool // it is a line of one log that is not compared
	Current bool // it is the record that was asked for, in logs without ticks
}
