package toolchain

import (
	"cmp"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

const pythonProject = "pyproject.toml requirements*.txt tox.ini *.py"

var python = language{
	sources:         ".py",
	notation:        syntax.Python,
	declaresTest:    regexp.MustCompile(`(?m)^\s*(?:(?:async )?def test|class \w*Test|assert )|\b(?:unittest|pytest)\b`),
	manifests:       "pyproject.toml setup.cfg uv.lock poetry.lock Pipfile Pipfile.lock requirements*.txt",
	installSettings: "uv.toml poetry.toml .python-version setup.py",
	tests:           pythonTests,
	testSupport:     "conftest.py pytest.ini .pytest.ini pytest.toml",
	snapshots:       ".ambr",
	moduleExtension: ".py",
	roots:           "pyproject.toml setup.py requirements.txt manage.py",
	toolSources:     "setup.py manage.py noxfile.py",
	entryPoints:     "__init__.py",
	interpreters:    "python python[0-9]*",
	leftovers:       ".venv/ .tox/ *.egg-info/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/",
	dependencies:    ".venv/ .tox/ *.egg-info/ venv/",
	variables:       "PYTHON* PYTEST_* PIP_* UV_* POETRY_* PYENV_* VIRTUAL_ENV CONDA_PREFIX",
	commands: commands{
		programs: `python pip pipx uv uvx poetry pdm pipenv hatch flit virtualenv tox nox pytest coverage ruff black isort flake8 pylint mypy pyright
			pre-commit django-admin flask uvicorn gunicorn alembic`,
		launchers: "uvx, uv run, uv tool run, pipx run, poetry run, pdm run, pipenv run, hatch run, python -m",
		scripts:   "python, pdm, tox -e, nox -s, poe, invoke ...",
		publishing: `uv publish, poetry publish, pdm publish, hatch publish, flit publish, twine upload, maturin publish,
			python setup.py ... upload, mkdocs gh-deploy`,
		scriptless: "python -c -m",
		valued:     "python -W -X",
	},
	libraries: "$VIRTUAL_ENV $CONDA_PREFIX $XDG_DATA_HOME/uv",
	caches: []cache{
		{tools: "python python3 pip", projects: pythonProject, folders: "$PIP_CACHE_DIR|$XDG_CACHE_HOME/pip $PYTHONPYCACHEPREFIX"},
		{tools: "uv", projects: pythonProject, folders: "$UV_CACHE_DIR|$XDG_CACHE_HOME/uv"},
		{tools: "poetry", projects: pythonProject, folders: "$POETRY_CACHE_DIR|$XDG_CACHE_HOME/pypoetry"},
		{tools: "pdm", projects: pythonProject, folders: "$PDM_CACHE_DIR|$XDG_CACHE_HOME/pdm"},
		{tools: "poetry tox tox.ini nox", projects: pythonProject, folders: `$VIRTUALENV_OVERRIDE_APP_DATA|$XDG_CACHE_HOME/virtualenv
			$XDG_DATA_HOME/virtualenv`},
	},
	settings: []settingsFile{
		{"**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,sitecustomize.py,usercustomize.py}", wholeFile},
		{"**/{*.pth,pytest.py,pytest/__init__.py,_pytest/**,unittest.py,unittest/__main__.py}", wholeFile},
		{"**/setup.cfg", pytestSections},
		{"**/pyproject.toml", tomlSettings(isPytestSetting, pytestSections)},
	},
	detect:        detectPython,
	launchWords:   "uv poetry run",
	needs:         "uv,poetry:pyproject.toml pytest,python,python3,pip,pip3,tox,ruff,mypy:pyproject.toml,setup.py,setup.cfg,requirements*.txt",
	helpsTests:    `(?m)^(?:import|from) pytest\b`,
	overridesTest: `^pytestmark\b|autouse ?= ?True|^def (?:load_tests|setUpModule)\b`,
	sharedPatches: patchesModule,
	executables:   "*.py",
	layoutFree:    ".py",
	runtime:       "python3",
	searchPaths:   "PYTHONPATH MYPYPATH",
	testCalls:     []string{testProgram("pytest|tox"), `-m["', ]+unittest\b`, testGoal(`manage\.py`)},
	isolation:     isolation{programs: venv + "/bin", env: pythonEnv, files: pythonGuardFiles},
	installs: installs{
		plain:         "uv sync, uv venv, uv python, venv, virtualenv, poetry sync, pre-commit install",
		inexact:       "poetry install",
		launchers:     "python* -m",
		judge:         judgePythonInstall,
		examine:       (*examiner).examinePip,
		builtPackages: builtPythonPackages,
	},
	generated: generated{
		installed: "site-packages",
		built:     "htmlcov",
		beside:    []folderBeside{{"test-results", "pyproject.toml", Built}},
		marks:     map[string]Origin{"pyvenv.cfg": Installed},
		filled:    []filledFolder{{regexp.MustCompile(`^(.+?)/[^/]+\.dist-info/`), Installed}},
		files:     "*.py[co] *.whl .coverage {cover,coverage}.xml",
		copies:    "*.py",
	},
}

// venv is the environment of a worktree's Python projects, at its root. Those that uv or poetry manage below the root have their own.
const venv = ".venv"

func detectPython(f folder) part {
	isProject := f.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements*.txt", "manage.py")
	if !isProject && f.dir != "." { // A script's test makes no project.
		return part{}
	}
	manifest := f.readTOML("pyproject.toml")
	mentionsPytest := strings.Contains(f.read(append(requirementFiles(f), "pyproject.toml", "setup.cfg")...), "pytest")
	p := part{commands: map[purpose]string{}, workspace: manifest.has("tool", "uv", "workspace")}
	hasPython := f.hasFile(func(file string) bool { return path.Ext(file) == ".py" })
	run := ""
	switch {
	case f.has("pyproject.toml") && f.has("uv.lock"):
		run = "uv run "
		p.setup = []Step{{Command: "uv sync --frozen", Locked: true, makesVenv: true}}
	case f.has("pyproject.toml") && f.has("poetry.lock"):
		run = "poetry run "
		p.setup = []Step{{Command: poetryInstall(), Locked: true, makesVenv: true}}
	case hasPython || mentionsPytest: // Without either, the requirements are only some tool's.
		p.setup = pipInstall(f)
	}
	if suite := pythonSuite(f, run, isProject, mentionsPytest); suite != "" {
		p.commands[forTests] = suite
	}
	p.hasSeparateTests = f.has("pyproject.toml", "setup.py") && isOutsideTestPaths(f)
	if hasPython {
		p.addPythonTools(f, manifest, run)
	}
	return p
}

var (
	pytestSections = sectionsMatching(`pytest`, `^(?:tool\.)?pytest(?:\.|\s*=\s*\{\s*ini)`)
	iniTestPaths   = regexp.MustCompile(`(?m)^testpaths\s*=\s*(.*(?:\n[ \t]+\S.*)*)`)
)

// isPytestSetting reports whether a key of a pyproject.toml is pytest's or a plugin's.
// To depend on one is not a setting, but to take it from another source is.
func isPytestSetting(key toml.Key) bool {
	at := slices.IndexFunc(key, func(name string) bool { return strings.Contains(name, "pytest") })
	if at < 0 {
		return false
	}
	if !slices.ContainsFunc(key[:at+1], listsDependencies) {
		return true
	}
	return slices.ContainsFunc(key[at+1:], func(name string) bool { return slices.Contains(dependencySources, name) })
}

// dependencySources are the keys that say where a dependency is taken from.
var dependencySources = []string{"path", "file", "url", "git", "branch", "tag", "rev", "subdirectory", "source"}

func listsDependencies(table string) bool {
	return strings.HasSuffix(table, "dependencies") || table == "dependency-groups" || table == "extras"
}

// pytestPaths returns the text of pytest's setting "testpaths" in a folder.
func pytestPaths(f folder) (paths string, isSet bool) {
	manifest := f.readTOML("pyproject.toml")
	for _, key := range []toml.Key{{"tool", "pytest", "ini_options", "testpaths"}, {"tool", "pytest", "testpaths"}} {
		if manifest.has(key...) {
			return fmt.Sprint(manifest.get(key...)), true
		}
	}
	if m := iniTestPaths.FindStringSubmatch(f.read("pytest.ini", "setup.cfg", "tox.ini")); m != nil {
		return m[1], true
	}
	return "", false
}

// isOutsideTestPaths reports whether pytest's settings at the root keep it from looking in a folder.
func isOutsideTestPaths(f folder) bool {
	paths, isSet := pytestPaths(f.root())
	if !isSet {
		return false
	}
	top, _, _ := strings.Cut(f.dir, "/")
	return !slices.ContainsFunc(pathWord.FindAllString(paths, -1), func(tested string) bool {
		first, _, _ := strings.Cut(path.Clean(tested), "/")
		return first == top || first == "." || first == ""
	})
}

// pythonSuite returns the command that tests a folder, or "". Run is the prefix that runs a program in its environment.
func pythonSuite(f folder, run string, isProject, mentionsPytest bool) string {
	if mentionsPytest || f.has("pytest.ini", "conftest.py", "test*/conftest.py") {
		return pytestCommand(run)
	}
	if f.has("test_*.py", "test*/test_*.py", "test*/*/test_*.py") {
		if strings.Contains(f.read("tox.ini"), "pytest") || f.ciMentions("pytest") {
			return pytestCommand(run)
		}
		return cmp.Or(unittestCommand(f, run), pytestCommand(run))
	}
	// Where tests are less plain to see, a Makefile knows better how to run them.
	if (isProject || f.has("test*.py", "*_test.py", "test*/*.py", "*/__init__.py")) && !hasTestTarget(f) {
		return unittestCommand(f, run)
	}
	return ""
}

func requirementFiles(f folder) []string {
	return slices.Concat(
		f.find("requirements{,-dev,_dev,-test,_test}.txt"),
		f.find("{dev,test}-requirements.txt"),
		f.find("requirements/{dev,test}.txt"),
	)
}

// pytestCommand prefers to run pytest as a module, which finds the project's own packages. But then it must be this Python's.
func pytestCommand(run string) string {
	if run != "" {
		return run + "pytest"
	}
	program, err := exec.LookPath("pytest")
	python3, _ := exec.LookPath("python3")
	if err == nil && filepath.Dir(python3) != filepath.Dir(program) {
		return "pytest"
	}
	return "python3 -m pytest"
}

// patchesModule matches a line that changes a module as a test file loads. All of pytest's files share one process.
var patchesModule = regexp.MustCompile(`(?m)(?:^|^\S.*; *)(\w+(?:\.\w+)+ *=[^=]` +
	`|setattr\(|sys\.modules\[.*\] *=[^=]|[\w.]*patch.*\.start\(\)).*`)
