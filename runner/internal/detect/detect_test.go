package detect

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/gittest"
)

func TestProjectsBelowTheRoot(t *testing.T) {
	const node = `{"scripts": {"test": "vitest"}}`
	for want, files := range map[string]gittest.Files{
		"cd cli && uv run pytest; cd 'my apps/web' && npm run test": {
			"cli/pyproject.toml": "pytest", "cli/uv.lock": "", "my apps/web/package.json": node, "my apps/web/package-lock.json": "",
		},
		"go test ./...; cd web && npm run test": {"go.mod": "", "tools/go.mod": "", "web/package.json": node, "scripts/test_a.py": ""},
		"cd rs && cargo test --workspace":       {"rs/Cargo.toml": "[workspace]", "rs/a/Cargo.toml": ""},
		"make test":                             {"Makefile": "test:", "api/go.mod": ""},
		"cd c && make test":                     {"c/Makefile": "test:"},
		"":                                      {"a/b/c/go.mod": "", "node_modules/a/package.json": node, "examples/go.mod": ""},
	} {
		root := t.TempDir()
		gittest.Write(t, root, files)
		if got := strings.Join(Suite(root), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSetupFollowsLockFiles(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	const crate = "[[package]]\nsource = \"registry\"\n"
	for _, c := range []struct {
		want  string
		files gittest.Files
	}{
		{"npm ci (package-lock.json)", gittest.Files{"package.json": "", "web/package.json": ""}},
		{"yarn install --frozen-lockfile (yarn.lock)", gittest.Files{"package.json": "", "yarn.lock": "# yarn lockfile v1", "package-lock.json": ""}},
		{"yarn install --immutable (yarn.lock)", gittest.Files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "yarn.lock": "__metadata:", "pnpm-lock.yaml": ""}},
		{"bun install --frozen-lockfile (bun.lockb)", gittest.Files{"package.json": `{"workspaces": ["a"]}`, "bun.lockb": "", "a/package.json": "", "a/yarn.lock": ""}},
		{"poetry install (poetry.lock); cd 'a b/c' && uv sync --frozen (a b/c/uv.lock)", gittest.Files{"pyproject.toml": "", "poetry.lock": "", "a b/c/pyproject.toml": "", "a b/c/uv.lock": ""}},
		{"cd web && pnpm install --frozen-lockfile (web/pnpm-lock.yaml)", gittest.Files{"Makefile": "test:", "web/package.json": "", "web/pnpm-lock.yaml": ""}},
		{"go mod download || true (go.sum); cargo fetch --locked || true (Cargo.lock)", gittest.Files{"go.mod": "", "go.sum": "", "Cargo.toml": "", "Cargo.lock": crate}},
		{"", gittest.Files{"go.mod": "", "go.sum": "", "vendor/modules.txt": "", "Cargo.toml": "", "Cargo.lock": "[[package]]"}},
		{"", gittest.Files{"Cargo.toml": "", "Cargo.lock": crate, ".cargo/config.toml": "[net]\noffline = true"}},
		{"", gittest.Files{"package-lock.json": "", "lib/.git": "", "lib/go.mod": "", "lib/go.sum": ""}},
	} {
		root := t.TempDir()
		gittest.Write(t, root, c.files)
		var steps []string
		for _, s := range Setup(root) {
			steps = append(steps, s.Command+" ("+s.Lock+")")
		}
		if got := strings.Join(steps, "; "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
