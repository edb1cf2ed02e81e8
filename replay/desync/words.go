package desync

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// words puts rows and values in a game's own terms. The zero words knows only
// what the schema says.
type words struct{ labeller replay.Labeller }

// wordsOf returns the words of an engine, which may be nil.
func wordsOf(e replay.Engine) words {
	labeller, _ := e.(replay.Labeller)
	return words{labeller}
}

func (w words) label(s state.Snapshot, row state.Path) string {
	if w.labeller == nil || s.Schema == nil {
		return ""
	}
	if _, found := s.Find(s.Schema.Index(row.Table), row.ID); !found {
		return ""
	}
	return w.labeller.Label(s, row)
}

func (w words) value(s state.Snapshot, p state.Path, raw int64) Value {
	v := Value{Raw: raw, Text: cmp.Or(fieldOf(s.Schema, p).Text(raw), "?")}
	if w.labeller != nil {
		if meaning := w.labeller.Explain(s, p, raw); meaning != "" {
			v.Text += " (" + meaning + ")"
		}
	}
	return v
}
