package toolchain

import (
	"cmp"
	"go/format"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

const goProject = "go.mod go.work"

var golang = language{
	sources:      ".go",
	notation:     syntax.Go,
	declaresTest: regexp.MustCompile(`(?m)^func (?:Test(?:[^M]|M[^a]|Ma[^i]|Mai[^n]|Main\w)|Fuzz)|// Output:`),
	manifests:    "go.mod go.sum go.work go.work.sum",
	tests:        "*_test.go",
	testSupport:  "*.golden",
	snapshots:    ".golden",
	roots:        goProject,
	dependencies: "vendor/",
	variables: `GOROOT GOPATH GOBIN GOENV GOFLAGS GOWORK GOCACHE GOMODCACHE GOTMPDIR GOTOOLCHAIN GOEXPERIMENT GODEBUG GOOS GOARCH
		GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOMAXPROCS GOMEMLIMIT GO111MODULE CGO_*`,
	commands: commands{
		programs:   "go gofmt gofumpt goimports golangci-lint staticcheck gotestsum godog govulncheck mockgen stringer sqlc templ",
		launchers:  "go tool",
		scripts:    "go run, mage ...",
		publishing: "goreleaser release, goreleaser publish, ko apply",
	},
	libraries: "$GOROOT $HOME/sdk",
	caches: []cache{
		{tools: "go", projects: goProject, folders: "$GOCACHE|$XDG_CACHE_HOME/go-build $GOMODCACHE|$GOPATH/pkg/mod $GOPATH/pkg/sumdb $GOTMPDIR"},
		{tools: "golangci-lint .golangci.yml .golangci.yaml", projects: goProject, folders: "$GOLANGCI_LINT_CACHE|$XDG_CACHE_HOME/golangci-lint"},
		{tools: "staticcheck", projects: goProject, folders: "$STATICCHECK_CACHE|$XDG_CACHE_HOME/staticcheck"},
	},
	settings: []settingsFile{
		{"**/go.work", wholeFile},
		{"**/go.mod", linesMatching(`(?m)^.*=>.*`)},
		{"**/*.go", linesMatching(`(?m)^//(?:go:build| \+build) .*|^func TestMain\((?s:.*?)(?:^\}|\}\s*\z)`)},
	},
	detect:           detectGo,
	launchWords:      "go",
	needs:            "go:go.mod,go.work",
	helpsTests:       `\btesting\.TB?\b`,
	overridesTest:    `^func init\(`,
	settingsAreLocal: true,
	stepFiles:        "*_test.go",
	layoutFree:       ".go",
	testCalls:        []string{testSubcommand("go"), testProgram("gotestsum")},
	formatters:       []Formatter{{rewrite: format.Source, dir: ".", files: "*.go"}},
	installs:         installs{plain: "go mod download", judge: judgeGoInstall},
	defaultPlaces:    goDefaults,
	generated: generated{
		files: "{cover,coverage}.out",
		filled: []filledFolder{
			{regexp.MustCompile(`^(.+)/[0-9a-f]{2}/[0-9a-f]{64}-[ad]$`), Built},
			{regexp.MustCompile(`^(.+?)/cache/download/.+/@v/`), Installed},
		},
	},
}

func detectGo(f folder) part {
	modules := f.goModules()
	if len(modules) == 0 {
		return part{}
	}
	p := part{commands: map[purpose]string{forTests: "go test " + goPatterns(modules)}, workspace: f.has("go.work")}
	p.hasSeparateTests = f.dir != "." && f.hasBelow("*_test.go")
	// Go fetches what it needs in any case, and offline that may be less than all. So fetching ahead may fail.
	if slices.ContainsFunc(modules, func(dir string) bool { return f.sub(dir).has("go.sum") }) && !f.has("vendor/modules.txt") {
		p.setup = []Step{{Command: "go mod download || true", Locked: true}}
	}
	// The checks fail where there is no package.
	packages := goPatterns(slices.DeleteFunc(modules, func(dir string) bool { return !f.sub(dir).hasBelow("*.go") }))
	if packages == "" {
		return p
	}
	p.commands[forTypes] = "go vet " + packages // It compiles every package too, so there is no separate build.
	settings := f.find(".golangci.{yml,yaml,toml,json}")
	switch {
	case len(settings) > 0 && p.workspace:
		p.commands[forLint] = "golangci-lint run --allow-parallel-runners " + packages
	case len(settings) > 0:
		p.commands[forLint] = "golangci-lint run --allow-parallel-runners"
	case f.has("staticcheck.conf") || f.ciMentions("staticcheck"):
		p.commands[forLint] = "staticcheck " + packages
	}
	if strings.Contains(f.read(settings...), "formatters") {
		p.formatters = []Formatter{{Command: "golangci-lint fmt " + filesMark, files: "*.go"}}
	}
	return p
}

// goModules returns the folders of the modules that a folder's workspace uses, or else that of its own module.
func (f folder) goModules() []string {
	var modules []string
	if f.has("go.work") {
		modules = slices.DeleteFunc(GoWorkspace([]byte(f.read("go.work"))), func(dir string) bool {
			return !filepath.IsLocal(path.Join(f.dir, dir)) || !f.sub(dir).has("go.mod")
		})
	}
	if len(modules) == 0 && f.has("go.mod") {
		return []string{"."}
	}
	return modules
}

// GoWorkspace returns the folders that a go.work uses, in order, and as seen from its own. It leaves out absolute paths.
func GoWorkspace(src []byte) []string {
	file, err := modfile.ParseWork("go.work", src, nil)
	if err != nil {
		return nil
	}
	var dirs []string
	for _, use := range file.Use {
		if dir := path.Clean(filepath.ToSlash(use.Path)); !path.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// goPatterns names the packages of modules. Each needs a pattern of its own, since "./..." stops at a nested module.
func goPatterns(modules []string) string {
	var patterns []string
	for _, dir := range modules {
		patterns = append(patterns, "./"+path.Join(dir, "..."))
	}
	return shell.Join(patterns)
}

// goDefaults adds the places that "go env -w" has set, and the usual GOPATH.
func goDefaults(p places) {
	p["GOPATH"] = p.expand("$HOME/go")
	written := readAssignments(cmp.Or(os.Getenv("GOENV"), p.expand("$XDG_CONFIG_HOME/go/env")))
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOTMPDIR"} {
		p[name] = cmp.Or(written[name], p[name])
	}
}

func judgeGoInstall(args []string) (isInstall, known bool) {
	hasVersion := strings.Contains(args[len(args)-1], "@")
	return hasVersion, beginsWith(args, "go install")
}
