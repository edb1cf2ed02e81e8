package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestViewOpensABrowser has a script stand in for one.
func TestViewOpensABrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it sends a signal, and runs a shell script")
	}
	dir := t.TempDir()
	replay, _ := filepath.Abs("../../testdata/frozen/fields.rep")
	files := map[string]string{
		"browser":  "#!/bin/sh\necho \"$1\" >> opened.tmp && cp opened.tmp opened\n",
		"why.json": "\xff\xfe" + strings.Join(strings.Split(`{"kind":"leftover","trials":[]}`, ""), "\x00") + "\x00",
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("BROWSER", "./browser")
	var last *server
	for _, flag := range []string{"--no-open", "--why=why.json"} {
		s, err := startProgram(dir, "view", replay, flag)
		if err != nil || !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/$`).MatchString(s.url) {
			t.Fatalf("it prints %q, %v and %q", s.url, err, &s.log)
		}
		defer func() {
			_ = s.Process.Signal(os.Interrupt)
			if err := s.Wait(); err != nil || s.log.Len() > 0 {
				t.Errorf("after an interrupt it ends with %v, and %q", err, &s.log)
			}
		}()
		last = s
	}
	reply, err := http.Get(last.url + "api/session")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if session, _ := io.ReadAll(reply.Body); !strings.Contains(string(session), "left over from an earlier match") {
		t.Errorf("the page is not given the report of why: %s", session)
	}
	var opened []byte
	for deadline := time.Now().Add(time.Minute); len(opened) == 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		opened, _ = os.ReadFile(filepath.Join(dir, "opened"))
	}
	if string(opened) != last.url+"\n" {
		t.Errorf("the browser is given %q; want only %s", opened, last.url)
	}
}
