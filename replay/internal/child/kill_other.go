//go:build !unix

package child

import (
	"os/exec"
	"strconv"
)

// killWithChildren cancels a command through taskkill, with which Windows kills a tree of processes.
func killWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
