package main

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand"
	"slices"
	"time"

	"example.com/dice"
)

const (
	badTick = 600
	ration  = 3
)

var yields = []int{
	2,
	5,
	9,
}

type cell struct{ X, Y int }

type vector struct{ X, Y float64 }

type Bee struct {
	ID, Honey int
	At, drift vector
}

type Hive struct {
	Tick, Wax int
	Bees      []*Bee
	Queue     []int // of bees

	grudge int
	bonus  func() int
}

var (
	chores int
	visits int // which harms nothing
	seen   = map[int]bool{}
)

func newHive([]byte) (*Hive, error) {
	h := &Hive{Queue: []int{3, 1, 2}}
	for id := range 12 {
		h.Bees = append(h.Bees, &Bee{ID: id, At: vector{1, 2}})
	}
	if fault == "setup" {
		h.grudge = dice.Any(map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true})
	}
	return h, nil
}

func save(h *Hive) ([]byte, error) { return json.Marshal(h) }

func load(h *Hive, saved []byte) error {
	*h = Hive{}
	err := json.Unmarshal(saved, h)
	if fault == "order" {
		slices.Sort(h.Queue)
	}
	return err
}

func (h *Hive) step() {
	h.Tick++
	visits++
	total := 0
	for _, weight := range map[string]int{"a": 1, "b": 2, "c": 3} { // in any order
		total += weight
	}
	h.Wax += total
	switch h.Tick {
	case badTick - 10:
		h.prepare()
	case badTick:
		h.harvest()
		h.depend()
		h.gamble()
		h.compute()
	}
}

func (h *Hive) harvest() {
	share := ration * 2
	for _, bee := range h.Bees {
		if bee.ID > 3 {
			bee.Honey += share + yields[bee.ID%3]
		}
		bee.Honey += dice.Roll(bee.ID)
	}
	h.Wax *= 2
	h.Wax -= len(h.Bees)
}

func (h *Hive) prepare() {
	switch fault {
	case "skipped":
		h.grudge = 5
	case "closure":
		h.bonus = func() int { return 7 }
	case "global":
		chores = h.Wax
	}
}

// depend uses what a save or a new match may not bring back.
func (h *Hive) depend() {
	h.Wax += h.grudge + chores + h.Queue[0]
	if h.bonus != nil {
		h.Wax += h.bonus()
	}
	switch fault {
	case "vector":
		h.Bees[1].drift = vector{1, 1}
	case "ids":
		h.Wax += dice.Next()
	case "cache":
		if seen[h.Tick] {
			h.Wax++
		}
		seen[h.Tick] = true
	}
}

func (h *Hive) gamble() {
	if started := time.Now(); time.Since(started) > time.Second { // a watchdog that never fires
		h.Wax = -1
	}
	cells := map[cell]*Bee{}
	for _, bee := range h.Bees {
		cells[cell{bee.ID % 4, bee.ID / 4}] = bee
	}
	switch fault {
	case "delete":
		for at, bee := range cells {
			delete(cells, cell{at.X + 1, at.Y})
			cells[at].Honey += bee.ID + len(cells)
		}
	case "keys":
		h.Wax += slices.Collect(maps.Values(cells))[0].ID
	case "generic":
		h.Wax += anyOf(cells).ID
	case "clock":
		h.Wax += time.Now().Nanosecond() / 1000
	case "seconds":
		h.Wax += int(time.Now().Unix() % 1000)
	case "stall":
		began := time.Now()
		time.Sleep(time.Duration(number("STALL")) * time.Second)
		if time.Since(began) > 900*time.Millisecond {
			h.Wax = 0
		}
	case "random":
		h.Wax += rand.Intn(1000)
	case "select":
		left, right := make(chan int, 1), make(chan int, 1)
		left <- 1
		right <- 2
		select {
		case h.Wax = <-left:
		case h.Wax = <-right:
		}
	case "channel":
		results := make(chan int)
		for _, bee := range h.Bees {
			go func() { results <- bee.ID }()
		}
		for _, bee := range h.Bees {
			bee.Honey = <-results
		}
	}
}

func (h *Hive) compute() {
	switch fault {
	case "blend":
		for _, bee := range h.Bees {
			t := float64(bee.ID) / 7
			bee.At.X = dice.Blend(t, 10.0/3, 0.3)
			bee.At.Y = t*0.7 + t
		}
	case "convert":
		h.Wax = int(int32(float64(h.Wax) * 1e9))
	case "math":
		for _, bee := range h.Bees {
			bee.At.Y = math.Exp(float64(bee.ID) / 1.7)
		}
	}
}

// draw stands for a user interface that changes what it shows.
func (h *Hive) draw() { h.Bees[2].Honey = 99 }

func anyOf[M ~map[K]V, K comparable, V any](m M) (last V) {
	for _, value := range m {
		last = value
	}
	return last
}
