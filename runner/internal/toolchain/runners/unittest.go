package runners

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// unittest is Python's own runner, and Django's, which is built on it.
type unittest struct{}

func (unittest) name() string          { return "unittest" }
func (unittest) owns(file string) bool { return toolchain.IsPythonTest(file) }

// unittestCall matches the words that start unittest. Python's options are those that leave PYTHONPATH in force.
var unittestCall = regexp.MustCompile(`^(?:(?:\S*/)?(?:python[\d.]*(?: -[bBOquv]+| -[WX] ?\S+)*(?: -m coverage run(?: --\S+)*)?` +
	`|coverage run(?: --\S+)*) ` +
	`(?:-m unittest(?: discover)?|-m django test|(?:\S*/)?manage\.py test)|\S*/manage\.py test|(?:\S*/)?django-admin test)(?: |$)`)

func (unittest) match(args []string) int {
	for i := range args {
		if call := unittestCall.FindString(strings.Join(args[i:], " ")); call != "" {
			return i + len(strings.Fields(call))
		}
		if launcher(args) == 0 {
			break
		}
	}
	return 0
}

var unittestSwitch = regexp.MustCompile(`^(-[vqfcbr]+|--(verbose|quiet|failfast|catch|buffer|locals|no-?input|keepdb|reverse|no-color|timing))$`)

func (unittest) isSwitch(option string) bool { return unittestSwitch.MatchString(option) }

func (unittest) isScript(arg string) bool { return pytest{}.isScript(arg) }

func (unittest) hook() hook {
	return hook{recorder: "unittest", shimmed: []string{"python", "python3"}, selectsFiles: true}
}

func (unittest) targets(in invocation) []target {
	if slices.Contains(in.Args(), "discover") { // Its operands are a folder and a pattern.
		return nil
	}
	return in.operandTargets()
}

// narrow leaves discovery in place, since that decides where the tests import from.
func (unittest) narrow(suite invocation, paths []string) string {
	if suite.Words[suite.words-1].Text != "unittest" || len(suite.operands()) == 0 {
		return suite.selecting(paths)
	}
	words := []string{suite.head() + suite.options()}
	for _, p := range paths {
		file, _ := within(suite.Dir, fileOf(p))
		file = path.Clean(file)
		if path.Ext(file) != ".py" || strings.HasPrefix(file, "-") {
			return ""
		}
		words = append(words, quoteGlob(file))
	}
	return strings.Join(words, " ")
}

// typed returns a call of unittest that discovers the files, or "". Discovery takes one pattern, so they must have one name.
func (unittest) typed(t Terminal, in invocation, names []string) string {
	files := relativeTo(in.Dir, names)
	name := path.Base(files[0])
	sameName := !slices.ContainsFunc(files, func(file string) bool { return path.Base(file) != name })
	if !sameName || path.Ext(name) != ".py" || strings.ContainsAny(name, "[?") {
		return ""
	}
	pattern := " -p " + shell.Quote(name) // The last pattern wins.
	switch last := in.Words[in.words-1].Text; {
	case last == "test":
		return in.wordsUpTo(in.words) + " " + shell.Join(foldersOf(files)) + in.options() + pattern
	case len(in.operands()) > 0:
		return ""
	case last == "unittest":
		return in.wordsUpTo(in.words) + " discover" + in.options() + discoveryStart(t.Dir, in, files[0]) + pattern
	}
	return in.wordsUpTo(len(in.Words)) + discoveryStart(t.Dir, in, files[0]) + pattern
}

// discoveryStart returns the options that have discovery reach a file, if packages do not lead there from where it starts.
func discoveryStart(root string, in invocation, file string) string {
	start := path.Clean(cmp.Or(optionValue(in.Args(), "-s"), optionValue(in.Args(), "--start-directory")))
	dir := path.Dir(file)
	for dir != start && dir != "." && exists(root, path.Join(in.Dir, dir, "__init__.py")) {
		dir = path.Dir(dir)
	}
	if dir == start {
		return ""
	}
	folder := shell.Quote("./" + dir)
	return " -s " + folder + " -t " + folder
}

// foldersOf returns the files' folders, in a form that is never taken for an option.
func foldersOf(files []string) []string {
	var folders []string
	for _, file := range files {
		folders = append(folders, "./"+path.Dir(file))
	}
	return folders
}

func (unittest) read(c call, r *report) {
	var tests []results.Test
	for _, n := range pythonRecords(c) {
		if n.When == "call" {
			tests = append(tests, n.test(c.root))
			continue
		}
		file := firstOwnFrame(c.root, n.Text)
		if file == "" && (n.When == "collect" || strings.Contains(n.Text, "Start directory is not importable")) {
			r.addFaults(r.noTestsFault()) // The command names tests that are not there.
		} else {
			r.addFaults(pythonFault(cmp.Or(file, r.ID()), n.Text))
		}
	}
	r.addTests(tests...)
	if c.ended && r.isEmpty() {
		r.addFaults(r.noTestsFault())
	}
}

var tracebackFrame = regexp.MustCompile(`(?m)^\s*File "(.+)", line \d+`)

// firstOwnFrame returns the first of the project's files in a traceback, or "".
func firstOwnFrame(root, traceback string) string {
	for _, m := range tracebackFrame.FindAllStringSubmatch(traceback, -1) {
		file := fromRoot(root, m[1])
		if filepath.IsLocal(file) && exists(root, file) && !strings.Contains(file, "/site-packages/") {
			return file
		}
	}
	return ""
}
