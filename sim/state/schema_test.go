package state

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
)

type ship struct {
	ID      uint32
	Health  int32
	Metal   fixed.Wide
	Vel     fixed.Vec2
	Target  uint32 `state:"ref=ship"`
	Heading fixed.Angle
	Task    uint8 `state:"enum=idle|move|patrol"`
	Hidden  bool
}

type lamp struct {
	Owner uint32
	Slot  uint16
	Mask  int16    `state:"bits"`
	Tilt  [3]int32 `state:"axes"`
	Cell  [2]int8
	Timer struct{ PC uint16 } `state:"inline"`
}

func testSchema() Schema { return Schema{Describe[ship]("ship"), Describe[lamp]("lamp")} }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func TestDescribe(t *testing.T) {
	want := Schema{{Name: "ship", RowSize: 32, Fields: []Field{
		{Name: "health", Offset: 4, Size: 4, Signed: true},
		{Name: "metal", Offset: 8, Size: 8, Signed: true, Format: Fixed},
		{Name: "velX", Offset: 16, Size: 4, Signed: true, Format: Fixed},
		{Name: "velZ", Offset: 20, Size: 4, Signed: true, Format: Fixed},
		{Name: "target", Offset: 24, Size: 4, Format: Ref, Ref: "ship"},
		{Name: "heading", Offset: 28, Size: 2, Format: Angle},
		{Name: "task", Offset: 30, Size: 1, Format: Enum, Names: []string{"idle", "move", "patrol"}},
		{Name: "hidden", Offset: 31, Size: 1, Format: Flag},
	}}, {Name: "lamp", Child: true, RowSize: 24, Fields: []Field{
		{Name: "mask", Offset: 6, Size: 2, Signed: true, Format: Bits},
		{Name: "tiltX", Offset: 8, Size: 4, Signed: true},
		{Name: "tiltY", Offset: 12, Size: 4, Signed: true},
		{Name: "tiltZ", Offset: 16, Size: 4, Signed: true},
		{Name: "cell0", Offset: 20, Size: 1, Signed: true},
		{Name: "cell1", Offset: 21, Size: 1, Signed: true},
		{Name: "pc", Offset: 22, Size: 2},
	}}}
	if diff := cmp.Diff(want, testSchema()); diff != "" {
		t.Error(diff)
	}
}

func refusal[Row any]() (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	Describe[Row]("t")
	return ""
}

type rowWith[T any] struct {
	ID uint32
	V  T
}

func TestDescribeRefusesWhatIsNotPlainData(t *testing.T) {
	type misspelt struct {
		N int32 `state:"bit"`
	}
	type twice struct {
		A  struct{ X int32 }
		AX int32
	}
	for want, got := range map[string]string{
		"must start with ID":             refusal[struct{ N uint32 }](),
		"is a int;":                      refusal[rowWith[int]](),
		"is a complex64":                 refusal[rowWith[complex64]](),
		"is a *int32":                    refusal[rowWith[*int32]](),
		"is a []uint8":                   refusal[rowWith[[]byte]](),
		"is a string":                    refusal[rowWith[string]](),
		"is a uint;":                     refusal[rowWith[uint]](),
		"field v; add `Spare5 [3]uint8`": refusal[rowWith[uint8]](),
		"v0v; add `Spare9 [3]uint8`":     refusal[rowWith[[2]rowWith[int8]]](),
		"id; add `Spare6 [2]uint8`":      refusal[gappy](),
		"unknown tag":                    refusal[rowWith[misspelt]](),
		"two fields":                     refusal[rowWith[twice]](),
		"over the limit":                 refusal[rowWith[[1024]int32]](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("panics with %q, want %q", got, want)
		}
	}
}

