package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/internal/sys/shell"
)

const pythonProject = "pyproject.toml requirements*.txt tox.ini *.py"

var python = language{
	sources:         ".py",
	manifests:       "pyproject.toml setup.cfg uv.lock poetry.lock Pipfile Pipfile.lock requirements*.txt",
	installSettings: "uv.toml poetry.toml .python-version setup.py",
	tests:           pythonTests,
	testSupport:     "conftest.py pytest.ini .pytest.ini pytest.toml",
	snapshots:       ".ambr",
	moduleExtension: ".py",
	roots:           "pyproject.toml setup.py requirements.txt manage.py",
	toolSources:     "setup.py manage.py",
	entryPoints:     "__init__.py",
	interpreters:    "python python[0-9]*",
	leftovers:       ".venv/ .tox/ *.egg-info/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/",
	dependencies:    ".venv/ .tox/ *.egg-info/ venv/",
	variables:       "PYTHON* PYTEST_* PIP_* UV_* POETRY_* PYENV_* VIRTUAL_ENV CONDA_PREFIX",
	commands: commands{
		programs: `python pip pipx uv uvx poetry pdm pipenv hatch flit virtualenv tox nox pytest coverage ruff black isort flake8 pylint mypy pyright
			pre-commit django-admin flask uvicorn gunicorn alembic`,
		launchers:  "uvx, uv run, uv tool run, pipx run, poetry run, pdm run, pipenv run, hatch run, python -m",
		scripts:    "python, pdm, tox -e, nox -s, poe, invoke ...",
		publishing: "uv publish, poetry publish, pdm publish, hatch publish, flit publish, twine upload, maturin publish, python setup.py ... upload, mkdocs gh-deploy",
		scriptless: "python -c -m",
		valued:     "python -W -X",
	},
	libraries: "$VIRTUAL_ENV $CONDA_PREFIX $XDG_DATA_HOME/uv",
	caches: []cache{
		{tools: "python python3 pip", projects: pythonProject, folders: "$PIP_CACHE_DIR|$XDG_CACHE_HOME/pip $PYTHONPYCACHEPREFIX"},
		{tools: "uv", projects: pythonProject, folders: "$UV_CACHE_DIR|$XDG_CACHE_HOME/uv"},
		{tools: "poetry", projects: pythonProject, folders: "$POETRY_CACHE_DIR|$XDG_CACHE_HOME/pypoetry"},
		{tools: "pdm", projects: pythonProject, folders: "$PDM_CACHE_DIR|$XDG_CACHE_HOME/pdm"},
		{tools: "poetry tox tox.ini nox", projects: pythonProject, folders: "$VIRTUALENV_OVERRIDE_APP_DATA|$XDG_CACHE_HOME/virtualenv $XDG_DATA_HOME/virtualenv"},
	},
	settings: []settingsFile{
		{"**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,sitecustomize.py,usercustomize.py,*.pth,pytest.py,pytest/__init__.py,_pytest/**,unittest.py,unittest/__main__.py}", wholeFile},
		{"**/{pyproject.toml,setup.cfg}", sectionsMatching(`pytest`, `^(?:tool\.)?pytest(?:\.|\s*=\s*\{\s*ini)`)},
	},
	detect:        detectPython,
	launchWords:   "uv poetry run",
	needs:         "uv,poetry:pyproject.toml pytest,python,python3,pip,pip3,tox,ruff,mypy:pyproject.toml,setup.py,setup.cfg,requirements*.txt",
	helpsTests:    `(?m)^(?:import|from) pytest\b`,
	overridesTest: `^pytestmark\b|autouse ?= ?True|^def (?:load_tests|setUpModule)\b`,
}

// venv is the environment of a worktree's Python projects, at its root. Those that uv or poetry manage below the root have their own.
const venv = ".venv"

