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

// routes are for the page alone, and may change with it.
func (v *viewer) routes() http.Handler {
	files, _ := fs.Sub(web, "web") // the folder is embedded
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /theme.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Theme) // the browser has gone
	})
	mux.HandleFunc("GET /report.html", v.writeReport)
	mux.HandleFunc("GET /api/ground", v.writeGround)
	mux.Handle("GET /api/session", answer(v.session))
	mux.Handle("GET /api/status", answer(v.status))
	mux.Handle("GET /api/timeline", answer(v.timeline))
	mux.Handle("GET /api/picture", answerWith(v.pictures, v.picture))
	mux.Handle("GET /api/search", answerWith(v.pictures, v.search))
	mux.Handle("GET /api/history", answerWith(v.histories, v.history))
	mux.Handle("GET /api/change", answerWith(v.histories, v.change))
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

// answer makes a handler that gives JSON. An error is one in the request.
func answer[Reply any](f func(context.Context, query) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := f(r.Context(), query{r.URL.Query()})
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		text, err := json.Marshal(reply)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // the browser has gone
	}
}

// answerWith is answer for a question about a tick, which has a crew to itself while it runs.
func answerWith[Reply any](c *crew, f func(context.Context, uint32, query) (Reply, error)) http.HandlerFunc {
	return answer(func(ctx context.Context, q query) (none Reply, err error) {
		tick, err := q.tick()
		if err != nil {
			return none, err
		}
		release, err := c.take(ctx)
		if err != nil {
			return none, err
		}
		defer release()
		return f(ctx, tick, q)
	})
}

// query is the parameters of a request.
type query struct{ url.Values }

func (q query) tick() (uint32, error) {
	tick, err := strconv.ParseUint(q.Get("tick"), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a tick", q.Get("tick"))
	}
	return uint32(tick), nil
}

// writeReport gives the page that diff --html writes.
func (v *viewer) writeReport(w http.ResponseWriter, r *http.Request) {
	if v.report == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // the page has the rest itself
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = v.report.WriteHTML(w) // the browser has gone
}

func (v *viewer) writeGround(w http.ResponseWriter, r *http.Request) {
	for _, s := range v.sides {
		if g := s.words.Game(); g != nil && s.letter == r.URL.Query().Get("side") {
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(g.Layers()) // the browser has gone
			return
		}
	}
	http.NotFound(w, r)
}
