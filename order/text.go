package order

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// String gives the order on one line, with only the fields that its kind reads:
// "move unit[1-3,7] to (100.0, 200.0), queued". It is safe to print.
func (o Order) String() string {
	text := o.Kind.String()
	if o.Kind.needs(group | oneUnit) {
		text += " unit[" + idRuns(o.Units()) + "]"
	}
	text += o.details()
	if o.Queued && o.Kind.reads(queued) {
		text += ", queued"
	}
	return text
}

func (o *Order) details() string {
	times := max(o.Count, 1)
	switch o.Kind {
	case Move, Patrol:
		return " to " + point(o.Target)
	case Fire:
		return fmt.Sprintf(" weapon %d%s", o.Slot, o.target())
	case Spawn:
		return fmt.Sprintf(" %q for side %d at %s, heading %v", o.Name, o.Side, point(o.SpawnAt), o.Heading)
	case Build:
		if o.TargetUnit == 0 {
			return fmt.Sprintf(": %d %q at %s", times, o.Name, point(o.Target))
		}
	case Unbuild:
		return fmt.Sprintf(": %d %q", times, o.Name)
	case Stockpile:
		return fmt.Sprintf(": %d more", times)
	case Stance:
		return fmt.Sprintf(": move %v, fire %v", o.MoveMode, o.FireMode)
	case Share:
		return fmt.Sprintf(" %v metal and %v energy from side %d to side %d",
			o.ShareMetal, o.ShareEnergy, o.ShareFrom, o.ShareTo)
	case End:
		if o.Team == Draw {
			return " in a draw"
		}
		return fmt.Sprintf(" with a win for team %d", o.Team)
	}
	return o.target()
}

func (o *Order) target() string {
	switch {
	case o.Kind.reads(target) && o.TargetUnit != 0:
		return fmt.Sprintf(" on unit[%d]", o.TargetUnit)
	case o.Kind.reads(place):
		return " at " + point(o.Target)
	}
	return ""
}

func point(p fixed.Vec2) string { return fmt.Sprintf("(%v, %v)", p.X, p.Z) }

// idRuns gives ids in their own order, with each rising run as "first-last".
func idRuns(ids []uint32) string {
	var runs []string
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] > 0 && ids[n] == ids[n-1]+1 {
			n++
		}
		run := fmt.Sprint(ids[0])
		if n > 1 {
			run = fmt.Sprintf("%d-%d", ids[0], ids[n-1])
		}
		runs, ids = append(runs, run), ids[n:]
	}
	return strings.Join(runs, ",")
}