func TestSchemaValidation(t *testing.T) {
	for want, damage := range map[string]func(s Schema){
		"two tables":           func(s Schema) { s[1].Name = "ship" },
		"the name does not":    func(s Schema) { s[0].Name = "a\x1b[2J" },
		"field name":           func(s Schema) { s[0].Fields[0].Name = "<b>" },
		`named "id"`:           func(s Schema) { s[0].Fields[0].Name = "id" },
		`named "metal"`:        func(s Schema) { s[0].Fields[0].Name = "metal" },
		"health is not an":     func(s Schema) { s[0].Fields[0].Size = -4 },
		"metal is not an":      func(s Schema) { s[0].Fields[1].Signed = false },
		"want it at 4":         func(s Schema) { s[0].Fields[0].Offset = math.MaxInt },
		"of a row's 0":         func(s Schema) { s[0].RowSize, s[0].Fields = 0, nil },
		"over the limit":       func(s Schema) { s[0].RowSize = 1 << 30 },
		"task has the label":   func(s Schema) { s[0].Fields[6].Names[1] = "\x1b[2J" },
		"target has the label": func(s Schema) { s[0].Fields[4].Ref = "ship\n" },
	} {
		s := testSchema()
		damage(s)
		wantError(t, s.Validate(), want)
	}
	wantError(t, Schema{}.Validate(), "0 tables")
	wantError(t, make(Schema, maxTables+1).Validate(), "257 tables")
	wantError(t, Schema{{Fields: make([]Field, maxFields+1)}}.Validate(), "fields; the limit")
}

func TestSchemaSurvivesJSON(t *testing.T) {
	data, _ := json.Marshal(testSchema())
	var back Schema
	if err := json.Unmarshal(data, &back); err != nil || back.Validate() != nil || !cmp.Equal(back, testSchema()) {
		t.Errorf("%s reads back as %v, %v", data, back, err)
	}
}

func TestSameLayoutIgnoresOnlyHowFieldsRead(t *testing.T) {
	after := func(change func(s Schema)) bool {
		s := testSchema()
		change(s)
		return s.SameLayout(testSchema())
	}
	got := []bool{
		after(func(s Schema) { s[0].Fields[0].Format = Fixed }),
		after(func(s Schema) { s[0].Fields[0].Name = "hull" }),
		after(func(s Schema) { s[0].Fields[0].Signed = false }),
		after(func(s Schema) { s[0].Fields = s[0].Fields[:7] }),
		after(func(s Schema) { slices.Reverse(s) }),
	}
	if !slices.Equal(got, []bool{true, false, false, false, false}) {
		t.Errorf("got %v", got)
	}
}

func TestFieldText(t *testing.T) {
	task := Field{Size: 1, Format: Enum, Names: []string{"idle", "move"}}
	for _, c := range []struct {
		field Field
		value int64
		want  string
	}{
		{Field{Size: 4, Signed: true}, -3, "-3"},
		{Field{Size: 4, Signed: true, Format: Fixed}, 625 * fixed.One, "625.0"},
		{Field{Size: 2, Format: Angle}, 1 << 14, "90°"},
		{Field{Size: 4, Signed: true, Format: Angle}, -1 << 14, "-90°"},
		{Field{Size: 4, Signed: true, Format: Angle}, 5 << 14, "81920"},
		{Field{Size: 1, Format: Flag}, 1, "true"},
		{Field{Size: 1, Format: Flag}, 2, "2"},
		{task, 1, "move"},
		{task, 2, "2"},
		{Field{Size: 4, Format: Ref, Ref: "ship"}, 0, "none"},
		{Field{Size: 4, Format: Ref, Ref: "ship"}, 7, "ship[7]"},
		{Field{Size: 2, Signed: true, Format: Bits}, -1, "0xffff"},
		{Field{Size: 8, Signed: true, Format: Bits}, -1, "0xffffffffffffffff"},
		{Field{Size: 4, Format: "from a later build"}, 9, "9"},
	} {
		if got := c.field.Text(c.value); got != c.want {
			t.Errorf("%d in %+v reads as %q, want %q", c.value, c.field, got, c.want)
		}
	}
}

func TestAnEnumHoldsOnlyWhatFitsItsBytes(t *testing.T) {
	f := Field{Size: 1, Format: Enum, Names: make([]string, 300)}
	if !f.Holds(255) || f.Holds(256) {
		t.Error("want 255 to be the last value")
	}
}
