// Package capture gathers what a wire capture says of a match, and gives its snapshots as trees.
package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// maxSize bounds a capture, whose snapshots are all held in memory.
const maxSize = 256 << 20

// Capture is one side's account of a match. Where it has two states for a tick,
// as after a resync, the first counts, and a client's own counts before its host's.
type Capture struct {
	Join      *wire.JoinAccept // the first, or nil
	Ticks     []uint32         // those with a hash, in rising order; never empty
	Hashes    map[uint32]uint64
	Snapshots map[uint32]*Snapshot
	Opening   Messages            // those before the first hash
	Messages  map[uint32]Messages // the others, by the tick of the last hash up to them
	Lone      bool                // it is one snapshot, which has no end to fall short of
	Damage    error               // what ended the reading early

	// Contradictions has, by tick, each hash that does not count and differs from the one that does, and a
	// digest of each such snapshot.
	Contradictions map[uint32]map[uint64]bool

	latest  Messages // where the next message belongs
	ticks   map[uint32]*tickOrders
	acked   map[uint32]bool // the ticks whose hash is the client's own
	spans   []span          // the ticks for which it was there to hear every command
	restore int             // counts the snapshots after which a host may send commands again
}

// span is the ticks after one and up to another.
type span struct{ after, last uint32 }

type tickOrders struct {
	orders   []order.Order
	restore  int  // as of the first command
	framed   bool // they come from a frame, which is whole by itself
	doubtful bool // some may have been sent twice
}

// Read reads a capture or a lone snapshot, as far as it is good.
func Read(name string, file *io.SectionReader) (*Capture, error) {
	if file.Size() > maxSize {
		return nil, fmt.Errorf("%s: it is not a replay, and a wire capture may have at most %d bytes", name, maxSize)
	}
	c := &Capture{
		Hashes:         map[uint32]uint64{},
		Snapshots:      map[uint32]*Snapshot{},
		Opening:        Messages{},
		Messages:       map[uint32]Messages{},
		Contradictions: map[uint32]map[uint64]bool{},
		ticks:          map[uint32]*tickOrders{},
		acked:          map[uint32]bool{},
	}
	c.latest = c.Opening
	messages := 0
	for m, err := range wire.ReadCapture(name, file) {
		if err != nil && !errors.Is(err, wire.ErrUnknownType) {
			c.Damage = err
			break
		}
		if err := c.add(m); err != nil {
			c.Damage = fmt.Errorf("%s:%d: %w", name, m.Line, err)
			break
		}
		messages++
	}
	c.Lone = messages == 1 && len(c.Snapshots) == 1
	c.Ticks = slices.Sorted(maps.Keys(c.Hashes))
	switch {
	case len(c.Ticks) > 0:
		return c, nil
	case c.Damage != nil && messages == 0:
		return nil, fmt.Errorf("%s is neither a replay nor a wire capture: %w", name, c.Damage)
	case c.Damage != nil:
		return nil, c.Damage
	case messages == 0:
		return nil, fmt.Errorf("%s: it is empty", name)
	}
	return nil, fmt.Errorf("%s: it holds no hash and no snapshot, so there is nothing to compare", name)
}

func (c *Capture) add(m wire.Captured) error {
	kind, others, err := findOtherKeys(m)
	switch {
	case err != nil:
		return err
	case m.Client != nil && kind == wire.TypeAck:
		c.addAck(m.Client.Ack)
	case m.Server != nil && kind == wire.TypeSnapshot:
		err = c.addSnapshot(&Snapshot{Snapshot: m.Server.Snapshot}, others)
	case m.Server != nil:
		err = c.addFromHost(m.Server)
	}
	c.latest.add(kind, others)
	return err
}

func (c *Capture) addFromHost(m *wire.ServerMessage) error {
	switch m.Type {
	case wire.TypeJoinAccept:
		c.addJoin(m.JoinAccept)
	case wire.TypeCommand:
		c.addCommand(m.Command)
	case wire.TypeHash:
		c.addHash(m.Hash.Tick, m.Hash.Hash)
	case wire.TypeEnd:
		c.addHash(m.End.Tick, m.End.Hash)
	case wire.TypeFrame:
		return c.addFrame(m.Frame)
	}
	return nil
}

func (c *Capture) addJoin(j *wire.JoinAccept) {
	if c.Join == nil {
		c.Join = j
	}
	c.restore++
	c.spans = append(c.spans, span{j.Tick, j.Tick})
}

