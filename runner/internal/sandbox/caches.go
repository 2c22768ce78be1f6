package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/detect"
)

// A toolchain writes to caches as it builds and tests.
type toolchain struct {
	// signs show that it may be used: programs on PATH, or files at a project's root.
	signs string
	files string // patterns, one of which a project that needs it has
	// Each cache is a list of places, with "|" between them. The first whose variables are set is the one.
	caches []string
	locks  []string // the same, for files
}

const (
	goFiles     = "go.mod go.work"
	jsFiles     = "package.json"
	pythonFiles = "pyproject.toml requirements*.txt tox.ini *.py"
)

// toolchains name no folder that has programs for PATH, as ~/.cargo, ~/.bun and $PNPM_HOME do.
var toolchains = []toolchain{
	{signs: "go", files: goFiles, caches: []string{"$GOCACHE|$XDG_CACHE_HOME/go-build", "$GOMODCACHE|$GOPATH/pkg/mod", "$GOPATH/pkg/sumdb", "$GOTMPDIR"}},
	{signs: "golangci-lint .golangci.yml .golangci.yaml", files: goFiles, caches: []string{"$GOLANGCI_LINT_CACHE|$XDG_CACHE_HOME/golangci-lint"}},
	{signs: "staticcheck", files: goFiles, caches: []string{"$STATICCHECK_CACHE|$XDG_CACHE_HOME/staticcheck"}},
	{
		signs:  "cargo",
		files:  "Cargo.toml",
		caches: []string{"$CARGO_HOME/registry", "$CARGO_HOME/git", "$CARGO_TARGET_DIR|$CARGO_BUILD_TARGET_DIR", "$CARGO_BUILD_BUILD_DIR"},
		locks:  []string{"$CARGO_HOME/.package-cache", "$CARGO_HOME/.package-cache-mutate"},
	},
	{signs: "sccache", files: "Cargo.toml CMakeLists.txt", caches: []string{"$SCCACHE_DIR|$XDG_CACHE_HOME/sccache"}},
	{signs: "ccache", files: "CMakeLists.txt meson.build Makefile", caches: []string{"$CCACHE_DIR|$XDG_CACHE_HOME/ccache", "$XDG_RUNTIME_DIR/ccache-tmp"}},
	{signs: "npm", files: jsFiles, caches: []string{"$npm_config_cache|$NPM_CONFIG_CACHE|$HOME/.npm", "$XDG_CACHE_HOME/node-gyp"}},
	{signs: "corepack", files: jsFiles, caches: []string{"$COREPACK_HOME|$XDG_CACHE_HOME/node/corepack"}},
	{signs: "pnpm pnpm-lock.yaml", files: jsFiles, caches: []string{
		"$pnpm_config_store_dir|$npm_config_store_dir|$PNPM_HOME/store|$XDG_DATA_HOME/pnpm/store",
		"$pnpm_config_cache_dir|$npm_config_cache_dir|$XDG_CACHE_HOME/pnpm", "$XDG_STATE_HOME/pnpm",
	}},
	{signs: "yarn yarn.lock", files: jsFiles, caches: []string{"$YARN_CACHE_FOLDER|$XDG_CACHE_HOME/yarn", "$YARN_GLOBAL_FOLDER|$HOME/.yarn/berry", "$XDG_DATA_HOME/yarn/berry"}},
	{signs: "bun", files: jsFiles, caches: []string{"$BUN_INSTALL_CACHE_DIR|$BUN_INSTALL/install/cache|$HOME/.bun/install/cache", "$XDG_CACHE_HOME/.bun", "$XDG_CACHE_HOME/bun"}},
	{signs: "deno", files: "deno.json*", caches: []string{"$DENO_DIR|$XDG_CACHE_HOME/deno"}},
	{signs: "python python3 pip", files: pythonFiles, caches: []string{"$PIP_CACHE_DIR|$XDG_CACHE_HOME/pip", "$PYTHONPYCACHEPREFIX"}},
	{signs: "uv", files: pythonFiles, caches: []string{"$UV_CACHE_DIR|$XDG_CACHE_HOME/uv"}},
	{signs: "poetry", files: pythonFiles, caches: []string{"$POETRY_CACHE_DIR|$XDG_CACHE_HOME/pypoetry"}},
	{signs: "pdm", files: pythonFiles, caches: []string{"$PDM_CACHE_DIR|$XDG_CACHE_HOME/pdm"}},
	{signs: "poetry tox tox.ini nox", files: pythonFiles, caches: []string{"$VIRTUALENV_OVERRIDE_APP_DATA|$XDG_CACHE_HOME/virtualenv", "$XDG_DATA_HOME/virtualenv"}},
	{signs: "mvn mvnw", files: "pom.xml", caches: []string{"$HOME/.m2/repository", "$MAVEN_USER_HOME/wrapper|$HOME/.m2/wrapper"}},
	{signs: "gradle gradlew", files: "gradlew *.gradle *.gradle.kts", caches: []string{"$GRADLE_USER_HOME|$HOME/.gradle"}},
	{signs: "sbt", files: "build.sbt", caches: []string{"$COURSIER_CACHE|$XDG_CACHE_HOME/coursier", "$HOME/.ivy2", "$HOME/.sbt/boot"}},
	{signs: "dotnet", files: "*.sln *.??proj", caches: []string{"$NUGET_PACKAGES|$HOME/.nuget/packages", "$XDG_DATA_HOME/NuGet"}},
	{signs: "composer", files: "composer.json", caches: []string{"$COMPOSER_CACHE_DIR|$XDG_CACHE_HOME/composer"}},
	{signs: "zig", files: "build.zig", caches: []string{"$ZIG_GLOBAL_CACHE_DIR|$XDG_CACHE_HOME/zig"}},
}

