//go:build real

package pool_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
)

// newRealProject has its worktrees, and $SHARED, outside the temporary folders. The sandbox
// allows all of those, which would hide a write to another worktree. The pinned tools are last on PATH.
func newRealProject(t *testing.T, files gittest.Files) *project {
	t.Helper()
	tools := os.Getenv("LOOP_TOOLS")
	if tools == "" {
		t.Fatal(`LOOP_TOOLS is not set; use "make test-real"`)
	}
	scratch, err := os.MkdirTemp(tools, "pool-") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	// A daemon may have been left.
	owner := proc.OwnerOf(scratch)
	t.Setenv(string(owner), "1")
	t.Cleanup(func() {
		owner.EndAll()
		_ = os.RemoveAll(scratch)
	})
	t.Setenv("SHARED", filepath.Join(scratch, "shared"))
	t.Setenv("PATH", strings.Join([]string{os.Getenv("PATH"), filepath.Join(tools, "bin"), filepath.Join(tools, "js", "node_modules", ".bin")}, ":"))
	p := newProject(t, files)
	p.folder = filepath.Join(scratch, "worktrees")
	p.settings.Test.Setup = []string{}
	return p
}

// checkVerdict fails the test unless a command passes or fails in a slot as expected.
func (p *project) checkVerdict(s *pool.Slot, command string, passes bool) {
	p.Helper()
	reports, err := s.Run(p.Context(), []string{command}, io.Discard)
	p.check(err)
	if got := len(reports.Failing()) == 0; got != passes {
		p.Errorf("%s: passes is %t, want %t\n%s", command, got, passes, reports[0].Output)
	}
}

// activate makes a Python environment in the user's checkout, runs a script in it, and leaves it active.
func (p *project) activate(script string) {
	p.Helper()
	gittest.Sh(p.T, p.root, "python3 -m venv .venv")
	p.Setenv("VIRTUAL_ENV", filepath.Join(p.root, ".venv"))
	p.Setenv("PATH", filepath.Join(p.root, ".venv", "bin")+":"+os.Getenv("PATH"))
	gittest.Sh(p.T, p.root, script)
}

func pythonPackage(folder string) gittest.Files {
	return gittest.Files{
		".gitignore":                ".venv\nbuild\n*.egg-info\n__pycache__\n",
		"pyproject.toml":            "[project]\nname = 'calc'\nversion = '1'\n[project.scripts]\ncalc = 'calc:main'\n[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n",
		folder + "calc/__init__.py": "def main(): print('old')\n",
		folder + "calc/gone.py":     "",
	}
}

func TestRealInstallsOfTheCheckoutAreNotImported(t *testing.T) {
	for name, c := range map[string]struct{ folder, options string }{
		"a path":   {"src/", "-e ."},
		"a finder": {"", "-e ."},
		"links":    {"src/", "-e . --config-settings editable_mode=strict"},
		"a copy":   {"src/", "."},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRealProject(t, pythonPackage(c.folder))
			p.activate("pip install -q " + c.options)
			t.Setenv("CALC", c.folder+"calc")
			worktrees := p.start()
			s := p.at(worktrees, p.aside("sed -i s/old/new/ $CALC/__init__.py; git mv $CALC/gone.py $CALC/added.py"))
			p.shows(s, "calc", "new")
			p.shows(s, `cd / && python -c 'import calc.added, importlib.metadata as m; print(m.version("calc"))'`, "1")
			p.shows(s, "cd / && python -c 'import calc.gone'", "fails")
			p.shows(p.at(worktrees, p.aside("git mv $CALC ${CALC}2")), "calc", "fails")
		})
	}
}

func TestRealInstallsBySetupAreEachWorktreesOwn(t *testing.T) {
	p := newRealProject(t, pythonPackage("src/"))
	p.activate("pip install -q pytest")
	p.settings.Test.Setup = []string{"pip install -q ."}
	first := p.commit(`echo 'def test_a(): import calc.gone' > test_a.py`)
	judged := p.at(p.start(), first)
	other := p.at(p.startNamed(store.Agents), p.aside("sed -i s/old/new/ src/calc/__init__.py"))
	p.shows(judged, "calc", "old")
	p.shows(other, "calc", "new")
	p.checkVerdict(judged, "pytest", true)
	p.checkVerdict(p.at(p.start(), p.aside("git rm -q src/calc/gone.py")), "pytest", false)
	p.prints(p.root, "pip list 2>/dev/null | grep -c calc || true", "0")
}

