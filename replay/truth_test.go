package replay_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// TestVerdictsAreTrue holds diff, verify and audit to what the full states say, on pairs of recordings
// with random faults, evidence, formats, schemas, ranges, cuts and chosen fields.
func TestVerdictsAreTrue(t *testing.T) {
	pairs, usual := "400", flag.Lookup("rapid.checks").Value.String()
	if os.Getenv("KBOT_LONG") != "" {
		pairs = "100000"
	}
	ok(t, flag.Set("rapid.checks", pairs))
	defer flag.Set("rapid.checks", usual) //nolint:errcheck // it has had that value
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		p := drawPair(t)
		seen["diff "+p.checkDiff(t)]++
		if !p.imported {
			seen["verify "+p.checkVerify(t)]++
			seen["audit "+p.checkAudit(t)]++
		}
	})
	t.Log(seen)
	for _, outcome := range []string{
		"diff same", "diff prefix", "diff partial", "diff diverged", "diff range",
		"verify same", "verify partial", "verify diverged", "audit passed", "audit failed",
	} {
		if seen[outcome] == 0 && !t.Failed() {
			t.Errorf("no pair gave %q, so that was not tested", outcome)
		}
	}
}

// choice is some flags, with what they mean. The id of the world is 0.
type choice struct {
	replay.Fields
	takes      func(id uint32, field string) bool
	namesRows  bool
	matchesNot bool
}

var choices = []choice{
	{takes: func(uint32, string) bool { return true }},
	{Fields: ignore("time"), takes: func(_ uint32, f string) bool { return f != "time" }},
	{Fields: ignore("time", "unit.vx"), takes: func(_ uint32, f string) bool { return f != "time" && f != "vx" }},
	{Fields: ignore("time", "mana"), takes: func(_ uint32, f string) bool { return f != "time" && f != "mana" }},
	{Fields: only("unit.hp"), takes: func(_ uint32, f string) bool { return f == "hp" }},
	{Fields: only("unit[2]"), takes: func(id uint32, _ string) bool { return id == 2 }, namesRows: true},
	{Fields: only("unit[99]"), takes: func(uint32, string) bool { return false }, matchesNot: true},
	{
		Fields: ignore("time", "unit[5].hp"), namesRows: true,
		takes: func(id uint32, f string) bool { return f != "time" && (id != 5 || f != "hp") },
	},
}

func ignore(globs ...string) replay.Fields { return replay.Fields{Ignore: globs} }
func only(globs ...string) replay.Fields   { return replay.Fields{Only: globs} }

// recording is a file with all the states that it was made from.
type recording struct {
	build
	stretches []replay.Span
	evidence  replay.Evidence
	format    uint32
	cut       bool

	states map[uint32]world // of the ticks that the file holds
	file   []byte
}

type pair struct {
	a, b     *recording
	imported bool
	choice
}

func oneIn(t *rapid.T, n int, label string) bool {
	return rapid.Uint64().Draw(t, label)%uint64(n) == uint64(n-1)
}

// schemas gives the fields of a unit in each.
var schemas = [][]string{{"vx", "hp"}, {"mana", "vx", "hp"}, {"hp", "luck", "vx"}}

func drawPair(t *rapid.T) *pair {
	p := &pair{imported: oneIn(t, 4, "imported"), choice: rapid.SampledFrom(choices).Draw(t, "choice")}
	ticks := replay.Span{Last: rapid.Uint32Range(1, 40).Draw(t, "length")}
	switch rapid.IntRange(0, 9).Draw(t, "range") {
	case 0, 1, 2, 3: // across the end of a digest
		ticks = replay.Span{First: 240, Last: 240 + ticks.Last}
	case 9:
		ticks.Last += 250
	}
	like := &recording{build: build{fields: schemas[0]}, evidence: replay.EvidenceFields, format: replay.Format}
	p.a = p.drawRecording(t, like, ticks)
	p.b = p.drawRecording(t, p.a, ticks)
	return p
}

