package main

import (
	"fmt"
	"net"

	"github.com/urfave/cli/v2"
)

// listen reads a flag named listen.
func listen(c *cli.Context) (net.Listener, error) {
	listener, err := net.Listen("tcp", c.String("listen"))
	if err != nil {
		return nil, usageError(c, fmt.Sprintf("%v; give --listen another address, such as 127.0.0.1:0", err))
	}
	return listener, nil
}

// printAddress gives a server's, as the first thing on standard output.
func printAddress(c *cli.Context, address string) error {
	if c.Bool("json") {
		return printJSON(c, map[string]string{"url": address})
	}
	_, err := fmt.Fprintln(c.App.Writer, address)
	return err
}
