package process

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/shell"
)

// toolchains has the programs that a file shows a project to use, by a pattern of its name.
var toolchains = map[string]string{
	"go.mod":            "go gofmt",
	"go.work":           "go gofmt",
	".golangci.*":       "golangci-lint",
	"Cargo.toml":        "cargo rustc rustfmt",
	"package.json":      "node npm npx",
	"pnpm-lock.yaml":    "pnpm",
	"yarn.lock":         "yarn",
	"bun.lock*":         "bun",
	"deno.json*":        "deno",
	"pyproject.toml":    python,
	"setup.py":          python,
	"setup.cfg":         python,
	"pytest.ini":        python,
	"conftest.py":       python,
	"test_*.py":         python,
	"requirements*.txt": python,
	"uv.lock":           "uv",
	"poetry.lock":       "poetry",
	"Gemfile":           "ruby bundle rake",
	"pom.xml":           "mvn java javac",
	"build.gradle*":     "gradle java javac",
	"*.csproj":          "dotnet",
	"*.sln":             "dotnet",
	"composer.json":     "php composer",
	"mix.exs":           "mix elixir",
	"Package.swift":     "swift",
	"build.zig":         "zig",
	"CMakeLists.txt":    "cmake ctest",
	"[Mm]akefile":       "make",
	"GNUmakefile":       "make",
}

const (
	python  = "python python3 pytest"
	deepest = 3 // folders below the root
)

// What these hold is not the project's own work.
var foreign = strings.Fields("node_modules vendor third_party target build dist venv testdata fixtures")

// ofManifests returns the programs of the projects in the worktree. It reads names only.
func (s site) ofManifests() (programs []string) {
	_ = fs.WalkDir(s.root.FS(), ".", func(file string, entry fs.DirEntry, _ error) error { // an unreadable folder allows nothing
		if file == "." {
			return nil
		}
		name := entry.Name()
		if entry.IsDir() && (name[0] == '.' || slices.Contains(foreign, name) || strings.Count(file, "/") >= deepest) {
			return fs.SkipDir
		}
		for pattern, toolchain := range toolchains {
			if matches, _ := path.Match(pattern, name); matches && !slices.Contains(programs, toolchain) {
				programs = append(programs, toolchain)
			}
		}
		return nil
	})
	return strings.Fields(strings.Join(programs, " "))
}

// launchers are the shells, and the programs that are no toolchain but run any command that they are given.
var launchers = strings.Fields(`
	sh ash bash rbash csh dash fish ksh mksh nu tcsh yash zsh busybox toybox cmd powershell pwsh wsl
	env xargs parallel sudo doas su runuser pkexec chroot unshare nsenter bwrap firejail setpriv
	nice ionice chrt taskset prlimit nohup setsid stdbuf timeout time watch flock script expect tmux screen
	strace ltrace gdb lldb valgrind xvfb-run dbus-run-session systemd-run cross-env dotenv direnv nix nix-shell
	find awk gawk mawk sed tar rsync git ssh docker docker-compose podman kubectl`)

func isLauncher(program string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	return slices.Contains(launchers, strings.TrimRight(name, "-.0123456789"))
}

// ofTests returns the programs that do the work in the workspace's tests.
func (s site) ofTests() (programs []string) {
	for _, commands := range s.workspace.Tests {
		for _, text := range commands {
			command, _ := shell.Parse(text) // one that cannot be read allows nothing
			for _, call := range command.Calls {
				args := call.Args()
				name := args[shell.Unwrap(args)]
				program := s.canonical(call.Dir, name)
				onPath, _ := shell.Programs(shell.Quote(name)) // none for a builtin
				if !isLauncher(name) && (len(onPath) > 0 || strings.HasPrefix(program, "./")) {
					programs = append(programs, program)
				}
			}
		}
	}
	return programs
}
