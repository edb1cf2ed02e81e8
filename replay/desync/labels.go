package desync

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// labels puts rows and values in a game's own terms. The zero value knows only
// what the schema says.
type labels struct{ labeller replay.Labeller }

// labelsOf returns the labels of an engine, which may be nil.
func labelsOf(e replay.Engine) labels {
	labeller, _ := e.(replay.Labeller)
	return labels{labeller}
}

func (l labels) label(s state.Snapshot, row state.Path) string {
	if l.labeller == nil || s.Schema == nil {
		return ""
	}
	if _, found := s.Find(s.Schema.Index(row.Table), row.ID); !found {
		return ""
	}
	return l.labeller.Label(s, row)
}

func (l labels) value(s state.Snapshot, p state.Path, raw int64) Value {
	v := Value{Raw: raw, Text: cmp.Or(fieldOf(s.Schema, p).Text(raw), "?")}
	if l.labeller != nil {
		if meaning := l.labeller.Explain(s, p, raw); meaning != "" {
			v.Text += " (" + meaning + ")"
		}
	}
	return v
}
