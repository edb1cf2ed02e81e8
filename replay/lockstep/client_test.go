package lockstep

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// recite is a host that says the given messages, whatever it hears, and then closes.
func recite(t *testing.T, messages ...string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket := must(websocket.Accept(w, r, nil))
		for _, m := range messages {
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(m))
		}
		socket.Close(websocket.StatusNormalClosure, "")
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAClientTrustsNoHost(t *testing.T) {
	t.Parallel()
	const accept = `{"type":"join_accept","joinAccept":{"run":"r"}}`
	h := host(t, duel(0), HostOptions{})
	header := string(h.offers[0].headerMessage)
	state := string(mustEncode(wire.ServerMessage{
		Type:     wire.TypeSnapshot,
		Snapshot: fullSnapshot(must(h.offers[0].NewWorld()), snapshotKind{bare: true}),
	}))
	other := *h.offers[0].header
	other.Rules++
	for says, messages := range map[string][]string{
		"not kbot-replay's": {`{"type":"join_accept","joinAccept":{"tickRate":30}}`},
		"other rules": {accept,
			string(mustEncode(wire.ServerMessage{Type: wire.TypeHeader, Header: must(other.MarshalBinary())}))},
		"before its header":   {accept, state},
		"that of tick 0":      {accept, header, strings.Replace(state, `"tick":0`, `"tick":9`, 1)},
		"tick 2 after tick 0": {accept, header, state, `{"type":"frame","frame":{"tick":2,"hash":"0"}}`},
		"orders for tick 1": {accept, header, state,
			`{"type":"frame","frame":{"tick":1,"orders":"/w==","hash":"0"}}`},
		"without sending every tick": {accept, header, state, `{"type":"result","result":{"tick":5,"hash":"0"}}`},
		"closed the connection":      {accept, header, state, `{"type":"novelty"}`},
		"not JSON":                   {"hello"},
	} {
		if err := <-start(t, recite(t, messages...),
			ClientOptions{}).done; err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("the client ended with %v; want %q", err, says)
		}
	}

	// A host that goes before it has sent its history still leaves the client's side.
	url := recite(t, accept, header, state, `{"type":"frame","frame":{"tick":1,"hash":"0"}}`)
	d, ok := errors.AsType[*Desync](<-start(t, url, ClientOptions{EvidenceDir: t.TempDir()}).done)
	if !ok || d.Tick != 1 || d.Report != nil || d.Unexplained == nil ||
		must(os.Stat(filepath.Join(d.Dir, clientFile))).Size() == 0 {
		t.Errorf("the client ended with %v", d)
	}
}
