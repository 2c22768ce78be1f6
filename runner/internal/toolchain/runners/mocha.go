package runners

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

type mocha struct{}

var (
	inTestFolder = regexp.MustCompile(`(^|/)tests?/.*\.[cm]?[jt]sx?$`)
	helperPath   = regexp.MustCompile(`(?i)helper|support|fixture|mock|setup|bootstrap|\.d\.ts$|(^|/)(_|(utils?|common|hooks)\b)`)
	mochaSwitch  = regexp.MustCompile(`^(-[bcCipw]|--(recursive|exit|bail|parallel|sort|invert|colors?` +
		`|check-leaks|full-trace|watch|forbid-\w+|no-[\w-]+))$`)
	declaresTest = regexp.MustCompile(`\b(?:describe|it|suite|test)(?:\.\w+)?\s*\(`)
)

func (mocha) name() string            { return "mocha" }
func (mocha) match(args []string) int { return jsRunner("mocha").match(args) }

func (mocha) isSwitch(option string) bool                    { return mochaSwitch.MatchString(option) }
func (mocha) narrow(suite invocation, paths []string) string { return suite.selecting(paths) }
func (mocha) read(c call, r *report)                         { readJS(c, r) }

func (mocha) hook() hook {
	return hook{recorder: "mocha", shimmed: []string{"node"}, selectsFiles: true}
}

func (m mocha) typed(t Terminal, in invocation, names []string) string {
	return t.withJSFiles(m, in, names)
}

// owns takes any script in a folder of tests, unless it is named like a helper.
func (mocha) owns(file string) bool {
	return jsTestFile.MatchString(file) || inTestFolder.MatchString(file) && !helperPath.MatchString(inTestFolder.FindString(file))
}

func (mocha) fileArguments(files []string) string { return pathArguments(files) }

func (mocha) withFiles(in invocation, launcher string, files []string) string {
	return in.launchedBy(launcher) + " " + pathArguments(files) + in.partialRunOptions()
}

// needsAllFiles looks for a file without tests in the folder "test". Mocha loads
// all of that folder into one process, so such a file may prepare for the others.
func (mocha) needsAllFiles(dir string) bool {
	folder := filepath.Join(dir, "test")
	entries, _ := os.ReadDir(folder) // Without the folder there is no such file.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return inTestFolder.MatchString("test/"+entry.Name()) && !declaresTest.Match(readPlain(filepath.Join(folder, entry.Name())))
	})
}
