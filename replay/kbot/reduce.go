package kbot

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
)

// StartingUnits returns how many units a setup places.
func (Driver) StartingUnits(setup []byte) (int, error) {
	s, err := decodeSetup(setup)
	return len(s.Units), err
}

// KeepUnits returns the setup with only the units at the rising positions in keep, for shrink. The
// function adapts an order to that match by lowering its ids, and gives nil if its units are gone.
func (Driver) KeepUnits(setup []byte, keep []int) ([]byte, func(replay.Order) replay.Order, error) {
	s, err := decodeSetup(setup)
	if err != nil {
		return nil, nil, err
	}
	all, ids := s.Units, renumbering{kept: make([]uint32, len(s.Units)+1)}
	s.Units = nil
	for i, position := range keep {
		if position < 0 || position >= len(all) || i > 0 && position <= keep[i-1] {
			return nil, nil, fmt.Errorf("cannot keep unit %d of %d: positions must rise and be in range",
				position, len(all))
		}
		s.Units = append(s.Units, all[position])
		ids.kept[position+1] = uint32(i + 1)
	}
	ids.dropped = uint32(len(all) - len(keep))
	smaller, err := json.Marshal(s)
	return smaller, ids.adapt, err
}

type renumbering struct {
	kept    []uint32 // by a starting unit's old id its new one, or 0
	dropped uint32
}

func (r renumbering) id(old uint32) uint32 {
	if old < uint32(len(r.kept)) {
		return r.kept[old]
	}
	return old - r.dropped
}

func (r renumbering) adapt(encoded replay.Order) replay.Order {
	o, err := decodeOrder(encoded)
	if err != nil {
		return encoded
	}
	old := o
	o.UnitID, o.TargetUnit = r.id(o.UnitID), r.id(o.TargetUnit)
	for i, id := range o.UnitIDs {
		o.UnitIDs[i] = r.id(id)
	}
	o.UnitIDs = slices.DeleteFunc(o.UnitIDs, func(id uint32) bool { return id == 0 })
	if old.UnitID != 0 && o.UnitID == 0 || old.TargetUnit != 0 && o.TargetUnit == 0 ||
		len(old.UnitIDs) > 0 && len(o.UnitIDs) == 0 {
		return nil
	}
	return order.AppendFrame(nil, []order.Order{o})
}
