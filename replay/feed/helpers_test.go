package feed_test

import (
	"context"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// builtin is compiled once for all tests.
var builtin = sync.OnceValue(func() *defs.Game { return must(gamedata.Builtin()) })

// Topics of the tests' own.
var (
	score = feed.Topic[int]{Name: "score", State: true, Delivery: feed.Reliable}
	blast = feed.Topic[int]{Name: "blast", Delivery: feed.Reliable}
)

// stage is a match that moves only when a test steps it.
type stage struct {
	t      *testing.T
	url    string
	hub    *feed.Hub
	player *wiretest.Peer
}

func newStage(t *testing.T, scene string) *stage {
	t.Parallel()
	s := must(scenario.Scene(scene, scenario.Options{Game: builtin(), Units: 30}))
	hubs := make(chan *feed.Hub, 1)
	for len(s.Setup.Sides) < 2 {
		s.Setup.Sides = append(s.Setup.Sides, sim.Side{Team: 1})
	}
	url := wiretest.Serve(t, must(lockstep.NewHost(s, lockstep.HostOptions{
		Dir: t.TempDir(), Sandbox: true, Players: 2,
		Extend: func(_ string, hub *feed.Hub) func(*sim.World) { hubs <- hub; return nil },
	})))
	player, _ := wiretest.Join(t, url, wire.Join{PlayerToken: "side 0", Quiet: true})
	t.Cleanup(func() {
		_ = player.Socket.Write(context.Background(), websocket.MessageText, []byte(`{"type":"leave"}`))
	})
	player.Await(wire.TypeControl)
	st := &stage{t, url, <-hubs, player}
	declare(st, score, blast)
	return st
}

func declare[T any](st *stage, topics ...feed.Topic[T]) {
	for _, topic := range topics {
		must(0, topic.Declare(st.hub))
	}
}

func publish[T any](st *stage, topic feed.Topic[T], values ...T) {
	for _, value := range values {
		must(0, topic.Publish(st.hub, feed.Everyone, value))
	}
}

func (st *stage) step(ticks int) {
	for range ticks {
		st.player.Control(wire.Control{Action: wire.Step})
	}
}

// observer is a client, and the errors that it has been told of.
type observer struct {
	*feed.Client
	t      *testing.T
	errors chan error
}

func newObserver(t *testing.T, url, token string) *observer {
	o := &observer{t: t, errors: make(chan error, 100)}
	o.Client = feed.NewClient(url, feed.ClientOptions{Token: token, OnError: func(err error) { o.errors <- err }})
	return o
}

func (o *observer) start() *observer {
	done := make(chan struct{})
	o.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		if err := o.Run(o.t.Context()); o.t.Context().Err() == nil {
			o.t.Errorf("the client ended with %v", err)
		}
	}()
	return o
}

func (st *stage) observe() *observer { return newObserver(st.t, st.url, "").start() }

// sync returns once the host has all that the client has sent, and the client all
// that the host had for it by then.
func (o *observer) sync() {
	o.t.Helper()
	ends, release := listen(o, feed.EndTopic)
	defer release()
	wiretest.Receive(o.t, ends)
}

func listen[T any](o *observer, topic feed.Topic[T]) (updates chan feed.Update[T], release func()) {
	updates = make(chan feed.Update[T], 10_000)
	return updates, topic.Claim(o.Client, func(u feed.Update[T]) { updates <- u })
}

func (o *observer) table(topic string) chan feed.Update[feed.Table] {
	updates := make(chan feed.Update[feed.Table], 10_000)
	o.ClaimTable(topic, func(u feed.Update[feed.Table]) { updates <- u })
	return updates
}

// sofar returns the values that have come.
func sofar[T any](o *observer, updates chan feed.Update[T]) (values []T) {
	o.t.Helper()
	for o.sync(); len(updates) > 0; {
		values = append(values, (<-updates).Value)
	}
	return values
}
