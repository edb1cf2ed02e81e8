package view_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// chromium is the one browser that all tests use, each in a tab of its own.
var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	close func()
}

// findBrowser returns the program. It skips the test if there is none, or under -short. A test that needs the
// browser calls it first, before it records anything.
func findBrowser(t testing.TB) string {
	if testing.Short() {
		t.Skip("needs a browser; make test-all runs it")
	}
	if named := os.Getenv("KBOT_BROWSER"); named != "" {
		return must(exec.LookPath(named))(t)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no browser is installed, so the viewer's page is not tested; install chromium, or set KBOT_BROWSER")
	return ""
}

// TestBrowserIsInstalled is for make test-all to report the skip.
func TestBrowserIsInstalled(t *testing.T) {
	check(t, exec.Command(findBrowser(t), "--version").Run())
}

func startBrowser(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeFirstTab := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.close = func() {
		closeFirstTab()
		release()
	}
}

func closeBrowser() {
	if chromium.close != nil {
		chromium.close()
	}
}

// tab is the viewer's page in the browser. The test fails if its console gets any message.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu      sync.Mutex
	console []string
}

// patience is how long the page has for anything. It is no measure of speed.
const patience = 60 * time.Second

func newTab(t testing.TB) *tab {
	program := findBrowser(t)
	chromium.start.Do(func() { startBrowser(program) })
	check(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	p := &tab{t: t, ctx: ctx}
	check(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 720)))
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err == nil {
				p.mu.Lock()
				p.console = append(p.console, m.Text)
				p.mu.Unlock()
			}
		}
	}()
	t.Cleanup(func() {
		if console := p.takeConsole(); console != nil {
			t.Errorf("the console has %q", console)
		}
		closeTab()
	})
	return p
}

func (p *tab) takeConsole() (messages []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	messages, p.console = p.console, nil
	return messages
}

// open shows an address in a new tab, and waits for the first tick.
func open(t testing.TB, address string) *tab {
	t.Helper()
	p := newTab(t)
	p.do(chromedp.Navigate(address))
	p.wait("document.body.dataset.tick !== undefined")
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	check(p.t, chromedp.Do(ctx, steps...))
}

// evaluate runs some JavaScript. Its arguments are put in as JSON, for each %s.
func evaluate[T any](p *tab, script string, args ...string) T {
	p.t.Helper()
	return must(try[T](p, script, args...))(p.t)
}

func try[T any](p *tab, script string, args ...string) (T, error) {
	for _, arg := range args {
		quoted, _ := json.Marshal(arg)
		script = strings.Replace(script, "%s", string(quoted), 1)
	}
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// until waits for a condition, which says what it found.
func (p *tab) until(want string, holds func() (found string, ok bool)) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		found, ok := holds()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("want %s; found %s", want, found)
		}
	}
}

func (p *tab) wait(condition string, args ...string) {
	p.t.Helper()
	p.until(fmt.Sprint(condition, args), func() (string, bool) {
		holds, err := try[bool](p, "Boolean("+condition+")", args...) // it fails while a page loads
		return fmt.Sprint(holds, " ", err), holds
	})
}

// text returns that of the elements of a selector, as far as they are shown.
func (p *tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, `[...document.querySelectorAll(%s)]
		.filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`, selector)
}

func (p *tab) attribute(selector, name string) string {
	p.t.Helper()
	return evaluate[string](p, `document.querySelector(%s)?.getAttribute(%s) ?? ""`, selector, name)
}

// see waits until the elements of a selector show some texts.
func (p *tab) see(selector string, texts ...string) {
	p.t.Helper()
	for _, want := range texts {
		p.until(fmt.Sprintf("%q in %s", want, selector), func() (string, bool) {
			found := p.text(selector)
			return found, strings.Contains(found, want)
		})
	}
}

func (p *tab) seeTick(tick uint32) {
	p.t.Helper()
	p.wait(`document.body.dataset.tick === %s && document.getElementById("tick").value === %s`,
		fmt.Sprint(tick), fmt.Sprint(tick))
}

