//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// killWithChildren gives the program a process group of its own.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
