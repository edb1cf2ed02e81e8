package kbot_test

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// shortMatch is 9 ticks, written 3 at a time.
func shortMatch(t *testing.T) []byte {
	h := threeTanks(t, nil)
	e, err := kbot.Open(h)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	recorder, err := replay.NewRecorder(&file, h, 0, e.State())
	if err != nil {
		t.Fatal(err)
	}
	orders := []replay.Order{encode(order.Order{Kind: order.Attack, UnitIDs: []uint32{1, 2}, TargetUnit: 3})}
	for tick := 1; tick <= 9; tick++ {
		err = errors.Join(err, e.Step(orders), recorder.Record(orders, e.State()))
		if tick%3 == 0 {
			err = errors.Join(err, recorder.Flush())
		}
	}
	err = errors.Join(err, recorder.Finish(e.State()))
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var damaged = regexp.MustCompile(`^(cut off|corrupt) (before its first tick|after tick 0)`)

func TestDamageAnywhereIsNeitherAPassNorADesync(t *testing.T) {
	file := shortMatch(t)
	check := func(what string, offset int, data []byte) {
		r, err := replay.NewReader(bytes.NewReader(data), int64(len(data)))
		var v *replay.Verdict
		if err == nil {
			v, err = replay.Verify(t.Context(), r, driver, replay.VerifyOptions{})
		}
		if v == nil {
			if !damaged.MatchString(err.Error()) {
				t.Fatalf("%s at byte %d: %v", what, offset, err)
			}
			return
		}
		if v.Account.Result() != replay.Partial || !errors.Is(err, r.Damage()) ||
			v.TicksChecked != int64(r.Damage().LastGood) {
			t.Fatalf("%s at byte %d: verdict %+v, damage %v", what, offset, v, r.Damage())
		}
	}
	stride := 11
	if testing.Short() {
		stride = 97
	}
	if os.Getenv("KBOT_LONG") != "" {
		stride = 1
	}
	for i := 0; i < len(file); i += stride {
		check("a cut", i, file[:i])
		file[i] ^= 1 << (i % 8)
		check("a flip", i, file)
		file[i] ^= 1 << (i % 8)
	}
}
