package lockstep

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/coder/websocket"
)

// ServeHTTP serves a client's websocket until it closes, or lists the matches.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := r.Header.Get("Origin")
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	switch {
	case !h.options.MayListenOn(local):
		http.Error(w, "this host has no tokens and is not public, so it serves only loopback", http.StatusForbidden)
	case origin != "" && !h.allows(origin, r.Host):
		http.Error(w, "this host takes no connections from that web page; see serve --origin", http.StatusForbidden)
	case r.Header.Get("Upgrade") != "":
		h.upgrade(w, r)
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
		h.list(w)
	}
}

// allows takes the listed origins, and the host's own address, which some client
// libraries send. That must not be a DNS name, since a page can point its own
// name at this host.
func (h *Host) allows(origin, own string) bool {
	u, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	if u.Host == own && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()) != nil) {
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
			return fmt.Errorf(
				"%q is not a pattern for an origin; give a host and port without a scheme, such as localhost:* "+
					"or *.example.com", pattern)
		}
	}
	return nil
}

func (h *Host) upgrade(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	room := !h.closed && h.conns < h.limits.connections
	if room {
		h.conns++
		h.attached.Add(1)
	}
	h.mu.Unlock()
	if !room {
		http.Error(w, fmt.Sprintf("the host is shutting down, or at its limit of %d connections",
			h.limits.connections), http.StatusServiceUnavailable)
		return
	}
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.conns--
		h.attached.Done()
	}()
	c, taken := newConn(h, r), &hijacker{ResponseWriter: w}
	options := &websocket.AcceptOptions{InsecureSkipVerify: true} // ServeHTTP has checked the origin
	c.watchdog.HearPongs(options)
	socket, err := websocket.Accept(taken, r, options)
	if err == nil {
		defer context.AfterFunc(h.severed, func() { taken.conn.Close() })()
		c.serve(socket)
	}
}

// hijacker keeps the connection under a websocket, since only closing that cuts
// short a closing handshake which the client does not answer.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}

// status is a match in the list. It holds no token.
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
	State       string `json:"state"` // "free", "active" or "inactive"
	Name        string `json:"name,omitempty"`
	Confirmed   uint32 `json:"confirmedTick,omitempty"`
	RoundTripMs int64  `json:"roundTripMs,omitempty"`
}

func (h *Host) list(w http.ResponseWriter) {
	all := []*status{}
	h.mu.Lock()
	for _, m := range h.runs {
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
	_ = json.NewEncoder(w).Encode(struct { // a reader that has gone harms nobody
		Matches   []*status `json:"matches"`
		Scenarios []string  `json:"scenarios,omitempty"`
	}{all, h.offerNames()})
}

// postStatus makes the match's entry in the list current.
func (m *match) postStatus() {
	s := &status{
		ID:     m.id,
		Tick:   m.world.Tick(),
		Paused: m.halted(),
		Rate:   m.clock.rate,
		Over:   m.runner.over(),
		Seats:  []seatStatus{},
	}
	if m.file != nil {
		s.Scenario, s.Replay = m.offer.name, m.file.name()
	}
	for _, seat := range m.seats {
		switch p := seat.holder; {
		case p != nil:
			s.Seats = append(s.Seats, seatStatus{"active", seat.player.Name, p.confirmed, p.roundTrip.Milliseconds()})
		case seat.taken:
			s.Seats = append(s.Seats, seatStatus{State: "inactive", Name: seat.player.Name})
		default:
			s.Seats = append(s.Seats, seatStatus{State: "free"})
		}
	}
	for _, p := range m.members {
		if !p.simulates() {
			s.Observers++
		} else if p.seat == nil {
			s.Spectators++
		}
	}
	m.status.Store(s)
}
