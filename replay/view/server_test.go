package view_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/view"
)

func (s *server) request(t testing.TB, method, route string, headers ...string) (status int, body string) {
	r := must(http.NewRequestWithContext(t.Context(), method, s.url+route, nil))(t)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	reply, err := http.DefaultClient.Do(r)
	check(t, err)
	defer reply.Body.Close()
	return reply.StatusCode, string(must(io.ReadAll(reply.Body))(t))
}

// tickView is the part of a reply that these tests look at.
type tickView struct {
	Tick  uint32
	Sides []struct {
		Known   bool
		Unknown string
		Scene   []byte
		Spots   []struct {
			Name    string
			Differs bool
		}
	}
	Difference struct{ Result string }
	Row        struct {
		Groups []struct {
			Fields []struct {
				Path    string
				Differs bool
				Values  []struct{ Text string }
			}
		}
	}
}

func (s *server) tickView(t testing.TB, tick uint32, row string) (f tickView) {
	_, body := s.request(t, "GET", fmt.Sprintf("api/tick?tick=%d&select=%s", tick, url.QueryEscape(row)))
	check(t, json.Unmarshal([]byte(body), &f))
	return f
}

// hasDump fails unless side a of a view has the values of a row that dump gives.
func hasDump(t testing.TB, f tickView, want map[string]string) {
	t.Helper()
	if !f.Sides[0].Known {
		t.Fatalf("tick %d is unknown: %s", f.Tick, f.Sides[0].Unknown)
	}
	for _, field := range f.Row.Groups[0].Fields {
		if got := field.Values[0].Text; got != want[field.Path] {
			t.Fatalf("at tick %d, %s is %s; dump has %q", f.Tick, field.Path, got, want[field.Path])
		}
	}
}

func TestGuard(t *testing.T) {
	path := battle(t)
	before := must(os.ReadFile(path))(t)
	s := serve(t, view.Options{Host: "Desk.example"}, path)
	port := must(url.Parse(s.url))(t).Port()
	for _, c := range []struct {
		want          int
		method, route string
		headers       []string
	}{
		{200, "GET", "api/session", nil},
		{200, "GET", "api/session", []string{"Host", "localhost:" + port, "Origin", "http://localhost:" + port}},
		{200, "GET", "", []string{"Host", "desk.example:" + port}},
		{200, "GET", "", []string{"Sec-Fetch-Site", "cross-site"}},
		{403, "GET", "", []string{"Host", "other.example:" + port}},
		{403, "GET", "", []string{"Host", "localhost.other.example:" + port}},
		{403, "GET", "", []string{"Host", "localhost"}},
		{403, "GET", "api/session", []string{"Origin", "http://other.example"}},
		{403, "GET", "api/session", []string{"Origin", "null"}},
		{403, "GET", "api/session", []string{"Origin", "http://127.0.0.1:1"}},
		{403, "GET", "api/session", []string{"Sec-Fetch-Site", "same-site"}},
		{405, "POST", "api/tick?tick=1", nil},
		{405, "DELETE", "main.js", nil},
		{404, "GET", "match.rep", nil},
		{404, "GET", path[1:], nil},
		{404, "GET", "../view.go", nil},
		{404, "GET", "tsconfig.json", nil},
		{404, "GET", "api/game?side=b", nil},
		{400, "GET", "api/tick?tick=4294967296", nil},
	} {
		if got, body := s.request(t, c.method, c.route, c.headers...); got != c.want {
			t.Errorf("%s /%s with %q gives %d, %.80q; want %d", c.method, c.route, c.headers, got, body, c.want)
		}
	}
	if string(must(os.ReadFile(path))(t)) != string(before) {
		t.Error("the file has changed")
	}
}

// everywhere is a listener on loopback that says it is on every interface.
type everywhere struct{ net.Listener }

func (l everywhere) Addr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4zero, Port: l.Listener.Addr().(*net.TCPAddr).Port}
}

func serveEverywhere(t *testing.T, paths ...string) *server {
	return must(serveOn(t, everywhere{must(net.Listen("tcp", "127.0.0.1:0"))(t)}, view.Options{}, paths...))(t)
}

func TestBeyondLoopbackTheURLHoldsASecret(t *testing.T) {
	path := battle(t)
	s, other := serveEverywhere(t, path, path), serveEverywhere(t, path)
	page := must(url.Parse(s.url))(t)
	if len(page.Path) < 26 {
		t.Fatalf("the URL is %s", s.url)
	}
	for _, route := range []string{"", "main.js", "theme.css", "report.html", "api/session", "api/game?side=a"} {
		if status, body := s.request(t, "GET", route); status != http.StatusOK {
			t.Errorf("with the secret, /%s gives %d, %.80q", route, status, body)
		}
		for _, root := range []string{"/", page.Path[:9] + "/", must(url.Parse(other.url))(t).Path} {
			stranger := &server{url: "http://" + page.Host + root}
			status, body := stranger.request(t, "GET", route)
			if status != http.StatusForbidden || strings.Contains(body, page.Path) {
				t.Errorf("%s%s gives %d, %.80q", root, route, status, body)
			}
		}
	}
}

