package view

import (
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

//go:embed web/*.html web/*.css web/*.js web/*.svg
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
	mux.HandleFunc("GET /api/ground", v.writeGround)
	mux.HandleFunc("GET /api/session", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.session()) })
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.status()) })
	mux.HandleFunc("GET /api/timeline", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, v.timeline()) })
	mux.Handle("GET /api/tick", withCursors(v, v.tickCursors, v.tickView))
	mux.Handle("GET /api/search", withCursors(v, v.tickCursors, v.search))
	mux.Handle("GET /api/history", withCursors(v, v.historyCursors, v.history))
	mux.Handle("GET /api/change", withCursors(v, v.historyCursors, v.change))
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

// withCursors makes the handler of a request that has the parameter "tick". It locks a set of cursors while
// answer runs.
func withCursors[Reply any](
	v *viewer, set *cursorSet, answer func(ctx context.Context, tick uint32, query url.Values) (Reply, error),
) http.HandlerFunc {
	locked := func(ctx context.Context, query url.Values) (any, error) {
		tick, err := strconv.ParseUint(query.Get("tick"), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a tick", query.Get("tick"))
		}
		select {
		case set.lock <- struct{}{}:
			defer func() { <-set.lock }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		resumeScans := v.pauseScans()
		defer resumeScans()
		set.percent.Store(0)
		return answer(ctx, uint32(tick), query)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := locked(r.Context(), r.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		writeJSON(w, reply)
	}
}

func writeJSON(w http.ResponseWriter, reply any) {
	text, err := json.Marshal(reply)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(text)
}

// writeReport serves the page that diff --html writes.
func (v *viewer) writeReport(w http.ResponseWriter, r *http.Request) {
	if v.report == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // the page sets the rest of its policy itself
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = v.report.WriteHTML(w)
}

func (v *viewer) writeGround(w http.ResponseWriter, r *http.Request) {
	for _, s := range v.sides {
		if game := s.inspector.Game; game != nil && s.letter == r.URL.Query().Get("side") {
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(game.Layers())
			return
		}
	}
	http.NotFound(w, r)
}