// drawRecording makes one that is mostly like another, since only those can be the same.
func (p *pair) drawRecording(t *rapid.T, like *recording, ticks replay.Span) *recording {
	r := &recording{build: build{fields: like.fields, wide: like.wide}, evidence: like.evidence, format: like.format}
	if oneIn(t, 4, "another schema") {
		r.wide = !p.imported && oneIn(t, 4, "wide")
		r.fields = rapid.SampledFrom(schemas).Draw(t, "fields")
	}
	if oneIn(t, 3, "other evidence") {
		r.evidence = rapid.SampledFrom(levels).Draw(t, "evidence")
	}
	if oneIn(t, 6, "an old format") {
		r.format = rapid.Uint32Range(1, 2).Draw(t, "format")
	}
	if p.Ignore != nil || p.Only != nil || oneIn(t, 10, "another clock") {
		r.clock = rapid.Int64Range(0, 1000).Draw(t, "clock")
	}
	tick := rapid.Uint32Range(ticks.First, ticks.Last)
	for range rapid.SampledFrom([]int{0, 0, 1, 1, 2}).Draw(t, "faults") {
		from := max(tick.Draw(t, "from"), 1)
		until := from + rapid.Uint32Range(0, 12).Draw(t, "lasts") // 0 never heals
		r.faults = append(r.faults, fault{rapid.SampledFrom(faultKinds).Draw(t, "kind"), from, until})
	}
	r.stretches = []replay.Span{ticks}
	switch x, y := tick.Draw(t, "x"), tick.Draw(t, "y"); rapid.IntRange(0, 15).Draw(t, "stretches") {
	case 7:
		r.stretches[0].First = x
	case 3, 8:
		r.stretches[0].Last = x
	case 9:
		if x+1 < y {
			r.stretches = []replay.Span{{First: ticks.First, Last: x}, {First: y, Last: ticks.Last}}
		}
	}
	r.record(t, p.imported)
	if oneIn(t, 12, "cut") {
		r.cutOff(t)
	}
	return r
}

func (r *recording) record(t failer, imported bool) {
	if imported {
		r.format = max(r.format, 2) // the first had no imports
	}
	r.file = r.recordWith(t, imported, r.evidence)
	if r.format != replay.Format {
		r.file = replay.InFormat(r.file, r.format, r.recordWith(t, imported, replay.EvidenceFull))
	}
}

func (r *recording) recordWith(t failer, imported bool, evidence replay.Evidence) []byte {
	var file, dump bytes.Buffer
	var recorder *replay.Recorder
	var err error
	r.states = map[uint32]world{}
	w, schema := newWorld(), r.schema()
	for _, stretch := range r.stretches {
		for w.tick < stretch.First {
			r.step(&w)
		}
		for ; ; r.step(&w) {
			r.states[w.tick] = w.clone()
			switch {
			case imported:
				r.dump(&dump, w)
			case recorder == nil:
				h := &replay.Header{Engine: r.Name(), Rules: 1, Evidence: evidence}
				recorder, err = replay.NewRecorder(&file, h, w.tick, snapshot(schema, w))
			case w.tick == stretch.First:
				err = recorder.Resync(w.tick, snapshot(schema, w))
			default:
				err = recorder.Record(nil, snapshot(schema, w))
			}
			ok(t, err)
			if w.tick == stretch.Last {
				break
			}
		}
	}
	if imported {
		o := desync.ImportOptions{Evidence: evidence}
		_, err = desync.Import(context.Background(), &file, "dump", bytes.NewReader(dump.Bytes()), o)
	} else {
		err = recorder.Finish(snapshot(schema, w))
	}
	ok(t, err)
	return file.Bytes()
}

func (r *recording) cutOff(t *rapid.T) {
	file := r.file[:len(r.file)-rapid.IntRange(1, len(r.file)/2).Draw(t, "bytes lost")]
	if reader, err := read(file); err == nil {
		r.file, r.cut = file, true
		maps.DeleteFunc(r.states, func(tick uint32, _ world) bool { return tick > reader.Last() })
	}
}

func (r *recording) last() uint32 { return slices.Max(slices.Collect(maps.Keys(r.states))) }

// truth says of each tick that two runs share whether the chosen fields that both have are equal.
type truth map[uint32]bool

