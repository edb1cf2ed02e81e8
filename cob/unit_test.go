package cob_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
)

// unit is one scripted unit and its host, which writes down what it is told.
type unit struct {
	tb  testing.TB
	p   *cob.Program
	m   cob.Memory
	vm  cob.VM
	rng cob.RNG
	log []string
}

func compile(tb testing.TB, source string) *cob.File {
	tb.Helper()
	f, _, err := bos.Compile(fstest.MapFS{"t.bos": {Data: []byte(source)}}, "t.bos", bos.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func newMemory(p *cob.Program) cob.Memory {
	m := cob.Memory{Owner: 17}
	for i := range p.Pieces() {
		m.Pieces = append(m.Pieces, cob.Piece{Owner: m.Owner, Slot: uint16(i)})
	}
	for i := range p.StaticRows() {
		m.Statics = append(m.Statics, cob.Static{Owner: m.Owner, Slot: uint16(i)})
	}
	return m
}

// cloneMemory gives lists with no spare capacity, as a simulation's tables do.
func cloneMemory(m cob.Memory) cob.Memory {
	return cob.Memory{
		Owner: m.Owner, Pieces: tight(m.Pieces), Statics: tight(m.Statics),
		Threads: tight(m.Threads), Stacks: tight(m.Stacks), Motions: tight(m.Motions),
	}
}

func tight[Row any](rows []Row) []Row { return slices.Clip(slices.Clone(rows)) }

func newUnit(tb testing.TB, f *cob.File, profile cob.Profile) *unit {
	u := &unit{tb: tb, p: cob.Link(f, profile), rng: cob.NewRNG(0)}
	u.m = newMemory(u.p)
	u.vm.Host, u.vm.RNG = u, &u.rng
	return u
}

func (u *unit) start(script string, listener uint8, args ...int32) bool {
	var padded [4]int32
	copy(padded[:], args)
	return u.vm.Start(u.p, &u.m, u.p.Script(script), listener, padded)
}

// tick runs regular passes, and checks what must hold of every one.
func (u *unit) tick(n int) {
	u.tb.Helper()
	for range n {
		u.vm.Clock++
		u.vm.Run(u.p, &u.m)
		u.vm.Animate(&u.m)
		u.m = cloneMemory(u.m)
		if err := u.p.Validate(&u.m); err != nil {
			u.tb.Fatalf("tick %d: %v", u.vm.Clock, err)
		}
	}
}

func (u *unit) note(format string, args ...any) {
	u.log = append(u.log, fmt.Sprint(u.vm.Clock, ":")+fmt.Sprintf(format, args...))
}

// Get answers with a digit for each argument, to show their order.
func (u *unit) Get(port, a, b, c, d int32) int32 { return port*10000 + a*1000 + b*100 + c*10 + d }

func (u *unit) Set(port, value int32)                { u.note("%d=%d", port, value) }
func (u *unit) Attach(unit, piece int32)             { u.note("attach(%d,%d)", unit, piece) }
func (u *unit) Drop(unit int32)                      { u.note("drop(%d)", unit) }
func (u *unit) Carries(unit int32) bool              { return unit == 5 }
func (u *unit) Carrier() int32                       { return 6 }
func (u *unit) Returned(listener uint8, value int32) { u.note("returned(%d,%d)", listener, value) }
func (u *unit) Killed(listener uint8)                { u.note("killed(%d)", listener) }
func (u *unit) Fault(f cob.Fault, _ int32)           { u.note("%v", f) }
