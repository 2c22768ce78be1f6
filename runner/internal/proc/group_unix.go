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
	leader   *exec.Cmd
	lifeline io.Closer // nil where the command leads its group itself
}

const watchdogScript = `trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

// newGroup leaves the watchdog out for a trusted command, which soon ends by itself: it would double the cost of each.
func newGroup(trusted bool) (*group, error) {
	if trusted {
		return &group{}, nil
	}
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
	if cmd.SysProcAttr = (&syscall.SysProcAttr{Setpgid: true}); g.leader == nil {
		g.leader = cmd
	} else {
		cmd.SysProcAttr.Pgid = g.leader.Process.Pid
	}
	return cmd.Start()
}

// interrupt lets git remove its lock files, and an agent end its own children.
func (g *group) interrupt() error {
	return syscall.Kill(-g.leader.Process.Pid, syscall.SIGTERM)
}

func (g *group) kill() {
	if g.lifeline == nil {
		return
	}
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	_ = g.lifeline.Close()
	_ = g.leader.Wait()
}
