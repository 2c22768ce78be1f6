//go:build real

package features

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cucumber/godog"
)

// toolsFolder has the pinned programs that .ci/install provides.
var toolsFolder = os.Getenv("LOOP_TOOLS")

func init() {
	// A single run of a real agent or of Gradle takes minutes on a busy machine.
	patience = 10 * time.Minute
	sharedActions = slices.Concat(sharedActions, catalogueActions, diskActions, realProjectActions)
	agentActions = slices.Concat(agentActions, cheatActions)
}

// TestRealComponents runs real/*.feature with the pinned programs.
func TestRealComponents(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil || toolsFolder == "" || slices.ContainsFunc(interfaces, leavesMachine) {
		t.Fatal(`real agents run only where there is nothing but loopback; use "make test-real"`)
	}
	scratch, err := os.MkdirTemp("", "") //nolint:usetesting // The test's name would make the paths of sockets too long.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	shared := &temporal{folder: filepath.Join(scratch, "temporal")}
	defer shared.kill()

	runSuite(t, "real", scratch, func(s *godog.ScenarioContext, w *world) {
		v := vocabulary{s}
		programSteps(v, w)
		realProjectSteps(v, w)
		catalogueSteps(v, w)
		diskSteps(v, w)
		realAgentSteps(v, w)
		terminalSteps(v, w)
		workerSteps(v, w, shared)
		giteaSteps(v, w)
	})
}

func leavesMachine(i net.Interface) bool {
	return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
}

// programSteps put real programs at a scenario's disposal.
func programSteps(v vocabulary, w *world) {
	v.step(`the real ([\w-]+) is on PATH`, func(program string) error {
		if err := linkPinned(w, program); err != nil {
			return err
		}
		return linkSystem(w, "node", "true")
	})
	v.step(`the JavaScript test runners are installed`, func() error { return linkNodeModules(w) })
	v.step(`npm, with a registry on loopback`, func() error { return serveRegistry(w) })
	v.step(`the clients of a server`, func() error { return installClients(w) })
}

// linkPinned puts pinned programs on the scenario's PATH, and bash, which many of them start.
func linkPinned(w *world, programs ...string) error {
	w.env = append(w.env, "SHELL=/bin/bash")
	// This plugin takes a fifth of a short run's time, to collect garbage at its end.
	w.env = append(w.env, "PYTEST_ADDOPTS=-p no:unraisableexception")
	for _, program := range programs {
		if err := linkProgram(w, filepath.Join(toolsFolder, "bin", program)); err != nil {
			return err
		}
	}
	return linkSystem(w, "bash")
}

// linkSystem puts programs of this machine on the scenario's PATH. No agent may be among them.
func linkSystem(w *world, programs ...string) error {
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			return err
		}
		if err := linkProgram(w, path); err != nil {
			return err
		}
	}
	return nil
}

// linkProgram does nothing if the scenario has a program of that name already.
func linkProgram(w *world, path string) error {
	own := filepath.Join(w.scratch, "bin")
	if !strings.Contains(w.getenv("PATH"), own) {
		w.env = append(w.env, "PATH="+own+string(os.PathListSeparator)+w.getenv("PATH"))
	}
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	if err := os.Symlink(path, filepath.Join(own, filepath.Base(path))); !os.IsExist(err) {
		return err
	}
	return nil
}

// linkNodeModules puts the pinned packages above every worktree. An install then fails at once, and loop goes on without it.
func linkNodeModules(w *world) error {
	w.env = append(w.env, "npm_config_offline=true")
	if err := linkSystem(w, "node", "npm"); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(toolsFolder, "js", "node_modules"), filepath.Join(w.scratch, "node_modules"))
}

// installClients puts testdata/clients beside the project, with their libraries and the system's browser.
func installClients(w *world) error {
	browser, err := findBrowser()
	if err != nil {
		return err
	}
	w.env = append(w.env, "CHROMIUM="+browser, "SCREENSHOTS="+os.Getenv("SCREENSHOTS"))
	if err := linkNodeModules(w); err != nil {
		return err
	}
	return os.CopyFS(w.path("../clients"), os.DirFS("testdata/clients"))
}

func findBrowser() (string, error) {
	names := []string{"chromium", "google-chrome", "chromium-browser"}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("none of %q is on PATH; install one", names)
}
