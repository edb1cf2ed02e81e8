package feed_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// flood publishes 64 MB of numbers to an observer that is not reading, more than a
// socket holds. It returns those that the observer then gets, and any error.
func flood(t *testing.T, delivery feed.Delivery) (got []int, refusal *wire.Error) {
	st := newStage(t, "idle")
	topic := feed.Topic[int]{Name: "bulk", Delivery: delivery,
		Encoding: feed.Encoding[int]{Append: func(b []byte, n int) ([]byte, error) {
			return binary.BigEndian.AppendUint16(append(b, make([]byte, 64<<10)...), uint16(n)), nil
		}}}
	declare(st, topic)
	p, _ := wiretest.Join(t, st.url, wire.Join{
		Role:   wire.Observer,
		Claims: []wire.Claim{{Topic: "bulk", Binary: true}},
	})
	p.Await(wire.TypeClaimed)
	for n := range 1000 {
		publish(st, topic, n)
	}
	p.Say(`{"type":"claim","claim":{"topic":"end"}}`)
	for {
		kind, data, err := p.Socket.Read(t.Context())
		must(0, err)
		if kind == websocket.MessageBinary {
			got = append(got, int(binary.BigEndian.Uint16(data[len(data)-2:])))
		} else if m := must(wire.DecodeServer(data)); m.Type != wire.TypeClaimed {
			return got, m.Error
		}
	}
}

func TestReliableDeliveryHasNoGaps(t *testing.T) {
	got, refusal := flood(t, feed.Reliable)
	if refusal == nil || refusal.Code != wire.Behind || !refusal.Fatal ||
		len(got) > 0 && got[len(got)-1] != len(got)-1 || !slices.IsSorted(got) {
		t.Errorf("got %v, and then %+v", got, refusal)
	}
}

func TestDroppableDeliveryDropsWhenBehind(t *testing.T) {
	if got, refusal := flood(t,
		feed.Droppable); refusal != nil || len(got) > 900 || got[0] != 0 || !slices.IsSorted(got) {
		t.Errorf("got %v, and then %+v", got, refusal)
	}
}

func TestNewestDeliveryEndsOnTheNewest(t *testing.T) {
	if got, refusal := flood(t,
		feed.Newest); refusal != nil || len(got) > 900 || got[len(got)-1] != 999 || !slices.IsSorted(got) {
		t.Errorf("got %v, and then %+v", got, refusal)
	}
}

func TestAnObserverThatKeepsUpLosesNothing(t *testing.T) {
	st := newStage(t, "idle")
	droppable := feed.Topic[int]{Name: "droppable", Delivery: feed.Droppable}
	declare(st, droppable)
	o := st.observe()
	for _, topic := range []feed.Topic[int]{blast, droppable} {
		values, _ := listen(o, topic)
		o.sync()
		publish(st, topic, 1, 1, 2, 3)
		want(t, topic.Name, sofar(o, values), 1, 1, 2, 3)
	}
}

func TestAnUnchangedValueIsNotSent(t *testing.T) {
	st := newStage(t, "idle")
	level := feed.Topic[int]{Name: "level", Delivery: feed.Newest}
	declare(st, level)
	o := st.observe()
	levels, _ := listen(o, level)
	units := o.table("unit:x,z,health")
	var got []int
	o.sync()
	for _, value := range []int{1, 1, 2, 2, 1} {
		publish(st, level, value)
		st.step(1)
		got = append(got, sofar(o, levels)...)
	}
	want(t, "the levels", got, 1, 2, 1)
	if len(units) != 1 {
		t.Errorf("units that stand still gave %d updates", len(units))
	}
}

func TestTopicsRunTowardTheHost(t *testing.T) {
	st := newStage(t, "idle")
	chat := feed.Topic[string]{Name: "chat", Delivery: feed.Reliable}
	senders := make(chan feed.Sender, 10)
	chat.Listen(st.hub, func(feed.Sender, string) { panic("broken") })
	chat.Listen(st.hub, func(from feed.Sender, text string) {
		if text == "hello" {
			senders <- from
		}
	})
	for i, token := range []string{"", "side 0"} {
		o := newObserver(t, st.url, token).start()
		must(0, chat.Send(o.Client, "hello"))
		want(t, "the sender", []feed.Sender{wiretest.Receive(t, senders)}, feed.Sender{ID: i + 2, Side: i - 1})
		must(0, feed.Topic[int]{Name: "chap"}.Send(o.Client, 1))
		for _, says := range []string{"broken", `did you mean "chat"?`} {
			if err := wiretest.Receive(t, o.errors); !strings.Contains(err.Error(), says) {
				t.Error(err)
			}
		}
	}
}

func TestOnlyTheNewestValueWaitsForTheHost(t *testing.T) {
	st := newStage(t, "idle")
	cursor := feed.Topic[int]{Name: "cursor", Delivery: feed.FocusTopic.Delivery}
	heard := make(chan int, 10)
	cursor.Listen(st.hub, func(_ feed.Sender, n int) { heard <- n })
	o := newObserver(t, st.url, "")
	for n := range 5 {
		must(0, cursor.Send(o.Client, n))
	}
	o.start()
	want(t, "the host heard", []int{wiretest.Receive(t, heard)}, 4)
}

func TestRecipientsShareOneEncoding(t *testing.T) {
	st := newStage(t, "idle")
	var encodings atomic.Int32
	counted := feed.Int[int](8)
	counted.Append = func(b []byte, n int) ([]byte, error) { encodings.Add(1); return append(b, byte(n)), nil }
	topic := feed.Topic[int]{Name: "counted", Delivery: feed.Reliable, Encoding: counted}
	declare(st, topic)
	var observers []*observer
	var values []chan feed.Update[int]
	for _, token := range []string{"", "", "side 0"} { // the ids 2, 3 and 4
		o := newObserver(t, st.url, token).start()
		updates, _ := listen(o, topic)
		o.sync()
		observers, values = append(observers, o), append(values, updates)
	}
	all := []feed.Recipients{
		feed.Everyone, feed.Only(3), feed.Only(2, 4), feed.Side(0),
		feed.Spectators, feed.Except(feed.Only(3)), feed.Side(1),
	}
	for n, to := range all {
		must(0, topic.Publish(st.hub, to, n))
	}
	for i, expected := range [][]int{{0, 2, 4, 5}, {0, 1, 4}, {0, 2, 3, 5}} {
		want(t, "an observer's values", sofar(observers[i], values[i]), expected...)
	}
	if n := encodings.Load(); n != 6 {
		t.Errorf("6 values that somebody got were encoded %d times", n)
	}
}
