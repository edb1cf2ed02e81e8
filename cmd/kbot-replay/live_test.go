package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// server is "kbot-replay serve" or "view" in a process of its own.
type server struct {
	*exec.Cmd
	url string
	log bytes.Buffer
}

func startServer(dir string, args ...string) (*server, error) {
	return startProgram(dir, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

// startProgram waits for the line with its address.
func startProgram(dir string, args ...string) (*server, error) {
	s := &server{Cmd: exec.Command("kbot-replay", args...)}
	s.Dir, s.Stderr = dir, &s.log
	out, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err == nil {
		s.url, err = bufio.NewReader(out).ReadString('\n')
	}
	s.url = strings.TrimSpace(s.url)
	return s, err
}

// TestLiveScripts runs the transcripts that need a host. In them, "serve ARG..."
// starts one and sets $URL. "halt INT|TERM" stops it, wants it to exit 0, gives its
// log as stderr, and sets $REP to the first of its replays.
func TestLiveScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the transcripts send signals")
	}
	type hosts struct{ last *server }
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("..", "..", "testdata", "script", "live"),
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { env.Values[hosts{}] = new(hosts); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"serve": func(ts *testscript.TestScript, _ bool, args []string) {
				s, err := startServer(ts.MkAbs("."), args...)
				ts.Check(err)
				ts.Defer(func() { _ = s.Process.Kill() })
				ts.Setenv("URL", s.url)
				ts.Value(hosts{}).(*hosts).last = s
			},
			"halt": func(ts *testscript.TestScript, _ bool, args []string) {
				s := ts.Value(hosts{}).(*hosts).last
				ts.Check(s.Process.Signal(map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM}[args[0]]))
				ts.Check(s.Wait())
				_, _ = s.log.WriteTo(ts.Stderr())
				if files, _ := filepath.Glob(ts.MkAbs("match-*.rep")); files != nil {
					ts.Setenv("REP", files[0])
				}
			},
		},
	})
}

func TestAKilledHostLeavesItsReplay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s, err := startServer(dir, "battle", "--units", "20")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = s.Process.Kill(), s.Wait() }()
	// The kill comes just before a flush is due, when it loses the most.
	killed := make(chan uint32, 1)
	client := feed.NewClient(s.url, feed.ClientOptions{})
	feed.HashTopic.Claim(client, func(u feed.Update[wire.Hash]) {
		if u.Tick == 92 {
			_ = s.Process.Kill()
			killed <- u.Tick
		}
	})
	go func() { _ = client.Run(t.Context()) }()
	var last uint32
	select {
	case last = <-killed:
	case <-time.After(time.Minute):
		t.Fatal("the match does not run")
	}
	_ = s.Wait()
	files, _ := filepath.Glob(filepath.Join(dir, "*.rep"))
	r, err := replay.Open(files[0])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	verdict, err := replay.Verify(t.Context(), r, kbot.Driver{}, replay.VerifyOptions{AllowCutOff: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("killed at tick %d; %d ticks verify", last, verdict.TicksChecked)
	if _, diverged := verdict.Diverged(); diverged || r.Damage() == nil ||
		!r.Damage().CutOff || verdict.TicksChecked < int64(last)-60 {
		t.Errorf("the verdict is %+v, and the damage %v", verdict, r.Damage())
	}
}

func TestTheScreenFitsItsHeight(t *testing.T) {
	s := &screen{
		tables: map[string]feed.Table{},
		texts:  map[string][]string{},
		clock:  feed.Clock{Tick: 45, Paused: true},
	}
	for tick := range uint32(50) {
		s.value("events", feed.Update[json.RawMessage]{Tick: tick, Value: []byte(`[{"text":"boom"}]`)})
	}
	s.table("unit:x", feed.Update[feed.Table]{Value: feed.Table{
		Fields: []state.Field{{Name: "x", Size: 4, Format: state.Fixed}},
		IDs:    []state.ID{state.RootID(7)}, Columns: [][]int64{{0}}}})
	s.lane(feed.Update[feed.Lane]{Value: feed.Lane{Unit: feed.Contact{ID: 7, X: 3 << 15}}})
	got := strings.Join(strings.Fields(strings.Join(s.compose(13), " | ")), " ")
	const want = "tick 45 (0:01.50) paused | | unit:x (1 row) | id x | 7 1.5 | | events | 49 boom | 48 boom | | " +
		"lane | id x y z heading | 7 1.5 0.0 0.0 0°"
	if got != want {
		t.Errorf("the screen is\n%s; want\n%s", got, want)
	}
}
