package probe

import (
	"encoding/json"
	"os"
)

// Setting is the position of a switch. A switch is a place in the source whose behaviour a [Plan] chooses at
// run time, so that one build serves a whole search. Each has a key.
type Setting int

// The settings. For a source of nondeterminism, each one from Fixed on gives another repeatable behaviour.
const (
	Natural  Setting = iota // as the source has it
	Fixed                   // the fault that the place may have is taken away
	Reversed                // like Fixed, but in the opposite order
	Shuffled                // like Fixed, but in an order whose seed is the setting; so is any greater one
)

// Plan sets the switches for one run. They are all Natural while the probes are off.
type Plan struct {
	Default  Setting
	Settings map[string]Setting // by key

	Results  map[string]uint64 // the [Log.Results] of a run on another platform
	Packages []string          // those of the game, into whose values an image follows pointers
	ResetAll bool              // the line Reset applies to every variable, whatever its switch says
}

// Log is what the switches have seen in a run.
type Log struct {
	Reached []string          // the keys of those that could make a difference, the earliest first
	Results map[string]uint64 // of the operations that may depend on the platform, by switch and operands
}

// The recorder's lock guards these.
var (
	plan    *Plan // nil in a build with probes
	log     = Log{Results: map[string]uint64{}}
	reached = map[string]int{} // how often, by key
)

func readPlan(path string) {
	if path == "" {
		return
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &plan)
	}
	if err != nil {
		panic(err)
	}
}

// reach notes that the run has come to a switch. It returns the setting, and how often it has come there.
func reach(key string) (setting Setting, times int) {
	recorder.Lock()
	defer recorder.Unlock()
	if !recorder.on {
		return Natural, 0
	}
	reached[key]++
	if reached[key] == 1 {
		log.Reached = append(log.Reached, key)
	}
	setting, named := plan.Settings[key]
	if !named {
		setting = plan.Default
	}
	return setting, reached[key]
}

func settingOf(key string) Setting {
	setting, _ := reach(key)
	return setting
}