// pythonEnv puts that environment first on PATH, so that a plain "pytest" or "pip" in any command is the project's.
func pythonEnv(worktree string) []string {
	return []string{
		"PATH=" + filepath.Join(worktree, venv, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"POETRY_VIRTUALENVS_IN_PROJECT=true",
	}
}

// MayInstall reports whether set-up may bring a program that is not on loop's own PATH. A project without a suite may yet be in any language.
func (p Project) MayInstall(program string) bool {
	hasVenv := slices.ContainsFunc(p.Setup, func(s Step) bool { return s.makesVenv })
	return (hasVenv || len(p.Suite) == 0) && slices.Contains(strings.Fields(venvPrograms), program)
}

const venvPrograms = "python pip pip3 pytest coverage ruff black isort flake8 pylint mypy pyright tox nox alembic uvicorn flask django-admin"

func detectPython(f folder) part {
	isProject := f.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements*.txt", "manage.py")
	if !isProject && f.dir != "." { // A script's test makes no project.
		return part{}
	}
	declared := f.read(append(requirementFiles(f), "pyproject.toml", "setup.cfg")...)
	p := part{commands: map[purpose]string{}, workspace: strings.Contains(declared, "[tool.uv.workspace]")}
	hasPython := f.hasFile(func(file string) bool { return path.Ext(file) == ".py" })
	run := ""
	switch {
	case f.has("pyproject.toml") && f.has("uv.lock"):
		run = "uv run "
		p.setup = []Step{{Command: "uv sync --frozen", Locked: true, makesVenv: true}}
	case f.has("pyproject.toml") && f.has("poetry.lock"):
		run = "poetry run "
		p.setup = []Step{{Command: poetryInstall(), Locked: true, makesVenv: true}}
	case hasPython || strings.Contains(declared, "pytest"): // Without either, the requirements are only some tool's.
		p.setup = pipInstall(f)
	}
	if suite := pythonSuite(f, declared, run, isProject); suite != "" {
		p.commands[forTests] = suite
	}
	p.standsApart = f.has("pyproject.toml", "setup.py") && isOutsideTestPaths(f)
	if hasPython {
		p.addPythonTools(f, declared, run)
	}
	return p
}

var testPaths = regexp.MustCompile(`(?m)^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)`)

// isOutsideTestPaths reports whether pytest's settings at the root keep it from looking in a folder.
func isOutsideTestPaths(f folder) bool {
	m := testPaths.FindStringSubmatch(f.root().read("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"))
	if m == nil {
		return false
	}
	top, _, _ := strings.Cut(f.dir, "/")
	return !slices.ContainsFunc(pathWord.FindAllString(m[1], -1), func(tested string) bool {
		first, _, _ := strings.Cut(path.Clean(tested), "/")
		return first == top || first == "." || first == ""
	})
}

// pythonSuite returns the command that tests a folder, or "". Declared is the text of its manifests.
func pythonSuite(f folder, declared, run string, isProject bool) string {
	if strings.Contains(declared, "pytest") || f.has("pytest.ini", "conftest.py", "test*/conftest.py") {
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

// hasTestTarget reports whether a Makefile in the folder, or above it, runs the tests.
func hasTestTarget(f folder) bool {
	return detectMake(f).commands[forTests] != "" || f.dir != "." && hasTestTarget(f.sub(".."))
}

func requirementFiles(f folder) []string {
	return slices.Concat(f.find("requirements{,-dev,_dev,-test,_test}.txt"), f.find("{dev,test}-requirements.txt"), f.find("requirements/{dev,test}.txt"))
}

// poetryInstall keeps poetry from pointing the user's active environment at a worktree.
func poetryInstall() string {
	if os.Getenv("VIRTUAL_ENV")+os.Getenv("CONDA_PREFIX") != "" {
		return "env -u VIRTUAL_ENV -u CONDA_PREFIX poetry install"
	}
	return "poetry install"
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

// A pyproject is what a pyproject.toml says of installing.
type pyproject struct {
	BuildSystem struct{ Requires []string } `toml:"build-system"`
	Project     struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]groupEntry `toml:"dependency-groups"`
}

// A groupEntry is a requirement, or "" where a group only includes another.
type groupEntry string

// UnmarshalTOML implements [toml.Unmarshaler].
func (e *groupEntry) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	*e = groupEntry(text)
	return nil
}

// pipInstall returns the set-up of a project without a lock file, or none if that declares nothing to install.
func pipInstall(f folder) []Step {
	var manifest pyproject
	_, errParse := toml.Decode(f.read("pyproject.toml"), &manifest)
	var args []string
	for _, file := range requirementFiles(f) {
		args = append(args, "-r", file)
	}
	if len(manifest.BuildSystem.Requires) > 0 || f.has("setup.py") || errParse != nil { // pip then says what is wrong with the file.
		args = append(args, "-e", ".")
	}
	packages := manifest.Project.Dependencies
	for _, group := range []string{"dev", "develop", "test", "tests", "testing", "lint", "typing"} {
		packages = append(packages, manifest.Project.Extras[group]...)
		for _, entry := range manifest.Groups[group] {
			packages = append(packages, string(entry))
		}
	}
	packages = slices.DeleteFunc(packages, func(name string) bool { return name == "" || name[0] == '-' })
	if len(args)+len(packages) == 0 {
		return nil
	}
	root, _ := filepath.Rel(f.dir, ".")
	env := path.Join(filepath.ToSlash(root), venv)
	install := shell.Join(slices.Concat(args, packages, []string{"pytest"}))
	return []Step{{Command: fmt.Sprintf("python3 -m venv %s && %[1]s/bin/python -m pip install --quiet %s", env, install), makesVenv: true}}
}

// addPythonTools goes by the tools that a project has settings for. Declared is the text of its manifests.
func (p *part) addPythonTools(f folder, declared, run string) {
	configured := func(tool string, files ...string) bool {
		return f.has(files...) || strings.Contains(declared, "[tool."+tool) || strings.Contains(declared+f.read("tox.ini"), "["+tool+"]")
	}
	formatWith := func(command string) {
		p.formatters = append(p.formatters, Formatter{Command: run + command + " " + filesMark, files: "*.py *.pyi"})
	}
	usesRuff := configured("ruff", "{,.}ruff.toml") || f.ciMentions("ruff")
	switch {
	case usesRuff:
		p.commands[forLint] = run + "ruff check ."
	case configured("flake8", ".flake8"):
		p.commands[forLint] = run + "flake8 --extend-exclude=" + venv
	}
	if configured("isort", ".isort.cfg") {
		formatWith("isort --filter-files")
	}
	switch {
	case configured("black") || f.ciMentions("psf/black") || f.ciMentions("black --check"):
		formatWith("black --quiet")
		p.commands[forFormat] = run + "black --check ."
	case usesRuff:
		formatWith("ruff format --force-exclude")
		if configured("ruff.format") || f.ciMentions("ruff format") || f.ciMentions("ruff-format") {
			p.commands[forFormat] = run + "ruff format --check ."
		}
	}
	switch {
	case configured("mypy", "{,.}mypy.ini"):
		p.commands[forTypes] = run + mypyCommand(f, declared)
	case configured("pyright", "pyrightconfig.json"):
		p.commands[forTypes] = run + "pyright"
	}
}

var mypyNamesFiles = regexp.MustCompile(`(?m)^\[(?:tool\.)?mypy\]\s*\n(?:[^\[\n].*\n|\n)*?(?:files|packages|modules)\s*=`)

func mypyCommand(f folder, declared string) string {
	switch {
	case mypyNamesFiles.MatchString(declared + "\n" + f.read("mypy.ini", ".mypy.ini")):
		return "mypy"
	case f.sub("src").hasBelow("*.py"):
		return "mypy src"
	}
	return "mypy ."
}

var patchesModule = regexp.MustCompile(`(?m)(?:^|^\S.*; *)(\w+(?:\.\w+)+ *=[^=]|setattr\(|sys\.modules\[.*\] *=[^=]|[\w.]*patch.*\.start\(\)).*`)

// SharedPatches returns the lines by which a test file changes a module as it loads.
// All of pytest's files share one process, so that holds for the others too.
func SharedPatches(file, src string) []string {
	if path.Ext(file) != ".py" {
		return nil
	}
	return patchesModule.FindAllString(src, -1)
}
