package order

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// orderJSON is an order as kbot's protocol has it, in kbot's order of keys.
type orderJSON struct {
	Kind                    kindJSON
	UnitIDs                 []uint32
	UnitID                  uint32
	Target                  fixed.Vec2
	TargetUnit              uint32
	HasTargetUnit           *bool
	Queued                  bool
	Slot                    uint8
	Count                   uint16
	Name                    string
	SpawnAt                 fixed.Vec2
	Heading                 int32
	Side                    uint8
	MoveMode                MoveMode
	FireMode                FireMode
	ShareFrom, ShareTo      uint8
	ShareMetal, ShareEnergy json.Number

	Team *int8 `json:",omitempty"` // ours, so kbot's kinds go without it
}

// kindJSON is written as a number, and read from a number or a name.
type kindJSON Kind

func (k *kindJSON) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) != nil {
		return json.Unmarshal(data, (*uint8)(k))
	}
	kind, err := ParseKind(name)
	*k = kindJSON(kind)
	return err
}

// MarshalJSON gives the order as kbot's protocol has it, with every key of kbot's.
// Positions are raw Q16.16 integers. As in kbot, the amounts of a Share are
// plain numbers, the heading 0 of a Spawn faces +Z, and HasTargetUnit is set on
// a Fire at a unit.
func (o Order) MarshalJSON() ([]byte, error) {
	atUnit := o.Kind == Fire && o.TargetUnit != 0
	amount := func(w fixed.Wide) json.Number { return json.Number(strings.TrimSuffix(w.String(), ".0")) }
	var winner *int8
	if o.Kind == End || o.Team != 0 {
		winner = &o.Team
	}
	return json.Marshal(orderJSON{
		Kind: kindJSON(o.Kind), UnitIDs: o.UnitIDs, UnitID: o.UnitID,
		Target: o.Target, TargetUnit: o.TargetUnit, HasTargetUnit: &atUnit,
		Queued: o.Queued, Slot: o.Slot, Count: o.Count, Name: o.Name,
		SpawnAt: o.SpawnAt, Heading: int32(turnAbout(o.Kind, o.Heading)), Side: o.Side,
		MoveMode: o.MoveMode, FireMode: o.FireMode, ShareFrom: o.ShareFrom, ShareTo: o.ShareTo,
		ShareMetal: amount(o.ShareMetal), ShareEnergy: amount(o.ShareEnergy), Team: winner,
	})
}

// UnmarshalJSON reads what [Order.MarshalJSON] writes. Keys may be left out, and
// Kind may be a name. An unknown key is an error, because an order that is half
// understood is a different order. It does not call [Order.Validate].
func (o *Order) UnmarshalJSON(data []byte) error {
	var j orderJSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&j); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("order: %s cannot be %.40s", cmp.Or(wrong.Field, "it"), wrong.Value)
		}
		return fmt.Errorf("order: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	shareMetal, metalErr := fixed.ParseWide(string(cmp.Or(j.ShareMetal, "0")))
	shareEnergy, energyErr := fixed.ParseWide(string(cmp.Or(j.ShareEnergy, "0")))
	if err := cmp.Or(metalErr, energyErr); err != nil {
		return fmt.Errorf("order: the amount to share: %w", err)
	}
	kind := Kind(j.Kind)
	if kind == Fire && j.HasTargetUnit != nil && !*j.HasTargetUnit {
		j.TargetUnit = 0
	}
	*o = Order{
		Kind: kind, UnitIDs: j.UnitIDs, UnitID: j.UnitID, Target: j.Target, TargetUnit: j.TargetUnit,
		Queued: j.Queued, Slot: j.Slot, Count: j.Count, Name: j.Name,
		SpawnAt: j.SpawnAt, Heading: turnAbout(kind, fixed.Angle(j.Heading)), Side: j.Side,
		MoveMode: j.MoveMode, FireMode: j.FireMode, ShareFrom: j.ShareFrom, ShareTo: j.ShareTo,
		ShareMetal: shareMetal, ShareEnergy: shareEnergy,
	}
	if j.Team != nil {
		o.Team = *j.Team
	}
	return nil
}

// turnAbout converts a heading to kbot's or back. Only Spawn reads its heading,
// and the other kinds keep their zero.
func turnAbout(kind Kind, angle fixed.Angle) fixed.Angle {
	if kind == Spawn {
		return angle + fixed.Half
	}
	return angle
}
