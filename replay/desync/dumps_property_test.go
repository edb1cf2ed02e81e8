package desync_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// thing is a part of a game's state: a value, or else some parts with names or in a list.
type thing struct {
	value string // as JSON
	names []string
	parts []*thing
	ids   []string // of a list whose rows have them
}

var anyValue = rapid.OneOf(
	rapid.Map(rapid.Int64(), func(n int64) string { return strconv.FormatInt(n, 10) }),
	rapid.Map(rapid.Uint64(), func(n uint64) string { return strconv.FormatUint(n, 10) }),
	rapid.Map(rapid.Float64Range(-1e5, 1e5), func(f float64) string {
		return strconv.FormatFloat(math.Copysign(math.Abs(f)+0.0012345, f), 'f', -1, 64)
	}),
	rapid.SampledFrom([]string{"true", "false", "-0.0", `"idle"`, `"a: b"`, `"x, \"y\""`, `"é"`, `"- 1"`}),
)

var someNames = rapid.SampledFrom([]string{"x", "hull", "pos", "guns", "Queue", "at_rest"})

func drawThing(t *rapid.T, depth int) *thing {
	switch rapid.IntRange(0, min(depth, 1)*3).Draw(t, "kind") {
	case 1:
		return drawObject(t, depth)
	case 2:
		return drawRows(t, func() *thing { return drawObject(t, depth) })
	case 3:
		list := new(thing)
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			list.parts = append(list.parts, drawThing(t, depth-1))
		}
		return list
	}
	return &thing{value: anyValue.Draw(t, "value")}
}

func drawObject(t *rapid.T, depth int) *thing {
	object := &thing{names: rapid.SliceOfNDistinct(someNames, 1, 3, rapid.ID).Draw(t, "names")}
	for range object.names {
		object.parts = append(object.parts, drawThing(t, depth-1))
	}
	return object
}

func drawRows(t *rapid.T, row func() *thing) *thing {
	ids := rapid.SampledFrom([]string{"0", "7", "12", "5000000000", `"s4"`, `"u:1"`})
	list := &thing{ids: rapid.SliceOfNDistinct(ids, 1, 3, rapid.ID).Draw(t, "ids")}
	for range list.ids {
		list.parts = append(list.parts, row())
	}
	return list
}

func (x *thing) clone() *thing {
	copied := *x
	copied.parts, copied.ids = nil, slices.Clone(x.ids)
	for _, part := range x.parts {
		copied.parts = append(copied.parts, part.clone())
	}
	return &copied
}

// walk calls f with every part, and its path.
func (x *thing) walk(path string, f func(path string, x *thing)) {
	f(path, x)
	for i, part := range x.parts {
		switch {
		case x.names != nil:
			part.walk(strings.TrimPrefix(path+"."+x.names[i], "."), f)
		case x.ids != nil:
			part.walk(path+"["+strings.Trim(x.ids[i], `"`)+"]", f)
		default:
			part.walk(fmt.Sprintf("%s[%d]", path, i), f)
		}
	}
}

// part returns one of a list's or an object's, with its id if it has one.
func (x *thing) part(i int) *thing {
	if x.ids == nil {
		return x.parts[i]
	}
	return x.parts[i].after("id", x.ids[i])
}

// after returns an object with one more value at its start.
func (x *thing) after(name, value string) *thing {
	return &thing{names: append([]string{name}, x.names...), parts: append([]*thing{{value: value}}, x.parts...)}
}

func (x *thing) json() string {
	var parts []string
	for i := range x.parts {
		parts = append(parts, x.part(i).json())
		if x.names != nil {
			parts[i] = strconv.Quote(x.names[i]) + ":" + parts[i]
		}
	}
	switch {
	case x.names != nil:
		return "{" + strings.Join(parts, ",") + "}"
	case x.parts != nil:
		return "[" + strings.Join(parts, ",") + "]"
	}
	return x.value
}

func (x *thing) text(indent string) (text string) {
	for i := range x.parts {
		head := "-"
		if x.names != nil {
			head = x.names[i] + ":"
		}
		text += strings.TrimRight(indent+head+" "+x.parts[i].value, " ") + "\n" + x.part(i).text(indent+"  ")
	}
	return text
}

