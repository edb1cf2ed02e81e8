package sim

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// task is what a command has a unit do. Its values are stored, so a new one goes last.
type task uint8

const (
	taskMove task = iota
	taskPatrol
	taskGuard
	taskAttack
	taskFire
	taskKamikaze
	taskBuild
	taskAssist
	taskReclaim
	taskCapture
	taskSalvage
	taskResurrect
	taskLoad
	taskUnload
	taskRefit
)

// tasks gives each task's name in the schema, and the kind of order that it carries out.
var tasks = [...]struct {
	name string
	kind order.Kind
}{
	taskMove:      {"move", order.Move},
	taskPatrol:    {"patrol", order.Patrol},
	taskGuard:     {"guard", order.Guard},
	taskAttack:    {"attack", order.Attack},
	taskFire:      {"fire", order.Fire},
	taskKamikaze:  {"kamikaze", order.Kamikaze},
	taskBuild:     {"build", order.Build},
	taskAssist:    {"assist", order.Build},
	taskReclaim:   {"reclaim", order.Reclaim},
	taskCapture:   {"capture", order.Capture},
	taskSalvage:   {"salvage", order.Reclaim},
	taskResurrect: {"resurrect", order.Resurrect},
	taskLoad:      {"load", order.Load},
	taskUnload:    {"unload", order.Unload},
	taskRefit:     {"refit", order.Move},
}

// perform does one tick of a command. It is a switch and not a column of tasks,
// because a call through a table would move every command to the heap.
func (w *World) perform(u actor, c *command) outcome {
	//exhaustive:enforce
	switch c.Task {
	case taskMove, taskPatrol:
		return w.move(u, c)
	case taskGuard:
		return w.guard(u, c)
	case taskAttack, taskFire:
		return w.attack(u, c)
	case taskKamikaze:
		return w.ram(u, c)
	case taskBuild:
		return w.startFrame(u, c)
	case taskAssist:
		return w.assist(u, c)
	case taskReclaim:
		return w.reclaim(u, c)
	case taskCapture:
		return w.capture(u, c)
	case taskSalvage, taskResurrect:
		return w.workOnFeature(u, c)
	case taskLoad:
		return w.load(u, c)
	case taskUnload:
		return w.unload(u, c)
	case taskRefit:
		return w.seekRepair(u, c)
	}
	panic(fmt.Sprintf("sim: task %d of unit[%d] has no case in perform", c.Task, u.ID))
}

func (task) EnumNames() []string {
	names := make([]string, len(tasks))
	for i := range tasks {
		names[i] = tasks[i].name
	}
	return names
}

// OrderOfTask returns the kind of order that a command carries out, given the name
// of its task in the schema. It returns 0 for any other name.
func OrderOfTask(name string) order.Kind {
	for i := range tasks {
		if tasks[i].name == name {
			return tasks[i].kind
		}
	}
	return 0
}

// A command's Timer holds one number, whose meaning depends on the task.

// countTick adds a tick to those that a task has worked or waited, and returns them.
func (c *command) countTick() int32 {
	c.Timer++
	return c.Timer
}

func (c *command) restartCount() { c.Timer = 0 }

// bearing is the direction from its target in which an attacking aircraft stays or leaves.
func (c *command) bearing() fixed.Angle     { return fixed.Angle(c.Timer) }
func (c *command) setBearing(a fixed.Angle) { c.Timer = int32(a) }

// hook is the piece on which an air transport will carry its cargo.
func (c *command) hook() int32         { return c.Timer }
func (c *command) setHook(piece int32) { c.Timer = piece }
