// Package browser drives pages in Chromium, for tests.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// chromium is the one browser that all tests of a package use, each in a tab of its own.
var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	close func()
}

// Find returns the program. It skips the test if there is none, or under -short. A test that needs the
// browser calls it first, before it records anything.
func Find(t testing.TB) string {
	if testing.Short() {
		t.Skip("needs a browser; make test-all runs it")
	}
	if named := os.Getenv("KBOT_BROWSER"); named != "" {
		path, err := exec.LookPath(named)
		check(t, err)
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no browser is installed, so no page is tested; install chromium, or set KBOT_BROWSER")
	return ""
}

func start(program string) {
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

// Close ends the browser, if a test has started it. It is for TestMain.
func Close() {
	if chromium.close != nil {
		chromium.close()
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Tab is a page in the browser. The test fails if its console gets any message.
type Tab struct {
	T       testing.TB
	Context context.Context

	mu      sync.Mutex
	console []string
}

// patience is how long the page has for anything. It is no measure of speed.
const patience = 60 * time.Second

// NewTab returns an empty tab, which the end of the test closes.
func NewTab(t testing.TB) *Tab {
	const width, height = 1280, 720
	program := Find(t)
	chromium.start.Do(func() { start(program) })
	check(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	p := &Tab{T: t, Context: ctx}
	check(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, height)))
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
		if console := p.TakeConsole(); console != nil {
			t.Errorf("the console has %q", console)
		}
		closeTab()
	})
	return p
}

// TakeConsole returns the console's messages, which then do not fail the test.
func (p *Tab) TakeConsole() (messages []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	messages, p.console = p.console, nil
	return messages
}

// Do takes some steps.
func (p *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.T.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	check(p.T, chromedp.Do(ctx, steps...))
}

// Evaluate runs some JavaScript. Its arguments are put in as JSON, for each %s.
func Evaluate[T any](p *Tab, script string, args ...string) T {
	p.T.Helper()
	result, err := try[T](p, script, args...)
	check(p.T, err)
	return result
}

func try[T any](p *Tab, script string, args ...string) (T, error) {
	for _, arg := range args {
		quoted, _ := json.Marshal(arg) // any string encodes
		script = strings.Replace(script, "%s", string(quoted), 1)
	}
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// Until waits for a condition, which says what it found.
func (p *Tab) Until(want string, holds func() (found string, ok bool)) {
	const pause = 10 * time.Millisecond
	p.T.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		found, ok := holds()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			p.T.Fatalf("want %s; found %s", want, found)
		}
	}
}

// Wait waits for a condition in JavaScript.
func (p *Tab) Wait(condition string, args ...string) {
	p.T.Helper()
	p.Until(fmt.Sprint(condition, args), func() (string, bool) {
		holds, err := try[bool](p, "Boolean("+condition+")", args...) // it fails while a page loads
		return fmt.Sprint(holds, " ", err), holds
	})
}

const shownText = `[...document.querySelectorAll(%s)]
	.filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`

// Text returns that of the elements of a selector, as far as they are shown.
func (p *Tab) Text(selector string) string {
	p.T.Helper()
	return Evaluate[string](p, shownText, selector)
}

// See waits until the elements of a selector show some texts.
func (p *Tab) See(selector string, texts ...string) {
	p.T.Helper()
	for _, want := range texts {
		p.Until(fmt.Sprintf("%q in %s", want, selector), func() (string, bool) {
			found, err := try[string](p, shownText, selector)
			if err != nil { // as while a page sends the tab to another
				return err.Error(), false
			}
			return found, strings.Contains(found, want)
		})
	}
}

// Middle waits for an element, and returns where its middle is.
func (p *Tab) Middle(selector string) (x, y float64) {
	p.T.Helper()
	p.Wait("document.querySelector(%s)?.checkVisibility()", selector)
	at := Evaluate[[2]float64](p, `{
		const target = document.querySelector(%s);
		target.scrollIntoView({block: "nearest"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	return at[0], at[1]
}

// Click clicks an element.
func (p *Tab) Click(selector string) {
	p.T.Helper()
	p.Do(chromedp.MouseClickXY(p.Middle(selector)))
}

// Press types some keys.
func (p *Tab) Press(keys string) {
	p.T.Helper()
	p.Do(chromedp.KeyEvent(keys))
}
