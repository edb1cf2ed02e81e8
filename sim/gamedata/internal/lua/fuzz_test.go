package lua

import "testing"

// FuzzRun checks that no source makes the interpreter itself panic.
func FuzzRun(f *testing.F) {
	f.Add(`for _, v in pairs { 1, x = 2, ... } do v = ("%5.2f"):format(v ^ 0.3):gsub("%f[%d](.)", "%1") end`)
	f.Add(`local function f(a, ...) return select(2, ...), a .. [==[x]==] end table.sort({ f(1, 2, "\65") }, pcall)`)
	f.Fuzz(func(t *testing.T, source string) {
		const stepsToSpare = 200_000
		m := New(t.Context())
		m.steps = maxSteps - stepsToSpare
		m.Protect(func() { m.Invoke(m.Compile("fuzz.lua", source)) })
		if m.depth != 0 || m.call != nil {
			t.Errorf("the stack is left at depth %d", m.depth)
		}
	})
}
