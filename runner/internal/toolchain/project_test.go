package toolchain

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

type files = gittest.Files

func treeOf(t *testing.T, all files) Tree {
	t.Helper()
	root := t.TempDir()
	gittest.Write(t, root, all)
	return OnDisk(root)
}

func detect(t *testing.T, all files) Project {
	t.Helper()
	p, err := Detect(treeOf(t, all), Given{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

type example struct {
	want  string
	files files
}

func expectEach(t *testing.T, got func(Project) []string, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := strings.Join(got(detect(t, e.files)), "; "); got != e.want {
			t.Errorf("for %v\n got %q\nwant %q", e.files, got, e.want)
		}
	}
}

const (
	vitest = `{"scripts": {"test": "vitest"}}`
	linted = `{"scripts": {"test": "vitest", "lint": "eslint ."}}`
)

func TestSuite(t *testing.T) {
	expectEach(t, func(p Project) []string { return p.Suite.Texts() }, []example{
		{"cd cli && uv run pytest; cd 'my apps/web' && npm run test", files{
			"cli/pyproject.toml": "pytest", "cli/uv.lock": "", "my apps/web/package.json": vitest, "my apps/web/package-lock.json": "",
		}},
		{"go test ./...; cd web && npm run test", files{"go.mod": "", "tools/go.mod": "", "web/package.json": vitest, "scripts/test_a.py": ""}},
		{"cd rs && cargo test --workspace", files{"rs/Cargo.toml": "[workspace]", "rs/a/Cargo.toml": ""}},
		{"go test ./...; cd sdk && go test ./...", files{"go.mod": "", "sdk/go.mod": "", "sdk/a_test.go": ""}},
		{"npm run test; cd client && npm run test", files{"package.json": vitest, "client/package.json": vitest}},
		{"npm run test", files{"package.json": `{"scripts": {"test": "jest && npm --prefix client test"}}`, "client/package.json": vitest}},
		{"npm run test", files{"package.json": `{"workspaces": ["a"], "scripts": {"test": "turbo test"}}`, "a/package.json": vitest}},
		{"cargo test; cd macros && cargo test", files{"Cargo.toml": "", "macros/Cargo.toml": "", "fuzz/Cargo.toml": "package.metadata.cargo-fuzz = true"}},
		{"uv run pytest; cd sdk && uv run pytest", files{
			"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['tests', 'cli']", "uv.lock": "",
			"sdk/pyproject.toml": "pytest", "sdk/uv.lock": "", "cli/pyproject.toml": "pytest",
		}},
		{"make test", files{"Makefile": "test:", "api/go.mod": ""}},
		{"make test", files{"Makefile": "test:", "pom.xml": ""}},
		{"cd c && make test", files{"c/Makefile": "test:"}},
		{"./mvnw -B test", files{"pom.xml": "", "mvnw": "", "core/pom.xml": ""}},
		{"npm run test", files{"package.json": "\ufeff{\r\n\"scripts\": {\"test\": \"jest\"}\r\n}"}},
		{"npm run test", files{"package.json": `{"scripts": {"test": "jest",}}`}},
		{"", files{"package.json": `{"scripts": {"//": ["a remark"]}}`}},
		{"", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		{"npm run test", files{"package.json": vitest, "site/package.json": `{"scripts": {"test": "echo \"Write tests! -> x.test\" && exit 1"}}`}},
		{"", files{"a/b/c/go.mod": "", "node_modules/a/package.json": vitest, "examples/go.mod": ""}},
	})
}

func TestSetup(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	const crate = "[[package]]\nsource = \"registry\"\n"
	const pip = "python3 -m venv .venv && .venv/bin/python -m pip install --quiet "
	commands := func(p Project) (all []string) {
		for _, step := range p.Setup {
			all = append(all, step.Command)
		}
		return all
	}
	expectEach(t, commands, []example{
		{"npm ci", files{"package.json": "{}", "package-lock.json": "", "web/package.json": "{}"}},
		{"cd web && npm install --no-package-lock", files{"web/package.json": `{"devDependencies": {"a": "1"}}`}},
		{"pnpm install --no-lockfile", files{"package.json": `{"packageManager": "pnpm@10.0.0", "dependencies": {"a": "1"}}`}},
		{"yarn install --frozen-lockfile", files{"package.json": "", "yarn.lock": "# yarn lockfile v1", "package-lock.json": ""}},
		{"yarn install --immutable", files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "yarn.lock": "__metadata:", "pnpm-lock.yaml": ""}},
		{"bun install --frozen-lockfile", files{"package.json": `{"workspaces": ["a"]}`, "bun.lockb": "", "a/package.json": "", "a/yarn.lock": ""}},
		{"poetry install; cd 'a b/c' && uv sync --frozen", files{"pyproject.toml": "", "poetry.lock": "", "a b/c/pyproject.toml": "", "a b/c/uv.lock": ""}},
		{"cd web && pnpm install --frozen-lockfile", files{"Makefile": "test:", "web/package.json": "", "web/pnpm-lock.yaml": ""}},
		{"go mod download || true; cargo fetch --locked || true", files{"go.mod": "", "go.sum": "", "Cargo.toml": "", "Cargo.lock": crate}},
		{pip + "-r requirements-dev.txt -r requirements.txt pytest", files{"requirements.txt": "", "requirements-dev.txt": "", "a.py": ""}},
		{pip + "-e . 'six>=1' ruff mypy pytest", files{"src/a/__init__.py": "", "pyproject.toml": `
			build-system.requires = ["hatchling"]
			project = {dependencies = ["six>=1"], optional-dependencies = {dev = ["ruff"], docs = ["sphinx"]}}
			dependency-groups.test = ["mypy", {include-group = "other"}, "--index-url=elsewhere"]`}},
		{"cd api && python3 -m venv ../.venv && ../.venv/bin/python -m pip install --quiet -r requirements.txt pytest", files{"api/requirements.txt": "pytest"}},
		{"", files{"pyproject.toml": "[tool.pytest.ini_options]", "a.py": ""}},
		{"", files{"requirements.txt": "mkdocs", "go.mod": ""}},
		{"", files{"go.mod": "", "go.sum": "", "vendor/modules.txt": "", "Cargo.toml": "", "Cargo.lock": "[[package]]"}},
		{"", files{"Cargo.toml": "", "Cargo.lock": crate, ".cargo/config.toml": "[net]\noffline = true"}},
		{"", files{"package-lock.json": "", "lib/.git": "", "lib/go.mod": "", "lib/go.sum": ""}},
	})
}

func TestChecks(t *testing.T) {
	expectEach(t, func(p Project) []string { return p.Checks.Texts() }, []example{
		{"npm run format:check; npm run lint; npm run typecheck; npm run build", files{
			"package.json": `{"scripts": {"build": "vite build", "lint": "eslint .", "typecheck": "tsc", "format:check": "prettier --check ."}}`,
		}},
		{"npm run format", files{"package.json": `{"scripts": {"format": "prettier . --check"}}`}},
		{"pnpm exec eslint .; pnpm exec tsc --noEmit", files{
			"package.json": `{"devDependencies": {"eslint": "9", "typescript": "5"}}`, "pnpm-lock.yaml": "", "eslint.config.js": "", "tsconfig.json": "", "src/a.ts": "",
		}},
		{"", files{"package.json": `{"scripts": {"build": "tsc", "postbuild": "npm run ship", "ship": "firebase deploy", "lint": "esw --watch"}}`}},
		{"npm run lint; cd b && npm run build", files{
			"package.json": `{"workspaces": ["b"], "scripts": {"lint": "eslint ."}}`, "b/package.json": `{"scripts": {"lint": "eslint .", "build": "tsc"}}`,
		}},
		{"", files{"package.json": `{"scripts": {"build": "tsc && ./scripts/deploy-all.sh", "lint": "node tools/upload.js"}}`}},
		{"npm run lint; npm run build", files{"package.json": `{"scripts": {"lint": "eslint src/upload src/push.ts", "build": "go build ./cmd/deploy"}}`}},
		{"make lint; cd web && npm run lint", files{"Makefile": "lint:\n\tshellcheck *.sh", "web/package.json": linted}},
		{"make lint", files{"Makefile": "lint:\n\tcd web && npm run lint", "web/package.json": linted}},
		{"", files{"go.mod": ""}},
		{"golangci-lint run --allow-parallel-runners; go vet ./...", files{"go.mod": "", "a/b/a.go": "", ".golangci.yml": ""}},
		{"make lint; go vet ./...", files{"go.mod": "", "a.go": "", ".golangci.yml": "", "Makefile": "lint:\n\tgolangci-lint run\nbuild: image\nimage:\n\tdocker build .\n"}},
		{"cd api && uv run ruff format --check .; cd api && uv run ruff check .; cd api && uv run mypy src", files{
			"api/pyproject.toml": "[tool.ruff.format]\n[tool.mypy]\n[tool.other]\nfiles = 1", "api/uv.lock": "", "api/src/a.py": "",
		}},
		{"black --check .; flake8 --extend-exclude=.venv; mypy", files{"pyproject.toml": "[tool.black]\n[tool.mypy]\nstrict = true\nfiles = ['a.py']", ".flake8": "", "a.py": ""}},
		{"", files{"Cargo.toml": ""}},
		{"cargo fmt --all --check; cargo clippy --all-targets -- -D warnings", files{
			"Cargo.toml": "", ".github/workflows/ci.yml": "run: cargo fmt --check && cargo clippy -- -D warnings",
		}},
	})
}

func TestFormatters(t *testing.T) {
	expectEach(t, Project.FormatCommands, []example{
		{"npx --no-install prettier --write --ignore-unknown {changed}", files{"package.json": `{"devDependencies": {"prettier": "3"}, "scripts": {"format": "prettier --check ."}}`}},
		{"cd web && npm run format", files{"web/package.json": `{"devDependencies": {"prettier": "3"}, "scripts": {"format": "prettier --write src"}}`}},
		{"ruff format --force-exclude {changed}; make fmt", files{"ruff.toml": "", "a.py": "", "Makefile": "fmt:\n\tshfmt -w ."}},
		{"cargo fmt --all", files{"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}},
	})
	prettier := detect(t, files{"web/package.json": `{"devDependencies": {"prettier": "3"}}`}).Formatters[0]
	for file, want := range map[string]bool{"web/a.ts": true, "api/a.ts": false, "web/pnpm-lock.yaml": false, "web/test/fixtures/a.json": false} {
		if prettier.Takes(file) != want {
			t.Errorf("it takes %s: want %v", file, want)
		}
	}
	calls, err := prettier.Calls([]string{"web/-a b.ts"})
	if want := "cd web && npx --no-install prettier --write --ignore-unknown './-a b.ts'"; err != nil || !slices.Equal(calls, []string{want}) {
		t.Errorf("got %q, %v", calls, err)
	}
}

func TestSettingsGoOverWhatIsDetected(t *testing.T) {
	tree := treeOf(t, files{"go.mod": "", "go.sum": "", "a.go": ""})
	p, _ := Detect(tree, Given{Suite: []string{"make test"}})
	if got := slices.Concat(p.Suite, p.Checks).Texts(); !slices.Equal(got, []string{"make test", "go vet ./..."}) {
		t.Errorf("a suite that is given leaves %q", got)
	}
	p, _ = Detect(tree, Given{Setup: []string{}, Checks: []string{}, Format: []string{}})
	if len(p.Setup)+len(p.Checks)+len(p.Formatters) > 0 {
		t.Errorf("empty lists leave %+v", p)
	}
}

func TestDropped(t *testing.T) {
	for _, c := range []struct {
		want          string
		before, after files
	}{
		{"", files{"package.json": linted}, files{"package.json": linted, "pnpm-lock.yaml": ""}},
		{"", files{"web/package.json": linted}, files{"package.json": linted, "web/package.json": linted}},
		{"npm run lint", files{"package.json": linted}, files{"package.json": vitest}},
		{"npm run lint", files{"package.json": linted}, files{"package.json": `{"scripts": {"test": "vitest", "lint": "eslint .", "lint:ci": "true"}}`}},
		{"", files{"package.json": linted}, files{"package.json": `{"scripts": {"test": "vitest", "lint": "eslint .", "lint:ci": "npm run lint -- -q"}}`}},
		{"", files{"package.json": linted}, files{"package.json": linted, "Makefile": "lint:\n\tnpm run lint"}},
		{"", files{"ruff.toml": "", "a.py": ""}, files{"ruff.toml": "", "a.py": "", "pyproject.toml": "", "uv.lock": ""}},
		{
			"",
			files{"package.json": `{"devDependencies": {"typescript": "5"}}`, "tsconfig.json": "", "a.ts": ""},
			files{"package.json": `{"devDependencies": {"typescript": "5"}, "scripts": {"build": "tsc -b"}}`, "tsconfig.json": "", "a.ts": ""},
		},
		{"make test", files{"Makefile": "test:"}, files{"Makefile": "test:", "package.json": vitest}},
		{"cd web && npm run lint", files{"package.json": linted, "web/package.json": linted}, files{"package.json": linted, "web/package.json": vitest}},
		{"cd a && go test ./...", files{"a/go.mod": ""}, files{"b/go.mod": ""}},
	} {
		if got := strings.Join(detect(t, c.before).Dropped(detect(t, c.after)), "; "); got != c.want {
			t.Errorf("from %v to %v: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestMissing(t *testing.T) {
	tree := treeOf(t, files{"web/package.json": vitest, "web/src/a.js": "", "Makefile": "all:", "tests/run.sh": ""})
	for command, want := range map[string]string{
		"npm test":                       "package.json",
		"cd web/src && CI=1 npm test":    "",
		"cd web && npm run lint":         "the script lint",
		"cd api && go test ./...":        "api",
		"timeout 60 cargo test":          "Cargo.toml",
		"make && make test":              "the target test",
		"sh tests/run.sh":                "",
		"./tests/all.sh":                 "tests/all.sh",
		"node --test test/*.test.js":     "test/*.test.js",
		"sh tests/run.sh && go test ./.": "",
		"cd build && ctest":              "",
		"node_modules/.bin/jest":         "",
		"unknown --flag":                 "",
	} {
		if got, err := Missing(tree, command); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestScaffold(t *testing.T) {
	before := files{"web/package.json": vitest, "old/package.json": vitest, "old/test/a.js": ""}
	later := files{"web/package.json": vitest, "old/package.json": vitest, "c/Makefile": "test:"}
	s, err := ScaffoldOf(treeOf(t, before), treeOf(t, later), []string{"api/pyproject.toml", "testdata/go.mod"})
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"api/README.md": true, "api/.github/a.yml": true, "api/src/vite.config.ts": true,
		"api/calc.py": false, "api/index.html": false, "api/data/rates.json": false,
		"web/jest.setup.js": true, "web/tsconfig.json": true, "c/Makefile": true, "web/README.md": false, "web/a.js": false,
		"old/jest.setup.js": false, "README.md": false, "testdata/a.txt": false,
	} {
		if s.Has(file, true) != want {
			t.Errorf("it has %s: want %v", file, want)
		}
	}
	if !s.Has("c/Makefile", false) || s.Has("api/README.md", false) {
		t.Error("of old files, it has only the runner's settings")
	}
	if !s.NeedsEmpty("api/src/calc/__init__.py") || s.NeedsEmpty("cli/__init__.py") {
		t.Error("only the new project's package needs to exist")
	}
}

type unreadable struct{ Tree }

var errUnreadable = errors.New("unreadable")

func (unreadable) Read(string) ([]byte, error) { return nil, errUnreadable }

func TestATreeThatCannotBeReadIsNotTakenForAnEmptyOne(t *testing.T) {
	if _, err := Detect(unreadable{treeOf(t, files{"package.json": vitest})}, Given{}); !errors.Is(err, errUnreadable) {
		t.Errorf("got %v", err)
	}
}
