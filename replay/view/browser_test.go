package view_test

import (
	"fmt"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	cdp "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
)

// TestBrowserIsInstalled is for make test-all to report the skip.
func TestBrowserIsInstalled(t *testing.T) {
	check(t, exec.Command(browser.Find(t), "--version").Run())
}

// tab is the viewer's page in the browser.
type tab struct{ *browser.Tab }

func newTab(t testing.TB) *tab { return &tab{browser.NewTab(t)} }

// open shows an address in a new tab, and waits for the first tick.
func open(t testing.TB, address string) *tab {
	t.Helper()
	p := newTab(t)
	p.Do(chromedp.Navigate(address))
	p.Wait("document.body.dataset.tick !== undefined")
	return p
}

func evaluate[T any](p *tab, script string, args ...string) T {
	p.T.Helper()
	return browser.Evaluate[T](p.Tab, script, args...)
}

func (p *tab) attribute(selector, name string) string {
	p.T.Helper()
	return evaluate[string](p, `document.querySelector(%s)?.getAttribute(%s) ?? ""`, selector, name)
}

func (p *tab) seeTick(tick uint32) {
	p.T.Helper()
	p.Wait(`document.body.dataset.tick === %s && document.getElementById("tick").value === %s`,
		fmt.Sprint(tick), fmt.Sprint(tick))
}

func (p *tab) tick() uint32 {
	p.T.Helper()
	return evaluate[uint32](p, "Number(document.body.dataset.tick)")
}

// enter types into the box of a shortcut. chromedp types the shortcut's own key too, as a keyboard would not.
func (p *tab) enter(shortcut, text string) {
	p.T.Helper()
	p.Press(shortcut)
	evaluate[chromedp.Void](p, "document.activeElement.select()")
	p.Press(text)
}

// jump types a tick into its box.
func (p *tab) jump(tick uint32) {
	p.T.Helper()
	p.enter("g", fmt.Sprint(tick, "\r"))
	p.seeTick(tick)
}

// choose selects a path by the search box.
func (p *tab) choose(path string) {
	p.T.Helper()
	p.enter("/", path+"\r")
	p.Wait(`document.querySelector('.copy button[value="' + CSS.escape(%s) + '"]')`, path)
}

// address returns the keys of the URL.
func (p *tab) address() url.Values {
	p.T.Helper()
	return must(url.ParseQuery(evaluate[string](p, "location.hash.slice(1)")))(p.T)
}

func (p *tab) seeAddress(key, want string) {
	p.T.Helper()
	p.Until(key+"="+want, func() (string, bool) { return p.address().Encode(), p.address().Get(key) == want })
}

// camera returns its x, its z and its zoom, once the URL has them and they suit a condition.
func (p *tab) camera(want string, suits func(c [3]float64) bool) (c [3]float64) {
	p.T.Helper()
	p.Until("a camera that is "+want, func() (string, bool) {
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
	p.T.Helper()
	return evaluate[map[string]string](p, `Object.fromEntries([...document.querySelectorAll(".own tr")]
		.filter((line) => (line.dataset.side ?? %s) === %s)
		.map((line) => [line.dataset.path, line.querySelector(".value span")?.innerText ?? "absent"]))`, letter, letter)
}

// pixels counts those of the first map that have a colour of the style sheets, or nearly.
func (p *tab) pixels(colour string) int {
	p.T.Helper()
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
	p.T.Helper()
	for _, colour := range colours {
		p.Until("the colour "+colour+" on the map", func() (string, bool) { return "none", p.pixels(colour) > 3 })
	}
}

// copied does something, and returns what that has put on the clipboard.
func (p *tab) copied(do func()) string {
	p.T.Helper()
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		must(chromedp.CallBrowser(p.Context, cdp.SetPermission, cdp.SetPermissionParams{
			Permission: &cdp.PermissionDescriptor{Name: name}, Setting: cdp.PermissionSettingGranted,
		}))(p.T)
	}
	evaluate[chromedp.Void](p, `document.getElementById("toast").hidden = true`)
	do()
	p.See("#toast", "Copied")
	return evaluate[string](p, "navigator.clipboard.readText()")
}

func (p *tab) waitForScan() {
	p.T.Helper()
	p.Wait(`document.getElementById("scan").dataset.percent === "100"`)
}
