package why

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/preload"
)

// maxSites is how many allocations are each filled alone.
const maxSites = 12

// confirmSite fills the blocks of each allocation alone, while all others stay as in the control. It returns
// the line whose effect is more like the desync than that of any other line, with that effect; or else nil.
func (m *memorySearch) confirmSite(ctx context.Context, uses []unsetUse, ofAll *dependence) (Line, *dependence) {
	var best *dependence
	var line Line
	var tried [][]uint64
	tied := false
	for _, use := range slices.Backward(uses) {
		chain := use.chain()
		isTried := slices.ContainsFunc(tried, func(other []uint64) bool { return slices.Equal(other, chain) })
		if chain == nil || isTried || len(tried) == maxSites {
			continue
		}
		tried = append(tried, chain)
		library, err := preload.Compile(ctx, m.work, chain)
		if err != nil {
			m.problem("Confirming the line takes a C compiler: %v", err)
			return line, nil
		}
		switch d := m.fillSite(ctx, library, ofAll.varied.setting.fill); {
		case d == nil:
		case d.link == unrelated:
			markCleared(uses, chain)
		case best == nil || d.link > best.link:
			best, line, tied = d, use.line(), false
		case d.link == best.link && use.line().Call != line.Call:
			tied = true
		}
	}
	if best == nil || tied || best.link < ofAll.link {
		return line, nil
	}
	if confirmed, _ := m.confirm(ctx, best); !confirmed { // an unstable control confirms nothing
		return line, nil
	}
	line.Confirmed = true
	return line, best
}

func markCleared(uses []unsetUse, chain []uint64) {
	for i := range uses {
		uses[i].cleared = uses[i].cleared || slices.Equal(uses[i].chain(), chain)
	}
}

// fillSite returns the effect of filling the blocks that a library of package preload picks, or nil.
func (m *memorySearch) fillSite(ctx context.Context, library string, likeliest int) *dependence {
	filled := func(fill int) memorySetting {
		setting := m.control.setting
		setting.name = fmt.Sprintf("with that line's memory set to 0x%02x", fill)
		libraries := strings.TrimSpace(library + " " + setting.getenv("LD_PRELOAD"))
		variables := []string{"LD_PRELOAD=" + libraries, fmt.Sprintf("%s=%03d", preload.FillVariable, fill)}
		setting.Env = slices.Concat(setting.Env, variables)
		return setting
	}
	control := m.run(ctx, filled(m.control.setting.fill), m.tick, nil)
	if !control.reaches(m.tick) {
		return nil
	}
	settings := []memorySetting{filled(likeliest)}
	for _, fill := range usualFills {
		settings = append(settings, filled(fill))
	}
	return m.screen(ctx, control, settings...)
}

// chain returns the return addresses from the caller of malloc to the chosen frame, or nil if the value is
// in no block. Valgrind gives a call as its return address less one, and once for each function inlined there.
func (u unsetUse) chain() (addresses []uint64) {
	if u.origin != onHeap && u.origin != inGrownPart {
		return nil
	}
	for _, f := range u.frames[:u.chosen+1] {
		address, err := strconv.ParseUint(f.Address, 0, 64)
		if err == nil && !strings.Contains(f.Object, "/vgpreload_") {
			addresses = append(addresses, address+1)
		}
	}
	return slices.Compact(addresses)
}