func TestRealInstallsThatAreEditableHoldForTheNextCommit(t *testing.T) {
	p := newRealProject(t, pythonPackage("src/"))
	p.settings.Test.Setup = nil
	gittest.Sh(t, p.at(p.start(), p.commit("")).Dir, "touch .venv/kept")
	p.shows(p.at(p.start(), p.aside("sed -i s/old/new/ src/calc/__init__.py")), "calc && test -e .venv/kept", "new")
}

func TestRealInstallsByUvAreNotFromItsCache(t *testing.T) {
	files := pythonPackage("src/")
	files["pyproject.toml"] = strings.NewReplacer("setuptools.build_meta", "uv_build", "setuptools", "uv_build").Replace(files["pyproject.toml"])
	p := newRealProject(t, files)
	p.settings.Test.Setup = []string{"uv sync --no-editable --frozen"}
	p.shows(p.at(p.start(), p.commit("uv lock -q")), "calc", "old")
	p.shows(p.at(p.start(), p.aside("sed -i s/old/new/ src/calc/__init__.py")), "calc", "new")
}

func TestRealPythonKeepsItsOwnSitecustomize(t *testing.T) {
	p := newRealProject(t, gittest.Files{"lib/sitecustomize.py": "word = 'old'\n", "agent.py": "import helper\n", "helper.py": "print('mine')\n"})
	t.Setenv("PYTHONPATH", filepath.Join(p.root, "lib"))
	s := p.at(p.start(), p.aside("sed -i s/old/new/ lib/*.py; git rm -q helper.py"))
	p.shows(s, "python3 -c 'import sitecustomize; print(sitecustomize.word)'", "new")
	p.shows(s, "python3 "+p.root+"/agent.py", "mine")
}

func TestRealInstallScriptsRunForEachCommit(t *testing.T) {
	const scripts = `"scripts": {"postinstall": "mkdir -p \"$INIT_CWD/node_modules\" && cp -r \"$INIT_CWD/schema\" \"$INIT_CWD/node_modules/gen\""}`
	for name, c := range map[string]struct {
		files  gittest.Files
		script string
	}{
		"the project's": {gittest.Files{"package.json": "{" + scripts + "}"}, ""},
		"a workspace's": {gittest.Files{"package.json": `{"workspaces": ["a"]}`, "a/package.json": `{"name": "a", ` + scripts + "}"}, ""},
		"a dependency's": {
			gittest.Files{"package.json": `{"dependencies": {"a": "file:a-1.0.0.tgz"}}`, "a/package.json": `{"name": "a", "version": "1.0.0", ` + scripts + "}"},
			"npm pack ./a; rm -r a; ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[".gitignore"] = "node_modules\n"
			c.files["schema/a"] = "old"
			c.files[".npmrc"] = "audit=false\nupdate-notifier=false\noffline=true\n"
			p := newRealProject(t, c.files)
			p.settings.Test.Setup = nil
			gittest.Sh(t, p.root, c.script+"npm install --package-lock-only --ignore-scripts")
			p.shows(p.at(p.start(), p.commit("")), "cat node_modules/gen/*", "old")
			p.shows(p.at(p.start(), p.commit("git mv schema/a schema/b; echo new > schema/b")), "cat node_modules/gen/*", "new")
		})
	}
}

