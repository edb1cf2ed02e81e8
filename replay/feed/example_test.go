package feed_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// A client claims two fields of the units, and is answered at once.
func Example() {
	dir := must(os.MkdirTemp("", "matches"))
	defer os.RemoveAll(dir)
	host := must(lockstep.NewHost(must(scenario.Scene("battle", scenario.Options{Units: 4})),
		lockstep.HostOptions{Dir: dir}))
	server := httptest.NewServer(host)
	defer server.Close()
	defer host.Close()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	client := feed.NewClient(server.URL, feed.ClientOptions{})
	client.ClaimTable("unit:side,health@100ms", func(u feed.Update[feed.Table]) {
		fmt.Println("tick", u.Tick, "units", u.Value.IDs, "sides", u.Value.Column("side"))
		stop()
	})
	fmt.Println(client.Run(ctx))
	// Output:
	// tick 0 units [1 2 3 4] sides [0 0 1 1]
	// context canceled
}

func ExampleStruct() {
	type gun struct {
		Aim    fixed.Angle
		Charge fixed.Num
	}
	encoding := feed.Struct(
		feed.Field(feed.Angle(8), func(g *gun) *fixed.Angle { return &g.Aim }),
		feed.Field(feed.Fraction(8), func(g *gun) *fixed.Num { return &g.Charge }))
	data := must(encoding.Append(nil, gun{fixed.Half + 100, fixed.One}))
	got, _, _ := encoding.Read(data)
	fmt.Println(len(data), "bytes:", got.Aim, got.Charge)
	// Output: 2 bytes: 180° 1.0
}
