package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/replay"
)

func trustFlag() cli.Flag {
	return &cli.StringFlag{
		Name:        "tls-ca",
		Usage:       "for wss://, trust the certificates in the PEM `FILE`",
		DefaultText: "the system's",
		TakesFile:   true,
	}
}

// trust reads the trustFlag, and gives nil if that is not set.
func trust(c *cli.Context) (*tls.Config, error) {
	if !c.IsSet("tls-ca") {
		return nil, nil
	}
	path := c.String("tls-ca")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(withoutMark(text)) {
		return nil, fmt.Errorf("%s: it holds no certificate; want PEM text, with BEGIN CERTIFICATE", path)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// withoutMark decodes a file that an editor has saved with a byte order mark.
func withoutMark(text []byte) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // neither of those fails
	return text
}

// certificate reads serve's flags for TLS, and gives nil if they are not set.
func certificate(c *cli.Context) (*tls.Config, error) {
	if c.IsSet("tls-cert") != c.IsSet("tls-key") {
		return nil, usageError(c, "--tls-cert and --tls-key go together")
	}
	if !c.IsSet("tls-cert") {
		return nil, nil
	}
	var texts [2][]byte
	paths := [2]string{c.String("tls-cert"), c.String("tls-key")}
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, replay.InFile(path, err)
		}
		texts[i] = withoutMark(text)
	}
	pair, err := tls.X509KeyPair(texts[0], texts[1])
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", paths[0], paths[1], err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}
