package view_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// patrol keeps 1,000 units driving through each other for half an hour.
const patrol = `
ticks: 54000
map: {size: [512, 512]}
units:
  - {name: west, type: jackal, at: [1000, 1000], count: 500}
  - {name: east, type: jackal, at: [5000, 5000], count: 500}
orders:
  - {tick: 1, kind: patrol, units: west, at: [6000, 6000]}
  - {tick: 1, kind: patrol, units: east, at: [1500, 1500]}
`

// BenchmarkViewer runs the whole program, and times it from within the page.
func BenchmarkViewer(b *testing.B) {
	program := filepath.Join(b.TempDir(), "kbot-replay")
	check(b, exec.Command("go", "build", "-o", program, "../../cmd/kbot-replay").Run())
	scene := func(name string, units int, ticks uint32) *scenario.Scenario {
		s := must(scenario.Scene(name, scenario.Options{Units: units}))(b)
		s.Ticks = ticks
		return s
	}
	crowd := must(scenario.Parse("patrol", []byte(patrol), scenario.Options{}))(b)
	for _, c := range []struct {
		name     string
		scenario *scenario.Scenario
		poke     string // for a second run
		jumps    int
	}{
		{"march", scene("march", 1000, 54000), "", 1000},
		{"battle", scene("battle", 1000, 54000), "", 1000},
		{"patrol", crowd, "", 1000},
		{"two-patrols", crowd, "100:unit[7].x+=65536", 200},
		{"battle-10000", scene("battle", 10000, 3000), "", 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			files := []string{record(b, c.scenario, replay.EvidenceFields)}
			if c.poke != "" {
				files = append(files, record(b, c.scenario, replay.EvidenceFields, c.poke))
			}
			measure(b, exec.Command(program, append([]string{"view", "--no-open"}, files...)...), c.jumps)
		})
	}
}

func measure(b *testing.B, server *exec.Cmd, jumps int) {
	p := newTab(b)
	p.Do(chromedp.EmulateViewport(1920, 1080))
	time.Sleep(3 * time.Second) // for the browser to finish starting
	printed := must(server.StdoutPipe())(b)
	start := time.Now()
	check(b, server.Start())
	defer func() {
		p.Do(chromedp.Navigate("about:blank"))
		check(b, server.Process.Signal(os.Interrupt))
		check(b, server.Wait())
	}()
	p.Do(chromedp.Navigate(strings.TrimSpace(must(bufio.NewReader(printed).ReadString('\n'))(b))))
	p.Wait("document.body.dataset.tick !== undefined")
	b.ReportMetric(float64(time.Since(start).Milliseconds()), "ms-first-tick")

	p.reportJumps(b, "cold", 40)
	for p.attribute("#scan", "data-percent") != "100" {
		time.Sleep(time.Second)
	}
	p.jump(500)
	p.Press("f")
	p.settle()
	b.ReportMetric(evaluate[float64](p, `import("./store.js").then(async ({paint}) => {
		const [start, times] = [performance.now(), 20];
		for (let i = 0; i < times; i++) {
			paint();
			await createImageBitmap(document.querySelector("figure canvas"), 0, 0, 1, 1); // waits for the pixels
		}
		return (performance.now() - start) / times;
	})`), "ms-redraw")
	p.Press(" ")
	b.ReportMetric(evaluate[float64](p, `(async () => {
		const seconds = 10;
		const ticks = new Set();
		for (const start = performance.now(); performance.now() - start < 1000 * seconds; ) {
			await new Promise(requestAnimationFrame);
			ticks.add(document.body.dataset.tick);
		}
		return (ticks.size - 1) / seconds;
	})()`), "frames/s")
	p.reportJumps(b, "warm", jumps)

	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)))(b)
	resident := regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]
	b.ReportMetric(must(strconv.ParseFloat(string(resident), 64))(b)/1024, "MB-server")
	b.ReportMetric(0, "ns/op")
}

// reportJumps types ticks from all over the match into their box, and times each until it is drawn.
func (p *tab) reportJumps(b *testing.B, name string, count int) {
	var times []float64
	last := evaluate[int](p, `Number(document.getElementById("scrubber").max)`)
	for i := range count {
		times = append(times, evaluate[float64](p, `(async (tick) => {
			const start = performance.now();
			const box = document.getElementById("tick");
			box.focus();
			box.value = tick;
			box.dispatchEvent(new Event("input"));
			box.blur();
			while (document.body.dataset.tick !== tick) {
				await new Promise(requestAnimationFrame);
			}
			return performance.now() - start;
		})(%s)`, fmt.Sprint((511+i*33373)%last))) // the first is as far from a keyframe as can be
	}
	slices.Sort(times)
	b.ReportMetric(times[count/2], "ms-"+name+"-median")
	b.ReportMetric(times[count-1], "ms-"+name+"-worst")
}
