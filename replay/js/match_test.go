package js_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/wiretest"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// venue is the input of the programs that play.
type venue struct {
	URL string `json:"url"`
	Dir string `json:"dir"` // for the host's replay, and the files that the program writes
}

// serve hosts a battle of units 1 and 2 on side 0 against 3 and 4 on side 1.
func serve(t *testing.T, ticks uint32, options lockstep.HostOptions) (*lockstep.Host, venue) {
	needPackage(t)
	t.Parallel()
	s := must(scenario.Scene("battle", scenario.Options{Units: 4}))
	s.Ticks = ticks
	options.Dir = t.TempDir()
	host := must(lockstep.NewHost(s, options))
	return host, venue{wiretest.Serve(t, host), options.Dir}
}

func (v venue) hostReplay(host *lockstep.Host) string {
	must(0, host.Close())
	return must(filepath.Glob(filepath.Join(v.Dir, "match-*.rep")))[0]
}

func diff(t *testing.T, a, b string) *desync.Report {
	return must(desync.Diff(t.Context(), a, b, desync.Options{Driver: kbot.Driver{}}))
}

// The native player cuts the other's connection twice.
func TestAMatchAgainstANativeClient(t *testing.T) {
	host, v := serve(t, 300, lockstep.HostOptions{Players: 2, Rate: 3})
	proxy := wiretest.NewProxy(t, v.URL, 0, 1)
	native := make(chan *lockstep.Summary, 1)
	go func() {
		summary, _ := lockstep.NewClient(v.URL, lockstep.ClientOptions{
			Seat: new(1),
			Play: func(w *sim.World, _ lockstep.Place) []order.Order {
				if w.Tick() == 100 {
					proxy.Cut()
				}
				return nil
			},
		}).Run(t.Context())
		native <- summary
	}()
	node(t, "play.js", venue{proxy.URL, v.Dir}, nil)
	if s := <-native; s == nil || s.Verdict != replay.Same || s.Last != 300 {
		t.Errorf("the native client ended with %+v", s)
	}
	if report := diff(t, v.hostReplay(host), filepath.Join(v.Dir, "own.rep")); report.Result != replay.Same {
		t.Errorf("the replays compare as %s", report.Result)
	}
}

func TestAPlantedFault(t *testing.T) {
	host, v := serve(t, 200, lockstep.HostOptions{Rate: 2})
	node(t, "desync.js", v, nil)
	whole := v.hostReplay(host)
	for _, pair := range [][2]string{
		{filepath.Join(v.Dir, "fetched.rep"), "at-desync.rep"}, {whole, "at-desync.rep"}, {whole, "at-end.rep"},
	} {
		report := diff(t, pair[0], filepath.Join(v.Dir, pair[1]))
		if report.Result != replay.Diverged || *report.Tick != 20 || len(report.Changes) != 1 ||
			report.Changes[0].Path != "unit[3].health" {
			must(0, report.WriteText(t.Output()))
			t.Errorf("the diff of %s does not name the fault", pair)
		}
	}
}

func TestBadInputToAMatch(t *testing.T) {
	_, v := serve(t, 100_000, lockstep.HostOptions{})
	node(t, "refusals.js", v, nil)
}

func TestTheProgramOfTheGuide(t *testing.T) {
	needPackage(t)
	t.Parallel()
	_, program, _ := strings.Cut(string(must(os.ReadFile("../../docs/building-a-game.md"))), "```js\n")
	program, _, _ = strings.Cut(program, "```")
	must(0, os.WriteFile(filepath.Join(project, "rush.mjs"), []byte(program), 0o600))
	s := must(scenario.Scene("capture-the-flag", scenario.Options{}))
	s.Ticks = 1500
	dir := t.TempDir()
	host := must(lockstep.NewHost(s, lockstep.HostOptions{Dir: dir, Rate: 5}))
	rush := exec.CommandContext(t.Context(), "node", filepath.Join(project, "rush.mjs"), wiretest.Serve(t, host))
	rush.Dir = dir
	output, err := rush.CombinedOutput()
	if err != nil || !regexp.MustCompile(`^saw [1-9]\d+ shots; compared with the host: same\n$`).Match(output) {
		t.Fatalf("%v\n%s", err, output)
	}
	report := diff(t, venue{Dir: dir}.hostReplay(host), filepath.Join(dir, "rush.rep"))
	if report.Result != replay.Same {
		t.Errorf("the replays compare as %s", report.Result)
	}
}
