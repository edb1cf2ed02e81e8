package view_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// relay stands between the page and its server, and delays replies.
type relay struct {
	url    string
	target *url.URL

	mu    sync.Mutex
	held  []*heldReply
	delay func() time.Duration // of every reply; may be nil
}

// heldReply holds back the replies to some requests until it is released.
type heldReply struct {
	route, key, value string

	asked, dropped chan struct{} // are closed once the page has made such a request, and given one up
	released       chan struct{}
	ask, drop      func()
}

func (h *heldReply) release() { close(h.released) }

func relayTo(t testing.TB, s *server) *relay {
	r := &relay{target: must(url.Parse(s.url))(t)}
	front := httptest.NewServer(r)
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	r.url = front.URL + "/"
	return r
}

// hold matches the requests for the routes that start with a text, and whose parameter has a value.
func (r *relay) hold(route, key, value string) *heldReply {
	h := &heldReply{route: route, key: key, value: value}
	h.asked, h.dropped, h.released = make(chan struct{}), make(chan struct{}), make(chan struct{})
	h.ask, h.drop = sync.OnceFunc(func() { close(h.asked) }), sync.OnceFunc(func() { close(h.dropped) })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, h)
	return h
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	held := slices.Clone(r.held)
	var delay time.Duration
	if r.delay != nil {
		delay = r.delay()
	}
	r.mu.Unlock()
	for _, h := range held {
		if !strings.HasPrefix(request.URL.Path, "/"+h.route) || request.FormValue(h.key) != h.value {
			continue
		}
		h.ask()
		select {
		case <-h.released:
		case <-request.Context().Done():
			h.drop()
			return
		}
	}
	time.Sleep(delay)
	request.Header.Del("Origin")
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(out *httputil.ProxyRequest) { out.SetURL(r.target) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) {},
	}
	proxy.ServeHTTP(w, request)
}

// settle waits until the page has no request for a tick, and has drawn the last reply.
func (p *tab) settle() {
	p.T.Helper()
	p.Wait(`document.body.dataset.tick !== undefined`)
	evaluate[chromedp.Void](p, `(async () => {
		const {effectRequests, tickRequests} = await import("./store.js");
		const find = await import("./find.js");
		const isBusy = () => tickRequests.busy || effectRequests.busy || find.finding;
		for (let quiet = 0; quiet < 3; quiet = isBusy() ? 0 : quiet + 1) {
			await new Promise(requestAnimationFrame);
		}
	})()`)
}

// excuseFailedRequests leaves the page, and allows the browser's own messages on requests that have failed.
func (p *tab) excuseFailedRequests() {
	p.Do(chromedp.Navigate("about:blank"))
	for _, message := range p.TakeConsole() {
		if !strings.Contains(message, "Failed to load resource") {
			p.T.Errorf("the console has %q", message)
		}
	}
}
