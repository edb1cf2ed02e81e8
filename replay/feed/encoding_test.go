package feed

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// through sends a value through an encoding, between other bytes.
func through[T any](t *rapid.T, e Encoding[T], value T) T {
	data, err := e.Append([]byte("<"), value)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := e.Read(data[1 : len(data)-1]); err == nil {
		t.Fatalf("%v is read without its last byte", value)
	}
	got, rest, err := e.Read(append(data[1:], '>'))
	if err != nil || string(rest) != ">" {
		t.Fatalf("%v leaves %q: %v", value, rest, err)
	}
	return got
}

func lossless[T any](t *testing.T, name string, e Encoding[T], values *rapid.Generator[T]) {
	t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
		value := values.Draw(t, "value")
		if got := through(t, e, value); !reflect.DeepEqual(got, value) || e.Tolerance != 0 {
			t.Fatalf("got %v, with a tolerance of %d", got, e.Tolerance)
		}
	}))
}

// lossy wants the stated tolerance to hold, and to be no more than most.
func lossy[T any](
	t *testing.T, name string, e Encoding[T], most int64, values *rapid.Generator[T], apart func(a, b T) int64,
) {
	t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
		value := values.Draw(t, "value")
		if got := through(t, e, value); apart(got, value) > e.Tolerance || e.Tolerance > most {
			t.Fatalf("got %v, with a tolerance of %d", got, e.Tolerance)
		}
	}))
}

func numbers(least, most int32) *rapid.Generator[fixed.Num] {
	return rapid.Map(rapid.Int32Range(least, most), func(n int32) fixed.Num { return fixed.Num(n) })
}

func TestLosslessEncodings(t *testing.T) {
	lossless(t, "int8", Int[int](8), rapid.IntRange(-128, 127))
	lossless(t, "uint24", Int[uint32](24), rapid.Uint32Max(1<<24-1))
	lossless(t, "int64", Int[int64](64), rapid.Int64())
	lossless(t, "uint64", Int[uint64](64), rapid.Uint64())
	lossless(t, "bool", Bool(), rapid.Bool())
	lossless(t, "string", String(), rapid.String())
	lossless(t, "angle", Angle(16), rapid.Make[fixed.Angle]())
	lossless(t, "vector", Vector(Rounded(1)), rapid.Make[fixed.Vec3]())
	lossless(t, "map of arrays", Map(String(), Array(Int[int16](16))),
		rapid.MapOf(rapid.String(), rapid.SliceOfN(rapid.Int16(), 1, 5)))
	lossless(t, "struct", contact, rapid.Make[Contact]())
}

func TestLossyEncodings(t *testing.T) {
	apart := func(a, b fixed.Num) int64 { return max(int64(a)-int64(b), int64(b)-int64(a)) }
	turned := func(a, b fixed.Angle) int64 { return int64(min(a-b, b-a)) }
	vectors := func(a, b fixed.Vec3) int64 { return max(apart(a.X, b.X), apart(a.Y, b.Y), apart(a.Z, b.Z)) }
	unit := numbers(-fixed.One, fixed.One)
	directions := rapid.Custom(func(t *rapid.T) fixed.Vec3 {
		return fixed.Vec3{X: unit.Draw(t, "x"), Y: unit.Draw(t, "y"), Z: unit.Draw(t, "z")}
	})
	lossy(t, "rounded", Rounded(3*fixed.One), 3*fixed.One/2, numbers(math.MinInt32, math.MaxInt32), apart)
	lossy(t, "angle", Angle(8), 128, rapid.Make[fixed.Angle](), turned)
	lossy(t, "fraction8", Fraction(8), 129, numbers(0, fixed.One), apart)
	lossy(t, "fraction16", Fraction(16), 1, numbers(0, fixed.One), apart)
	lossy(t, "unit8", UnitVector(8), 258, directions, vectors)
	lossy(t, "unit16", UnitVector(16), 1, directions, vectors)
	lossy(t, "vector", Vector(Rounded(1000)), 500, rapid.Make[fixed.Vec3](), vectors)
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	_, tooBig := Int[int](8).Append(nil, 128)
	_, negative := Array(Fraction(8)).Append(nil, []fixed.Num{0, -1})
	if tooBig == nil || negative == nil {
		t.Errorf("the errors are %v and %v", tooBig, negative)
	}
}

