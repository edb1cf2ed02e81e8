package view

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// policy lets the page load only from its own server, and run no script that data could bring in.
const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard refuses the requests of other sites. A page elsewhere can name this server's address,
// or give a name of its own that address, but it cannot choose these headers.
func guard(next http.Handler, name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		local := fmt.Sprint(r.Context().Value(http.LocalAddrContextKey))
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		isForeign := site == "cross-site" || site == "same-site"
		switch {
		case !isOwnHost(r.Host, local, name):
			http.Error(w, fmt.Sprintf("This server is http://%s/, and not %q. Forward a port under its own number, "+
				"or give --listen the name.", local, r.Host), http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host, isForeign && r.URL.Path != "/": // a link may lead here
			http.Error(w, "This server answers only its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost reports whether a Host header has the port of the local address, and either its IP
// address, a name of the loopback interface, or the given name.
func isOwnHost(header, local, name string) bool {
	host, port, err := net.SplitHostPort(header)
	if err != nil {
		host, port = strings.Trim(header, "[]"), "80"
	}
	localHost, localPort, _ := net.SplitHostPort(local)
	own := []string{localHost, "localhost", "127.0.0.1", "::1", strings.ToLower(name)}
	return host != "" && port == localPort && slices.Contains(own, strings.ToLower(host))
}

func isBeyondLoopback(listening net.Addr) bool {
	tcp, isTCP := listening.(*net.TCPAddr)
	return isTCP && !tcp.IP.IsLoopback()
}

// underSecret refuses every request whose path does not start with a secret folder, such as
// "/K7Q2". The page names all that it loads by relative URLs, so those hold the secret too.
func underSecret(root string, next http.Handler) http.Handler {
	want := []byte(root + "/")
	next = http.StripPrefix(root, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := []byte(r.URL.Path[:min(len(r.URL.Path), len(want))])
		if subtle.ConstantTimeCompare(given, want) != 1 {
			http.Error(w, "Open the whole address that view has printed. It holds a secret.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// pageURL gives loopback as the host of a listener on every interface.
func pageURL(listening net.Addr, root string) string {
	if tcp, isTCP := listening.(*net.TCPAddr); isTCP && tcp.IP.IsUnspecified() {
		listening = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: tcp.Port}
	}
	return "http://" + listening.String() + root + "/"
}
