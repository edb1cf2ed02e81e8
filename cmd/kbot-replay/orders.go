package main

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func ordersCommand() *cli.Command {
	return &cli.Command{
		Name:      "orders",
		Usage:     "list a replay's orders",
		ArgsUsage: "FILE",
		Description: `Each line has the tick that applied the order. Another engine's orders show as bytes.

Example:
   kbot-replay orders a.rep --from 300 --to 600`,
		Flags:  append(rangeFlags(), jsonFlag()),
		Action: withReplay(1, runOrders),
	}
}

type listedOrder struct {
	Tick  uint32       `json:"tick"`
	Text  string       `json:"text"`
	Order *order.Order `json:"order,omitempty"` // nil for another engine's, whose text is its bytes
}

func runOrders(c *cli.Context, r *replay.Reader) error {
	from, to, err := rangeOf(c)
	if err != nil {
		return err
	}
	if from > to {
		return fmt.Errorf("--from %d is after --to %d", from, to)
	}
	if stretches := r.Stretches(); from > stretches[len(stretches)-1].End() {
		_, err := r.At(from) // for the error that says where the replay ends
		return err
	}
	w, separator := bufio.NewWriter(c.App.Writer), ""
	defer w.Flush()
	show := func(o listedOrder) error {
		_, err := fmt.Fprintf(w, "%6d  %s\n", o.Tick, o.Text)
		return err
	}
	if c.Bool("json") {
		fmt.Fprint(w, `{"orders":[`)
		defer fmt.Fprintln(w, "]}")
		show = func(o listedOrder) error {
			text, err := json.Marshal(o)
			fmt.Fprintf(w, "%s%s", separator, text)
			separator = ","
			return err
		}
	}
	ours := r.Header().Engine == kbot.Driver{}.Name()
	err = eachOrder(r, from, to, func(tick uint32, o replay.Order) error {
		if r.Header().Import != nil {
			return show(listedOrder{tick, string(o), nil})
		}
		if !ours {
			return show(listedOrder{tick, hex.EncodeToString(o), nil})
		}
		decoded, err := kbot.DecodeOrders([]replay.Order{o})
		if err != nil {
			return fmt.Errorf("tick %d: %w", tick, err)
		}
		return cmp.Or(show(listedOrder{tick, decoded[0].String(), &decoded[0]}), c.Err())
	})
	if damage := r.Damage(); err == nil && damage != nil && damage.LastGood < to {
		return damage
	}
	return err
}

// eachOrder visits the orders of a range of ticks, which includes both of its ends.
func eachOrder(r *replay.Reader, from, to uint32, visit func(tick uint32, o replay.Order) error) error {
	for _, s := range r.Stretches() {
		for tick := int64(max(from, s.First())); tick <= int64(min(to, s.End())); tick++ {
			orders, err := s.Orders(uint32(tick))
			for i := 0; i < len(orders) && err == nil; i++ {
				err = visit(uint32(tick), orders[i])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
