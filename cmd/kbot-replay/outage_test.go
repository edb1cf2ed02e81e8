//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
)

// follower is "kbot-replay join" or "watch" in a process of its own.
type follower struct {
	*exec.Cmd
	out, log bytes.Buffer
}

// outage is a match with a join and a watch, whose host is about to fail.
type outage struct {
	t           *testing.T
	dir         string
	host        *server
	join, watch follower
	dials       chan struct{} // a value for each connection through the proxy
}

// newOutage returns once both have followed the match for a while. If proxied, they connect through a
// proxy that reports each connection.
func newOutage(t *testing.T, proxied bool) *outage {
	o := &outage{t: t, dir: t.TempDir(), dials: make(chan struct{}, 100)}
	o.serve("127.0.0.1:0")
	address := o.host.url
	if proxied {
		address = o.proxy()
	}
	o.join.Cmd = exec.CommandContext(t.Context(), "kbot-replay", "join", address, "-o", "own.rep")
	o.join.Dir, o.join.Stdout, o.join.Stderr = o.dir, &o.join.out, &o.join.log
	o.watch.Cmd = exec.CommandContext(t.Context(), "kbot-replay", "watch", address, "--topic", "hash")
	o.watch.Stderr = &o.watch.log
	updates, err := o.watch.StdoutPipe()
	o.check(err)
	o.check(o.join.Start())
	o.check(o.watch.Start())
	lines := bufio.NewReader(updates)
	for range 3 { // by the third hash, watch has had the clock of a tick after 0
		_, err := lines.ReadString('\n')
		o.check(err)
	}
	go func() { _, _ = io.Copy(io.Discard, updates) }()
	o.reach(1)
	return o
}

func (o *outage) proxy() (address string) {
	host, err := url.Parse("http" + strings.TrimPrefix(o.host.url, "ws"))
	o.check(err)
	server := httptest.NewServer(&httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(host)
			o.dials <- struct{}{}
		},
	})
	o.t.Cleanup(server.Close)
	return server.URL
}

// stop returns once the host has stopped.
func (o *outage) stop() {
	o.check(o.host.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(o.host.Process.Pid, nil, syscall.WUNTRACED, nil)
	o.check(err)
}

func (o *outage) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *outage) serve(address string) {
	s, err := startProgram(o.dir, "serve", "idle", "--units", "2", "--ticks", "0",
		"--players", "1", "--rate", "5", "--listen", address)
	o.check(err)
	o.t.Cleanup(func() { _, _ = s.Process.Kill(), s.Wait() })
	o.host = s
}

// recorded returns the last tick in the player's file, and whether that is whole.
func (o *outage) recorded() (tick uint32, whole bool) {
	r, err := replay.Open(filepath.Join(o.dir, "own.rep"))
	if err != nil {
		return 0, false
	}
	defer r.Close()
	return r.Last(), r.Damage() == nil
}

func (o *outage) reach(tick uint32) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		if last, _ := o.recorded(); last >= tick {
			return
		}
	}
	o.t.Fatalf("the player never recorded tick %d", tick)
}

func (o *outage) interrupt() {
	o.check(o.join.Process.Signal(os.Interrupt))
	o.check(o.watch.Process.Signal(os.Interrupt))
}

// fails checks that both exit 2 with a cause, and say how far they came.
func (o *outage) fails(cause string) {
	for _, f := range []*follower{&o.join, &o.watch} {
		_ = f.Wait()
		if f.ProcessState.ExitCode() != exitUnknown || !strings.Contains(f.log.String(), cause) || f.out.Len() > 0 {
			o.t.Errorf("%s ended with %v, and said:\n%s%s", f.Args[1], f.ProcessState, &f.out, &f.log)
		}
	}
	last, whole := o.recorded()
	if !whole || !strings.Contains(o.join.log.String(), "ticks 0 to "+strconv.Itoa(int(last))+" were checked") {
		o.t.Errorf("the replay goes to tick %d, and is whole: %t; join said:\n%s", last, whole, &o.join.log)
	}
	if !regexp.MustCompile(`followed up to tick [1-9]`).Match(o.watch.log.Bytes()) {
		o.t.Errorf("watch said:\n%s", &o.watch.log)
	}
}

var outages = map[string]func(*outage){
	"stopped": func(o *outage) {
		o.stop()
		o.fails("lost the host: it has been silent")
	},
	"stopped and interrupted": func(o *outage) {
		o.stop()
		o.interrupt()
		o.fails("interrupted while the host was not answering")
	},
	"killed": func(o *outage) {
		o.check(o.host.Process.Kill())
		o.fails("lost the host: the connection broke")
	},
	"restarted": func(o *outage) {
		o.check(o.host.Process.Kill())
		_ = o.host.Wait()
		o.serve(strings.Trim(strings.TrimPrefix(o.host.url, "ws:"), "/"))
		o.fails("the host has been restarted")
	},
	"stopped and continued": func(o *outage) {
		o.stop()
		for range 4 { // each has dialled at the start, and dials again when it takes the connection for lost
			select {
			case <-o.dials:
			case <-time.After(time.Minute):
				o.t.Fatal("a client did not dial again")
			}
		}
		o.check(o.host.Process.Signal(syscall.SIGCONT))
		last, _ := o.recorded()
		o.reach(last + 60)
		o.interrupt()
		o.check(o.join.Wait())
		o.check(o.watch.Wait())
		if !strings.Contains(o.join.out.String(), "in step with the host; 1 reconnect") {
			o.t.Errorf("join said:\n%s%s", &o.join.out, &o.join.log)
		}
	},
}

// TestOutages runs all outages at once, since they spend their time waiting.
func TestOutages(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	for name, happen := range outages {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				if testing.Short() && name != "restarted" {
					t.Skip("waits for real timeouts; make test-all runs it, and package link fakes the clock")
				}
				happen(newOutage(t, name == "stopped and continued"))
			})
		})
	}
	all.Wait()
}
