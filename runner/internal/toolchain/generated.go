package toolchain

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// An Origin is how a file that nobody wrote came to be.
type Origin string

// The origins, in the words of a message.
const (
	Installed Origin = "installed dependencies"
	Built     Origin = "build output"
	Logged    Origin = "a log"
)

// A Layout tells, from the paths of a tree alone, which of its folders a tool has made.
type Layout struct {
	folders map[string]Origin
}

var (
	// These are dependencies or output wherever they are.
	installedFolders = strings.Fields("node_modules site-packages bower_components Pods .pnpm-store .terraform .m2")
	builtFolders     = strings.Fields(".next .nuxt .svelte-kit .turbo .parcel-cache .angular .dart_tool .nyc_output htmlcov CMakeFiles DerivedData .build")

	// A folder with one of these files is a tool's, whatever its name.
	folderMarks = map[string]Origin{
		"pyvenv.cfg": Installed, "CACHEDIR.TAG": Built, "CMakeCache.txt": Built, "lcov.info": Built, "coverage-final.json": Built, "project.assets.json": Built,
	}

	builtFiles = strings.Fields("*.py[co] *.class *.o *.a *.so *.dylib *.dll *.exe *.pdb *.rlib *.tsbuildinfo *.whl .coverage {cover,coverage}.out lcov.info")
	logFiles   = strings.Fields("*.log *.log.[0-9]* nohup.out")
)

// LayoutOf reads the paths of a tree.
func LayoutOf(paths []string) Layout {
	l := Layout{folders: map[string]Origin{}}
	projects := map[string]bool{}
	stems := map[string]int{}
	for _, file := range paths {
		if IsManifest(file) || HasScripts(file) {
			projects[path.Dir(file)] = true
		}
		if IsSource(file) {
			stems[stemOf(file)]++
		}
	}
	for _, file := range paths {
		if origin := folderMarks[path.Base(file)]; origin != "" && !projects[path.Dir(file)] && path.Dir(file) != "." {
			l.folders[path.Dir(file)] = origin
		}
		isCopy := IsSource(file) && stems[stemOf(file)] > 1
		isCompiled := isCopy || isNamed(file, builtFiles) || isNamed(file, []string{"*.{map,jar}", "index.html"})
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if origin := originOf(path.Base(dir), projects[path.Dir(dir)], isCompiled); origin != "" {
				l.folders[dir] = origin
			}
		}
	}
	return l
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// originOf goes by a folder's name. People keep their own files in folders such as "build" too, so those count only by what they hold.
func originOf(name string, besideManifest, holdsCompiled bool) Origin {
	switch {
	case slices.Contains(installedFolders, name), besideManifest && IsDependencyFolder(name):
		return Installed
	case slices.Contains(builtFolders, name), besideManifest && (name == "dist" || name == "target"):
		return Built
	case besideManifest && holdsCompiled && (name == "build" || name == "out"):
		return Built
	}
	return ""
}

// FolderOf returns the outermost of a tool's folders that has a file, or "".
func (l Layout) FolderOf(file string) (folder string, origin Origin) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if l.folders[dir] != "" {
			folder = dir
		}
	}
	return folder, l.folders[folder]
}

// OriginOfFile returns what a file's name, or the start of its content, shows it to be. That is "" for a file that someone may have written.
func OriginOfFile(file string, content []byte) Origin {
	isProgram := slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, func(magic string) bool {
		return bytes.HasPrefix(content, []byte(magic))
	})
	switch {
	case isProgram, isNamed(file, builtFiles):
		return Built
	case isNamed(file, logFiles):
		return Logged
	}
	return ""
}
