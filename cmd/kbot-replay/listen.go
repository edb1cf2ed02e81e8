package main

import (
	"fmt"
	"net"

	"github.com/urfave/cli/v2"
)

// listenAddress parses the flag --listen.
func listenAddress(c *cli.Context) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", c.String("listen"))
	if err != nil {
		return nil, listenError(c, err)
	}
	return address, nil
}

func listen(c *cli.Context, address *net.TCPAddr) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, listenError(c, err)
	}
	return listener, nil
}

func listenError(c *cli.Context, err error) error {
	return usageError(c, fmt.Sprintf("%v; give --listen another address, such as 127.0.0.1:0", err))
}

// printAddress prints a server's address, which is the first line of its standard output.
func printAddress(c *cli.Context, address string) error {
	if c.Bool("json") {
		return printJSON(c, map[string]string{"url": address})
	}
	_, err := fmt.Fprintln(c.App.Writer, address)
	return err
}
