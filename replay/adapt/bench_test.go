package adapt_test

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

type soldier struct {
	ID           int
	X, Y, VX, VY float64
	HP, Side     int32
	Target       *soldier
}

func (s *soldier) move() { s.X, s.Y = s.X+s.VX, s.Y+s.VY }

type linked struct {
	soldier
	next *linked
}

// troop holds its soldiers in one of several ways.
type troop struct {
	Values   []soldier
	Pointers []*soldier
	ByID     map[int]*recruit
	Movers   []interface{ move() }
	Chain    *linked
	Terrain  []uint8

	all []*soldier `state:"-"`
}

type recruit soldier

const troopSize = 2000

// troops add a soldier to a troop, and return where it is.
var troops = []struct {
	name string
	add  func(a *troop, s soldier) *soldier
}{
	{"values", func(a *troop, s soldier) *soldier {
		a.Values = append(a.Values, s)
		return &a.Values[len(a.Values)-1]
	}},
	{"pointers", func(a *troop, s soldier) *soldier {
		a.Pointers = append(a.Pointers, &s)
		return &s
	}},
	{"map", func(a *troop, s soldier) *soldier {
		a.ByID[s.ID] = (*recruit)(&s)
		return &s
	}},
	{"interfaces", func(a *troop, s soldier) *soldier {
		a.Movers = append(a.Movers, &s)
		return &s
	}},
	{"chain", func(a *troop, s soldier) *soldier {
		a.Chain = &linked{s, a.Chain}
		return &a.Chain.soldier
	}},
	{"terrain", func(a *troop, _ soldier) *soldier {
		a.Terrain = append(a.Terrain, make([]uint8, 8)...)
		return new(soldier)
	}},
}

// BenchmarkRecord records a troop in which every soldier moves on every tick.
func BenchmarkRecord(b *testing.B) {
	for _, c := range troops {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			a := &troop{Values: make([]soldier, 0, troopSize), ByID: map[int]*recruit{}}
			for id := range troopSize {
				s := soldier{ID: id + 1, VX: random.Float64(), VY: random.Float64(), HP: 100}
				a.all = append(a.all, c.add(a, s))
				if id%2 == 1 && c.name != "map" {
					a.all[id].Target = a.all[random.IntN(id)]
				}
			}
			game := adapt.Game[troop]{Name: "army"}
			recorder, err := game.NewRecorder(io.Discard, nil, a)
			for err == nil && b.Loop() {
				for _, s := range a.all {
					s.move()
				}
				err = recorder.Record([]replay.Order(nil))
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*valuesIn(b, a)), "ns/value")
		})
	}
}

func valuesIn(b *testing.B, a *troop) int {
	reflector, err := state.Reflect(state.ReflectOptions[troop]{})
	if err == nil {
		_, err = reflector.View(a)
	}
	if err != nil {
		b.Fatal(err)
	}
	return reflector.Parts()[0].Values
}
