package js_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	cdp "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
)

// These tests use the example page and the command as the guide does.

var buildCommand = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", project, "../../cmd/kbot-replay").CombinedOutput()
})

// game is a host of testdata/page.yaml, and a tab to play in.
type game struct {
	*browser.Tab
	dir string // for all files
	url string // of the websocket
}

func startGame(t *testing.T, players string) *game {
	browser.Find(t)
	needPackage(t)
	if output, err := buildCommand(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	g := &game{dir: t.TempDir()}
	host := g.command("serve", filepath.Join(project, "page.yaml"), "--listen", "127.0.0.1:0", "--rate", "2",
		"--players", players, "--page", filepath.Join(project, "node_modules", "kbot-replay"))
	host.Stderr = t.Output()
	printed := bufio.NewReader(must(host.StdoutPipe()))
	must(0, host.Start())
	t.Cleanup(func() {
		_ = host.Process.Kill()
		_ = host.Wait() // it was killed
	})
	g.url = strings.TrimSpace(must(printed.ReadString('\n')))
	g.Tab = browser.NewTab(t)
	must(chromedp.CallBrowser(g.Context, cdp.SetDownloadBehavior, cdp.SetDownloadBehaviorParams{
		Behavior: cdp.SetDownloadBehaviorBehaviorAllow, DownloadPath: g.dir,
	}))
	return g
}

func (g *game) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(project, "kbot-replay"), args...)
	command.Dir = g.dir
	return command
}

// want runs the command, and checks its exit code and what it prints.
func (g *game) want(line string, code int, texts ...string) {
	g.T.Helper()
	command := g.command(strings.Fields(line)...)
	output, _ := command.CombinedOutput()
	for _, text := range texts {
		if command.ProcessState.ExitCode() != code || !strings.Contains(string(output), text) {
			g.T.Errorf("%s: want exit %d and %q; found %v and:\n%s", line, code, text, command.ProcessState, output)
		}
	}
}

func (g *game) open(path string) {
	g.Do(chromedp.Navigate(strings.Replace(g.url, "ws", "http", 1) + path))
	g.See("#selection", "Marshal")
}

// clickAt clicks a place on the map, where the camera is still on the commander's start.
func (g *game) clickAt(x, z float64, button chromedp.MouseOption) {
	const start, zoom = 1000, 1.25
	left, top := g.Middle("#map")
	g.Do(chromedp.MouseClickXY(left+(x-start)*zoom, top+(z-start)*zoom, button))
}

// awaitFile waits for a file that matches a pattern, and returns its name.
func (g *game) awaitFile(pattern string) (name string) {
	g.Until(pattern, func() (string, bool) {
		for _, path := range must(filepath.Glob(filepath.Join(g.dir, pattern))) {
			name = filepath.Base(path)
		}
		return "no such file", name != "" && must(os.Stat(filepath.Join(g.dir, name))).Size() > 0
	})
	return name
}

func TestThePagePlaysANativeClient(t *testing.T) {
	g := startGame(t, "2")
	native := g.command("join", g.url, "--seat", "1", "--stdin", "-o", "native.rep")
	native.Stdin = strings.NewReader(`{"Kind":"stop","UnitIDs":[7]}` + "\n")
	native.Stderr = t.Output()
	must(0, native.Start())
	g.open("")

	g.Click(`#menu button[title^="Solar"]`)
	g.clickAt(1000, 1120, chromedp.ButtonLeft)
	g.Press("a")
	g.See("#selection", "4 selected")
	g.clickAt(1100, 850, chromedp.ButtonRight)
	g.clickAt(1380, 1200, chromedp.ButtonRight) // the blip
	g.See("#notices", "Victory!")
	if err := native.Wait(); err != nil {
		t.Errorf("join: %v", err)
	}
	g.Click("#notices a")
	g.want("diff native.rep "+g.awaitFile("match.rep"), 0, "Same")
	g.want("diff match.rep "+g.awaitFile("match-*.rep"), 0, "Same")
	g.want("verify match.rep", 0, "same")
	g.want("orders match.rep", 0, "build", "move", "attack", "stop")
}

func TestThePageReportsADesync(t *testing.T) {
	g := startGame(t, "1")
	g.open("example/?poke=40:unit[3].health=77")
	g.See("#notices", "Desync at tick 40, in unit[3].health.")
	own := g.awaitFile("desync-40-page.rep")
	g.Click("#notices a:last-child")
	g.want("diff "+g.awaitFile("desync-40-host.rep")+" "+own, 1, "Diverged at tick 40", "unit[3]", "health", "77")
	g.Wait(`document.getElementById("clock").textContent >= "0:03"`) // the match goes on
}
