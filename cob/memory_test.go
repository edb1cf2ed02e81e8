package cob_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/cob"
)

// busySource has rows in every list after one tick of Create.
const busySource = `
piece base, turret, leg1, leg2, leg3, leg4;
static-var moving;
#define STEP(a) \
	turn leg1 to x-axis a speed <90>; turn leg2 to x-axis 0 - a speed <90>; \
	turn leg3 to x-axis a speed <90>; turn leg4 to x-axis 0 - a speed <90>; \
	move base to y-axis a speed [1]; sleep 200;
Create() { moving = TRUE; start-script Walk(); start-script Think(); start-script Aim(<40>); }
Walk() { while (moving) { STEP(<20>) STEP(<-20>) } return 0; }
Think() { var a, b, c, d, e; while (1) { e = rand(1, 9) + get 4 % 7; sleep e * 50; } }
Aim(heading) { signal 2; set-signal-mask 2; turn turret to y-axis heading speed <120>;
	wait-for-turn turret around y-axis; return 1; }
Muzzle(p) { p = turret; }
Hang() { while (1) { moving = moving + 1; } }
`

// The goldens hold the rows to their exact layout.
func TestRowsFitACacheLine(t *testing.T) {
	const cacheLine = 64
	for _, row := range []any{cob.Piece{}, cob.Static{}, cob.Thread{}, cob.Stack{}, cob.Motion{}} {
		if size := reflect.TypeOf(row).Size(); size > cacheLine {
			t.Errorf("%T takes %d bytes, want at most %d", row, size, cacheLine)
		}
	}
}

func TestValidate(t *testing.T) {
	u := newUnit(t, compile(t, busySource), cob.Original)
	u.start("Create", 0)
	u.tick(2)
	for want, spoil := range map[string]func(*cob.Memory){
		"has 5 piece rows":                 func(m *cob.Memory) { m.Pieces = m.Pieces[1:] },
		"piece[3:0]: it is among":          func(m *cob.Memory) { m.Pieces[0].Owner = 3 },
		"piece[17:0]: it is out of order":  func(m *cob.Memory) { m.Pieces[1].Slot = 0 },
		"static[17:0]: cell 1 is not in":   func(m *cob.Memory) { m.Statics[0].Cells[1] = 1 },
		"static[17:0]: spare is 1":         func(m *cob.Memory) { m.Statics[0].Spare = 1 },
		"thread[17:8]: the slot must be":   func(m *cob.Memory) { m.Threads[2].Slot = 8 },
		"thread[17:1]: state is 5":         func(m *cob.Memory) { m.Threads[0].State = 5 },
		"thread[17:1]: pc is -1":           func(m *cob.Memory) { m.Threads[0].PC = -1 },
		"thread[17:1]: depth is 255":       func(m *cob.Memory) { m.Threads[0].Depth = 255 },
		"thread[17:1]: base 0 and 1 local": func(m *cob.Memory) { m.Threads[0].Locals = 1 },
		"stack[17:700]: there is no":       func(m *cob.Memory) { m.Stacks[0].Slot = 700 },
		"stack[17:290]: cell 0 is not in":  func(m *cob.Memory) { m.Stacks[0].Slot = 290 },
		"stack[17:200]: a chunk that is":   func(m *cob.Memory) { m.Stacks[0].Cells[0] = 0 },
		"motion[17:14]: kind 1 and axis 3": func(m *cob.Memory) { m.Motions[0].Axis = 3 },
		"motion[17:61]: the slot must be":  func(m *cob.Memory) { m.Motions[0].Slot = 61 },
	} {
		m := cloneMemory(u.m)
		spoil(&m)
		if err := u.p.Validate(&m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if isSorted := !strings.HasPrefix(want, "piece"); isSorted && u.p.ValidateSorted(&m) == nil {
			t.Errorf("ValidateSorted misses %q", want)
		}
	}
}

// deaf is a host that costs nothing.
type deaf struct{ cob.Host }

func (deaf) Get(_, _, _, _, _ int32) int32 { return 0 }
func (deaf) Fault(cob.Fault, int32)        {}

// busyTick returns a function that runs one tick of a unit that walks and aims,
// with its lists at full capacity as they are in a simulation's tables.
func busyTick(tb testing.TB) func() {
	u := newUnit(tb, compile(tb, busySource), cob.Spring)
	u.vm.Host = deaf{}
	u.start("Create", 0)
	aim, m := u.p.Script("Aim"), &u.m
	var table cob.Memory
	return func() {
		u.vm.Clock++
		if u.vm.Clock%30 == 0 {
			u.vm.Start(u.p, m, aim, 0, [4]int32{int32(u.vm.Clock * 300)})
		}
		u.vm.Run(u.p, m)
		u.vm.Animate(m)
		copyBack(&table.Threads, &m.Threads)
		copyBack(&table.Stacks, &m.Stacks)
		copyBack(&table.Motions, &m.Motions)
	}
}

func copyBack[Row any](table, window *[]Row) {
	*table = append((*table)[:0], *window...)
	*window = (*table)[:len(*table):len(*table)]
}

func TestNoAllocationOnceWarm(t *testing.T) {
	tick := busyTick(t)
	if n := testing.AllocsPerRun(1, func() {
		for range 300 {
			tick()
		}
	}); n != 0 {
		t.Errorf("%v allocations in 300 ticks", n)
	}
}

func BenchmarkTick(b *testing.B) {
	tick := busyTick(b)
	for b.Loop() {
		tick()
	}
}

func BenchmarkQuery(b *testing.B) {
	for _, name := range []string{"Muzzle", "Hang"} {
		b.Run(name, func(b *testing.B) {
			u := newUnit(b, compile(b, busySource), cob.Spring)
			u.vm.Host = deaf{}
			script := u.p.Script(name)
			for b.Loop() {
				u.vm.Query(u.p, &u.m, script, [4]int32{-1})
			}
		})
	}
}
