package view_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// TestMain also makes this program the other build, whose engines have a fault.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[2] == "engine" {
		if err := desync.ServeEngine(context.Background(), os.Stdin, os.Stdout, faulty{fault: os.Args[1]}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
	browser.Close()
}

// The faults. Each first shows at faultTick.
const (
	inState = "in-state" // every unit loses health
	hidden  = "hidden"   // likewise, but only in a run that has not been restored
	dies    = "dies"     // the process does

	faultTick = 40
)

func otherBuild(fault string) []string { return []string{os.Args[0], fault} }

type faulty struct {
	kbot.Driver
	fault string
}

func (f faulty) Open(h *replay.Header) (replay.Engine, error) {
	e, err := kbot.Open(h)
	return &faultyEngine{Engine: e, fault: f.fault}, err
}

type faultyEngine struct {
	*kbot.Engine
	fault    string
	restored bool
}

func (e *faultyEngine) Restore(s state.Snapshot) error {
	e.restored = true
	return e.Engine.Restore(s)
}

func (e *faultyEngine) Step(orders []replay.Order) error {
	err := e.Engine.Step(orders)
	switch {
	case err != nil || e.World().Tick() != faultTick || e.fault == hidden && e.restored:
		return err
	case e.fault == dies:
		os.Exit(3)
	}
	s := e.State().Clone()
	for unit := range e.World().Units() {
		health := state.Path{Table: "unit", ID: state.RootID(unit.ID), Field: "health"}
		if err := s.Set(health, int64(unit.Health)-int64(unit.ID*unit.ID%97)-1); err != nil {
			return err
		}
	}
	return e.Engine.Restore(s)
}

// must ends the test on an error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, data, 0o666))
	return path
}

func record(t testing.TB, s *scenario.Scenario, evidence replay.Evidence, pokes ...string) string {
	o := scenario.RecordOptions{Evidence: evidence}
	for _, poke := range pokes {
		o.Pokes = append(o.Pokes, must(replay.ParsePoke(sim.Schema(), poke))(t))
	}
	var file bytes.Buffer
	must(s.Record(t.Context(), &file, o))(t)
	return write(t, "match.rep", file.Bytes())
}

// battle records 40 tanks that fight until tick 600.
func battle(t testing.TB, pokes ...string) string {
	s := must(scenario.Scene("battle", scenario.Options{Units: 40}))(t)
	s.Ticks = 600
	return record(t, s, replay.EvidenceFields, pokes...)
}

func showcase(t testing.TB) string {
	return record(t, must(scenario.Scene("showcase", scenario.Options{}))(t), replay.EvidenceFields)
}

// onOtherBuild records the first 100 ticks of a replay again, with a fault.
func onOtherBuild(t testing.TB, path, fault string) string {
	r := openReplay(t, path)
	p := replay.NewPlayhead(r.Stretches()[0], must(r.Start(faulty{fault: fault}))(t))
	advance := func() error { return p.Advance(t.Context()) }
	return write(t, "other.rep", must(rerun.Record(t.Context(), r.Header(), p, 100, advance))(t))
}

func openReplay(t testing.TB, path string) *replay.Reader {
	r := must(replay.Open(path))(t)
	t.Cleanup(func() { r.Close() })
	return r
}

// dumped returns the state that the command dump shows.
func dumped(t testing.TB, path string, tick uint32, d replay.Driver) *dump.State {
	return must(dump.Load(t.Context(), openReplay(t, path), tick, d, nil))(t)
}

// dumpedFields returns what that command prints for each field of a row.
func dumpedFields(t testing.TB, s *dump.State, row string) map[string]string {
	check(t, s.Select(row))
	fields := make(map[string]string)
	for line := range strings.Lines(textOf(t, s.WriteText)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(line, "  ") {
			fields[row+"."+name] = strings.TrimSpace(value)
		}
	}
	return fields
}

func textOf(t testing.TB, write func(io.Writer) error) string {
	var text strings.Builder
	check(t, write(&text))
	return text.String()
}

func diffed(t testing.TB, a, b string, o desync.Options) *desync.Report {
	o.Driver = kbot.Driver{}
	return must(desync.Diff(t.Context(), a, b, o))(t)
}

