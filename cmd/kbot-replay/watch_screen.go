package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// keptLines is how much of an event topic the screen remembers.
const keptLines = 200

// screen is watch's display on a terminal: a line for the clock, and a panel for
// each topic.
type screen struct {
	c        *cli.Context
	keyboard bool
	close    func() // draws once more, and restores the terminal

	mu      sync.Mutex
	clock   feed.Clock
	warning string
	tables  map[string]feed.Table
	texts   map[string][]string
	dirty   bool // something has changed since the last drawing
}

func newScreen(c *cli.Context, client *feed.Client, stop context.CancelCauseFunc) *screen {
	s := &screen{c: c, tables: map[string]feed.Table{}, texts: map[string][]string{}}
	feed.ClockTopic.Claim(client, func(u feed.Update[feed.Clock]) { s.change(func() { s.clock = u.Value }) })
	saved, err := term.MakeRaw(int(os.Stdin.Fd()))
	s.keyboard = err == nil
	if s.keyboard {
		go s.readKeys(client, stop)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var painter sync.WaitGroup
	painter.Go(func() {
		for beat := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-beat {
			s.draw()
		}
	})
	s.close = func() {
		cancel()
		painter.Wait()
		s.draw()
		if s.keyboard {
			_ = term.Restore(int(os.Stdin.Fd()), saved) // a failure cannot be helped
		}
	}
	return s
}

func (s *screen) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	s.dirty = true
}

func (s *screen) readKeys(client *feed.Client, stop context.CancelCauseFunc) {
	for key := make([]byte, 1); ; {
		const interrupt = 3 // a raw terminal sends it as a key
		if _, err := os.Stdin.Read(key); err != nil || key[0] == 'q' || key[0] == interrupt {
			stop(errWatchDone)
			return
		}
		var control wire.Control
		s.change(func() { control, s.warning = controlFor(key[0], s.clock), "" })
		if control.Action != "" {
			_ = client.Control(control) // it always encodes
		}
	}
}

func controlFor(key byte, now feed.Clock) wire.Control {
	const jump = 10 * sim.TicksPerSecond
	switch {
	case key == ' ' && now.Paused:
		return wire.Control{Action: wire.Play}
	case key == ' ':
		return wire.Control{Action: wire.Pause}
	case key == '.':
		return wire.Control{Action: wire.Step}
	case key == '+':
		return wire.Control{Action: wire.Pace, Rate: now.Rate * 2}
	case key == '-':
		return wire.Control{Action: wire.Pace, Rate: now.Rate / 2}
	case key == '<':
		return wire.Control{Action: wire.Seek, Tick: now.Tick - min(now.Tick, jump)}
	case key == '>':
		return wire.Control{Action: wire.Seek, Tick: min(now.Tick+jump, now.Last)}
	}
	return wire.Control{}
}

func (s *screen) warn(err error) { s.change(func() { s.warning = err.Error() }) }

func (s *screen) table(topic string, u feed.Update[feed.Table]) {
	s.change(func() { s.tables[topic] = u.Value })
}

func (s *screen) lane(u feed.Update[feed.Lane]) {
	rows := []string{"id\tx\ty\tz\theading\t"}
	for _, c := range append([]feed.Contact{u.Value.Unit}, u.Value.Near...) {
		rows = append(rows, fmt.Sprintf("%d\t%v\t%v\t%v\t%v\t", c.ID, c.X, c.Y, c.Z, c.Heading))
	}
	s.change(func() {
		s.texts[feed.LaneTopic.Name] = aligned(rows)
		for topic, t := range s.tables {
			if strings.HasPrefix(topic, "unit") {
				s.tables[topic] = t.Move(u.Value)
			}
		}
	})
}

// value shows an update. An event topic keeps its earlier lines, newest first; others show only the latest.
func (s *screen) value(topic string, u feed.Update[json.RawMessage]) {
	var lines []string
	var events []feed.Event
	var orders []order.Order
	add := func(text string) { lines = slices.Insert(lines, 0, fmt.Sprintf("%6d  %s", u.Tick, text)) }
	switch {
	case topic == feed.EventsTopic.Name && json.Unmarshal(u.Value, &events) == nil:
		for _, e := range events[max(len(events)-keptLines, 0):] {
			add(e.Text)
		}
	case topic == feed.OrdersTopic.Name && json.Unmarshal(u.Value, &orders) == nil:
		for _, o := range orders[max(len(orders)-keptLines, 0):] {
			add(o.String())
		}
	default:
		add(string(u.Value))
	}
	s.change(func() {
		if events != nil || orders != nil || topic == feed.DesyncTopic.Name {
			lines = append(lines, s.texts[topic]...)
		}
		s.texts[topic] = lines[:min(len(lines), keptLines)]
	})
}

func (s *screen) draw() {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	s.mu.Lock()
	var all []string
	if s.dirty {
		all, s.dirty = s.compose(height-1), false
	}
	s.mu.Unlock()
	if all == nil {
		return
	}
	fmt.Fprint(os.Stdout, "\x1b[H")
	for _, line := range all {
		letters := []rune(line)
		fmt.Fprint(s.c.App.Writer, string(letters[:min(len(letters), width-1)]))
		fmt.Fprint(os.Stdout, "\x1b[K\r\n")
	}
	fmt.Fprint(os.Stdout, "\x1b[J")
}

// compose returns at most height lines. The panels share them equally.
func (s *screen) compose(height int) []string {
	pace := fmt.Sprintf("rate %g", s.clock.Rate)
	if s.clock.Paused {
		pace = "paused"
	}
	all := []string{
		fmt.Sprintf("tick %d%s  %s  %s",
			s.clock.Tick, clock(&replay.Header{TicksPerSecond: sim.TicksPerSecond}, s.clock.Tick), pace, s.warning),
	}
	room := max((height-1)/max(len(s.tables)+len(s.texts), 1)-2, 1)
	for _, topic := range slices.Sorted(maps.Keys(s.tables)) {
		t := s.tables[topic]
		all = append(append(all, "", fmt.Sprintf("%s (%s)", topic, words.Count(len(t.IDs), "row"))),
			tableLines(t, room-1)...)
	}
	for _, topic := range slices.Sorted(maps.Keys(s.texts)) {
		all = append(append(all, "", topic), s.texts[topic][:min(len(s.texts[topic]), room)]...)
	}
	return all[:min(len(all), max(height, 1))]
}

func tableLines(t feed.Table, most int) []string {
	rows := []string{"id\t"}
	for _, id := range t.IDs[:min(len(t.IDs), most)] {
		rows = append(rows, id.String()+"\t")
	}
	for f := range t.Fields {
		rows[0] += t.Fields[f].Name + "\t"
		for i := range rows[1:] {
			rows[i+1] += t.Fields[f].Text(t.Columns[f][i]) + "\t"
		}
	}
	return aligned(rows)
}

func aligned(rows []string) []string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 8, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, strings.Join(rows, "\n"))
	w.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}
