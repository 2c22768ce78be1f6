// Package toolchain holds what loop knows of each language, in one file a language: its files, caches and
// programs, and how a project in it is set up, tested, checked and formatted.
//
// It runs nothing, and knows nothing of tasks or git. Package testrun, below it, runs tests and reads their results.
package toolchain

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// A language is a toolchain's conventions. Each list is a string of words, so that none costs anything at start-up.
type language struct {
	sources         string // extensions of its source files
	manifests       string // patterns of the names of files that declare or lock dependencies
	installSettings string // patterns of the names of other files that an install goes by
	tests           string // patterns of the names of files that hold tests
	testSupport     string // patterns of the names of other files that are part of the tests
	snapshots       string // extensions of recorded output
	moduleExtension string // that a module's name takes to become a file's
	roots           string // patterns of the names of files that begin a project
	toolSources     string // patterns of the names of files that are settings for its tools, even if they are source
	entryPoints     string // patterns of the names of source files without which a project cannot be installed or built

	// These three are patterns as in .gitignore.
	leftovers    string // what tools leave behind even where no .gitignore says so
	dependencies string // what set-up installs
	buildFolders string // what a build keeps in order to be fast the next time

	variables    string // patterns of the names of its environment variables
	commands     commands
	caches       []cache
	libraries    string // places, as for a cache, that have the sources of libraries and are no cache
	interpreters string // patterns of the programs that run a script
	reports      string // words of the form "program,program:glob", where the JUnit files are that those programs write

	// detect returns what a folder has of the language.
	detect func(folder) part
	// launchWords come before the name of the script, target or tool in the checks that detect returns.
	launchWords string
	// needs has words of the form "program,program:file,file". Those programs cannot work without one of those files.
	needs string
	// lacksEntry returns the script or target that a call names and the folder's manifest lacks, or "".
	lacksEntry func(f folder, args []string) string

	settings      []settingsFile
	helpsTests    string // a regular expression for source that is no test, and has assertions or set-up for some
	overridesTest string // a regular expression for a declaration that acts on the other tests of its file
}

// languages is filled in by init, since the languages' own functions refer to it.
var languages []*language

func init() {
	languages = []*language{&golang, &python, &javascript, &rust, &jvm, &makefiles, &others, &ownFiles}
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

var (
	sources         = gather(func(l *language) string { return l.sources })
	manifests       = gather(func(l *language) string { return l.manifests })
	installSettings = gather(func(l *language) string { return l.installSettings })
	tests           = gather(func(l *language) string { return l.tests })
	testSupport     = gather(func(l *language) string { return l.testSupport })
	snapshots       = gather(func(l *language) string { return l.snapshots })
	extensions      = gather(func(l *language) string { return l.moduleExtension })
	roots           = gather(func(l *language) string { return l.roots })
	toolSources     = gather(func(l *language) string { return l.toolSources })
	entryPoints     = gather(func(l *language) string { return l.entryPoints })
	interpreters    = gather(func(l *language) string { return l.interpreters })
	reports         = gather(func(l *language) string { return l.reports })
	leftovers       = gather(func(l *language) string { return l.leftovers })
	dependencies    = gather(func(l *language) string { return l.dependencies })
	buildFolders    = gather(func(l *language) string { return l.buildFolders })
	variables       = gather(func(l *language) string { return l.variables })
	helpsTests      = anyOf(func(l *language) string { return l.helpsTests })
	overridesTest   = anyOf(func(l *language) string { return l.overridesTest })
)

// isNamed reports whether the last part of a path matches one of the patterns.
func isNamed(file string, patterns []string) bool {
	name := path.Base(file)
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// isBelow reports whether one of the folders above a file has one of the names.
func isBelow(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(folders, name) })
}

// IsSource reports whether a file is source code in a known language.
func IsSource(file string) bool { return slices.Contains(sources(), path.Ext(file)) }

// HasScripts reports whether a file defines commands that are called by name, as package scripts and make targets are.
func HasScripts(file string) bool { return isNamed(file, []string{packageJSON, makefileNames}) }

// IsManifest reports whether a file declares or locks a project's dependencies.
func IsManifest(file string) bool { return isNamed(file, manifests()) }

// AffectsInstall reports whether a change to a file may change what set-up installs.
func AffectsInstall(file string) bool { return IsManifest(file) || isNamed(file, installSettings()) }

// IsTestFile reports whether a file is part of the tests by convention.
func IsTestFile(file string) bool {
	if isTest, known := testByLayout(file); known {
		return isTest
	}
	inTestFolder := isBelow(file, "test", "tests", "__tests__", "__snapshots__") || IsFixture(file)
	return inTestFolder || isNamed(file, tests()) || isNamed(file, testSupport())
}

// IsFixture reports whether a file is in a folder for the data of tests.
func IsFixture(file string) bool { return isBelow(file, "testdata", "fixtures", "__fixtures__") }

// IsSnapshot reports whether a file holds output that a test compares with.
func IsSnapshot(file string) bool {
	return slices.Contains(snapshots(), path.Ext(file)) || isBelow(file, "__snapshots__")
}

// IsModule reports whether a file or a folder is the module of that name.
func IsModule(file, module string) bool {
	extension, found := strings.CutPrefix(path.Base(file), module)
	return found && (extension == "" || slices.Contains(extensions(), extension))
}

// HelpsTests reports whether source that is no test has assertions or set-up for some.
func HelpsTests(src string) bool { return helpsTests().MatchString(src) }

// OverridesTests reports whether the first line of a declaration shows that it acts on the other tests of its file.
func OverridesTests(line string) bool { return overridesTest().MatchString(line) }

// Leftovers returns patterns, as in .gitignore, of what tools leave behind and is never anybody's work.
func Leftovers() []string { return leftovers() }

// Dependencies returns patterns, as in .gitignore, of what set-up installs.
// Some may as well be a project's own files, unless git ignores them.
func Dependencies() []string { return dependencies() }

// BuildFolders returns patterns, as in .gitignore, of the folders that keep a build fast.
func BuildFolders() []string { return buildFolders() }

// IsToolFolder reports whether a folder of that name holds what tools install, build or leave behind.
func IsToolFolder(name string) bool {
	pattern := name + "/"
	return slices.Contains(leftovers(), pattern) || IsDependencyFolder(name) || slices.Contains(buildFolders(), pattern)
}

// IsDependencyFolder reports whether a folder of that name holds what set-up installs.
func IsDependencyFolder(name string) bool { return slices.Contains(dependencies(), name+"/") }

// IsScratch reports whether a folder of that name is one that tools make anew whenever it is missing.
func IsScratch(name string) bool {
	return slices.Contains(leftovers(), name+"/") && !IsDependencyFolder(name)
}

// Variables returns patterns for the names of the toolchains' environment variables, in upper case.
func Variables() []string { return variables() }

// Runtimes returns the programs for one version of which packages are installed.
func Runtimes() []string { return []string{"node", "python3"} }

// Reports returns globs, from where a program runs, of the JUnit files that it writes without being asked.
func Reports(program string) []string {
	var globs []string
	for _, entry := range reports() {
		writers, glob, _ := strings.Cut(entry, ":")
		if slices.Contains(strings.Split(writers, ","), path.Base(program)) {
			globs = append(globs, glob)
		}
	}
	return globs
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
