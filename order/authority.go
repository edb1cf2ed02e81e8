package order

import "fmt"

// ErrNoUnit is wrapped by the error of [Order.Authorise] for an id that no unit has had.
const ErrNoUnit = constantError("there is no unit")

type constantError string

func (e constantError) Error() string { return string(e) }

// Authorise reports why a side's player may not give the order. A player commands only its own units and
// shares only its own resources. Spawn, Remove and End are for a host and its referee. The function
// owner returns the side of a unit, or -1 if no unit has had that id.
func (o *Order) Authorise(side int, owner func(id uint32) int) error {
	switch {
	case o.Kind == Spawn || o.Kind == Remove || o.Kind == End:
		return fmt.Errorf("only the host and its referee can give the order %q", o.Kind)
	case o.Kind == Share && int(o.ShareFrom) != side:
		return fmt.Errorf("side %d cannot give away what side %d has", side, o.ShareFrom)
	}
	for _, id := range o.Units() {
		switch found := owner(id); {
		case found < 0:
			return fmt.Errorf("%w[%d]", ErrNoUnit, id)
		case found != side:
			return fmt.Errorf("unit[%d] does not belong to side %d", id, side)
		}
	}
	return nil
}
