package replay_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/toy"
)

func TestOnlyAWholeFileOfFormat2HasASummary(t *testing.T) {
	summary := &replay.Summary{Ended: 1, Rejected: []replay.OrderPlace{{1, 0}}, Bots: &replay.Bots{Sides: []int{1}}}
	for _, c := range []struct {
		format, cut int
		want        *replay.Summary
	}{{2, 0, summary}, {1, 0, nil}, {2, 100, nil}} {
		header := toy.Header(7, 5)
		header.Format = c.format
		e, err := toy.Driver{}.Open(header)
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		recorder, err := replay.NewRecorder(&file, header, 0, e.State())
		if err != nil {
			t.Fatal(err)
		}
		recorder.Summarise(summary)
		if err := errors.Join(recorder.Record(nil, e.State()), recorder.Finish(e.State())); err != nil {
			t.Fatal(err)
		}
		r, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()-c.cut))
		if err != nil {
			t.Fatal(err)
		}
		got, err := r.Summary()
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil || (r.Damage() != nil) != (c.cut > 0) {
			t.Errorf("%+v: %v, %v (-want +got):\n%s", c, err, r.Damage(), diff)
		}
	}
}
