package main

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// runIn returns all that a program prints, and its exit code.
func runIn(t *testing.T, dir, program string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func serveFor(t *testing.T, dir string, args ...string) (url string) {
	t.Helper()
	s, err := startServer(dir, args...)
	if err != nil {
		t.Fatal(err, &s.log)
	}
	t.Cleanup(func() { _, _ = s.Process.Kill(), s.Wait() })
	return s.url
}

func TestAMatchOverTLS(t *testing.T) {
	t.Parallel()
	source := httptest.NewTLSServer(nil) // for its certificate, which is of 127.0.0.1
	source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, block := range map[string]*pem.Block{
		"cert.pem": {Type: "CERTIFICATE", Bytes: source.Certificate().Raw},
		"key.pem":  {Type: "PRIVATE KEY", Bytes: key},
	} {
		asSaved := "\ufeff" + strings.ReplaceAll(string(pem.EncodeToMemory(block)), "\n", "\r\n")
		if err := os.WriteFile(filepath.Join(dir, name), []byte(asSaved), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	url := serveFor(t, dir, "idle", "--ticks", "9", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"join", url, "--tls-ca", "cert.pem"}, 0, "Ran 9 ticks"},
		{[]string{"watch", url, "--tls-ca", "cert.pem", "--topic", "hash"}, 0, `"tick":9`},
		{[]string{"join", url}, 2, "certificate signed by unknown authority"},
		{[]string{"join", strings.Replace(url, "wss:", "ws:", 1)}, 2, "kbot-replay: "},
	} {
		output, code := runIn(t, dir, "kbot-replay", c.args...)
		if code != c.code || !strings.Contains(output, c.says) {
			t.Errorf("%+v: exit code %d\n%s", c, code, output)
		}
	}
}

func TestAHostBeyondLoopbackWarns(t *testing.T) {
	for _, c := range []struct{ address, flags, want string }{
		{"127.0.0.1", "--token a", ""},
		{"::", "--public", ""},
		{"192.0.2.1", "--token a", "clear"},
		{"::", "--public --token a", "clear"},
		{"::", "--spectator-token a --tls-cert c", ""},
	} {
		set := flag.NewFlagSet("serve", flag.PanicOnError)
		for _, f := range serveCommand().Flags {
			_ = f.Apply(set)
		}
		_ = set.Parse(strings.Fields(c.flags))
		var said bytes.Buffer
		context := cli.NewContext(&cli.App{ErrWriter: &said}, set, nil)
		warnOfClearTokens(context, &net.TCPAddr{IP: net.ParseIP(c.address)})
		if strings.Contains(said.String(), "clear") != (c.want == "clear") {
			t.Errorf("%+v: it says %q", c, &said)
		}
	}
}
