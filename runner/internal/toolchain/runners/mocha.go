package runners

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/loop/loop/runner/internal/sys/shell"
)

type mocha struct{}

var (
	inTestFolder = regexp.MustCompile(`(^|/)tests?/.*\.[cm]?[jt]sx?$`)
	helperPath   = regexp.MustCompile(`(?i)helper|support|fixture|mock|setup|bootstrap|\.d\.ts$|(^|/)(_|(utils?|common|hooks)\b)`)
	mochaSwitch  = regexp.MustCompile(`^(-[bcCipw]|--(recursive|exit|bail|parallel|sort|invert|colors?|check-leaks|full-trace|watch|forbid-\w+|no-[\w-]+))$`)
	declaresTest = regexp.MustCompile(`\b(?:describe|it|suite|test)(?:\.\w+)?\s*\(`)
)

func (mocha) name() string            { return "mocha" }
func (mocha) match(args []string) int { return jsRunner("mocha").match(args) }

func (mocha) isSwitch(option string) bool                    { return mochaSwitch.MatchString(option) }
func (mocha) narrow(suite invocation, paths []string) string { return suite.selecting(paths) }
func (mocha) read(c call, r *report)                         { readJS(c, r) }

// owns takes any script in a folder of tests, unless it is named like a helper.
func (mocha) owns(file string) bool {
	return jsTestFile.MatchString(file) || inTestFolder.MatchString(file) && !helperPath.MatchString(inTestFolder.FindString(file))
}

func (mocha) fileArguments(files []string) string { return pathArguments(files) }

func (mocha) withFiles(in invocation, launcher string, files []string) string {
	return in.launchedBy(launcher) + " " + pathArguments(files) + in.partialRunOptions()
}

// pathArguments returns files as words that are never taken for options.
func pathArguments(files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		words[i] = "./" + file
	}
	return shell.Join(words)
}

// needsAllFiles reports whether a runner that is given some files would go without set-up.
// Mocha loads all of the folder "test" into one process, so a file there without tests may prepare for the others.
func (t Terminal) needsAllFiles(r runner, dir string) bool {
	if r != (mocha{}) {
		return false
	}
	folder := filepath.Join(t.Dir, dir, "test")
	entries, _ := os.ReadDir(folder) // Without the folder there is no such file.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return inTestFolder.MatchString("test/"+entry.Name()) && !declaresTest.Match(readPlain(filepath.Join(folder, entry.Name())))
	})
}
