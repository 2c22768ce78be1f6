package runners

import (
	"embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// The hooks reach a runner however it is started: a shim on the PATH for go and cargo,
// a plugin for pytest, and scripts that Python and Node preload. Each records a [call].
//
//go:embed hooks/shim.sh hooks/*.cjs hooks/*.py
var hooks embed.FS

// shimmed are the programs that run tests, or that need the hooks' variables put back.
var shimmed = []string{"go", "cargo", "mvn", "gradle", "node", "pytest", "python", "python3", "uv", "poetry"}

// A watch is the hooks around one command.
type watch struct {
	root, scratch string
	env           []string // what the command would have without them, beyond loop's own variables
	tracked       []string
	godog         *godogRun // nil if the project has no suite
}

// install writes the hooks, and returns the variables that put them to work.
func (w *watch) install(c shell.Command) ([]string, error) {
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
	if err := addCompiledHooks(files); err != nil {
		return nil, err
	}
	for _, program := range shimmed {
		if _, err := exec.LookPath(program); err == nil { // a script may ask whether it is there
			files["bin/"+program] = "#!/bin/sh\nexec /bin/sh " + shell.Quote(w.at("shim.sh")) + " path " + program + ` "$@"` + "\n"
		}
	}
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(w.at(name)), 0o700), writeScript(w.at(name), content)); err != nil {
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

// mark is how the lines begin that the hooks print around a runner's output.
func (w *watch) mark() string { return filepath.Base(w.scratch) }

func (w *watch) at(name string) string { return filepath.ToSlash(filepath.Join(w.scratch, name)) }

// script puts the shim before each runner that a command names, since one may be called by its path.
func (w *watch) script(command string, named []invocation) string {
	for _, in := range slices.Backward(named) {
		if in.runner != (packageScript{}) {
			at := in.Words[in.program].Start
			command = command[:at] + "sh " + shell.Quote(w.at("shim.sh")) + " named " + command[at:]
		}
	}
	return command
}

// A call is one run of a runner, as a hook recorded it.
type call struct {
	runner runner
	root   string
	dir    string // that it ran in, from the root
	args   []string
	status int
	ended  bool   // or else it has no status
	output string // of the whole command
	folder string
	godog  *godogRun
	show   func(text string) // adds to the command's output
}

func (c call) file(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(c.folder, name)) // what was not recorded is unknown, and no more
	return content
}

var recorders = map[string]runner{
	"go": goTest{}, "pytest": pytest{}, "vitest": vitest, "jest": jest, "cargo": cargo{},
	"unittest": unittest{}, "mocha": mocha{}, "node": nodeTest{}, "maven": maven{}, "gradle": gradle{},
}

// calls returns what the hooks recorded, in order.
func (w *watch) calls() []call {
	var calls []call
	order, _ := os.ReadFile(w.at("calls/order"))
	for name := range strings.FieldsSeq(string(order)) {
		program, _, _ := strings.Cut(name, ".")
		c := recordedCall(w.root, w.at("calls/"+name))
		c.runner = recorders[program]
		c.godog = w.godog
		if c.runner != nil {
			calls = append(calls, c)
		}
	}
	return calls
}

// recordedCall reads what every hook writes into the folder of a call.
func recordedCall(root, folder string) call {
	c := call{root: root, folder: folder}
	c.dir = fromRoot(root, strings.TrimRight(string(c.file("dir")), "\r\n"))
	c.args = strings.Split(string(c.file("args")), "\n")
	status, err := strconv.Atoi(strings.TrimSpace(string(c.file("status"))))
	c.status = status
	c.ended = err == nil
	return c
}

// fromRoot returns an absolute path as seen from the root, and any other as it is.
func fromRoot(root, file string) string {
	if rel, err := filepath.Rel(root, file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

func exists(root, file string) bool {
	_, err := os.Stat(filepath.Join(root, file))
	return err == nil
}

// writeScript keeps forks out while the file is open: a child that
// inherits it for writing makes it "busy", so that it cannot be run.
func writeScript(name, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, []byte(content), 0o700)
}
