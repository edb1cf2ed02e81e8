//go:build !unix

package child

import (
	"os/exec"
	"strconv"
)

// killWithChildren uses the command that Windows has for it.
func killWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
