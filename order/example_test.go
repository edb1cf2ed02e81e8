package order_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

func Example() {
	frame := order.AppendFrame(nil, []order.Order{
		{
			Kind:    order.Move,
			UnitIDs: []uint32{1, 2, 3},
			Target:  fixed.Vec2{X: fixed.FromInt(100), Z: fixed.FromInt(200)},
		},
		{Kind: order.Guard, UnitIDs: []uint32{7}},
	})
	orders, err := order.DecodeFrame(frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(frame), "bytes")
	fmt.Println(orders[0])
	fmt.Println(orders[1].Validate())
	// Output:
	// 18 bytes
	// move unit[1-3] to (100.0, 200.0)
	// guard order: it has no target; set TargetUnit
}
