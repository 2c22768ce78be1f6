//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A group is the process group of a command. The command leads a session of its own, so that it has no
// controlling terminal: whatever asks for one fails at once, where it would wait for ever in the background.
//
// Beside it runs a watchdog, a shell that reads a pipe from loop. However loop dies, the pipe closes and the watchdog ends the group.
type group struct {
	id            int
	watchdog      *exec.Cmd // It is nil for a trusted command.
	watchdogInput io.WriteCloser
}

const watchdogScript = `trap '' TERM; read -r id || exit; read -r _; kill -s TERM -- "-$id" && sleep 1 && kill -s KILL -- "-$id"`

// newGroup leaves the watchdog out for a trusted command, which soon ends by itself: it would double the cost of each.
func newGroup(trusted bool) (*group, error) {
	if trusted {
		return &group{}, nil
	}
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript) //nolint:noctx // group.close ends it.
	watchdog.Env = []string{"PATH=/usr/bin:/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	watchdogInput, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &group{watchdog: watchdog, watchdogInput: watchdogInput}, watchdog.Start()
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return interrupt(cmd.Process.Pid) }
	if err := cmd.Start(); err != nil {
		return err
	}
	g.id = cmd.Process.Pid
	if g.watchdog != nil {
		fmt.Fprintln(g.watchdogInput, g.id)
	}
	return nil
}

// interrupt lets git remove its lock files, and an agent end its own children.
func interrupt(id int) error { return syscall.Kill(-id, syscall.SIGTERM) }

// kill ends the group's processes at once.
func (g *group) kill() {
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
	}
}

// close ends what is left of the group, and then its watchdog.
func (g *group) close() {
	if g.watchdog == nil {
		return
	}
	g.kill()
	_ = g.watchdog.Process.Kill()
	_ = g.watchdog.Wait()
}