// cachesFor returns the caches of all toolchains. It makes the missing ones only of those
// that may be used in dir, so that nobody's home fills with the folders of other tools.
func cachesFor(dir string) (paths []string) {
	v, names := readVariables(), sync.OnceValue(func() []string { return detect.Names(dir) })
	for _, t := range toolchains {
		folders, locks := v.locate(t.caches), v.locate(t.locks)
		own := slices.Concat(folders, locks)
		if slices.ContainsFunc(own, func(path string) bool { return !exists(path) }) && t.isFor(names()) && t.isInstalled(dir) {
			create(folders, locks)
		}
		paths = append(paths, own...)
	}
	return paths
}

func (t toolchain) isInstalled(dir string) bool {
	return slices.ContainsFunc(strings.Fields(t.signs), func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil || exists(filepath.Join(dir, name))
	})
}

// isFor reports whether a project with files of these names uses the toolchain.
func (t toolchain) isFor(names []string) bool {
	return slices.ContainsFunc(strings.Fields(t.files), func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			matches, _ := filepath.Match(pattern, name)
			return matches
		})
	})
}

// create goes on past a failure: what loop cannot make, the toolchain could not either.
func create(folders, files []string) {
	for _, folder := range folders {
		_ = os.MkdirAll(folder, 0o755)
	}
	for _, name := range files {
		if file, err := os.OpenFile(name, os.O_CREATE, 0o644); err == nil {
			_ = file.Close()
		}
	}
}

// variables has the values that hold where the environment has none.
type variables map[string]string

func readVariables() variables {
	v := variables{}
	if home, err := os.UserHomeDir(); err == nil {
		for name, folder := range map[string]string{
			"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
			"GOPATH": "go", "CARGO_HOME": ".cargo",
		} {
			v[name] = filepath.Join(home, folder)
		}
	}
	goEnv := readSettings(cmp.Or(os.Getenv("GOENV"), v.expand("$XDG_CONFIG_HOME/go/env"))) // as "go env -w" writes it
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOTMPDIR"} {
		v[name] = cmp.Or(goEnv[name], v[name])
	}
	npmrc := readSettings(v.expand("$HOME/.npmrc"))
	v["NPM_CONFIG_CACHE"], v["npm_config_store_dir"], v["npm_config_cache_dir"] = npmrc["cache"], npmrc["store-dir"], npmrc["cache-dir"]
	return v
}

// readSettings reads lines of "name=value". A file that is not there has none.
func readSettings(file string) map[string]string {
	settings := map[string]string{}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		settings[strings.TrimSpace(name)] = expandHome(strings.TrimSpace(value))
	}
	return settings
}

// expand returns "" for a place whose variable is no absolute path, as with GOCACHE=off.
func (v variables) expand(place string) string {
	name, below, _ := strings.Cut(strings.TrimPrefix(place, "$"), "/")
	value := cmp.Or(os.Getenv(name), v[name])
	if name == "GOPATH" {
		value, _, _ = strings.Cut(value, string(os.PathListSeparator))
	}
	if !filepath.IsAbs(value) {
		return ""
	}
	return filepath.Join(value, below)
}

func (v variables) locate(caches []string) (paths []string) {
	for _, places := range caches {
		path := ""
		for place := range strings.SplitSeq(places, "|") {
			path = cmp.Or(path, v.expand(place))
		}
		if path != "" && !v.tooWide(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// tooWide reports whether a variable has put a cache where it would open up
// more: the home folder, the folder of all caches and of loop's worktrees, or programs on PATH.
func (v variables) tooWide(cache string) bool {
	return within(cache, v.expand("$HOME")) || within(cache, v.expand("$XDG_CACHE_HOME")) ||
		slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
			folder = filepath.Clean(folder)
			return folder == cache || folder == filepath.Join(cache, "bin")
		})
}
