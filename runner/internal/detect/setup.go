package detect

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
)

// A Step is a command that installs what a lock file names. It is only for a commit which has that file.
type Step struct {
	Command string
	Lock    string // from the root, with slashes
}

// A manager is a package manager, known by its lock file.
type manager struct {
	language      language
	name          string
	lock, install string
}

// managers has the one that wins first, where a folder has several lock files for a language. No command
// changes its lock file. Go and cargo fetch what they need in any case, and offline that may be less than
// all; fetching ahead is for an agent that has no network, so it may fail.
var managers = []manager{
	{golang, "go", "go.sum", "go mod download || true"},
	{python, "uv", "uv.lock", "uv sync --frozen"},
	{python, "poetry", "poetry.lock", "poetry install"},
	{javascript, "pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
	{javascript, "yarn", "yarn.lock", "yarn install --frozen-lockfile"},
	{javascript, "bun", "bun.lock", "bun install --frozen-lockfile"},
	{javascript, "bun", "bun.lockb", "bun install --frozen-lockfile"},
	{javascript, "npm", "npm-shrinkwrap.json", "npm ci"},
	{javascript, "npm", "package-lock.json", "npm ci"},
	{rust, "cargo", "Cargo.lock", "cargo fetch --locked || true"},
}

var manifests = map[language]string{golang: "go.mod", python: "pyproject.toml", javascript: "package.json", rust: "Cargo.toml"}

// Setup returns a step for each project at root or a little below. For a package.json
// without a lock file it returns npm's, since a task that adds a dependency adds that file too.
func Setup(root string) []Step { return project(root).steps(".", 0, map[language]bool{}) }

// steps leaves out the languages for which a folder above is a workspace.
func (p project) steps(dir string, depth int, inWorkspace map[language]bool) (steps []Step) {
	here := project(filepath.Join(string(p), dir))
	if depth > 0 && here.has(".git") {
		return nil
	}
	inWorkspace = maps.Clone(inWorkspace)
	for _, l := range slices.Sorted(maps.Keys(manifests)) {
		if inWorkspace[l] || !here.has(manifests[l]) {
			continue
		}
		m, locked := here.manager(l)
		if !locked && l == javascript && depth == 0 {
			m, locked = managers[slices.IndexFunc(managers, func(m manager) bool { return m.lock == "package-lock.json" })], true
		}
		if command := here.install(m); locked && command != "" {
			steps = append(steps, Step{inside(dir, command)[0], path.Join(dir, m.lock)})
		}
		inWorkspace[l] = here.isWorkspace(l)
	}
	for _, name := range here.subfolders(depth) {
		steps = append(steps, p.steps(path.Join(dir, name), depth+1, inWorkspace)...)
	}
	return steps
}

var declaredManager = lazy.Compile(`"packageManager"\s*:\s*"(\w+)@`)

// manager returns the one whose lock file is here, and of several the one that package.json names.
func (p project) manager(l language) (manager, bool) {
	found := slices.DeleteFunc(slices.Clone(managers), func(m manager) bool { return m.language != l || !p.has(m.lock) })
	if len(found) == 0 {
		return manager{}, false
	}
	declared := declaredManager.FindStringSubmatch(p.read("package.json"))
	return found[max(0, slices.IndexFunc(found, func(m manager) bool { return declared != nil && m.name == declared[1] }))], true
}

var cargoStaysHere = lazy.Compile(`(?m)^\s*(?:(?:net\.)?offline\s*=\s*true|directory\s*=)`)

// install returns a manager's command as it must be here, or "" if there is nothing to install.
func (p project) install(m manager) string {
	switch {
	case m.name == "go" && p.has("vendor/modules.txt"):
		return ""
	case m.name == "cargo" && (!strings.Contains(p.read(m.lock), "\nsource = ") || cargoStaysHere.MatchString(p.read(".cargo/config.toml")+"\n"+p.read(".cargo/config"))):
		return ""
	case m.name == "yarn" && strings.Contains(p.read(m.lock), "__metadata:"):
		return "yarn install --immutable"
	case m.name == "poetry" && os.Getenv("VIRTUAL_ENV")+os.Getenv("CONDA_PREFIX") != "": // or it would point the user's environment at a worktree
		return "env -u VIRTUAL_ENV -u CONDA_PREFIX " + m.install
	}
	return m.install
}

func (p project) isWorkspace(l language) bool {
	switch manifest := p.read(manifests[l]); l {
	case javascript:
		return strings.Contains(manifest, `"workspaces"`) || strings.Contains(p.read("pnpm-workspace.yaml"), "packages:")
	case python:
		return strings.Contains(manifest, "[tool.uv.workspace]")
	case rust:
		return strings.Contains(manifest, "[workspace]")
	}
	return false
}