// TestAnyOrderOfTicks holds the checkpoints and the going on from the last tick to the plain seek of dump.
func TestAnyOrderOfTicks(t *testing.T) {
	path := battle(t)
	s := serve(t, view.Options{}, path)
	s.request(t, "GET", "api/timeline")
	rapid.Check(t, func(r *rapid.T) {
		tick := rapid.Uint32Range(0, 600).Draw(r, "tick")
		hasDump(t, s.tickView(t, tick, "world[0]"), dumpedFields(t, dumped(t, path, tick, kbot.Driver{}), "world[0]"))
	})
}

// TestAllAtOnce asks as several tabs would, while the scans run. It is also for the race detector.
func TestAllAtOnce(t *testing.T) {
	const path = "../../testdata/frozen/fields.rep"
	routes := []string{"timeline?", "tick?", "tick?phase=orders", "search?text=1", "history?", "change?",
		"difference?", "mark?kind=death", "status?", "tick?script=1&stop=1", "stop?way=before"}
	for _, files := range [][]string{{path, path}, {fleet(t, "x", "y", 0), fleet(t, "x", "y", 1)}} {
		s := serve(t, view.Options{}, files...)
		var tabs sync.WaitGroup
		for _, route := range routes {
			for _, tick := range []int{60, 20} {
				tabs.Go(func() {
					address := fmt.Sprintf("api/%s&tick=%d&path=unit[1].x&select=unit[1]", route, tick)
					if status, body := s.request(t, "GET", address); status != http.StatusOK {
						t.Errorf("%s gives %d: %s", address, status, body)
					}
				})
			}
		}
		tabs.Wait()
	}
}

func TestReleasedFiles(t *testing.T) {
	for _, evidence := range []string{"hash", "fields", "full"} {
		path := "../../testdata/frozen/" + evidence + ".rep"
		tick := openReplay(t, path).Last() / 2
		f := serve(t, view.Options{}, path).tickView(t, tick, "weapon[1:0]")
		hasDump(t, f, dumpedFields(t, dumped(t, path, tick, kbot.Driver{}), "unit[1]"))
	}
}

func TestFaultOutsideTheState(t *testing.T) {
	match := battle(t)
	b := onOtherBuild(t, match, hidden)
	s := serve(t, view.Options{Options: desync.Options{EngineA: otherBuild(hidden)}}, b)
	same := onOtherBuild(t, match, inState)
	for _, tick := range []uint32{90, 45, 46, 10, 70} {
		want := dumpedFields(t, dumped(t, same, tick, faulty{fault: inState}), "unit[5]")
		hasDump(t, s.tickView(t, tick, "unit[5]"), want)
	}
}

func TestEngineThatDies(t *testing.T) {
	path := battle(t)
	s := serve(t, view.Options{Options: desync.Options{EngineA: otherBuild(dies)}}, path)
	if side := s.tickView(t, 50, "").Sides[0]; side.Known || !strings.Contains(side.Unknown, "exit status 3") {
		t.Errorf("after the engine has died, the side is %+v", side)
	}
	hasDump(t, s.tickView(t, 256, "side[0]"), dumpedFields(t, dumped(t, path, 256, kbot.Driver{}), "side[0]"))
}

func TestIgnoredFieldsAreNotMarked(t *testing.T) {
	a, b := battle(t), battle(t, "50:unit[7].health+=-1", "50:unit[8].kills=1")
	o := desync.Options{Fields: replay.Fields{Ignore: []string{"unit.health"}}}
	f := serve(t, view.Options{Options: o}, a, b).tickView(t, 50, "unit[7]")
	var marked []string
	for _, spot := range f.Sides[0].Spots {
		if spot.Differs {
			marked = append(marked, spot.Name)
		}
	}
	for _, field := range f.Row.Groups[0].Fields {
		if field.Differs {
			marked = append(marked, field.Path)
		}
	}
	if fmt.Sprint(marked) != "[unit[8]]" || f.Difference.Result != "different" {
		t.Errorf("the result is %s, with marks on %q; want them only on unit[8]", f.Difference.Result, marked)
	}
}

func TestHashLogs(t *testing.T) {
	a, b := write(t, "a.log", []byte("1 10\n2 20\n3 30\n")), write(t, "b.log", []byte("1 10\n2 20\n3 31\n"))
	s := serve(t, view.Options{}, a, b)
	for tick, want := range map[uint32]string{2: "same", 3: "different", 9: "different"} {
		f := s.tickView(t, tick, "")
		if f.Difference.Result != want || f.Sides[0].Unknown != "it holds only a hash of this tick" {
			t.Errorf("tick %d gives %+v; want %s, and no state", tick, f, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	match, dump := battle(t), fleet(t, "x", "y", 0)
	noPlace := view.Options{Position: [2]string{"u", "v"}}
	noEngine := view.Options{Options: desync.Options{EngineA: []string{"./no-such-program"}}}
	for want, open := range map[string]func() (*server, error){
		"want one or two":    func() (*server, error) { return tryToServe(t, view.Options{}) },
		"give two of a kind": func() (*server, error) { return tryToServe(t, view.Options{}, match, dump) },
		"no-such-program":    func() (*server, error) { return tryToServe(t, noEngine, match) },
		`both "u" and "v"`:   func() (*server, error) { return tryToServe(t, noPlace, dump) },
	} {
		if _, err := open(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; want one with %q", err, want)
		}
	}
}
