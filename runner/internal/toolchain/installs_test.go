package toolchain

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestWhichCommandsOnlyInstall(t *testing.T) {
	for command, want := range map[string]bool{
		"npm ci": true, "cd web && pnpm install --frozen-lockfile": true, "yarn --immutable": true, "npm ci --prefix ./web": true,
		"go mod download || true": true, "cargo fetch --locked || true": true, "uv sync --frozen": true, "npx playwright install": true,
		"env -u VIRTUAL_ENV -u CONDA_PREFIX poetry install": true, "go install example.com/tool@v1": true,
		"python3 -m venv ../.venv && ../.venv/bin/python -m pip install --quiet -r requirements/dev.txt -e . 'a==1.*' pytest": true,

		"pip install .": false, "pip install libs/a": false, `pip install "$PWD"`: false, "npm install -g .": false, "npm ci --install-links": false,
		"yarn build": false, "npm ci && npm run generate": false, "make": false, "go install ./cmd/a": false, "go mod vendor": false,
		"cargo install --path tool": false, `echo "$(cat a)" > b`: false, "echo src/* > list": false, ". ./setup.sh": false, "(": false,
	} {
		if IsInstall(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestWhatAnInstallWentBy(t *testing.T) {
	script := func(name, text string) string {
		return fmt.Sprintf(`{"scripts": {%q: %q, "hooks": "husky || true"}}`, name, text)
	}
	generates := script("postinstall", "node gen.js")
	const prisma = "{[**/*.prisma **/prisma.config.* **/prisma/sql/**] true }"
	for _, c := range []struct {
		command string
		files   gittest.Files
		want    string
	}{
		{"npm ci", gittest.Files{"package.json": script("prepare", "npm run hooks"), "demo/package.json": generates}, "{[] false }"},
		{"npm ci", gittest.Files{"package.json": script("prepare", "npm run prepare")}, "{[] false the prepare script of package.json}"},
		{"cd web && yarn", gittest.Files{"web/package.json": generates}, "{[] false the postinstall script of web/package.json}"},
		{"npm ci --ignore-scripts", gittest.Files{"package.json": generates}, "{[] false }"},
		{"npm ci", gittest.Files{"package.json": `{"workspaces": ["a"]}`, "a/package.json": generates}, "{[] false the postinstall script of a/package.json}"},
		{"npm ci", gittest.Files{"node_modules/esbuild/package.json": generates, "node_modules/a/package.json": script("install", "node-gyp rebuild")}, "{[] false }"},
		{"pnpm i", gittest.Files{"node_modules/.pnpm/@a+b@1/node_modules/@a/b/package.json": generates}, "{[] false the postinstall script of the dependency @a/b}"},
		{"pnpm i", gittest.Files{"pnpm-workspace.yaml": "injectWorkspacePackages: true"}, "{[] false the copying of the workspace's packages}"},
		{"npm ci", gittest.Files{"node_modules/@prisma/client/package.json": generates}, prisma},
		{"npm ci", gittest.Files{"package.json": script("postinstall", "npx prisma generate")}, prisma},
		{"pip install -r needs/dev.txt", gittest.Files{"needs/dev.txt": "-r base.in\n-c dev.txt\n"}, "{[needs/dev.txt needs/base.in] true }"},
	} {
		dir := t.TempDir()
		gittest.Write(t, dir, c.files)
		paths := slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(file string) bool { return isBelow(file, "node_modules") })
		if got := fmt.Sprint(ExamineInstall(dir, []string{c.command}, paths, []string{"node_modules/"})); got != c.want {
			t.Errorf("%s with %v\n got: %s\nwant: %s", c.command, c.files, got, c.want)
		}
	}
}

func TestWhichPythonPackagesWereBuilt(t *testing.T) {
	dir := t.TempDir()
	files := gittest.Files{
		"native/pyproject.toml": `build-system.build-backend = "maturin"`, "plain/pyproject.toml": `build-system.build-backend = "hatchling.build"`,
		"hooked/pyproject.toml": "[tool.hatch.build.hooks.custom]",
	}
	for name, editable := range map[string]bool{"copied": false, "native": true, "hooked": true, "plain": true, "../elsewhere": false} {
		record := fmt.Sprintf(`{"url": "file://%s", "dir_info": {"editable": %t}}`, filepath.ToSlash(filepath.Join(dir, name)), editable)
		files[".venv/lib/python3.12/site-packages/"+filepath.Base(name)+"-1.dist-info/direct_url.json"] = record
	}
	gittest.Write(t, dir, files)
	if got := BuiltPackages(dir, []string{".venv/"}); !slices.Equal(got, []string{"copied", "hooked", "native"}) {
		t.Error(got)
	}
}
