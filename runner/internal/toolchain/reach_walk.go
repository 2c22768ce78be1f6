package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// runsTestFiles matches a line that runs other scripts as tests, by their names or their folder.
	runsTestFiles = regexp.MustCompile(`(?m)(?:\bfor \w+ in|\bfind|\b(?:ba|da|z)?sh) .*(?:\btests?/|_test\.\w|\btest_\S*\.\w)`)
	// handlesFiles matches the calls that do not run the scripts which they are given.
	handlesFiles = regexp.MustCompile(`\b(?:shellcheck|shfmt|chmod|cp|install|eslint|prettier|biome|ruff` +
		`|mypy|flake8|black|tsc|tsup|esbuild) [^;&|]*`)
	startsProgram = regexp.MustCompile(`spawn|exec|subprocess|system\b|\b(?:pytest|unittest)\.main\b`)
	changesFolder = regexp.MustCompile(`(?:\bcd|\s-C|--directory|--prefix|--cwd)[ =]+["']?([\w./-]+)`)
	pathWord      = regexp.MustCompile(`[\w./+-]+`)
	sourcing      = regexp.MustCompile(`(?:^|[\s;&(@])(?:\.|source) `)
	readsFile     = regexp.MustCompile(`\b(?:cat|grep|sed|xargs)\b|<`)
	variableUse   = regexp.MustCompile(`\$[({]?(\w+)`)
)

// runnerCall matches a call that runs tests in any language.
var runnerCall = sync.OnceValue(func() *regexp.Regexp {
	calls := []string{testSubcommand(`\$[({]\w+[)}]|\$\w+`)} // A variable may stand for any language's program.
	for _, l := range languages {
		calls = append(calls, l.testCalls...)
	}
	return regexp.MustCompile(`(?m)(?:^|[\s;&|(@"'/+-])(?:` + strings.Join(calls, "|") + `)`)
})

// testSubcommand matches a call such as "go test" of any of some programs, which have "|" between them.
func testSubcommand(programs string) string { return `(?:` + programs + `)["', ]+(?:test|nextest)\b` }

// testProgram matches a call of a program that does nothing but run tests, such as pytest.
func testProgram(programs string) string { return `(?:` + programs + `)(?:$|[\s"']|\.main\b)` }

// testGoal matches a call that has "test" or "verify" anywhere among its arguments, such as "mvn -B test".
func testGoal(programs string) string { return `(?:` + programs + `) (?:.* )?(?:test|verify)\b` }

// A walk follows commands through one tree. It goes by words, since a recipe is not shell until make has expanded it.
type walk struct {
	Reached
	root folder
	// seen says of each script or call that was followed whether it runs tests.
	seen map[string]bool
}

// once returns what follow does, and calls it only the first time for a key.
func (w walk) once(key string, follow func() bool) bool {
	if runs, seen := w.seen[key]; seen {
		return runs
	}
	w.seen[key] = false
	w.seen[key] = follow()
	return w.seen[key]
}

// follow takes in what a line that starts in a folder reaches, and reports whether it runs tests.
// More folders may be given, from which its paths may start too.
func (w walk) follow(dir, line string, more ...string) bool {
	dirs := append(foldersOf(dir, line), more...)
	runs := w.followMake(dir, line)
	runs = runs || runnerCall().MatchString(line) || runsTestFiles.MatchString(line)
	for _, l := range languages {
		if l.followScripts != nil {
			scriptRuns := l.followScripts(w, dirs, line)
			runs = runs || scriptRuns
		}
	}
	for _, file := range w.filesIn(dirs, handlesFiles.ReplaceAllString(line, "")) {
		src := w.root.read(file)
		switch {
		case isScript(file, src):
			scriptRuns := w.followScript(dirs[0], file)
			runs = runs || scriptRuns
		case readsFile.MatchString(line) && slices.ContainsFunc(strings.Fields(src), isFileOfTests):
			w.lists[file] = true
		}
	}
	if runnerCall().MatchString(line) {
		w.takeArguments(dirs, line)
	}
	w.lines[line] = w.lines[line] || runs
	return runs
}

