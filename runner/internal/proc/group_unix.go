//go:build unix

package proc

import (
	"io"
	"os/exec"
	"syscall"
)

// A group is a process group whose leader is a watchdog: a shell that reads a
// pipe from loop. However loop dies, the pipe closes and the watchdog ends the
// group. While the watchdog lives, the group's id cannot pass to a stranger.
type group struct {
	watchdog *exec.Cmd
	lifeline io.Closer
}

const watchdogScript = `trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

func newGroup() (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript) //nolint:noctx // kill ends it
	watchdog.Env = []string{"PATH=/usr/bin:/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &group{watchdog, lifeline}, watchdog.Start()
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
	return cmd.Start()
}

// interrupt lets git remove its lock files, and an agent end its own children.
func (g *group) interrupt() error {
	return syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGTERM)
}

func (g *group) kill() {
	_ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL)
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait()
}
