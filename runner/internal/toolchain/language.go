package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// languages is the one list of what loop knows. To add a language, write its file and name it here.
// The list is filled in by init, since the languages' own functions refer to it.
var languages []*language

func init() {
	languages = []*language{
		&golang,
		&python,
		&javascript,
		&rust,
		&jvm,
		&makefiles,
		&others,
	}
}

// A language is a toolchain's conventions. Every field is optional. A string that holds a list has
// spaces between its entries. Unless a field says otherwise, they are patterns for the last part of a path.
type language struct {
	// sources has the extensions of its source files.
	sources string
	// notation is how its source files are written, and is nil for a language that has several.
	notation *syntax.Notation
	// moduleExtension is what a module's name takes to become a file's.
	moduleExtension string
	// manifests names the files that declare or lock dependencies.
	manifests string
	// installSettings names the other files that an install goes by.
	installSettings string
	// scriptFiles names the files that define commands which are called by name, as make targets are.
	scriptFiles string
	// executables names the source files that can be run as scripts.
	executables string
	// roots names the files that begin a project.
	roots string
	// toolSources names the files that are settings for its tools, even if they are source.
	toolSources string
	// toolFolders names the folders at a project's root that hold only the settings and wrappers of its tools.
	toolFolders string
	// entryPoints names the source files without which a project cannot be installed or built.
	entryPoints string

	// tests names the files that hold tests.
	tests string
	// declaresTest is a regular expression for a test in a file's content. Without it, a file that is named as one of tests has some.
	declaresTest *regexp.Regexp
	// testSupport names the other files that are part of the tests.
	testSupport string
	// snapshots has the extensions of recorded output.
	snapshots string
	// stepFiles names the files that can define the steps of scenarios.
	stepFiles string
	// layouts say what a file is by its place. They are tried in order.
	layouts []layout
	// layoutTests names the files that hold tests, among those that a layout counts as part of the tests.
	layoutTests string
	// layoutFree has the extensions of the files that go by their names alone, whatever any layout says.
	layoutFree string
	// inlineTests matches the start of a declaration of tests, in a language that keeps those in the files of the code.
	inlineTests *regexp.Regexp
	// sharedPatches matches the lines by which a test file acts on the tests of other files.
	sharedPatches *regexp.Regexp
	// helpsTests is a regular expression for source that is not a test, and has assertions or set-up for some.
	helpsTests string
	// overridesTest is a regular expression for a declaration that acts on the other tests of its file.
	overridesTest string
	// settings are the files that have a say in how tests run.
	settings []settingsFile
	// settingsAreLocal is set if the settings in one of its source files act on that file alone.
	settingsAreLocal bool

	// leftovers has patterns, as in .gitignore, of what tools leave behind even where no .gitignore says so.
	leftovers string
	// dependencies has patterns, as in .gitignore, of what set-up installs.
	dependencies string
	// buildFolders has patterns, as in .gitignore, of what a build keeps in order to be fast the next time.
	buildFolders string
	generated    generated

	commands commands
	// interpreters names the programs that run a script.
	interpreters string
	// runtime is the program for one version of which packages are installed.
	runtime string
	// testCalls are regular expressions for the calls that run tests, from the name of the program on.
	testCalls []string
	// followScripts follows a line into the scripts of a manifest in one of dirs, and reports whether they run tests.
	followScripts func(w walk, dirs []string, line string) bool
	// reports has entries of the form "program,program:glob". Those programs write JUnit files there without being asked.
	reports string
	// needs has entries of the form "program,program:file,file". Those programs cannot work without one of those files.
	needs string
	// lacksEntry returns the script or target that a call names and the folder's manifest lacks, or "".
	lacksEntry func(f folder, args []string) string

	// detect returns what a folder has of the language.
	detect func(folder) part
	// precedence decides between its test command and those of other languages in the same folder.
	precedence precedence
	// launchWords come before the name of the script, target or tool in the checks that detect returns.
	launchWords string
	// formatters are built in, and apply to every project.
	formatters []Formatter
	installs   installs

	// variables names its environment variables.
	variables string
	// searchPaths names those of its variables that are lists of folders.
	searchPaths string
	caches      []cache
	// libraries has places, written as for a [cache], that have the sources of libraries and are not caches.
	libraries string
	// defaultPlaces adds the folders that its variables stand for where the environment does not set them.
	defaultPlaces func(places)
	isolation     isolation
}

// A precedence says when a language's test command counts.
type precedence int

const (
	// alwaysTests is for a language whose own command counts even beside a Makefile.
	alwaysTests precedence = iota
	// taskRunner is for make. Its test target counts only if no such command does, and then stands for all below it.
	taskRunner
	// yieldsToTaskRunner is for a language whose command counts only if no test target does.
	yieldsToTaskRunner
)

// languageOf returns the language of a source file. For any other file, it returns one that provides nothing.
func languageOf(file string) *language {
	extension := path.Ext(file)
	for _, l := range languages {
		if slices.Contains(strings.Fields(l.sources), extension) {
			return l
		}
	}
	return &language{}
}

// gather returns a function that lists the words of one field, over all languages.
func gather(field func(*language) string) func() []string {
	return sync.OnceValue(func() []string {
		var words []string
		for _, l := range languages {
			words = append(words, strings.Fields(field(l))...)
		}
		return slices.Clip(words)
	})
}

// anyOf returns a function that compiles one field's regular expressions, over all languages, as alternatives.
func anyOf(field func(*language) string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		var alternatives []string
		for _, l := range languages {
			if expression := field(l); expression != "" {
				alternatives = append(alternatives, "(?:"+expression+")")
			}
		}
		return regexp.MustCompile(strings.Join(alternatives, "|"))
	})
}
