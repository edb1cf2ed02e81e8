package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

func TestServeAPage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"www/index.html", "www/js/game.js", "www/.env", "www/.git/config", "secret"} {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // WriteFile reports a failure
		if err := os.WriteFile(path, []byte("file "+name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink("../secret", filepath.Join(dir, "www/link")) // where there are symbolic links
	url := serveFor(t, dir, "idle", "--page", "www", "--spectator-token", "t")
	origin := "http" + strings.TrimSuffix(strings.TrimPrefix(url, "ws"), "/")
	for path, want := range map[string]string{
		"/": "file www/index.html", "/js/game.js": "file www/js/game.js", "/matches": "this host is private",
		"/js/": "404", "/.env": "404", "/%2egit/config": "404", "/../secret": "404", "/link": "404",
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, origin+path, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if !strings.HasPrefix(string(body), want) {
			t.Errorf("%s gives %q; want %q", path, body, want)
		}
	}
	for from, isAllowed := range map[string]bool{origin: true, "http://page.example": false} {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {from}}}
		socket, _, err := websocket.Dial(t.Context(), url, options) //nolint:bodyclose // Dial closes it
		if (err == nil) != isAllowed {
			t.Errorf("a page from %s gets %v", from, err)
		}
		if err == nil {
			_ = socket.CloseNow()
		}
	}
	for flags, says := range map[string]string{
		"--page secret":                                 "is not a folder",
		"--page . --spectator-token t":                  "give a --dir outside",
		"--page www --spectator-token t --dir www/a/b/": "give a --dir outside",
	} {
		output, code := runIn(t, dir, "kbot-replay", strings.Fields("serve idle --listen 127.0.0.1:0 "+flags)...)
		if code != 2 || !strings.Contains(output, says) {
			t.Errorf("%s: exit code %d\n%s", flags, code, output)
		}
	}
}