func (c *Capture) addCommand(command *wire.Command) {
	if c.spans == nil { // it may have missed an earlier command for this tick
		c.spans = []span{{command.Tick, command.Tick}}
	}
	t := c.ticks[command.Tick]
	if t == nil {
		t = &tickOrders{restore: c.restore}
		c.ticks[command.Tick] = t
	}
	if !t.framed {
		t.orders, t.doubtful = append(t.orders, command.Orders...), t.restore != c.restore
	}
}

func (c *Capture) addFrame(f *wire.Frame) (err error) {
	t := &tickOrders{framed: true}
	if len(f.Orders) > 0 {
		t.orders, err = order.DecodeFrame(f.Orders)
		if err != nil {
			return err
		}
	}
	c.ticks[f.Tick] = t
	c.addHash(f.Tick, f.Hash)
	return nil
}

// reach makes the messages from now on belong to a tick.
func (c *Capture) reach(tick uint32) {
	if c.Messages[tick] == nil {
		c.Messages[tick] = Messages{}
	}
	c.latest = c.Messages[tick]
}

func (c *Capture) addHash(tick uint32, hash uint64) {
	c.reach(tick)
	if first, seen := c.Hashes[tick]; !seen {
		c.Hashes[tick] = hash
	} else if hash != first {
		c.contradict(tick, hash)
	}
	if n := len(c.spans); n > 0 {
		c.spans[n-1].last = max(c.spans[n-1].last, tick)
	}
}

func (c *Capture) contradict(tick uint32, hash uint64) {
	if c.Contradictions[tick] == nil {
		c.Contradictions[tick] = map[uint64]bool{}
	}
	c.Contradictions[tick][hash] = true
}

func (c *Capture) addAck(ack *wire.Ack) {
	if ack.Hash == nil {
		return
	}
	tick, own := ack.ConfirmedTick, *ack.Hash
	first, seen := c.Hashes[tick]
	if c.acked[tick] {
		if own != first {
			c.contradict(tick, own)
		}
		return
	}
	c.reach(tick)
	c.acked[tick] = true
	c.Hashes[tick] = own
	if seen && first != own {
		c.contradict(tick, first)
	}
	if s := c.Snapshots[tick]; s != nil && s.Hash != own {
		c.contradict(tick, s.digest())
		delete(c.Snapshots, tick)
	}
}

// addSnapshot moves the other keys of a snapshot out of those of its message, unless it is bare.
func (c *Capture) addSnapshot(s *Snapshot, others *tree.Node) error {
	if err := checkIDs(s.Snapshot); err != nil {
		return err
	}
	c.addHash(s.Tick, s.Hash)
	if !s.IsBackstop() && !s.Diagnostic {
		c.restore++
	}
	if s.Bare {
		return nil
	}
	s.others = take(others, snapshotKey)
	switch old := c.Snapshots[s.Tick]; {
	case s.Hash != c.Hashes[s.Tick] || old != nil && !tree.Equal(Trees(old, s)):
		c.contradict(s.Tick, s.digest())
	case old == nil || old.IsBackstop():
		c.Snapshots[s.Tick] = s
	}
	return nil
}

// checkIDs refuses rows that cannot be told apart, of which one would hide the other.
func checkIDs(s *wire.Snapshot) error {
	return cmp.Or(
		checkTable("units", s.Units, func(u wire.Unit) uint32 { return u.ID }),
		checkTable("projectiles", s.Projectiles, func(p wire.Projectile) uint32 { return p.ID }),
	)
}

func checkTable[Row wire.Unit | wire.Projectile](table string, rows []Row, id func(Row) uint32) error {
	seen := make(map[uint32]bool, len(rows))
	for _, row := range rows {
		if seen[id(row)] {
			return fmt.Errorf("two %s have the id %d", table, id(row))
		}
		seen[id(row)] = true
	}
	return nil
}

// OrderTicks returns the ticks that have orders, in no order.
func (c *Capture) OrderTicks() (ticks []uint32) {
	for tick, t := range c.ticks {
		if len(t.orders) > 0 {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// Orders returns the orders of a tick, and whether they are certain to be all.
func (c *Capture) Orders(tick uint32) (orders []order.Order, complete bool) {
	heard := slices.ContainsFunc(c.spans, func(s span) bool { return s.after < tick && tick <= s.last })
	t := c.ticks[tick]
	if t == nil {
		return nil, heard
	}
	return t.orders, t.framed || heard && !t.doubtful
}
