package lockstep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// ServeHTTP serves a client's websocket until it closes, a file of the page, or the list of matches.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := r.Header.Get("Origin")
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	switch {
	case !h.options.MayListenOn(local):
		http.Error(w, "this host has no tokens and is not public, so it serves only loopback", http.StatusForbidden)
	case origin != "" && !h.allowsOrigin(origin, r):
		http.Error(w, "this host takes no connections from that web page; see serve --origin", http.StatusForbidden)
	case r.Header.Get("Upgrade") != "":
		h.upgrade(w, r)
	case h.options.Page != nil && r.URL.Path != "/matches":
		servePage(w, r, h.options.Page)
	case r.URL.Path != "/" && r.URL.Path != "/matches":
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the list of matches can only be read", http.StatusMethodNotAllowed)
	case !h.admits(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "this host is private; send a token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
	default:
		if origin != "" {
			w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		h.listMatches(w)
	}
}

// allowsOrigin accepts the listed origins, and the host's own address, which its page and some client
// libraries send. Any web page can point its own DNS name at this host, so a name counts as the host's
// own only over TLS, where the browser has checked it against the certificate.
func (h *Host) allowsOrigin(origin string, r *http.Request) bool {
	u, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	if u.Host == r.Host && (r.TLS != nil || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()) != nil) {
		return true
	}
	return slices.ContainsFunc(h.options.Origins, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), u.Host)
		return matched
	})
}

func checkOrigins(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
			return fmt.Errorf("%q is not a pattern for an origin; "+
				"give a host and port without a scheme, such as localhost:* or *.example.com", pattern)
		}
	}
	return nil
}

// servePage serves a static file. It lists no folder, and hides the names that begin with a dot.
func servePage(w http.ResponseWriter, r *http.Request, page fs.FS) {
	name := path.Clean("/" + r.URL.Path)
	info, err := fs.Stat(page, path.Join(".", name))
	if err == nil && info.IsDir() {
		info, err = fs.Stat(page, path.Join(".", name, "index.html"))
	}
	switch {
	case err != nil || !info.Mode().IsRegular() || strings.Contains(name, "/."):
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the page can only be read", http.StatusMethodNotAllowed)
	default:
		w.Header().Set("Cache-Control", "no-cache") // a client must not be older than its host
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.FileServerFS(page).ServeHTTP(w, r)
	}
}

// upgrade serves a websocket, if the host has room for another connection.
func (h *Host) upgrade(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	hasRoom := h.matchesCtx.Err() == nil && h.conns < h.limits.connections
	if hasRoom {
		h.conns++
		h.connected.Add(1)
	}
	h.mu.Unlock()
	if !hasRoom {
		http.Error(w, fmt.Sprintf("the host is shutting down, or at its limit of %d connections",
			h.limits.connections), http.StatusServiceUnavailable)
		return
	}
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.conns--
		h.connected.Done()
	}()
	h.serveWebsocket(w, r)
}

// status is a match's entry in the list of matches. It holds no token.
type status struct {
	ID         string       `json:"id"`
	Scenario   string       `json:"scenario,omitempty"`
	Tick       uint32       `json:"tick"`
	Paused     bool         `json:"paused"`
	Rate       float64      `json:"rate"`
	Over       bool         `json:"over"`
	Replay     string       `json:"replay,omitempty"` // its name within the host's folder
	Seats      []seatStatus `json:"seats"`
	Spectators int          `json:"spectators"`
	Observers  int          `json:"observers"`
}

type seatStatus struct {
	State       string `json:"state"`             // "free", "active" or "inactive"
	Loading     bool   `json:"loading,omitempty"` // the match waits for this seat's player
	Name        string `json:"name,omitempty"`
	Confirmed   uint32 `json:"confirmedTick,omitempty"`
	RoundTripMs int64  `json:"roundTripMs,omitempty"`
}

func (h *Host) listMatches(w http.ResponseWriter) {
	all := []*status{}
	h.mu.Lock()
	for _, m := range h.byRun {
		if s := m.status.Load(); s != nil {
			all = append(all, s)
		}
	}
	h.mu.Unlock()
	slices.SortFunc(all, func(a, b *status) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Replay, b.Replay))
	})
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(w).Encode(struct { // it fails only if the reader has gone
		Matches   []*status `json:"matches"`
		Scenarios []string  `json:"scenarios,omitempty"`
	}{all, h.offerNames()})
}

// updateStatus updates the match's entry in the list.
func (m *match) updateStatus() {
	s := &status{
		ID: m.id, Tick: m.world.Tick(), Paused: m.halted(), Rate: m.clock.rate, Over: m.runner.over(),
		Seats:      []seatStatus{},
		Spectators: count(m.members, func(p *member) bool { return p.role == wire.Spectator }),
		Observers:  count(m.members, func(p *member) bool { return p.role == wire.Observer }),
	}
	if m.recording != nil {
		s.Scenario, s.Replay = m.offer.name, filepath.Base(m.recording.file.Name())
	}
	for _, seat := range m.seats {
		entry := seatStatus{State: "free", Loading: m.waitsFor(seat)}
		if seat.taken {
			entry.State, entry.Name = "inactive", seat.player.Name
		}
		if p := seat.holder; p != nil {
			entry.State, entry.Confirmed, entry.RoundTripMs = "active", p.confirmed, p.roundTrip.Milliseconds()
		}
		s.Seats = append(s.Seats, entry)
	}
	m.status.Store(s)
}