// fleet writes another game's dump, with a state every 5 ticks. From tick 50, one of its ships
// drifts by so much. Another goes at tick 80.
func fleet(t testing.TB, east, south string, drift float64) string {
	var lines bytes.Buffer
	for tick := 0; tick <= 100; tick += 5 {
		var ships []string
		for i := range 4 {
			x := float64(10*i) + float64(tick)/4
			if i == 1 && tick >= 50 {
				x += drift
			}
			if i < 3 || tick < 80 {
				ships = append(ships, fmt.Sprintf(`{"id":"s%d","kind":"frigate","pos":{%q:%v,%q:%d},"hull":%d,`+
					`"escorts":"s0","guns":[{"heat":%d}]}`, i, east, x, south, 7*i, 100-tick/30, tick))
			}
		}
		fmt.Fprintf(&lines, `{"frame":%d,"rng":9223372036854775859,"ships":[%s]}`+"\n", tick, strings.Join(ships, ","))
	}
	return write(t, "fleet.jsonl", lines.Bytes())
}

// server is the viewer of some files, on a port of its own.
type server struct {
	url  string
	stop func()
}

func serve(t testing.TB, o view.Options, paths ...string) *server {
	t.Helper()
	return must(tryToServe(t, o, paths...))(t)
}

func tryToServe(t testing.TB, o view.Options, paths ...string) (*server, error) {
	return serveOn(t, must(net.Listen("tcp", "127.0.0.1:0"))(t), o, paths...)
}

func serveOn(t testing.TB, listener net.Listener, o view.Options, paths ...string) (*server, error) {
	s := new(server)
	ctx, cancel := context.WithCancel(context.Background()) // it must outlast the tabs
	ready, ended := make(chan struct{}), make(chan error, 1)
	o.Driver = kbot.Driver{}
	o.Ready = func(url string) error {
		s.url = url
		close(ready)
		return nil
	}
	go func() { ended <- view.Serve(ctx, listener, paths, o) }()
	select {
	case err := <-ended:
		cancel()
		return nil, err
	case <-ready:
	}
	s.stop = sync.OnceFunc(func() {
		cancel()
		check(t, <-ended)
	})
	t.Cleanup(s.stop)
	return s, nil
}

// logOf writes a log with a state for each of some ticks. It leaves out those for which the text is "".
func logOf(t testing.TB, name string, ticks int, state func(tick int) string) string {
	var lines bytes.Buffer
	for tick := range ticks {
		if text := state(tick); text != "" {
			fmt.Fprintln(&lines, text)
		}
	}
	return write(t, name, lines.Bytes())
}

// jsonLog is logOf for JSON objects, whose members after the tick are given.
func jsonLog(t testing.TB, ticks int, members func(tick int) string) string {
	return logOf(t, "log.jsonl", ticks, func(tick int) string {
		return fmt.Sprintf(`{"tick":%d,%s}`, tick, members(tick))
	})
}

// list joins the texts of some items with commas.
func list(count int, item func(i int) string) string {
	var items []string
	for i := range count {
		items = append(items, item(i))
	}
	return strings.Join(items, ",")
}

// oneIf is for a value that differs on one side from some tick on.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// pairOf makes the files of side a, for which the argument is false, and of side b.
func pairOf(file func(isB bool) string) []string { return []string{file(false), file(true)} }

func imported(t testing.TB, path string, evidence replay.Evidence) string {
	var file bytes.Buffer
	text := bytes.NewReader(must(os.ReadFile(path))(t))
	must(desync.Import(t.Context(), &file, path, text, desync.ImportOptions{Evidence: evidence}))(t)
	return write(t, "imported.rep", file.Bytes())
}

// recordGame records 20 ticks of a Go game that has only units.
func recordGame[Unit any](t testing.TB, unitsAt func(tick int) []Unit) string {
	type world struct {
		Tick  int
		Units []Unit
	}
	game := adapt.Game[world]{
		Name: "units",
		New:  func([]byte) (*world, error) { return &world{Units: unitsAt(0)}, nil },
		Step: func(w *world, _ []replay.Order) error {
			w.Tick++
			w.Units = unitsAt(w.Tick)
			return nil
		},
	}
	path := filepath.Join(t.TempDir(), "game.rep")
	check(t, game.Record(path, nil, 20, nil))
	return path
}
