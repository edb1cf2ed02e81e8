// Command bees is a small game with its own structs, whose save has a bug.
//
//	bees FILE         play a match, and record it
//	bees engine       answer the line protocol
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
)

// Hive is the whole state.
type Hive struct {
	Bees  []*Bee
	Honey map[string]int // by flower
	log   []string       `state:"-"`
}

// Bee flies to a flower, and rests there.
type Bee struct {
	ID     int
	Flower string
	At     struct{ X, Y float64 }
	rest   int // The bug: encoding/json does not save this.
}

func newHive(setup []byte) (*Hive, error) {
	bees, err := strconv.Atoi(cmp.Or(string(setup), "2"))
	hive := &Hive{Honey: map[string]int{}}
	for id := 1; id <= bees; id++ {
		hive.Bees = append(hive.Bees, &Bee{ID: id, Flower: "clover"})
	}
	return hive, err
}

// step takes the name of a flower for an order.
func (h *Hive) step(orders []replay.Order) error {
	for _, bee := range h.Bees {
		for _, flower := range orders {
			bee.Flower = string(flower)
			h.log = append(h.log, "to the "+bee.Flower)
		}
		bee.fly(h)
	}
	return nil
}

// restTicks stands for something that differs between two machines.
var restTicks = 15 + len(os.Getenv("TIRED"))

func (b *Bee) fly(h *Hive) {
	if b.rest > 0 {
		b.rest--
		return
	}
	b.At.X += 0.25 * float64(b.ID)
	if b.At.X >= 12 {
		h.Honey[b.Flower]++
		b.At.X = 0
		b.rest = restTicks
	}
}

// hash covers only where the bees are.
func (h *Hive) hash() (sum uint64) {
	for _, bee := range h.Bees {
		sum = sum*31 + uint64(4*bee.At.X)
	}
	return sum
}

var game = adapt.Game[Hive]{
	Name: "bees",
	New:  newHive,
	Step: (*Hive).step,
	Hash: (*Hive).hash,
	Save: func(h *Hive) ([]byte, error) { return json.Marshal(h) },
	Load: func(h *Hive, saved []byte) error {
		*h = Hive{}
		return json.Unmarshal(saved, h)
	},
}

func orders(tick uint32) []replay.Order {
	if tick == 100 {
		return []replay.Order{replay.Order("thyme")}
	}
	return nil
}

func main() {
	var err error
	if os.Args[1] == "engine" {
		err = game.Serve()
	} else {
		err = game.Record(os.Args[1], []byte("3"), 200, orders)
	}
	if err != nil {
		log.Fatal(err)
	}
}
