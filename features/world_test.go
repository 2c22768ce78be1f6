package features

import (
	_ "embed"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed testdata/agent.sh
var agentScript string

// patience bounds every wait. No scenario comes near it unless something hangs. The real scenarios raise it.
var patience = 5 * time.Minute

// These paths, like all in scenarios, are from the project's folder. "../" leads to the scenario's own folder.
const (
	document     = "docs/specs/calc/tasks.md"
	planDocument = "docs/specs/calc/testing-plan.md"
	userSettings = "../config/loop/config.yaml"
	journalFile  = ".git/loop/runs/calc/journal.db"
)

// namedFiles are the files that a scenario may call by a name instead of a path.
var namedFiles = map[string]string{
	"the task list":    document,
	"the testing plan": planDocument,
	"the settings":     "loop.yaml",
	"my own settings":  userSettings,
	"the prompts":      ".loop/prompts.md",
	"the journal":      journalFile,
	"loop's records":   ".git/loop",
	"the cache":        "../cache",

	// Only an agent's actions can use the rest, which its shell expands.
	"its worktree":                       "{PWD}",
	"its goal":                           "{LOOP_GOAL}",
	"its notes":                          "{LOOP_NOTES}",
	"its verdict":                        "{LOOP_VERDICT}",
	"its part":                           "{LOOP_TASK}",
	"what it was given":                  `. "${LOOP_QUESTION%/*}"`,
	"the changes under review":           `"${LOOP_VERDICT%/*}/CHANGES.patch"`,
	"the file that its prompt points to": `"$(sed -n 's/^The rest is in \(.*\)\.$/\1/p' "$SCRATCH/prompt-$LOOP_TASK")"`,
}

func filePattern() string {
	return "`[^`]*`|" + strings.Join(slices.Sorted(maps.Keys(namedFiles)), "|")
}

// pathOf returns the path for what the placeholder {file} has matched.
func pathOf(file string) string {
	if path, ok := namedFiles[file]; ok {
		return path
	}
	return strings.Trim(file, "`")
}

// A world is one scenario's machine: a home, a project folder, and the commands that the user has run.
type world struct {
	scratch, project string
	folder           string // Commands start here.
	taken            string // This is the worktree from "loop take".
	env              []string
	suite            string // This command runs all of the project's tests.

	last       *process
	background *process
	behind     []*process // These were in the background before the one that is now.
	history    []*process

	noted    map[string]string
	cleanups []func()
	forge    site
}

func (w *world) begin(parent string) error {
	scratch, err := os.MkdirTemp(parent, "a scenario ")
	if err != nil {
		return err
	}
	w.scratch = scratch
	w.project = filepath.Join(scratch, "project")
	w.folder = w.project
	w.noted = map[string]string{}
	w.env = []string{
		"PATH=" + bin, "HOME=" + filepath.Join(scratch, "home"), "SCRATCH=" + scratch, "TMPDIR=" + filepath.Join(scratch, "tmp"),
		"XDG_CONFIG_HOME=" + filepath.Join(scratch, "config"), "XDG_CACHE_HOME=" + filepath.Join(scratch, "cache"),
		"GOCACHE=" + goCache, "GOMODCACHE=" + moduleCache, "GOPROXY=off", "GOTOOLCHAIN=local",
		"GOFLAGS=-buildvcs=false -trimpath", // With these, scenarios share what they compile.
		"GOGC=400",                          // A seventh of the toolchain's time is otherwise spent on garbage.
		"GORACE=halt_on_error=1 atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + scratch,
	}
	for _, folder := range []string{"project", "home", "tmp", "script", "records"} {
		if err := os.Mkdir(filepath.Join(scratch, folder), 0o700); err != nil {
			return err
		}
	}
	return w.write("../agent.sh", agentScript)
}

func (w *world) end() {
	for _, p := range append(w.behind, w.background) {
		if p != nil {
			p.cancel()
			_ = p.wait()
		}
	}
	for _, cleanup := range w.cleanups {
		cleanup()
	}
}

// getenv returns the value that the scenario's commands see.
func (w *world) getenv(name string) string {
	for _, variable := range slices.Backward(w.env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// path makes a scenario's path absolute. It may begin with "~/".
func (w *world) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.getenv("HOME"), rest)
	}
	return filepath.Join(w.project, name)
}

func (w *world) write(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(w.path(name)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(w.path(name), []byte(text), 0o600)
}

func (w *world) appendTo(name, text string) error { return w.write(name, w.read(name)+text) }

// read returns "" for a file that does not exist.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

// eventually asks ever less often, because asking may cost a process.
func eventually(what string, holds func() bool) error {
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; !holds(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("gave up waiting until " + what)
		}
		time.Sleep(pause)
	}
	return nil
}
