package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"
)

// openPage opens the folder of serve's --page. Anyone may read that, so it must hold no secret of the host's.
func openPage(c *cli.Context) (*os.Root, error) {
	folder := c.String("page")
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return nil, usageError(c, fmt.Sprintf("--page %q is not a folder", folder))
	}
	isPrivate := hasTokens(c) && !c.Bool("public")
	switch {
	case c.IsSet("tls-key") && isWithin(c.String("tls-key"), info):
		return nil, usageError(c, "--page would give anyone the file of --tls-key; move the key out of "+folder)
	case isPrivate && isWithin(c.String("dir"), info):
		return nil, usageError(c, "--page would give anyone this private host's replays; give a --dir outside "+folder)
	case isPrivate && filepath.Ext(c.Args().First()) == ".rep" && isWithin(c.Args().First(), info):
		return nil, usageError(c, "--page would give anyone this private host's replay; move it out of "+folder)
	}
	return os.OpenRoot(folder)
}

// isWithin reports whether a path, which need not exist yet, is a folder or lies beneath it.
func isWithin(path string, folder os.FileInfo) bool {
	path, _ = filepath.Abs(path) // without a working folder, nothing can be opened by a relative path
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}
