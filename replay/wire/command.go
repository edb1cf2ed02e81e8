package wire

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// Command holds orders for one tick. A tick may have several, or none.
type Command struct {
	Tick   uint32        `json:"tick"`
	Orders []order.Order `json:"orders"`
}

// CommandJSON is a command as it is sent. kbot reads the amounts of a share into integers, so
// Orders has them rounded down. If that changes any, Exact has the orders as they are.
type CommandJSON struct {
	Tick   uint32        `json:"tick"`
	Orders []order.Order `json:"orders"`
	Exact  []order.Order `json:"exactOrders,omitempty"`
}

// roundDown rounds an amount down to a whole number that an int holds on any platform.
func roundDown(amount fixed.Wide) fixed.Wide {
	return fixed.Wide(min(amount.Floor(), math.MaxInt32)) * fixed.One
}

// MarshalJSON writes the command in a form that kbot's client can read.
func (c Command) MarshalJSON() ([]byte, error) {
	sent := CommandJSON{Tick: c.Tick, Orders: slices.Clone(c.Orders)}
	for i := range sent.Orders {
		o := &sent.Orders[i]
		metal, energy := roundDown(o.ShareMetal), roundDown(o.ShareEnergy)
		if metal != o.ShareMetal || energy != o.ShareEnergy {
			o.ShareMetal, o.ShareEnergy = metal, energy
			sent.Exact = c.Orders
		}
	}
	return json.Marshal(sent)
}

// UnmarshalJSON reads the exact orders, if the command has them.
func (c *Command) UnmarshalJSON(data []byte) error {
	var sent CommandJSON
	err := json.Unmarshal(data, &sent)
	c.Tick, c.Orders = sent.Tick, sent.Orders
	if sent.Exact != nil {
		c.Orders = sent.Exact
	}
	return err
}
