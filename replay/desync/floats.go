package desync

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// Floats is how two floats differ.
type Floats struct {
	Bits [2]string `json:"bits"` // of a and b, in hexadecimal
	Size int       `json:"size"` // 32 or 64

	// ULPs is how many floats of that size one is from the other. It is nil for a NaN.
	ULPs *uint64 `json:"ulps,omitempty"`
}

// suspectRounding says what small differences between floats are typical of, unless the two
// sides are known to have run on one target.
func (r *Report) suspectRounding() {
	if r.Cause != CauseState || !r.onlyRounds() {
		return
	}
	const typical = "floats a few ULPs apart are typical of a fused multiply-add or another maths library"
	switch a, b := targetOf(r.A.Build), targetOf(r.B.Build); {
	case a == "" || b == "":
		r.Suspicion = typical + ", if a and b ran on different targets"
	case a != b:
		r.Suspicion = typical + ", and a and b ran on different targets"
	}
}

func targetOf(b *replay.Build) string {
	if b == nil {
		return ""
	}
	return b.Target()
}

// onlyRounds reports whether some floats are known to be a few ULPs apart, and no other value
// is known to differ but the game's hash.
func (r *Report) onlyRounds() bool {
	rounded := 0
	isHash := func(path string) bool { return logs.IsHashName(path) || r.OwnHash != nil && path == r.OwnHash.Field }
	for _, c := range r.Changes {
		if ulps := r.Floats[c.Path].ULPs; ulps != nil && *ulps > 0 && *ulps <= values.FewULPs {
			rounded++
		} else if !isHash(c.Path) {
			return false
		}
	}
	isSmall := func(o Offset) bool { return o.ULPs && max(o.By, -o.By) <= values.FewULPs }
	if slices.ContainsFunc(r.Offsets, func(o Offset) bool { return !isSmall(o) && !isHash(o.Path) }) {
		return false
	}
	return rounded > 0 || slices.ContainsFunc(r.Offsets, isSmall)
}

// isWorthShowing reports whether the bits of two floats say more than their digits do.
func isWorthShowing(f Floats) bool {
	return f.Size == 32 || f.ULPs == nil || *f.ULPs <= values.ManyULPs
}

// bitsLine is what stands below two floats.
func bitsLine(f Floats) *report.Line {
	line := &report.Line{Name: "bits", A: f.Bits[0], B: f.Bits[1]}
	switch {
	case f.ULPs == nil:
	case *f.ULPs == 0:
		line.Note = "zeros of either sign"
	case *f.ULPs <= values.ManyULPs:
		line.Note = words.Count(int64(*f.ULPs), "ULP") + " apart"
	}
	if f.Size == 32 && f.ULPs != nil {
		line.Note = strings.TrimPrefix(line.Note+", as float32", ", ")
	}
	return line
}
