package view_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/browser"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

func (p *tab) scrub(tick string) {
	evaluate[chromedp.Void](p, `{
		const scrubber = document.getElementById("scrubber");
		scrubber.value = %s;
		scrubber.dispatchEvent(new Event("input"));
	}`, tick)
}

func (p *tab) seePaused() {
	p.T.Helper()
	p.Wait(`document.getElementById("play").ariaLabel === "Play"`)
}

func TestALateReplyLeavesTypingAlone(t *testing.T) {
	browser.Find(t)
	slow := relayTo(t, serve(t, view.Options{}, battle(t)))
	p := open(t, slow.url)
	late := slow.hold("api/tick", "tick", "494")
	p.scrub("494")
	<-late.asked
	evaluate[chromedp.Void](p, `document.getElementById("tick").focus()`)
	late.release()
	p.Wait(`document.body.dataset.tick === "494"`)
	p.Press("5\r")
	p.seeTick(5)

	late = slow.hold("api/search", "text", "unit[1")
	p.enter("/", "unit[1\r")
	<-late.asked
	p.Press("2]")
	late.release()
	p.See("#results", "unit[12]")
	p.Wait(`document.getElementById("search").value === "unit[12]" && !location.hash.includes("select")`)
}

func TestALateReplyDoesNotStartPlaybackOrAJump(t *testing.T) {
	browser.Find(t)
	slow := relayTo(t, serve(t, view.Options{}, battle(t)))
	p := open(t, slow.url+"#tick=10&select=unit[2].health")
	for _, c := range []struct {
		route, tick, keys string
		want              uint32
	}{
		{"api/tick", "10", " " + kb.ArrowRight, 11},
		{"api/tick", "11", "  ", 11},
		{"api/change", "11", "]" + kb.ArrowRight + kb.ArrowLeft, 11},
		{"api/mark", "11", "k" + kb.ArrowRight, 12},
	} {
		late := slow.hold(c.route, "tick", c.tick)
		p.Press(c.keys)
		<-late.asked
		late.release()
		p.settle()
		p.seePaused()
		p.seeTick(c.want)
	}
}

// TestThePaceOfPlayback gives the page a clock of the test's own, which goes on only when no reply is pending.
func TestThePaceOfPlayback(t *testing.T) {
	browser.Find(t)
	sparse := logOf(t, "sparse.log", 3001, func(tick int) string {
		return []string{"", fmt.Sprintf("tick %d\n  gold: %[1]d", tick)}[oneIf(tick%1000 == 0)]
	})
	match := serve(t, view.Options{}, battle(t))
	for _, c := range []struct {
		server *server
		speed  string
		want   uint32 // after 2.1 seconds
	}{
		{match, "1", 63}, {match, "0.1", 6}, {match, "4", 252}, {serve(t, view.Options{}, sparse), "1", 2000},
	} {
		p := open(t, c.server.url)
		got := evaluate[uint32](p, `(async () => {
			const {tickRequests, state} = await import("./store.js");
			const {togglePlay} = await import("./player.js");
			let now = 0;
			let frames = new Map();
			let id = 0;
			performance.now = () => now;
			window.requestAnimationFrame = (frame) => frames.set(++id, frame) && id;
			window.cancelAnimationFrame = (id) => frames.delete(id);
			document.getElementById("speed").value = %s;
			await togglePlay();
			for (; now <= 2110; now += 10) {
				const due = [...frames.values()];
				frames = new Map();
				due.forEach((frame) => frame(now));
				while (tickRequests.busy) {
					await new Promise((resolve) => setTimeout(resolve));
				}
			}
			return state.tickView.tick;
		})()`, c.speed)
		if got > c.want+1 || got < c.want-c.want/100 {
			t.Errorf("at the speed %s it comes to tick %d; want %d", c.speed, got, c.want)
		}
	}
}

func TestThePageRecoversWhenTheServerReturns(t *testing.T) {
	browser.Find(t)
	path := battle(t)
	s := serve(t, view.Options{}, path)
	p := open(t, s.url+"#tick=7&select=unit[3]")
	s.stop()
	p.See("#banners", "The server has stopped")
	p.Press(kb.ArrowRight + " ")
	p.seePaused()
	p.seeTick(7)
	listener := must(net.Listen("tcp", must(url.Parse(s.url))(t).Host))(t)
	must(serveOn(t, listener, view.Options{}, path))(t)
	p.seeTick(8)
	p.See("#details h2", "unit[3]")
	p.seeExactly("#banners", "")
	p.excuseFailedRequests()
}

func TestAServerThatDoesNotAnswer(t *testing.T) {
	browser.Find(t)
	slow := relayTo(t, serve(t, view.Options{}, battle(t)))
	p := open(t, slow.url)
	silence := slow.hold("api/", "", "")
	p.Press(kb.ArrowRight)
	p.See("#banners", "The server does not answer.")
	silence.release()
	p.seeTick(1)
	p.seeExactly("#banners", "")
}

func TestAFileThatChangesWhileItIsOpen(t *testing.T) {
	browser.Find(t)
	logWith := func(gold, ticks int) string {
		return jsonLog(t, ticks, func(int) string { return fmt.Sprintf(`"gold":%d`, gold) })
	}
	path := logWith(1, 5)
	p := open(t, serve(t, view.Options{}, path).url)
	file := must(os.OpenFile(path, os.O_WRONLY, 0))(t)
	defer file.Close()
	must(file.WriteAt(must(os.ReadFile(logWith(1, 9)))(t), 0))(t)
	p.See("#banners", "has grown since it was opened")
	p.jump(1)
	must(file.WriteAt(must(os.ReadFile(logWith(2, 10)))(t), 0))(t)
	p.Press(kb.ArrowRight)
	p.See("#banners .lost", "has been rewritten since it was opened")
	p.seeTick(1)
	p.seeExactly(`[data-path="gold"]`, "gold 1")
	p.excuseFailedRequests()

	path = logWith(1, 5)
	p = open(t, serve(t, view.Options{}, path).url)
	check(t, os.Rename(logWith(2, 6), path))
	p.See("#banners", "has been rewritten since it was opened. The page shows it as it was.")
	p.jump(2)
	p.seeExactly(`[data-path="gold"]`, "gold 1")
}
