package main

import (
	"cmp"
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
		Name: "tls-ca", DefaultText: "the system's", TakesFile: true,
		Usage: "for wss://, trust the certificates in the PEM `FILE`",
	}
}

// clientTLS returns the config that the trustFlag asks for, or nil if that is not set.
func clientTLS(c *cli.Context) (*tls.Config, error) {
	if !c.IsSet("tls-ca") {
		return nil, nil
	}
	path := c.String("tls-ca")
	text, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s: it holds no certificate; want PEM text, with BEGIN CERTIFICATE", path)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// serverTLS returns the config that --tls-cert and --tls-key ask for, or nil if they are not set.
func serverTLS(c *cli.Context) (*tls.Config, error) {
	if c.IsSet("tls-cert") != c.IsSet("tls-key") {
		return nil, usageError(c, "--tls-cert and --tls-key go together")
	}
	if !c.IsSet("tls-cert") {
		return nil, nil
	}
	cert, certErr := readPEM(c.String("tls-cert"))
	key, keyErr := readPEM(c.String("tls-key"))
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", c.String("tls-cert"), c.String("tls-key"), err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// readPEM reads a file, and decodes it if an editor has saved it with a byte order mark.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}
