package pool_test

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

// templates is the folder of the repositories that many tests start from.
var templates string

func TestMain(m *testing.M) {
	gittest.Isolate()
	var err error
	templates, err = os.MkdirTemp("", "pool-templates-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(templates)
	m.Run()
}

// A template is a script that makes the repository "project", and perhaps others beside it. It runs once, and each test gets a copy.
type template struct {
	name, script string

	once   sync.Once
	dir    string
	output string
}

const templateSteps = `export GIT_AUTHOR_NAME=Test GIT_COMMITTER_NAME=Test EMAIL=test@example.com
	start() { git init -qb main "$1"; cd "$1"; git config user.name Test; git config user.email "$EMAIL"; git config maintenance.auto false; }
	commit() { git add -A; git commit -qm "$1" --allow-empty; }
`

// project returns a copy of the template, and what its script has printed.
func (tm *template) project(t *testing.T) (p *project, output string) {
	t.Helper()
	tm.once.Do(func() {
		tm.dir = gittest.Sh(t, templates, "mkdir "+tm.name+"; cd "+tm.name+"; pwd -P")
		tm.output = gittest.Sh(t, tm.dir, templateSteps+tm.script)
	})
	dir, err := filepath.EvalSymlinks(t.TempDir())
	p = projectAt(t, filepath.Join(dir, "project"))
	p.check(err)
	p.check(os.CopyFS(dir, os.DirFS(tm.dir)))
	// Git's settings have the absolute paths of the submodules' origins.
	p.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "config" {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(string(text), tm.dir, dir)), 0o600)
	}))
	return p, tm.output
}

var branchesTemplate = template{name: "branches", script: `
	start project; seq 9 > shared; touch plain; mkdir dir; echo a > dir/a; commit start
	git checkout -qb side; echo side > side.txt; commit next
	sed -i.bak s/^1/side/ shared; rm shared.bak; commit next
	git checkout -qb run main; echo landed > landed; echo out > .gitignore; sed -i.bak s/^1/landed/ shared; rm shared.bak; commit next
	git checkout -qb ahead; echo ahead > ahead.txt; commit next
	git checkout -qb clash run; echo clash > plain; echo clash > clash.txt; commit next
	git checkout -q main; git rev-parse run`}

// withBranches returns a project and the commit that turns are given. That is on the branch "run", one landing ahead of main.
// The branches "ahead" and "clash" follow it, and "side" follows main.
func withBranches(t *testing.T) (p *project, given string) {
	t.Helper()
	return branchesTemplate.project(t)
}

var submodulesTemplate = template{name: "submodules", script: `
	submodule() { git -c protocol.file.allow=always submodule -q "$@"; }
	deep=$PWD/deep
	(start deep; echo deep > d; commit start)
	(start origin; echo old > l; echo '*.o' > .gitignore; commit start; submodule add "$deep" deep; commit deep; echo new > l; commit new)
	start project; commit start; submodule add ../origin 'a lib'; submodule update --init --recursive; rm -rf "$deep"; commit next
	git rev-parse HEAD`}

// withSubmodules returns a project with the submodule "a lib", which has several commits and the submodule deep.
// It also returns the repository that "a lib" came from. That of deep is gone.
func withSubmodules(t *testing.T) (p *project, head, origin string) {
	t.Helper()
	p, head = submodulesTemplate.project(t)
	return p, head, filepath.Join(filepath.Dir(p.root), "origin")
}
