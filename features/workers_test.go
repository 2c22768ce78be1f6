//go:build real

package features

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/cucumber/godog"
)

// A temporal is a real server, which keeps all that it knows in one folder.
type temporal struct {
	program, folder, address string

	mu  sync.Mutex
	cmd *exec.Cmd
}

// start does nothing if it is running. After a kill, it comes back at the same address with the same data.
func (s *temporal) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd != nil {
		return nil
	}
	if s.address == "" {
		l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		s.address = l.Addr().String()
		if err := errors.Join(l.Close(), os.MkdirAll(s.folder, 0o700)); err != nil {
			return err
		}
	}
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	_, port, _ := net.SplitHostPort(s.address)
	cmd := exec.CommandContext(context.Background(), s.program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--db-filename", filepath.Join(s.folder, "db"), "--namespace", "team", "--sqlite-pragma", "synchronous=off")
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + s.folder, "GOGC=400"}, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd = cmd
	var said []byte
	err = eventually("Temporal is up", func() bool {
		said, _ = os.ReadFile(log.Name())
		return bytes.Contains(said, []byte(":"+port)) || bytes.Contains(said, []byte("Error: "))
	})
	if bytes.Contains(said, []byte("Error: ")) {
		return fmt.Errorf("temporal: %s", said)
	}
	return err
}

func (s *temporal) kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// holds looks through the server's whole database: every history, and what is in none, such as heartbeats.
func (s *temporal) holds(text string) (bool, error) {
	files, err := filepath.Glob(filepath.Join(s.folder, "db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(text)) { // a journal of SQLite's may just have gone
			return true, nil
		}
	}
	return false, err
}

// A crew is a scenario's server and workers. Each worker has a clone, a home and settings of its own.
type crew struct {
	*world
	server  *temporal
	workers map[string]*process
}

// workerSteps has scenarios share a server, unless they ask for their own.
func (w *world) workerSteps(s *godog.ScenarioContext, shared *temporal) {
	c := &crew{world: w, workers: map[string]*process{}}
	s.Step(`^(the shared|its own) Temporal server, and a git remote$`, func(whose string) error {
		if c.server = shared; whose == "its own" {
			c.server = &temporal{program: shared.program, folder: filepath.Join(w.scratch, "temporal")}
			w.cleanups = append(w.cleanups, c.server.kill)
		}
		return c.setUp()
	})
	s.Step("^the worker (\\w+)(?: with `(.*)`)?$", func(name, flags string) error { return c.startWorker(name, "", flags) })
	s.Step("^the worker (\\w+), after `(.*)`$", func(name, script string) error { return c.startWorker(name, script, "") })
	s.Step(`^I (kill|stop|freeze|thaw) the worker (\w+)$`, c.signalWorker)
	s.Step(`^I kill the server$`, func() { c.server.kill() })
	s.Step(`^I start the server again$`, func() error { return c.server.start() })
	s.Step("^I start `(.*)`$", func(command string) (err error) {
		w.background, err = w.start("exec " + command)
		return err
	})
	s.Step("^in time `(.*)`$", func(script string) error { return errorOf(w.sh("until " + script + "; do sleep 0.2; done")) })
	s.Step("^in time (\\w+)\\.log says `(.*)`$", func(name, text string) error {
		if eventually("", func() bool { return contains(w.read("../"+name+".log"), text) == nil }) != nil {
			return contains(w.read("../"+name+".log"), text)
		}
		return nil
	})
	s.Step("^the server (holds|holds nothing of) `(.*)`$", func(how, list string) error {
		for text := range strings.SplitSeq(list, ", ") {
			if holds, err := c.server.holds(strings.ReplaceAll(text, "$SCRATCH", w.scratch)); err != nil || holds != (how == "holds") {
				return errors.Join(fmt.Errorf("that is not so of %q", text), err)
			}
		}
		return nil
	})
	s.Step(`^no letters are left$`, func() error {
		return w.prints([]string{`git ls-remote origin 'refs/loop*'; git for-each-ref 'refs/loop-*/**'`}, "")
	})
}

// setUp gives the project a history of its own, by which it has its own queue. The run's machine is left without an agent.
func (c *crew) setUp() error {
	if err := c.server.start(); err != nil {
		return err
	}
	c.env = append(c.env, "SERVER="+c.server.address, "TEMPORAL_NAMESPACE=team")
	return errorOf(c.sh(`git commit -q --amend -m "start of ${SCRATCH##* }"; git clone -q --bare . ../origin.git; git remote add origin ../origin.git
		cp -R ../config ../workers-config; edit ../config/loop/config.yaml '/scripted\|^agents/d'`))
}

func (c *crew) startWorker(name, before, flags string) error {
	p, err := c.start(fmt.Sprintf(`export WORKER=%s HOME="$SCRATCH/%[1]s/home" XDG_CONFIG_HOME="$SCRATCH/%[1]s/config" XDG_CACHE_HOME="$SCRATCH/%[1]s/cache"
		exec >"../$WORKER.log" 2>&1; mkdir -p "$HOME"; cp -R ../workers-config "$XDG_CONFIG_HOME"; cd "../$WORKER"
		git clone -q ../origin.git clone; cd clone; git config user.name Worker; git config user.email worker@example.com
		consent=--yes; %s
		exec loop worker --temporal $SERVER $consent %s`, name, before, flags))
	if err != nil {
		return err
	}
	c.workers[name] = p
	c.cleanups = append(c.cleanups, func() {
		p.cancel()
		_ = p.wait()
	})
	log := func() string { return c.read("../" + name + ".log") }
	if err := eventually("it is ready", func() bool { return strings.Contains(log(), " is ready") || strings.Contains(log(), "loop: ") }); err != nil {
		return fmt.Errorf("%w:\n%s", err, log())
	}
	return contains(log(), " is ready")
}

func (c *crew) signalWorker(how, name string) error {
	p := c.workers[name]
	switch how {
	case "kill":
		return errors.Join(p.Process.Kill(), p.wait())
	case "stop":
		if err := errors.Join(p.Process.Signal(syscall.SIGTERM), p.wait()); err != nil || p.ProcessState.Success() {
			return err
		}
		return fmt.Errorf("%s\n%s", p, c.read("../"+name+".log"))
	}
	return errorOf(c.sh("kill -" + map[string]string{"freeze": "STOP", "thaw": "CONT"}[how] + " " + strconv.Itoa(p.Process.Pid)))
}
