package features

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// commandSteps run what a user types, and do to it what a user can.
func commandSteps(v vocabulary, w *world) {
	c := terminalUser{w}
	v.step(`I run {text}`, c.runCommand)
	v.step(`I have run {text}`, c.haveRun)
	v.step(`it exits with {n}`, w.exitsWith)
	v.step(`I follow its advice`, func() error { return c.follow("Next: ", "", "") })
	v.step(`I follow its advice, and agree to the commands`, func() error { return c.follow("Next: ", "", " --yes") })
	v.step(`I follow its advice after {text}`, func(marker string) error { return c.follow(marker, "", "") })
	v.step(`I follow its advice to run {text}`, func(start string) error { return c.follow(start, start, "") })

	v.step(`I am in the folder {text}`, func(name string) { w.folder = w.path(name) })
	v.step(`I am in the worktree that I take for task {word}`, func(task string) error {
		folder, err := w.sh("loop take " + task)
		w.taken = strings.TrimSpace(folder)
		w.folder = w.taken
		return err
	})
	v.step(`I am in the worktree that I took`, func() { w.folder = w.taken })
	v.step(`I am in a shallow clone`, func() error {
		w.folder = w.path("../shallow")
		if _, err := w.git("clone", "-q", "--depth=1", "--no-local", ".", w.folder); err != nil {
			return err
		}
		return errorOf(w.sh("git config user.name Test; git config user.email test@example.com"))
	})
	v.step(`I am back in the project`, func() { w.folder = w.project })
	v.step(`I rename the project's folder`, func() error {
		old := w.project
		w.project = filepath.Join(w.scratch, "moved")
		w.folder = w.project
		return os.Rename(old, w.project)
	})

	v.step("I start `(.*)` in the background", c.startInBackground)
	v.step("I start `(.*)` and it stalls", c.startAndStall)
	v.step(`I (kill|interrupt|terminate|release) it`, c.finish)
	v.step(`I wait for it to end`, func() error { return c.finish("wait") })
	v.step(`I wait for {text}`, func(name string) error {
		return eventually("it is there", func() bool {
			_, err := os.Stat(w.path(name))
			return err == nil
		})
	})
	v.step(`I let the agent go on`, c.release)
	v.step(`I hang up`, func() error { return w.background.Process.Signal(syscall.SIGHUP) })
	v.step(`I suspend it for {seconds}, and release it meanwhile`, c.suspend)
	v.step("I keep killing `(.*)` until it ends by itself", c.killUntilDone)
	v.step(`the stalled process is (gone|alive)`, c.stalledIs)
	v.step(`the file {text} names its process after {text}`, func(name, start string) error {
		return equalWords(w.read(name), fmt.Sprint(start, " ", w.last.Process.Pid))
	})
}

// A terminalUser runs commands in a scenario's world.
type terminalUser struct{ *world }

func (c terminalUser) runCommand(script string) error {
	p, err := c.run(script)
	if err != nil {
		return err
	}
	c.last = p
	c.history = append(c.history, p)
	return nil
}

// haveRun runs a script that must succeed. Later steps do not take it for "it".
func (c terminalUser) haveRun(script string) error {
	p, err := c.run(script)
	if err != nil {
		return err
	}
	c.history = append(c.history, p)
	return errorOf(p.result(script))
}

func (w *world) exitsWith(status int) error {
	if w.last.ProcessState.ExitCode() != status {
		return errors.New(w.last.String())
	}
	return nil
}

// follow runs the rest of the last command's line that has a marker, behind a prefix. It adds flags to any "loop run".
func (c terminalUser) follow(marker, prefix, flags string) error {
	_, advice, found := strings.Cut(c.last.said(), marker)
	if !found {
		return fmt.Errorf("it gives no such advice: %s", c.last)
	}
	advice, _, _ = strings.Cut(advice, "\n")
	return c.runCommand("set +e; " + strings.ReplaceAll(prefix+advice, "loop run", "loop run"+flags))
}

func (c terminalUser) startInBackground(command string) error {
	p, err := c.start("exec " + command)
	if err != nil {
		return err
	}
	c.behind = append(c.behind, c.background)
	c.background = p
	c.history = append(c.history, p)
	return nil
}

func (c terminalUser) startAndStall(command string) error {
	if err := c.startInBackground(command); err != nil {
		return err
	}
	if err := eventually("it stalls", func() bool { return c.read("../stalled") != "" || isGone(c.background.Process.Pid) }); err != nil {
		return err
	}
	if c.read("../stalled") == "" {
		return fmt.Errorf("it ended without stalling: %s", c.background.said())
	}
	return nil
}

// release ends the wait of whatever stalls.
func (c terminalUser) release() error { return c.write("../go", "") }

// finish brings the latest command in the background to its end.
func (c terminalUser) finish(how string) error {
	c.last = c.background
	c.background = nil
	if n := len(c.behind); n > 0 {
		c.background = c.behind[n-1]
		c.behind = c.behind[:n-1]
	}
	var err error
	switch how {
	case "kill":
		err = c.last.Process.Kill()
	case "interrupt":
		err = c.last.Process.Signal(os.Interrupt)
	case "terminate":
		err = c.last.Process.Signal(syscall.SIGTERM)
	case "release":
		err = c.release()
	}
	return errors.Join(err, c.last.wait())
}

func (c terminalUser) suspend(seconds string) error {
	script := fmt.Sprintf(`kill -STOP %d; sleep %s; create "$SCRATCH/go"; kill -CONT %[1]d`, c.background.Process.Pid, seconds)
	if _, err := c.sh(script); err != nil {
		return err
	}
	return c.finish("release")
}

// killUntilDone lets each start live a little longer than the one before.
func (c terminalUser) killUntilDone(command string) error {
	for life := 20 * time.Millisecond; life < patience; life += life / 6 {
		p, err := c.start("exec " + command)
		if err != nil {
			return err
		}
		c.last = p
		timer := time.AfterFunc(life, p.cancel)
		_ = p.wait() // It may end just as it is killed.
		timer.Stop()
		if p.ProcessState.Exited() {
			return nil
		}
	}
	return errors.New("it never ended")
}

func (c terminalUser) stalledIs(want string) error {
	pid, err := strconv.Atoi(strings.TrimSpace(c.read("../stalled")))
	if err != nil {
		return err
	}
	if want == "gone" {
		return eventually("the process is gone", func() bool { return isGone(pid) })
	}
	if isGone(pid) {
		return errors.New("it is gone")
	}
	return nil
}

// isGone takes a zombie for gone, because in a container nobody may reap an orphan.
func isGone(pid int) bool {
	p, err := os.FindProcess(pid)
	if err != nil {
		return true
	}
	defer func() { _ = p.Release() }()
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return p.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ")
}
