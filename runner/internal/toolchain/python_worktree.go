package toolchain

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// pythonGuard keeps Python from importing the project from anywhere but the worktree. Python runs it at every start.
//
//go:embed python/sitecustomize.py
var pythonGuard []byte

const guardFolder = "python"

func pythonEnv(w Worktree, lookUp func(name string) string) []string {
	guard := filepath.Join(w.State, guardFolder)
	env := []string{
		"POETRY_VIRTUALENVS_IN_PROJECT=true",
		"PYTHONPATH=" + strings.TrimSuffix(guard+listSeparator+lookUp("PYTHONPATH"), listSeparator),
		"LOOP_PYTHON_GUARD=" + guard,
	}
	if lookUp("VIRTUAL_ENV") != "" && exists(filepath.Join(w.Dir, venv, "pyvenv.cfg")) {
		env = append(env, "VIRTUAL_ENV="+filepath.Join(w.Dir, venv))
	}
	return env
}

// pythonGuardFiles returns the guard, and the files that tell it where the worktree and the user's checkout are.
func pythonGuardFiles(w Worktree) map[string][]byte {
	places := append([]string{strings.Join(outputFolders, " "), followLinks(w.Dir)}, w.Checkout.roots...)
	return map[string][]byte{
		filepath.Join(w.State, guardFolder, "sitecustomize.py"): pythonGuard,
		filepath.Join(w.State, guardFolder, "loop-places"):      []byte(strings.Join(places, "\x00")),
		filepath.Join(w.State, guardFolder, "loop-folders"):     w.Checkout.folderList,
	}
}

// layerScript makes an environment that has all of the active one's packages, and takes new ones itself.
//
//go:embed python/layer.py
var layerScript string

// OwnEnvironment returns a program to run before set-up in dir, or nil if none is needed. Without
// it, pip would install into the user's environment, where every worktree would see what the last one installed.
func OwnEnvironment(dir string, commands []string) []string {
	c, err := shell.Parse(strings.Join(commands, "\n"))
	if err != nil || exists(filepath.Join(dir, venv)) {
		return nil
	}
	needed := false
	for _, call := range c.Calls {
		args := innerCall(call)
		choosesPlace := slices.ContainsFunc(args, func(arg string) bool {
			return isNamed(arg, strings.Fields("--user --system --target* -t --prefix* --python*"))
		})
		if choosesPlace || beginsWith(args, "venv, virtualenv, uv venv, uv sync, poetry, pdm, pipenv, conda, ., source") {
			return nil
		}
		needed = needed || beginsWith(args, pipInstalls) && slices.Contains([]string{"pip", "pip3", "python", "python3", "uv"}, call.Program())
	}
	if !needed {
		return nil
	}
	return []string{"sh", "-c", `python3 -c "$1" "$2" || rm -rf "$2"`, "sh", layerScript, venv}
}

// MayInstall reports whether set-up may bring a program that is not on loop's own PATH. A project without a suite may yet be in any language.
func (p Project) MayInstall(program string) bool {
	hasVenv := slices.ContainsFunc(p.Setup, func(s Step) bool { return s.makesVenv })
	return (hasVenv || len(p.Suite) == 0) && slices.Contains(strings.Fields(venvPrograms), program)
}

const venvPrograms = "python pip pip3 pytest coverage ruff black isort flake8 pylint mypy pyright tox nox alembic uvicorn flask django-admin"