// In each of these, the test reads a file that the tool does not count among its inputs.
func TestRealBuildCachesReplayNothing(t *testing.T) {
	for command, files := range map[string]gittest.Files{
		"turbo run test": {"turbo.json": `{"tasks": {"test": {}}}`},
		"nx run a:test":  {"nx.json": `{"cacheDirectory": "<shared>", "targetDefaults": {"test": {"cache": true}}}`},
	} {
		t.Run(command, func(t *testing.T) {
			files[".gitignore"] = "node_modules\n.turbo\n.nx\n"
			files["answer"] = "good"
			files["package.json"] = `{"name": "root", "packageManager": "npm@10.0.0", "workspaces": ["a"]}`
			files["a/package.json"] = `{"name": "a", "scripts": {"test": "grep good ../answer && test -n \"$LOOP_ROOT\""}}`
			p := newRealProject(t, files)
			t.Setenv("TURBO_TELEMETRY_DISABLED", "1")
			t.Setenv("TURBO_CACHE_DIR", os.Getenv("SHARED"))
			p.settings.Sandbox.Write = []string{os.Getenv("SHARED")}
			p.settings.Test.Setup = []string{`mkdir -p node_modules && ln -sfn "$LOOP_TOOLS/js/node_modules/nx" node_modules/nx`}
			p.settings.Test.SetupInputs = []string{"none"}
			first := p.commit(`sed -i "s|<shared>|$SHARED|" *.json; npm install --offline --no-audit --package-lock-only --silent`)
			s := p.at(p.start(), first)
			p.checkVerdict(s, command, true)
			p.checkVerdict(s, "echo bad > answer && "+command, false)
			p.checkVerdict(p.at(p.startNamed("other"), p.aside("echo bad > answer")), command, false)
		})
	}
}

var rustPackage = gittest.Files{
	"Cargo.toml": "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n",
	"src/lib.rs": "#[test]\nfn same() { assert_eq!(1, 1); }\n",
}

func TestRealCargoSharesNoTarget(t *testing.T) {
	for _, name := range []string{"CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "target-dir"} {
		t.Run(name, func(t *testing.T) {
			p := newRealProject(t, rustPackage)
			shared := os.Getenv("SHARED")
			p.settings.Sandbox.Write = []string{shared}
			if name == "target-dir" {
				t.Setenv("CARGO_HOME", shared)
				gittest.Write(t, shared, gittest.Files{"config.toml": "[build]\ntarget-dir = '" + shared + "/target'\n"})
			} else {
				t.Setenv(name, shared)
			}
			first := p.commit("cargo generate-lockfile --offline; test $CARGO_BUILD_BUILD_DIR && echo target > .gitignore; true")
			worktrees := p.start()
			broken := p.at(p.startNamed("other"), p.aside("sed -i 's/1, 1/1, 2/' src/lib.rs"))
			s := p.at(worktrees, first)
			p.checkVerdict(s, "cargo test --offline --lib", true)
			p.checkVerdict(broken, "cargo test --offline --lib", false)
			p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), "")
		})
	}
}

func TestRealCargoKeepsNothingOfTheLastCommit(t *testing.T) {
	p := newRealProject(t, gittest.Files{
		".gitignore": "target\n", "Cargo.toml": rustPackage["Cargo.toml"], "answer": "old", "src/bin/gone.rs": "fn main() {}",
		"src/main.rs": `fn main() { println!("{}", env!("ANSWER")); }`,
		"build.rs":    `fn main() { println!("cargo:rerun-if-changed=build.rs\ncargo:rustc-env=ANSWER={}", std::fs::read_to_string("answer").unwrap()); }`,
	})
	const build = "cargo build -q --offline && target/debug/"
	p.shows(p.at(p.start(), p.commit("cargo generate-lockfile --offline")), build+"calc", "old")
	p.shows(p.at(p.start(), p.commit("echo new > answer")), build+"calc", "new")
	p.shows(p.at(p.start(), p.commit("git rm -q src/bin/gone.rs")), build+"gone", "fails")
}

func TestRealGradleSharesNoDaemonAndNoCache(t *testing.T) {
	p := newRealProject(t, gittest.Files{
		".gitignore": "build\n.gradle\n", "settings.gradle": "rootProject.name = 'calc'\n", "answer": "good",
		"gradle.properties": "org.gradle.daemon=true\norg.gradle.caching=true\n",
		"build.gradle": `tasks.register('verify') {
			def answer = file('answer'), report = file('build/report')
			outputs.file(report)
			outputs.cacheIf { true }
			doLast { assert answer.text == 'good'; report.text = 'passed' }
		}`,
	})
	t.Setenv("GRADLE_USER_HOME", os.Getenv("SHARED"))
	const command = "gradle --offline verify"
	first := p.commit("")
	p.checkVerdict(p.at(p.start(), first), command, true)
	other := p.startNamed("other")
	p.checkVerdict(p.at(other, first), command, true)
	p.checkVerdict(p.at(other, p.aside("echo bad > answer")), command, false)
}