// foldersOf returns the folders that a line may work in, the one that it comes to last first.
func foldersOf(dir, line string) []string {
	dirs := []string{dir}
	for _, m := range changesFolder.FindAllStringSubmatch(line, -1) {
		dirs = slices.Insert(dirs, 0, path.Join(dirs[0], m[1]), path.Join(dir, m[1]))
	}
	return dirs
}

// filesIn returns the project's files that a line names. A path may begin with a variable that stands for one of the folders.
func (w walk) filesIn(dirs []string, line string) []string {
	var files []string
	for _, name := range pathWord.FindAllString(line, -1) {
		names := []string{name}
		if first, rest, nested := strings.Cut(name, "/"); nested && strings.Contains(line, "$"+first+"/") {
			names = append(names, rest)
		}
		for _, dir := range dirs {
			for _, name := range names {
				if file := path.Join(dir, name); w.root.isFile(file) && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

func isScript(file, src string) bool {
	return isShellScript(file, src) || strings.HasPrefix(src, "#!") || isNamed(file, executables())
}

var shellLine = regexp.MustCompile(`\A#!.*\b(?:ba|da|z|k)?sh\b`)

func isShellScript(file, src string) bool {
	return isNamed(file, []string{"*.{sh,bash,zsh,env}", ".env*"}) || shellLine.MatchString(src)
}

// takeArguments takes in the lists and settings that a runner's call names, and the scripts whose output it is given.
func (w walk) takeArguments(dirs []string, line string) {
	var captured []string
	for _, part := range capture.FindAllString(line, -1) {
		captured = append(captured, w.filesIn(dirs, part)...)
	}
	for _, file := range w.filesIn(dirs, line) {
		if w.isList(file, line, slices.Contains(captured, file)) {
			w.lists[file] = true
		}
	}
}

// isList reports whether a file in a runner's call may choose the tests. A script does so if the runner is given its output.
func (w walk) isList(file, line string, isCaptured bool) bool {
	if isScript(file, w.root.read(file)) {
		return isCaptured && !readsFile.MatchString(line)
	}
	return !IsSource(file) && !IsManifest(file) && !isNamed(file, []string{"*.{md,rst}", "VERSION*"})
}

var capture = regexp.MustCompile(`\$\(.*\)|\x60.*\x60|^.*\| *xargs\b`)

// followScript takes in a script if it runs tests. One that does not may be the product itself, or a step of its build.
func (w walk) followScript(dir, file string) bool {
	return w.once(dir+" "+file, func() bool {
		src := w.root.read(file)
		if isFileOfTests(file) { // What a test runs is under test.
			return false
		}
		runs := startsProgram.MatchString(src) && runnerCall().MatchString(strings.Join(significantLines(src), "\n"))
		if isShellScript(file, src) {
			runs = w.followShell(dir, file, src)
		}
		if runs && isShellScript(file, src) {
			w.sources[file] = src
		}
		w.scripts[file] = w.scripts[file] || runs
		return runs
	})
}

func (w walk) followShell(dir, file, src string) bool {
	lines := slices.DeleteFunc(significantLines(strings.ReplaceAll(src, "\\\n", " ")), onlyPrints.MatchString)
	values := map[string]string{}
	used := map[string]bool{}
	var sourced []string
	runs := false
	for _, line := range lines {
		parts := []string{line}
		for _, m := range variableUse.FindAllStringSubmatch(line, -1) {
			used[m[1]] = true
			parts = append(parts, values[m[1]])
		}
		full := strings.Join(parts, " ")
		if m := shellAssignment.FindStringSubmatch(line); m != nil && len(full) < maxExpansion {
			values[m[2]] = full[len(m[0]):]
		}
		lineRuns := w.follow(dir, full, path.Dir(file), ".")
		runs = runs || lineRuns
		if sourcing.MatchString(line) {
			sourced = append(sourced, w.filesIn([]string{dir, path.Dir(file), "."}, line)...)
		}
		if strings.HasPrefix(strings.TrimSpace(line), "cd ") {
			dir = foldersOf(dir, line)[0]
		}
	}
	if !runs {
		return false
	}
	for _, other := range sourced {
		maps.Copy(used, w.sourced[other])
		w.sourced[other] = used
	}
	return true
}