func indented(text string) string {
	var out bytes.Buffer
	check(json.Indent(&out, []byte(text), "", "  "))
	return out.String() + "\n"
}

func eachTick(states []*thing, write func(withTick *thing) string) (parts []string) {
	for tick, s := range states {
		parts = append(parts, write(s.after("Frame", strconv.Itoa(firstTick+tick))))
	}
	return parts
}

func writeCSV(separator rune) func([]*thing) string {
	return func(states []*thing) string {
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = separator
		for tick, s := range states {
			for i := range s.parts[0].parts {
				names, cells := []string{"Tick"}, []string{strconv.Itoa(firstTick + tick)}
				s.parts[0].part(i).walk("", func(path string, x *thing) {
					if text, err := strconv.Unquote(x.value); err == nil {
						names, cells = append(names, path), append(cells, text)
					} else if x.value != "" {
						names, cells = append(names, path), append(cells, x.value)
					}
				})
				if tick+i == 0 {
					check(w.Write(names))
				}
				check(w.Write(cells))
			}
		}
		w.Flush()
		return out.String()
	}
}

const firstTick = 50

var writers = map[string]func(states []*thing) string{
	"JSON lines": func(states []*thing) string { return strings.Join(eachTick(states, (*thing).json), "\n") + "\n" },
	"JSON list": func(states []*thing) string {
		return indented("[" + strings.Join(eachTick(states, (*thing).json), ",") + "]")
	},
	"JSON object": func(states []*thing) string { return indented(eachTick(states, (*thing).json)[0]) },
	"text": func(states []*thing) string {
		return strings.Join(eachTick(states, func(x *thing) string { return x.text("") }), "\n")
	},
	"CSV, commas": writeCSV(','), "CSV, semicolons": writeCSV(';'), "CSV, tabs": writeCSV('\t'),
}

// drawStates returns some that a kind of dump can hold. The rows of CSV all have one shape.
func drawStates(t *rapid.T, kind string) (states []*thing) {
	shape := drawObject(t, 2)
	for range rapid.IntRange(1, 3).Draw(t, "ticks") {
		if strings.HasPrefix(kind, "CSV") {
			states = append(states, &thing{names: []string{"row"}, parts: []*thing{drawRows(t, shape.clone)}})
		} else {
			states = append(states, drawObject(t, 3))
		}
	}
	if kind == "JSON object" {
		return states[:1]
	}
	return states
}

// spoil makes one random change. It returns that as changes does, or else the path of a row that
// has gone.
func spoil(t *rapid.T, s *thing, kind string) (change, gone string) {
	var paths []string
	var all []*thing
	s.walk("", func(path string, x *thing) {
		if x.value != "" || len(x.ids) > 1 && (path == "row" || !strings.HasPrefix(kind, "CSV")) {
			paths, all = append(paths, path), append(all, x)
		}
	})
	i := rapid.IntRange(0, len(all)-1).Draw(t, "what")
	x := all[i]
	switch {
	case x.value != "":
		old := x.value
		x.value = anyValue.Filter(func(v string) bool { return v != old }).Draw(t, "new")
		return paths[i] + " " + old + " " + x.value, ""
	case rapid.Bool().Draw(t, "swap"):
		first, second := x.ids[0], x.ids[1]
		slices.Reverse(x.ids[:2])
		slices.Reverse(x.parts[:2])
		return fmt.Sprintf("%s.(order) [%s,%s] [%[3]s,%[2]s]", paths[i], first, second), ""
	}
	gone = paths[i] + "[" + strings.Trim(x.ids[0], `"`) + "]"
	x.ids, x.parts = x.ids[1:], x.parts[1:]
	return "", gone
}

// inContext is a test of either kind.
type inContext interface{ Context() context.Context }

func diffOf(t inContext, a, b string, o desync.Options) (*desync.Report, error) {
	return must(
		desync.Read("a", strings.NewReader(a)),
	).Diff(t.Context(), must(desync.Read("b", strings.NewReader(b))), o)
}

func imported(t inContext, dump string, o desync.ImportOptions) string {
	var file strings.Builder
	must(desync.Import(t.Context(), &file, "dump", strings.NewReader(dump), o))
	return file.String()
}

