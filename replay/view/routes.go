package view

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/report"
)

//go:embed web/*.html web/*.css web/*.js web/*.svg web/draw/*.js
var web embed.FS

// routes are for the page alone, and may change with it. Errors of writes are ignored: they mean that the
// browser has gone.
func (v *viewer) routes() http.Handler {
	files, _ := fs.Sub(web, "web") // the folder is embedded
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /theme.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Theme)
	})
	mux.HandleFunc("GET /report.html", v.writeReport)
	mux.HandleFunc("GET /api/game", v.writeGame)
	mux.Handle("GET /api/session", serveJSON(v, withoutTick(v.session)))
	mux.Handle("GET /api/status", serveJSON(v, withoutTick(v.status)))
	mux.Handle("GET /api/timeline", serveJSON(v, withoutTick(v.timeline)))
	mux.Handle("GET /api/tick", serveJSON(v, withCursors(v, v.tickCursors, v.tickView)))
	mux.Handle("GET /api/effects", serveJSON(v, withCursors(v, v.tickCursors, v.effects)))
	mux.Handle("GET /api/search", serveJSON(v, withCursors(v, v.tickCursors, v.search)))
	mux.Handle("GET /api/history", serveJSON(v, withCursors(v, v.historyCursors, v.history)))
	mux.Handle("GET /api/change", serveJSON(v, withCursors(v, v.historyCursors, v.nextChange)))
	mux.Handle("GET /api/stop", serveJSON(v, withCursors(v, v.historyCursors, v.nextStop)))
	mux.Handle("GET /api/listing", serveJSON(v, v.listing))
	mux.Handle("GET /api/difference", serveJSON(v, v.nextDifference))
	mux.Handle("GET /api/mark", serveJSON(v, v.nextMark))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !v.requests.TryRLock() {
			http.Error(w, "The server is stopping.", http.StatusServiceUnavailable)
			return
		}
		defer v.requests.RUnlock()
		w.Header().Set("Viewer", v.id)
		mux.ServeHTTP(w, r)
	})
}

// route answers a request. The tick is its parameter of that name, or 0.
type route[Reply any] = func(ctx context.Context, tick uint32, query url.Values) (Reply, error)

func withoutTick[Reply any](answer func() Reply) route[Reply] {
	return func(context.Context, uint32, url.Values) (Reply, error) { return answer(), nil }
}

// withCursors locks a set of cursors while a route runs.
func withCursors[Reply any](v *viewer, set *cursorSet, answer route[Reply]) route[Reply] {
	return func(ctx context.Context, tick uint32, query url.Values) (none Reply, _ error) {
		select {
		case set.lock <- struct{}{}:
			defer func() { <-set.lock }()
		case <-ctx.Done():
			return none, ctx.Err()
		}
		resumeScan := v.pauseScan()
		defer resumeScan()
		set.percent.Store(0)
		return answer(ctx, tick, query)
	}
}

// serveJSON makes the handler of a route. It checks the files before and after that has read them.
func serveJSON[Reply any](v *viewer, answer route[Reply]) http.HandlerFunc {
	encode := func(ctx context.Context, query url.Values) ([]byte, error) {
		tick, err := strconv.ParseUint(cmp.Or(query.Get("tick"), "0"), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a tick", query.Get("tick"))
		}
		if err := v.checkFiles(); err != nil {
			return nil, err
		}
		reply, err := answer(ctx, uint32(tick), query)
		if err := cmp.Or(v.checkFiles(), err); err != nil {
			return nil, err
		}
		return json.Marshal(reply)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		text, err := encode(r.Context(), r.URL.Query())
		if err != nil {
			http.Error(w, sentence(err), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text)
	}
}

// writeReport serves the page that diff --html writes.
func (v *viewer) writeReport(w http.ResponseWriter, r *http.Request) {
	if v.diffed == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // the page sets the rest of its policy itself
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = v.diffed.WriteHTML(w)
}

func (v *viewer) writeGame(w http.ResponseWriter, r *http.Request) {
	for _, s := range v.sides {
		if game := s.inspector.Game; game != nil && s.letter == r.URL.Query().Get("side") {
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(game.Arrays())
			return
		}
	}
	http.NotFound(w, r)
}
