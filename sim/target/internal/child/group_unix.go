//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own, which stop kills.
//
// The group's leader is a shell that waits on a pipe from this process, and kills the group when the
// pipe closes. That also happens on SIGKILL, when no code here can run and a busy child would not notice.
func startGroup(cmd *exec.Cmd) (stop func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read -r _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	killGroup := func() {
		// The leader has not been waited for, so the group's id cannot have passed to another.
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		killGroup()
		return nil, err
	}
	return func() {
		killGroup()
		// It may have moved to a group of its own.
		_ = cmd.Process.Kill()
	}, nil
}