func TestOneChangeIsFoundInEachKindOfDump(t *testing.T) {
	for kind, write := range writers {
		t.Run(kind, rapid.MakeCheck(func(t *rapid.T) {
			states := drawStates(t, kind)
			a := write(states)
			tick := rapid.IntRange(0, len(states)-1).Draw(t, "tick")
			change, gone := spoil(t, states[tick], kind)
			b := write(states)
			t.Logf("a:\n%s\nb:\n%s", a, b)
			if r := must(diffOf(t, a, strings.ReplaceAll(a, "\n", "\r\n"), desync.Options{})); r.Result != desync.Same {
				t.Fatalf("it differs from itself:\n%s", textOf(r))
			}
			full := desync.ImportOptions{Evidence: replay.EvidenceFull}
			sketched := desync.ImportOptions{}
			for i, pair := range [][2]string{
				{a, b},
				{imported(t, a, full), imported(t, b, full)},
				{imported(t, a, sketched), imported(t, b, sketched)},
			} {
				r := must(diffOf(t, pair[0], pair[1], desync.Options{}))
				got := changes(r.Changes)
				switch {
				case r.Result != desync.Diverged || *r.Tick != uint32(firstTick+tick):
					t.Fatalf("pair %d: want tick %d:\n%s", i, firstTick+tick, textOf(r))
				case i == 2 && !r.Exact:
				case gone != "" && (got[0] != gone+" 1 0" || !strings.HasPrefix(got[len(got)-1], gone)):
					t.Fatalf("pair %d: got %q, want only %s", i, got, gone)
				case gone == "" && (!r.Exact || !slices.Equal(got, []string{change})):
					t.Fatalf("pair %d: got %q, want %q", i, got, change)
				case i == 0 && gone == "" && !strings.Contains(change, "(order)"):
					checkLines(t, a, b, r.Lines[r.Changes[0].Path])
				}
			}
		}))
	}
}

// checkLines takes two files that differ in one line.
func checkLines(t *rapid.T, a, b string, lines [2]int) {
	linesOfA, linesOfB := strings.Split(a, "\n"), strings.Split(b, "\n")
	if lines[0] == 0 || lines[0] != lines[1] || linesOfA[lines[0]-1] == linesOfB[lines[1]-1] {
		t.Fatalf("the lines %v do not differ", lines)
	}
}

func TestHashLogsAgreeInAnyForm(t *testing.T) {
	forms := rapid.SampledFrom([]string{
		"%d %d\n", "%d,0x%x\n", "%d: 0x%016X\r\n", "frame %d hash %d\n", "[tick=%d] crc32=0x%x\n", "%d\t%016x\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		hashes := rapid.SliceOfN(rapid.Uint64Range(1<<60, math.MaxUint64), 3, 20).Draw(t, "hashes")
		hashes[0] = 0xabcdef << 36 // so that the base shows
		write := func() (log string) {
			form := forms.Draw(t, "form")
			for tick, hash := range hashes {
				log += fmt.Sprintf(form, tick, hash)
			}
			return log
		}
		a := write()
		if r := must(diffOf(t, a, write(), desync.Options{})); r.Result != desync.Same {
			t.Fatal(textOf(r))
		}
		tick := rapid.IntRange(1, len(hashes)-1).Draw(t, "tick")
		hashes[tick] ^= 1 << rapid.IntRange(0, 59).Draw(t, "bit")
		if r := must(diffOf(t, a, write(), desync.Options{})); r.Tick == nil || *r.Tick != uint32(tick) || r.Exact {
			t.Fatal(textOf(r))
		}
	})
}

// Wherever a dump is cut, it is not taken for one that differs.
func TestACutIsNoDesync(t *testing.T) {
	for kind, write := range writers {
		t.Run(kind, rapid.MakeCheck(func(t *rapid.T) {
			states := drawStates(t, kind)
			a := write(states)
			whole := write(append(states, states[0]))
			cut := a[:rapid.IntRange(1, len(strings.TrimSpace(a))-1).Draw(t, "cut")]
			r, err := diffOf(t, whole, cut, desync.Options{})
			if err == nil && r.Result == desync.Diverged {
				t.Fatalf("%s\ncut to\n%s\ngives\n%s", whole, cut, textOf(r))
			}
		}))
	}
}