func (p *pair) truthOf(a, b map[uint32]world) truth {
	isOwn := func(f string) bool { return !slices.Contains(p.b.fields, f) }
	fields := slices.DeleteFunc(slices.Clone(p.a.fields), isOwn)
	if p.imported { // in which a field that one side lacks is a difference
		fields = slices.Concat(p.a.fields, p.b.fields)
	}
	all := truth{}
	for tick, x := range a {
		if y, shared := b[tick]; shared {
			all[tick] = maps.Equal(p.chosenValues(x, p.a.build, fields), p.chosenValues(y, p.b.build, fields))
		}
	}
	return all
}

type cell struct {
	id    uint32
	field string
}

func (p *pair) chosenValues(w world, of build, fields []string) map[cell]int64 {
	values := map[cell]int64{}
	if p.takes(0, "time") {
		values[cell{0, "time"}] = w.time
	}
	for id, u := range w.units {
		for _, field := range fields {
			if p.takes(id, field) && slices.Contains(of.fields, field) {
				values[cell{id, field}] = u[field]
			}
		}
	}
	return values
}

// where returns the ticks from one on that are equal, or those that differ.
func (all truth) where(equal bool, from uint32) (ticks []uint32) {
	for _, tick := range slices.Sorted(maps.Keys(all)) {
		if tick >= from && all[tick] == equal {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// lacks reports whether a build lacks a chosen field of another.
func (p *pair) lacks(b, other build) bool {
	isLacking := func(f string) bool { return p.takes(2, f) && !slices.Contains(b.fields, f) }
	return slices.ContainsFunc(other.fields, isLacking)
}

func hold(t *rapid.T, claim bool, format string, args ...any) {
	t.Helper()
	if !claim {
		t.Fatalf(format, args...)
	}
}

func (r *recording) input(t *rapid.T) *desync.Side {
	in, err := desync.Read("file", bytes.NewReader(r.file))
	ok(t, err)
	return in
}

// provable reports whether a file holds all that it takes to settle the choice.
func (p *pair) provable(r *recording) bool {
	byDigests := r.evidence == replay.EvidenceFields && r.format == replay.Format && !p.namesRows
	return !r.cut && !p.matchesNot && r.stretches[0].Len() > 1 && (byDigests || r.evidence == replay.EvidenceFull)
}

func (p *pair) checkDiff(t *rapid.T) string {
	o := desync.Options{Fields: p.Fields}
	if !p.imported && rapid.Bool().Draw(t, "with a driver") {
		o.Driver = p.b.build
	}
	r, err := p.a.input(t).Diff(t.Context(), p.b.input(t), o)
	all := p.truthOf(p.a.states, p.b.states)
	if r == nil {
		hold(t, len(all) == 0, "diff fails: %v", err)
		return "apart"
	}
	var text strings.Builder
	ok(t, r.WriteAll(&text))
	t.Log(text.String())
	hold(t, (err != nil) == (r.Result == replay.Partial), "the error is %v", err)
	differing := all.where(false, 0)
	incomparable := !p.imported && p.lacks(p.a.build, p.b.build) && p.lacks(p.b.build, p.a.build)
	switch r.Result {
	case replay.Same, replay.Prefix:
		hold(t, differing == nil, "ticks %v differ", differing)
		hold(t, !p.a.cut && !p.b.cut && !p.matchesNot && !incomparable, "not all was compared")
		sampled := p.imported && len(p.a.stretches)+len(p.b.stretches) > 2
		hold(t, sampled || (r.Result == replay.Same) == (p.a.last() == p.b.last()), "the ends are mistaken")
	case replay.Partial:
		alike := slices.Equal(p.a.stretches, p.b.stretches) && p.a.evidence == p.b.evidence
		hold(t, !alike || !p.provable(p.a) || !p.provable(p.b) || incomparable, "the files could have told")
	default:
		checkFirstDifference(t, all, r.Tick, r.Range)
		checkClaims(t, all, r, text.String())
	}
	hold(t, r.TicksSame <= int64(len(all.where(true, 0))), "fewer than %d ticks are identical", r.TicksSame)
	hold(t, r.LastSame == nil || all[*r.LastSame], "the last tick that agrees does not")
	if r.Range != nil {
		return "range"
	}
	return string(r.Result)
}

func checkFirstDifference(t *rapid.T, all truth, tick *uint32, within *replay.Span) {
	differing := all.where(false, 0)
	hold(t, differing != nil, "no tick differs")
	hold(t, tick == nil || slices.Contains(differing, *tick), "only ticks %v differ", differing)
	if within == nil {
		within = &replay.Span{First: *tick, Last: *tick}
	}
	hold(t, within.First <= differing[0] && differing[0] <= within.Last, "tick %d differs first", differing[0])
}

// checkClaims holds the report's sentences to the truth.
func checkClaims(t *rapid.T, all truth, r *desync.Report, text string) {
	if strings.Contains(text, "identical tick") {
		hold(t, all.where(false, 0)[0] == *r.Tick, "an earlier tick differs")
	}
	after := r.Afterwards
	if strings.Contains(text, "do not agree again") {
		hold(t, all.where(true, *r.Tick) == nil, "they agree again at ticks %v", all.where(true, *r.Tick))
	}
	if strings.Contains(text, "they agree again") {
		hold(t, all[*after.AgreeAgain], "they differ at that tick")
		first := all.where(true, *r.Tick)[0]
		hold(t, strings.Contains(text, "agree again by") || first == *after.AgreeAgain, "they agree at tick %d", first)
		later := all.where(false, *after.AgreeAgain)
		hold(t, !strings.Contains(text, "from then up to") || later == nil, "they differ again at ticks %v", later)
		hold(t, !strings.Contains(text, "part again at") || later[0] == *after.PartAgain, "they part at %v", later)
	}
}

// rerun returns the truth about b's build on a's file. Each stretch starts from what that stores.
func (p *pair) rerun() truth {
	states := map[uint32]world{}
	for _, stretch := range p.a.stretches {
		start, held := p.a.states[stretch.First]
		if !held {
			break
		}
		w := start.clone()
		for _, u := range w.units {
			maps.DeleteFunc(u, func(field string, _ int64) bool { return !slices.Contains(p.a.fields, field) })
			if !p.b.wide {
				u["hp"] = int64(int32(u["hp"]))
			}
		}
		for ; w.tick <= stretch.Last; p.b.step(&w) {
			states[w.tick] = w.clone()
		}
	}
	return p.truthOf(p.a.states, states)
}

func (p *pair) checkVerify(t *rapid.T) string {
	v, err := replay.Verify(t.Context(), open(t, p.a.file), p.b.build, replay.VerifyOptions{Fields: p.Fields})
	hold(t, v != nil, "verify fails: %v", err)
	result, all := v.Account.Result(), p.rerun()
	hold(t, (err != nil) == (result == replay.Partial), "the error of verify is %v", err)
	switch result {
	case replay.Same:
		p.checkPass(t, "verify", all)
	case replay.Partial:
		hold(t, !p.provable(p.a) || p.lacks(p.b.build, p.a.build), "verify could have told: %v", err)
	default:
		diverged := func(s replay.StretchVerdict) bool { return s.Result == result }
		s := v.Stretches[slices.IndexFunc(v.Stretches, diverged)]
		tick := &s.Tick
		if s.Hidden != nil {
			tick = nil
		}
		checkFirstDifference(t, all, tick, v.Range())
	}
	return string(result)
}

func (p *pair) checkPass(t *rapid.T, command string, all truth) {
	hold(t, all.where(false, 0) == nil, "%s passes, and ticks %v differ", command, all.where(false, 0))
	hold(t, !p.a.cut && !p.matchesNot && !p.lacks(p.b.build, p.a.build), "%s passes, and not all was compared", command)
}

func (p *pair) checkAudit(t *rapid.T) string {
	r, err := audit.RunOn(t.Context(), p.a.input(t), p.b.build, audit.Options{Fields: p.Fields, Every: 64})
	if r == nil {
		return "refused"
	}
	switch all := p.rerun(); r.Result {
	case audit.Passed:
		ok(t, err)
		p.checkPass(t, "audit", all)
	case audit.Failed:
		hold(t, all.where(false, 0) != nil, "audit fails, and no tick differs: %+v", r.Checks)
	}
	return cmp.Or(string(r.Result), "none")
}
