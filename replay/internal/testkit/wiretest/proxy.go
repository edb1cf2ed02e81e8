package wiretest

import (
	"bytes"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"
)

// Proxy stands between clients and a host. It keeps the order of the bytes.
type Proxy struct {
	URL string

	maxDelay time.Duration

	mu     sync.Mutex
	random *rand.Rand
	open   []net.Conn
	down   bool
}

// NewProxy forwards to a URL from [Serve], and delays each piece in each direction
// by up to maxDelay.
func NewProxy(t testing.TB, url string, maxDelay time.Duration, seed uint64) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ownURL := "ws://" + listener.Addr().String() + "/"
	p := &Proxy{URL: ownURL, maxDelay: maxDelay, random: rand.New(rand.NewPCG(seed, 0))}
	t.Cleanup(func() {
		listener.Close()
		p.Down(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.connect(client, strings.Trim(strings.TrimPrefix(url, "ws:"), "/"))
		}
	}()
	return p
}

func (p *Proxy) connect(client net.Conn, address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.down {
		if host, err := net.Dial("tcp", address); err == nil {
			p.open = append(p.open, client, host)
			go p.carry(client, host)
			go p.carry(host, client)
			return
		}
	}
	client.Close()
}

func (p *Proxy) carry(from, to net.Conn) {
	type piece struct {
		data []byte
		due  time.Time
	}
	line := make(chan piece, 4096)
	defer close(line)
	go func() {
		defer to.Close()
		for next := range line {
			time.Sleep(time.Until(next.due))
			_, _ = to.Write(next.data) // the other direction notices a closed end
		}
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		delay := time.Duration(p.random.Int64N(int64(p.maxDelay) + 1))
		p.mu.Unlock()
		line <- piece{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}

// Cut breaks every connection, and loses what is on its way.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.open {
		c.Close()
	}
	p.open = nil
}

// Down(true) cuts every connection and refuses new ones, until Down(false).
func (p *Proxy) Down(down bool) {
	p.mu.Lock()
	p.down = down
	p.mu.Unlock()
	if down {
		p.Cut()
	}
}