type sample struct {
	Owner uint32
	Slot  uint16
	Turn  fixed.Angle
	Wide  int64
	X     fixed.Num
	Count uint32
}

func TestTablesKeepWithinHalfAStep(t *testing.T) {
	schema := state.Schema{state.Describe[sample]("sample")}
	rapid.Check(t, func(t *rapid.T) {
		id := func(r sample) state.ID { return state.ChildID(r.Owner, r.Slot) }
		rows := rapid.SliceOfDistinct(rapid.Make[sample](), id).Draw(t, "rows")
		slices.SortFunc(rows, func(a, b sample) int { return cmp.Compare(id(a), id(b)) })
		topic := rapid.SampledFrom([]string{
			"sample", "sample:turn/5,wide/1000,x/0.3,count/7", "sample:x/1000",
		}).Draw(t, "topic")
		s := state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes(rows)}}
		q, err := parseQuery(topic, schema, nil)
		counts, readErr := q.read(s, func(state.ID) bool { return true })
		got, unpackErr := unpackTable(counts.pack(), &wire.Claimed{Fields: q.fields, Steps: q.steps})
		err = cmp.Or(err, readErr, unpackErr)
		if err != nil || len(got.IDs) != len(rows) {
			t.Fatalf("%d rows came: %v", len(got.IDs), err)
		}
		for i := range rows {
			for f, field := range q.fields {
				if off := got.Columns[f][i] - field.Get(s.Row(0, i)); got.IDs[i] != id(rows[i]) ||
					max(off, -off) > q.steps[f]/2 {
					t.Fatalf("row %v: %s is off by %d", got.IDs[i], field.Name, off)
				}
			}
		}
	})
}

// FuzzClient gives a client any messages from a host, parted by newlines.
func FuzzClient(f *testing.F) {
	table := Table{IDs: []state.ID{state.ChildID(1, 2), state.ChildID(5, 0)}, Columns: [][]int64{{-3, 900}}}.pack()
	f.Add(append(
		[]byte(`{"type":"claimed","claimed":{"topic":"t","channel":1,"state":true,"fields":[{"name":"x",`+
			`"size":4}],"steps":[3]}}`+"\n\x01\x00\x00"), table...))
	f.Add([]byte(`{"type":"claimed","claimed":{"topic":"lane","channel":2}}` +
		"\n\x02\x00\x00aaaabbbbccccddddee\x00\n" + `{"type":"feed","feed":{"topic":"lane","value":{}}}`))
	f.Add([]byte(`{"type":"claimed","claimed":{"topic":"t","channel":1}}` + "\n\x01\x00\x00\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, messages []byte) {
		c := NewClient("", ClientOptions{OnError: func(err error) {
			if _, told := errors.AsType[*wire.Error](err); !told && strings.Contains(err.Error(), "a listener of") {
				t.Error(err)
			}
		}})
		c.ClaimTable("t", func(u Update[Table]) {
			for f, column := range u.Value.Move(Lane{}).Columns {
				for _, value := range column[:min(len(column), 10)] {
					u.Value.Fields[f].Text(value)
				}
			}
		})
		LaneTopic.Claim(c, func(Update[Lane]) {})
		Topic[map[string]fixed.Vec3]{
			Name:     "m",
			Encoding: Map(String(), UnitVector(8)),
		}.Claim(c, func(Update[map[string]fixed.Vec3]) {})
		c.beginSession()
		for message := range bytes.SplitSeq(messages, []byte("\n")) {
			_ = c.receive(message, !bytes.HasPrefix(message, []byte("{")))
		}
	})
}
