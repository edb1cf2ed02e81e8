package sim

// The tests add this file to package sim with go build -overlay. The name of the
// program chooses the fault, which runs at the end of a phase.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "tie":
		plant("targeting", preferHigherID)
	case "stale":
		plant("death", forgetFirstWreck)
	case "rule", "other-build":
		plant("projectiles", hitHarder)
	case "reordered":
		phases = slices.Concat(phases[1:4], phases[:1], phases[4:])
	case "crash":
		plant("projectiles", func(w *World) {
			if slices.ContainsFunc(w.events, func(e Event) bool { return e.Kind == Hit }) {
				panic("a unit is hit")
			}
		})
	}
}

func plant(name string, fault func(*World)) {
	for i, p := range phases {
		if p.name == name {
			phases[i].run = func(w *World) {
				p.run(w)
				fault(w)
			}
		}
	}
}

// preferHigherID has a hunter go after the last of the enemies that are equally near.
func preferHigherID(w *World) {
	for i := range w.units {
		u := w.actor(i)
		c := w.current(u)
		if c == nil || !c.Auto || c.Task != taskAttack {
			continue
		}
		prey, ok := w.find(c.Target)
		for j := range w.units {
			if e := w.actor(j); ok && e.Side == prey.Side && squared(u.at(), e.at()) == squared(u.at(), prey.at()) {
				c.Target = e.ID
			}
		}
	}
}

// forgetFirstWreck undoes the update of the occupancy for the first wreck.
func forgetFirstWreck(w *World) {
	for _, e := range w.events {
		if e.Kind == Died && len(w.features) == 1 {
			w.solids.Add(w.featureArea(&w.features[0]), -1)
			return
		}
	}
}

func hitHarder(w *World) {
	for _, e := range w.events {
		if u, ok := w.find(e.Unit); ok && e.Kind == Hit && u.Health > 1 {
			u.Health--
		}
	}
}
