package desync_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// hurt returns pokes for so many units at tick 20. Each also has a piece moved, if that is asked for.
func hurt(units int, pieces bool) (pokes []string) {
	for id := 1; id <= units; id++ {
		pokes = append(pokes, fmt.Sprintf("20:unit[%d].health+=-%d", id, id))
		if pieces {
			pokes = append(pokes, fmt.Sprintf("20:piece[%d:1].moveY+=%d", id, 77777*id))
		}
	}
	return pokes
}

func poked(s state.Snapshot, pokes []string) state.Snapshot {
	for _, text := range pokes {
		field, by, _ := strings.Cut(strings.TrimPrefix(text, "20:"), "+=")
		check(s.Set(path(field), must(s.Get(path(field)))+must(strconv.ParseInt(by, 10, 64))))
	}
	return s
}

// format1 returns the path of a frozen replay of format 1. Each has 30 ticks of a battle of eight or
// sixty units, with sketches. The rest of its name says what was poked at tick 20.
func format1(name string) string { return filepath.Join("testdata", "format1", name+".rep") }

// inThisFormat records a frozen replay's match again, under its own rules.
func inThisFormat(t *testing.T, d replay.Driver, path string, pokes ...string) string {
	o := replay.RerecordOptions{KeepRules: true}
	for _, text := range pokes {
		o.Pokes = append(o.Pokes, must(replay.ParsePoke(schema, text)))
	}
	var file bytes.Buffer
	check(replay.Rerecord(t.Context(), &file, open(t, path), d, o))
	return save(t, file.Bytes())
}

func TestOwnersAreListedUpToTwelveAndThenSampled(t *testing.T) {
	s := scene("battle", 60, 30)
	a := record(t, s)
	for _, units := range []int{1, 5, 12, 13, 60} {
		b := record(t, s, hurt(units, true)...)
		for _, o := range []desync.Options{{Driver: stock}, {}} {
			r := must(desync.Diff(t.Context(), a, b, o))
			diverged(t, r, desync.CauseState, 20)
			checkFinding(t, &r.Finding, stateAt(t, a, 20), poked(stateAt(t, a, 20), hurt(units, true)))
			equal(t, "has examples", len(r.SomeOwners) > 0, units > 12)
			fitsAScreen(t, textOf(r))
			if strings.Contains(textOf(r), "whose state both stored") {
				t.Errorf("a later keyframe is shown:\n%s", textOf(r))
			}
		}
	}
}

func TestTwelveOwnersGetTheirValuesAndAreFolded(t *testing.T) {
	s := scene("battle", 60, 30)
	r := diff(t, record(t, s), record(t, s, hurt(12, false)...))
	equal(t, "exact", r.Exact, true)
	equal(t, "changes", len(r.Changes), 12)
	contains(t, textOf(r), "12 units: health by -12 to -1")
	var all strings.Builder
	check(r.WriteAll(&all))
	contains(t, all.String(), "unit[12]", "613")
}

func TestFormatsAreComparedOnWhatTheyShare(t *testing.T) {
	a, b := inThisFormat(t, stock, format1("sixty")), inThisFormat(t, stock, format1("sixty"), hurt(6, false)...)
	equal(t, "one match in both formats", diff(t, a, format1("sixty")).Result, desync.Same)

	r := diff(t, a, format1("sixty-two-hurt"))
	equal(t, "four rows are exact", r.Exact, true)
	r = diff(t, format1("sixty"), format1("sixty-two-hurt"))
	equal(t, "their owners", r.Owners, []string{"unit[1]", "unit[2]"})

	r = diff(t, a, format1("sixty-six-hurt"))
	equal(t, "six rows give the field", r.Fields, []string{"unit.health"})
	equal(t, "and no owner", len(r.Owners)+len(r.SomeOwners)+r.OwnersAbout, 0)

	// This build reproduces a, and so knows more of it than its file holds.
	equal(t, "owners", len(diff(t, format1("sixty"), b).Owners), 6)
}

// graft returns a replay with the sketches of another, under sound checksums.
func graft(t *testing.T, path, donor string) string {
	const signature, envelope = 24, 35
	chunks := func(file []byte) (all [][]byte) {
		for rest := file[signature:]; len(rest) > 0; {
			size := envelope + int(binary.LittleEndian.Uint32(rest[19:]))
			all, rest = append(all, rest[:size]), rest[size:]
		}
		return all
	}
	file, theirs := must(os.ReadFile(path)), chunks(must(os.ReadFile(donor)))
	grafted := bytes.Clone(file[:signature])
	for i, chunk := range chunks(file) {
		switch chunk[8] {
		case 'F':
			grafted = append(grafted, theirs[i]...)
		case 'I': // its offsets no longer hold
		default:
			grafted = append(grafted, chunk...)
		}
	}
	return save(t, grafted)
}

func TestSketchesOfAnotherRunNameNothing(t *testing.T) {
	sound := format1("eight")
	health := inThisFormat(t, stock, sound, "20:unit[1].health+=-1")
	kills := inThisFormat(t, stock, sound, "20:unit[2].kills+=1")
	fresh := inThisFormat(t, stock, sound)
	format2 := filepath.Join("testdata", "eight-format2.rep") // it has the schema of the files of format 1
	for name, c := range map[string]struct{ a, b, donor string }{
		"this format":            {fresh, health, kills},
		"this format, unchanged": {fresh, health, fresh},
		"format 1":               {format2, format1("eight-health"), format1("eight-kills")},
		"format 1, unchanged":    {format2, format1("eight-health"), sound},
	} {
		r := diff(t, c.a, graft(t, c.b, c.donor))
		diverged(t, r, desync.CauseState, 20)
		equal(t, name, len(r.Fields)+len(r.Rows)+len(r.Owners)+len(r.Changes), 0)
		contains(t, textOf(r), "is damaged")
	}
}

// compiling is this build with a loader that makes another reload of the repeater.
type compiling struct{ kbot.Driver }

type compilingEngine struct{ *kbot.Engine }

func (compiling) Open(h *replay.Header) (replay.Engine, error) {
	e, err := kbot.Open(h)
	return compilingEngine{e}, err
}

func (e compilingEngine) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	can.Definitions = e.definitions
	return can
}

func (e compilingEngine) definitions() replay.Definitions {
	list := slices.Collect(replay.DefinitionsOf(e.Engine).All())
	list[slices.Index(list, replay.Definition{Name: "weapon repeater", Key: "reload", Value: "12"})].Value = "13"
	list = append(list, replay.Definition{Name: "weapon repeater", Key: "onlyHere", Value: "1"})
	return replay.NewDefinitions(list...)
}

func TestDefinitionsAreComparedBeforeAnyTick(t *testing.T) {
	a, b := inThisFormat(t, stock, format1("eight")), inThisFormat(t, compiling{}, format1("eight"))
	want := []replay.Difference{{What: "weapon repeater: reload", A: "12", B: "13"}}
	r := diff(t, a, b)
	equal(t, "cause", r.Cause, desync.CauseGame)
	equal(t, "inputs", r.Inputs, want)
	contains(t, textOf(r), "The builds compiled the game's files differently.", "weapon repeater: reload 12, 13")
	equal(t, "against format 1, which has none", diff(t, format1("eight"), b).Result, desync.Same)

	result := (&gate.Gate{Driver: compiling{}}).Run(t.Context(), []string{a}, nil)[0]
	equal(t, "outcome", result.Outcome, gate.Diverged)
	equal(t, "definitions", result.Definitions, want)
	contains(t, result.String(), "weapon repeater: reload 12, 13")
}
