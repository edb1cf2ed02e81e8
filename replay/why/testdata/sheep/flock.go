package main

import (
	"os"
	"os/exec"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

type sheep struct {
	ID        uint32
	Age, Wool int32
}

var schema = state.Schema{state.Describe[sheep]("sheep")}

type flock struct {
	sheep    []sheep
	observer func(string)

	shearings int32
	counted   int32
}

var bestWool int32

var memo = map[uint32]int32{}

func newFlock() *flock {
	f := &flock{}
	for id := range uint32(8) {
		f.sheep = append(f.sheep, sheep{ID: id + 1})
	}
	if fault == "leftover" {
		f.sheep[0].Wool = bestWool
	}
	return f
}

func (f *flock) Step([]replay.Order) error {
	for i := range f.sheep {
		grow(&f.sheep[i])
	}
	f.endPhase("growth")
	if f.sheep[0].Age%10 == 0 {
		f.shear()
	}
	f.endPhase("shearing")
	return nil
}

func grow(s *sheep) {
	s.Age++
	s.Wool += s.Age / 5
	bestWool = max(bestWool, s.Wool)
}

func (f *flock) shear() {
	kept := f.sheep[0].Age / 20
	switch fault {
	case "map":
		turns := map[int]bool{0: true, 1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true}
		for i := range turns {
			kept++
			f.sheep[i].Wool = kept
		}
		return
	case "hidden":
		kept += f.shearings
		f.shearings++
	case "query":
		kept += f.counted
	case "memo":
		if known, ok := memo[f.sheep[0].ID]; ok {
			kept = known
		}
		memo[f.sheep[0].ID] = kept + 1
	case "crash":
		kept = f.sheep[kept*8].Wool
	case "hang":
		_ = exec.Command("sh", "-c", `echo $$ > "$0"; exec sleep 600`, os.Getenv("PIDFILE")).Run()
	}
	for i := range f.sheep {
		f.sheep[i].Wool = kept
	}
}

func (f *flock) endPhase(name string) {
	if f.observer != nil {
		f.observer(name)
	}
}

func (f *flock) Capabilities() replay.Capabilities {
	return replay.Capabilities{
		Observe:     func(observer func(string)) { f.observer = observer },
		CheckCaches: func() error { return nil },
		Query:       f.query,
	}
}

func (f *flock) query() error {
	f.counted = int32(len(f.sheep))
	return nil
}

func (f *flock) State() state.Snapshot {
	return state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes(f.sheep)}}
}

func (f *flock) Restore(s state.Snapshot) error {
	f.sheep = state.Load(f.sheep, s.Tables[0])
	return nil
}
