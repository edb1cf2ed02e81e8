package desync

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// labels puts rows and values in a game's own terms. The zero value knows only
// what the schema says.
type labels struct {
	labeller replay.Labeller
	schema   state.Schema // the engine's, which states the owners that a file of format 1 does not
}

// labelsOf returns the labels of an engine, which may be nil.
func labelsOf(e replay.Engine) labels {
	if e == nil {
		return labels{}
	}
	return labels{replay.CapabilitiesOf(e).Labeller, e.State().Schema}
}

func (l labels) label(s state.Snapshot, row state.Path) string {
	if l.labeller == nil || !state.HasRow(s, row) {
		return ""
	}
	return l.labeller.Label(s, row)
}

func (l labels) value(s state.Snapshot, p state.Path, raw int64) Value {
	f := fieldOf(s.Schema, p)
	v := Value{Raw: raw, Text: cmp.Or(f.Text(raw), "?")}
	if f.Format == state.Float || f.Format == state.Unsigned {
		v = valueOf(f.Value(raw))
	}
	if l.labeller != nil {
		if meaning := l.labeller.Explain(s, p, raw); meaning != "" {
			v.Text += " (" + meaning + ")"
		}
	}
	return v
}
