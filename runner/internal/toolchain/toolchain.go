// Package toolchain holds what loop knows of each language, in one file a language: its files, caches and
// programs, and how a project in it is set up, tested, checked and formatted.
//
// It runs nothing, and must not know of tasks or git. Below it, package runners knows the test runners, package
// testrun runs them, and package results holds what they showed.
package toolchain

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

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
	scriptFiles     = gather(func(l *language) string { return l.scriptFiles })
	executables     = gather(func(l *language) string { return l.executables })
	toolFolders     = gather(func(l *language) string { return l.toolFolders })
	stepFiles       = gather(func(l *language) string { return l.stepFiles })
	layoutTests     = gather(func(l *language) string { return l.layoutTests })
	layoutFree      = gather(func(l *language) string { return l.layoutFree })
	runtimes        = gather(func(l *language) string { return l.runtime })
	searchPaths     = gather(func(l *language) string { return l.searchPaths })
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
func HasScripts(file string) bool { return isNamed(file, scriptFiles()) }

// IsManifest reports whether a file declares or locks a project's dependencies.
func IsManifest(file string) bool { return isNamed(file, manifests()) }

// AffectsInstall reports whether a change to a file may change what set-up installs.
func AffectsInstall(file string) bool { return IsManifest(file) || isNamed(file, installSettings()) }

// IsModule reports whether a file or a folder is the module of that name.
func IsModule(file, module string) bool {
	extension, found := strings.CutPrefix(path.Base(file), module)
	return found && (extension == "" || slices.Contains(extensions(), extension))
}

// HelpsTests reports whether source that is not a test has assertions or set-up for some.
func HelpsTests(src string) bool { return helpsTests().MatchString(src) }

// OverridesTests reports whether the first line of a declaration shows that it acts on the other tests of its file.
func OverridesTests(line string) bool { return overridesTest().MatchString(line) }

// MayHoldSteps reports whether a file can define the steps of scenarios.
func MayHoldSteps(file string) bool { return isNamed(file, stepFiles()) }

// SharedPatches returns the lines by which a test file acts on the tests of other files.
func SharedPatches(file, src string) []string {
	patch := languageOf(file).sharedPatches
	if patch == nil {
		return nil
	}
	return patch.FindAllString(src, -1)
}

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
func Runtimes() []string { return slices.Sorted(slices.Values(runtimes())) }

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

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}