func (p *tab) tick() uint32 {
	p.t.Helper()
	return evaluate[uint32](p, "Number(document.body.dataset.tick)")
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.wait("document.querySelector(%s)?.checkVisibility()", selector)
	at := evaluate[[2]float64](p, `{
		const target = document.querySelector(%s);
		target.scrollIntoView({block: "nearest"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// enter types into the box of a shortcut. chromedp types the shortcut's own key too, as a keyboard would not.
func (p *tab) enter(shortcut, text string) {
	p.t.Helper()
	p.press(shortcut)
	evaluate[chromedp.Void](p, "document.activeElement.select()")
	p.press(text)
}

// jump types a tick into its box.
func (p *tab) jump(tick uint32) {
	p.t.Helper()
	p.enter("g", fmt.Sprint(tick, "\r"))
	p.seeTick(tick)
}

// choose selects a path by the search box.
func (p *tab) choose(path string) {
	p.t.Helper()
	p.enter("/", path+"\r")
	p.wait(`document.querySelector('.copy button[value="' + CSS.escape(%s) + '"]')`, path)
}

// address returns the keys of the URL.
func (p *tab) address() url.Values {
	p.t.Helper()
	return must(url.ParseQuery(evaluate[string](p, "location.hash.slice(1)")))(p.t)
}

func (p *tab) seeAddress(key, want string) {
	p.t.Helper()
	p.until(key+"="+want, func() (string, bool) { return p.address().Encode(), p.address().Get(key) == want })
}

// camera returns its x, its z and its zoom, once the URL has them and they suit a condition.
func (p *tab) camera(want string, suits func(c [3]float64) bool) (c [3]float64) {
	p.t.Helper()
	p.until("a camera that is "+want, func() (string, bool) {
		parts := strings.Split(p.address().Get("camera"), ",")
		for i, part := range parts {
			c[i], _ = strconv.ParseFloat(part, 64)
		}
		return fmt.Sprint(c), len(parts) == 3 && suits(c)
	})
	return c
}

func anywhere([3]float64) bool { return true }

// fields returns the values that the inspector shows for a side, by path, without their notes.
func (p *tab) fields(letter string) map[string]string {
	p.t.Helper()
	return evaluate[map[string]string](p, `Object.fromEntries([...document.querySelectorAll(".own tr")]
		.filter((line) => (line.dataset.side ?? %s) === %s)
		.map((line) => [line.dataset.path, line.querySelector(".value span")?.innerText ?? "absent"]))`, letter, letter)
}

// pixels counts those of the first map that have a colour of the style sheets, or nearly.
func (p *tab) pixels(colour string) int {
	p.t.Helper()
	return evaluate[int](p, `import("./theme.js").then(({channels}) => {
		const map = document.querySelector("figure canvas");
		const copy = new OffscreenCanvas(map.width, map.height).getContext("2d");
		copy.drawImage(map, 0, 0);
		const {data} = copy.getImageData(0, 0, map.width, map.height);
		const [red, green, blue] = channels(%s);
		let count = 0;
		for (let i = 0; i < data.length; i += 4) {
			count += Math.abs(data[i] - red) + Math.abs(data[i + 1] - green) + Math.abs(data[i + 2] - blue) < 16;
		}
		return count;
	})`, colour)
}

func (p *tab) seeColours(colours ...string) {
	p.t.Helper()
	for _, colour := range colours {
		p.until("the colour "+colour+" on the map", func() (string, bool) { return "none", p.pixels(colour) > 3 })
	}
}

// copied does something, and returns what that has put on the clipboard.
func (p *tab) copied(do func()) string {
	p.t.Helper()
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		must(chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted,
		}))(p.t)
	}
	evaluate[chromedp.Void](p, `document.getElementById("toast").hidden = true`)
	do()
	p.see("#toast", "Copied")
	return evaluate[string](p, "navigator.clipboard.readText()")
}

func (p *tab) waitForScan() {
	p.t.Helper()
	p.wait(`document.getElementById("scan").dataset.percent === "100"`)
}
