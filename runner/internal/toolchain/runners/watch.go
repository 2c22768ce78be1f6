package runners

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// The hooks reach a runner however it is started: a shim on the PATH,
// a plugin for pytest, and scripts that Python and Node preload. Each records a [call].
//
//go:embed hooks/shim.sh hooks/*.cjs hooks/*.py hooks/*.gradle
var hooks embed.FS

// A watch is the hooks around one command.
type watch struct {
	root, scratch string
	// env has the variables that the command would have without the hooks, beyond this program's own.
	env     []string
	tracked []string
	// godog is nil if the project has no godog suite.
	godog *godogRun
}

// install writes the hooks, and returns the variables that put them to work.
func (w *watch) install(c shell.Command) ([]string, error) {
	files, err := w.files()
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(w.at(name)), 0o700); err != nil {
			return nil, err
		}
		if err := writeScript(w.at(name), content); err != nil {
			return nil, err
		}
	}
	const list = string(os.PathListSeparator)
	behind := func(name, separator, ours string) string {
		return name + "=" + strings.TrimPrefix(lookupEnv(w.env, name)+separator+ours, separator)
	}
	var overlay string
	if mayUseGodog(w.root, w.tracked) {
		w.godog, overlay = watchGodog(c, w.root, w.scratch)
	}
	return []string{
		"LOOP_CALLS=" + w.at("calls"), "LOOP_ROOT=" + w.root, "LOOP_OVERLAY=" + overlay, "LOOP_SEPARATOR=" + list, fileSelector + "=",
		"LOOP_MARK=" + w.mark(),
		"PATH=" + filepath.Join(w.scratch, "bin") + list + lookupEnv(w.env, "PATH"),
		// Python loads only the first sitecustomize on its path, and ours loads the next.
		"PYTHONPATH=" + strings.TrimSuffix(w.at("python")+list+lookupEnv(w.env, "PYTHONPATH"), list),
		behind("PYTEST_ADDOPTS", " ", "-o "+shell.Quote("cache_dir="+w.at("cache"))),
		behind("NODE_OPTIONS", " ", `--require "`+w.at("node.cjs")+`"`),
	}, nil
}

// files returns the hooks, by their paths from the scratch folder.
func (w *watch) files() (map[string]string, error) {
	files := map[string]string{
		"calls/order": "",
		// As an entry point, the plugin is merely absent where PYTHONPATH is lost. By name, it would be an error.
		"python/loop_results-0.dist-info/METADATA":         "Metadata-Version: 2.1\nName: loop-results\nVersion: 0\n",
		"python/loop_results-0.dist-info/entry_points.txt": "[pytest11]\nloop_results = loop_results\n",
	}
	entries, _ := hooks.ReadDir("hooks") // What is embedded can be read.
	for _, entry := range entries {
		name := entry.Name()
		src, _ := hooks.ReadFile("hooks/" + name)
		if strings.HasSuffix(name, ".py") {
			name = "python/" + name
		}
		files[name] = strings.ReplaceAll(string(src), "\r\n", "\n")
	}
	files["shim.sh"] = runnerScripts() + files["shim.sh"]
	if err := addCompiledHooks(files); err != nil {
		return nil, err
	}
	for _, r := range knownRunners {
		for _, program := range r.hook().shimmed {
			if _, err := exec.LookPath(program); err == nil { // A script may ask whether the program is there.
				files["bin/"+program] = "#!/bin/sh\nexec /bin/sh " + shell.Quote(w.at("shim.sh")) + " path " + program + ` "$@"` + "\n"
			}
		}
	}
	return files, nil
}

// runnerScripts returns the shell function by which the shim runs the script of a program's hook.
func runnerScripts() string {
	var cases strings.Builder
	for _, r := range knownRunners {
		if h := r.hook(); h.script != "" {
			fmt.Fprintf(&cases, "%s) %s\n;;\n", h.programs, h.script)
		}
	}
	return "runner_script() {\ncase ${program##*/} in\n" + cases.String() + "*) return 1 ;;\nesac\nreturn 0\n}\n"
}

// mark is how the lines begin that the hooks print around a runner's output.
func (w *watch) mark() string { return filepath.Base(w.scratch) }

func (w *watch) at(name string) string { return filepath.ToSlash(filepath.Join(w.scratch, name)) }

// script puts the shim before each runner that a command names, since one may be called by its path.
func (w *watch) script(command string, named []invocation) string {
	for _, in := range slices.Backward(named) {
		if !in.isWrapper() {
			at := in.Words[in.program].Start
			command = command[:at] + "sh " + shell.Quote(w.at("shim.sh")) + " named " + command[at:]
		}
	}
	return command
}

// calls returns what the hooks recorded, in order.
func (w *watch) calls() []call {
	var calls []call
	order, _ := os.ReadFile(w.at("calls/order"))
	for name := range strings.FieldsSeq(string(order)) {
		program, _, _ := strings.Cut(name, ".")
		c := recordedCall(w.root, w.at("calls/"+name))
		c.runner = recordedAs(program)
		c.godog = w.godog
		if c.runner != nil {
			calls = append(calls, c)
		}
	}
	return calls
}

// writeScript keeps forks out while the file is open: a child that
// inherits it for writing makes it "busy", so that it cannot be run.
func writeScript(name, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, []byte(content), 0o700)
}

// lookupEnv returns the value that a variable has for a command which is given env.
func lookupEnv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return os.Getenv(name)
}
