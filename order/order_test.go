package order

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// valid returns an order that is valid for any known kind.
func valid(kind Kind) Order {
	return Order{Kind: kind, UnitIDs: []uint32{1, 2, 3, 7}, UnitID: 4, TargetUnit: 9, Name: "tank", ShareTo: 1}
}

func TestFormsRoundTrip(t *testing.T) {
	// Reflection fills every field, so one that a form forgets fails here.
	rapid.Check(t, func(t *rapid.T) {
		orders := rapid.SliceOfN(rapid.Make[Order](), 0, 4).Draw(t, "orders")
		for i := range orders {
			orders[i].Kind %= 20
			orders[i].Name = strings.ToValidUTF8(orders[i].Name[:min(len(orders[i].Name), MaxName)], "")
		}
		fromFrame, err := DecodeFrame(AppendFrame(nil, orders))
		if diff := cmp.Diff(orders, fromFrame, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("frame: %v\n%s", err, diff)
		}
		text, err := json.Marshal(orders)
		if err != nil {
			t.Fatal(err)
		}
		var fromJSON []Order
		err = json.Unmarshal(text, &fromJSON)
		if diff := cmp.Diff(orders, fromJSON, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("JSON: %v\n%s", err, diff)
		}
	})
}

func TestAnOrderWithNoUnitsDecodesToItself(t *testing.T) {
	orders := []Order{{Kind: Spawn, Name: "jackal"}}
	got, err := DecodeFrame(AppendFrame(nil, orders))
	if diff := cmp.Diff(orders, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestFrameBytesAreFrozen(t *testing.T) {
	all := Order{
		Kind: Build, UnitIDs: []uint32{5, 4}, Target: fixed.Vec2{X: 1, Z: -1},
		TargetUnit: 3, Queued: true, UnitID: 5, Count: 6,
		Name: "ab", Slot: 8, MoveMode: 9, FireMode: 10, SpawnAt: fixed.Vec2{X: 11, Z: 12}, Heading: 13, Side: 14,
		ShareFrom: 1, ShareTo: 2, ShareMetal: 16, ShareEnergy: 17,
	}
	want := []byte{
		7, 0xff, 0xff, 0x0f, 4, 2, 1, 6, 2, 10, 12, 4, 16, 18, 20, 22, 24, 26, 28, 0x84, 4, 32, 34, 10, 1, 'a', 'b',
	}
	if got := AppendFrame(nil, []Order{all}); !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAnEndHasATeamInJSON(t *testing.T) {
	for _, kind := range Kinds() {
		text, err := json.Marshal(valid(kind))
		if err != nil || bytes.Contains(text, []byte(`"Team":0`)) != (kind == End) {
			t.Errorf("%v: %s, %v", kind, text, err)
		}
	}
}

func TestDecodeFrameRefuses(t *testing.T) {
	for want, frame := range map[string][]byte{
		"cut off":              {1, 1, 4, 2},
		"malformed":            {1, 0x80, 0},
		"written out":          {1, 2, 0},
		"does not know":        {1, 0, 1, 0x80, 0x80, 0x20},
		"field is out of":      {1, 16, 4},
		"id is out of":         {1, 1, 2, 1},
		"claims 100001 units":  AppendFrame(nil, []Order{{UnitIDs: make([]uint32, MaxUnitIDs+1)}}),
		"256 bytes of name":    AppendFrame(nil, []Order{{Name: strings.Repeat("x", MaxName+1)}}),
		"more than 250000 ord": bytes.Repeat([]byte{3, 0}, MaxPerFrame+1),
	} {
		if _, err := DecodeFrame(frame); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValidate(t *testing.T) {
	for _, kind := range Kinds() {
		o := valid(kind)
		var err error
		if n := testing.AllocsPerRun(5, func() { err = o.Validate() }); err != nil || n != 0 {
			t.Errorf("%v: error %v, %v allocations", kind, err, n)
		}
		if empty := (Order{Kind: kind}); empty.Validate() == nil && kind != End { // that one is a win for team 0
			t.Errorf("an empty %v order is valid", kind)
		}
	}
	one := []uint32{1}
	for want, o := range map[string]Order{
		"19 is not a kind": {Kind: 19},
		"unit 0":           {Kind: Stop, UnitIDs: []uint32{1, 0}},
		"100001 units":     {Kind: Stop, UnitIDs: make([]uint32, MaxUnitIDs+1)},
		"256 bytes":        {Kind: Spawn, Name: strings.Repeat("x", 256)},
		"not UTF-8":        {Kind: Spawn, Name: "\xff"},
		"set TargetUnit":   {Kind: Guard, UnitIDs: one},
		"nothing to build": {Kind: Build, UnitID: 1},
		"MoveMode is 3":    {Kind: Stance, UnitIDs: one, MoveMode: 3},
		"FireMode is 3":    {Kind: Stance, UnitIDs: one, FireMode: 3},
		"Team is -2":       {Kind: End, Team: -2},
		"negative":         {Kind: Share, ShareTo: 1, ShareMetal: -1},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, kind := range Kinds() {
		if got, err := ParseKind(strings.ToUpper(kind.String())); got != kind {
			t.Errorf("%v parses as %v, %v", kind, got, err)
		}
	}
	kind, _ := ParseKind("Self-Destruct")
	move, _ := ParseMoveMode("maneuver")
	fire, _ := ParseFireMode("fire at will")
	if kind != SelfDestruct || move != Manoeuvre || fire != FireAtWill {
		t.Errorf("got %v, %v, %v", kind, move, fire)
	}
	if _, err := ParseFireMode("x"); err == nil || !strings.Contains(err.Error(), "hold, return, at-will") {
		t.Errorf("got %v", err)
	}
}

func TestString(t *testing.T) {
	for want, o := range map[string]Order{
		"attack unit[1-3,7] on unit[9]":                        valid(Attack),
		"fire unit[4] weapon 0 on unit[9]":                     valid(Fire),
		"build unit[4] on unit[9]":                             valid(Build),
		`build unit[4]: 1 "a\x1b" at (0.0, 0.0), queued`:       {Kind: Build, UnitID: 4, Name: "a\x1b", Queued: true},
		`unbuild unit[4]: 1 "tank"`:                            valid(Unbuild),
		"stance unit[1-3,7]: move hold, fire hold":             valid(Stance),
		"unload unit[1-3,7] at (0.0, 0.0)":                     valid(Unload),
		"stockpile unit[1-3,7]: 1 more":                        valid(Stockpile),
		"share 0.0 metal and 0.0 energy from side 0 to side 1": valid(Share),
		`spawn "tank" for side 0 at (0.0, 0.0), heading 0°`:    valid(Spawn),
		"kind 200": valid(200),
	} {
		if got := o.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJSONFollowsKbot(t *testing.T) {
	for text, want := range map[string]Order{
		`{"Kind":5,"Heading":0}`:                          {Kind: Spawn, Heading: fixed.Half},
		`{"Kind":5,"Heading":-16384}`:                     {Kind: Spawn, Heading: fixed.Quarter},
		`{"Kind":4,"TargetUnit":3,"HasTargetUnit":false}`: {Kind: Fire},
		`{"Kind":2,"TargetUnit":3,"HasTargetUnit":false}`: {Kind: Attack, TargetUnit: 3},
		`{"kind":"share","shareMetal":5,"ShareEnergy":0.5}`: {
			Kind:        Share,
			ShareMetal:  5 * fixed.One,
			ShareEnergy: fixed.One / 2,
		},
	} {
		var got Order
		if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		`{"Traget":{}}`:               `unknown field "Traget"`,
		`{"Target":{"X":4294967296}}`: "Target.X cannot be number 4294967296",
		`{"Kind":"mvoe"}`:             "not a kind of order",
		`{"ShareMetal":1e30}`:         "amount to share",
	} {
		if err := json.Unmarshal([]byte(text), new(Order)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzOrders(f *testing.F) {
	for _, kind := range []Kind{Move, Spawn, Share} {
		text, _ := json.Marshal(valid(kind))
		f.Add(text)
		f.Add(AppendFrame(nil, []Order{valid(kind), valid(Fire)}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		orders, err := DecodeFrame(data)
		if err == nil && !bytes.Equal(AppendFrame(nil, orders), data) {
			t.Fatalf("%v has two binary forms", orders)
		}
		var o Order
		if json.Unmarshal(data, &o) == nil && o.Validate() == nil {
			if _, err := DecodeFrame(AppendFrame(nil, []Order{o})); err != nil {
				t.Fatalf("the valid order %v cannot be stored: %v", o, err)
			}
		}
		for _, o := range append(orders, o) {
			if strings.ContainsAny(o.String(), "\x1b\n") {
				t.Fatalf("%q is not safe to print", o.String())
			}
		}
	})
}
