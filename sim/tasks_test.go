package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
)

func TestEveryTaskIsPerformed(t *testing.T) {
	for n, declared := range tasks {
		t.Run(declared.name, func(t *testing.T) {
			a := newArena(t, plan{})
			u := a.get(a.put("marshal", 0, 200, 200))
			a.enqueue(u, command{Task: task(n), At: xz(300, 200)})
			a.step() // it panics on a task that has no case
			want(t, "its order", OrderOfTask(declared.name), declared.kind)
			if declared.kind.Form().Needs == nil {
				t.Errorf("%v is not a kind of order", declared.kind)
			}
		})
	}
	want(t, "the order of an unknown task", OrderOfTask("dance"), order.Kind(0))
}
