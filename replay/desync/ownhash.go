package desync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// OwnHash says when the checksum that a game makes of its own state first shows the difference.
type OwnHash struct {
	Field   string   `json:"field"`
	Noticed *uint32  `json:"noticed,omitempty"` // the first tick at which it differs
	Missed  []string `json:"missed,omitempty"`  // the fields that differed before that
}

// maxMissedStates is in how many states of two dumps the missed fields are looked for.
const maxMissedStates = 32

// followOwnHash goes on from the first tick whose states differ, until the game's hash does.
func (c *comparison) followOwnHash(ctx context.Context, from *position) error {
	look, own := c.checkOwnHash, &OwnHash{Field: OwnHashField(c.sides[0].Header.Schema)}
	if a := c.sides[0].dump; a != nil && !a.IsHashLog() && !a.HasDerivedHash() {
		look = c.dumpHashChecker()
	} else if own.Field == "" || own.Field != OwnHashField(c.sides[1].Header.Schema) {
		return nil
	}
	for at := *from; ; at.tick = at.after(at.tick) {
		noticed, err := look(&at, own)
		switch {
		case errors.Is(err, replay.ErrNotStored):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case noticed:
			own.Noticed = &at.tick
		case at.tick != at.last:
			continue
		}
		if own.Field != "" {
			c.report.OwnHash = own
		}
		return nil
	}
}

// OwnHashField returns the field of a schema that holds the game's hash, or "".
func OwnHashField(schema state.Schema) string {
	for _, t := range schema {
		if i := slices.IndexFunc(t.Fields, func(f state.Field) bool { return f.OwnHash }); i >= 0 {
			return tree.Field(schema.Column(t.Name, t.Fields[i].Name))
		}
	}
	return ""
}

func (own *OwnHash) miss(fields []string) {
	for _, field := range fields {
		if !slices.Contains(own.Missed, field) {
			own.Missed = append(own.Missed, field)
		}
	}
}

func (c *comparison) checkOwnHash(at *position, own *OwnHash) (noticed bool, err error) {
	a, b, err := readBoth(c, at, stretch.Sketch)
	if err != nil {
		return false, err
	}
	if !sketch.Comparable(a, b) {
		return false, replay.ErrNotStored
	}
	if slices.Contains(differingFields(nil, a, b), own.Field) {
		return true, nil
	}
	own.miss(differingFields(c.filter, a, b))
	return false, nil
}

// dumpHashChecker returns checkOwnHash for dumps.
func (c *comparison) dumpHashChecker() func(*position, *OwnHash) (bool, error) {
	states := 0
	return func(at *position, own *OwnHash) (noticed bool, err error) {
		passA, passB := at.passes()
		holders, same, err := logs.Compare(passA, passB, at.tick)
		if err != nil || holders < 2 {
			return false, err
		}
		a, errA := passA.OwnHash(at.tick)
		b, errB := passB.OwnHash(at.tick)
		switch {
		case errA != nil || errB != nil:
			return false, errors.Join(errA, errB)
		case a == 0 || b == 0:
			return false, replay.ErrNotStored
		case a != b && own.Field != "", same, states == maxMissedStates:
			return a != b, nil
		}
		states++
		ofA, ofB, err := readBoth(c, at, stretch.stored)
		if err != nil {
			return false, err
		}
		field := logs.OwnHash(ofA.dump.root)
		if field == nil { // it was not chosen
			return false, replay.ErrNotStored
		}
		own.Field = field.Key
		if a == b {
			own.miss(compareTicks(ofA, ofB, 0).Fields)
		}
		return a != b, nil
	}
}

// lines says when the game's hash notices a difference that began at a given tick.
func (own *OwnHash) lines(tick uint32) []string {
	first := "it never notices"
	switch {
	case own.Noticed != nil && *own.Noticed == tick:
		return []string{"it notices at once"}
	case own.Noticed != nil:
		first = fmt.Sprintf("it notices at tick %d, %s later", *own.Noticed, words.Count(*own.Noticed-tick, "tick"))
	}
	if len(own.Missed) == 0 {
		return []string{first}
	}
	missed := slices.Clone(own.Missed)
	missed[0] = "it misses " + missed[0]
	return append([]string{first}, report.List(missed)...)
}
