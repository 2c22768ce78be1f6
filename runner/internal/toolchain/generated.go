package toolchain

import (
	"bytes"
	"path"
	"regexp"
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
	installedFolders = strings.Fields("node_modules site-packages bower_components Pods .pnpm-store .terraform .m2 .npm _cacache")
	builtFolders     = strings.Fields(`.next .nuxt .output .svelte-kit .turbo .parcel-cache .angular .dart_tool .nyc_output .gradle .cache htmlcov CMakeFiles DerivedData .build
		playwright-report`)

	// These are dependencies or output beside such a file. Elsewhere they may be packages of the project's own.
	installedBeside = map[string]string{"deps": "mix.exs"}
	builtBeside     = map[string]string{"target": "{Cargo.toml,pom.xml,build.sbt,project.clj}", "dist": "package.json", "test-results": "{package.json,pyproject.toml}"}

	// The first group of each is the folder that Go or pip has filled.
	goBuildCache = regexp.MustCompile(`^(.+)/[0-9a-f]{2}/[0-9a-f]{64}-[ad]$`)
	installedIn  = regexp.MustCompile(`^(.+?)/(?:[^/]+\.dist-info/|cache/download/.+/@v/)`)

	// A folder with one of these files is a tool's, whatever its name.
	folderMarks = map[string]Origin{
		"pyvenv.cfg": Installed, "CACHEDIR.TAG": Built, "CMakeCache.txt": Built, "lcov.info": Built, "coverage-final.json": Built, "project.assets.json": Built,
	}

	builtFiles = strings.Fields("*.py[co] *.class *.o *.a *.so *.dylib *.dll *.exe *.pdb *.rlib *.tsbuildinfo *.whl *.beam *.[jw]ar .coverage {cover,coverage}.{out,xml} lcov.info")
	logFiles   = strings.Fields("*.log *.log.{[0-9]*,gz} nohup.out")
)

// LayoutOf reads the paths of a tree.
func LayoutOf(paths []string) Layout {
	l := Layout{folders: map[string]Origin{}}
	manifests := map[string][]string{}
	stems := map[string]int{}
	for _, file := range paths {
		if IsManifest(file) || HasScripts(file) || isNamed(file, []string{"{mix.exs,build.sbt,project.clj}"}) {
			manifests[path.Dir(file)] = append(manifests[path.Dir(file)], file)
		}
		if IsSource(file) {
			stems[stemOf(file)]++
		}
	}
	for _, file := range paths {
		if dir, origin := markedBy(file); origin != "" && manifests[dir] == nil && dir != "." {
			l.folders[dir] = origin
		}
		isCopy := isNamed(file, []string{"*.{js,cjs,mjs,py}"}) && stems[stemOf(file)] > 1
		isCompiled := isCopy || isNamed(file, builtFiles) || isNamed(file, []string{"*.{map,tar,tgz,gz,xz,zst,zip,deb,rpm}", "index.html"})
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if origin := originOf(path.Base(dir), manifests[path.Dir(dir)], isCompiled); origin != "" {
				l.folders[dir] = origin
			}
		}
	}
	return l
}

// markedBy returns the folder that a file shows to be a tool's, whatever its name.
func markedBy(file string) (dir string, origin Origin) {
	if m := goBuildCache.FindStringSubmatch(file); m != nil {
		return m[1], Built
	}
	if m := installedIn.FindStringSubmatch(file); m != nil {
		return m[1], Installed
	}
	return path.Dir(file), folderMarks[path.Base(file)]
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// originOf goes by a folder's name. People keep their own files in folders such as "build" too, so those count only by what they hold.
func originOf(name string, manifestsBeside []string, holdsCompiled bool) Origin {
	isBeside := func(pattern string) bool {
		return pattern != "" && slices.ContainsFunc(manifestsBeside, func(file string) bool { return isNamed(file, []string{pattern}) })
	}
	inProject := len(manifestsBeside) > 0
	switch {
	case slices.Contains(installedFolders, name), inProject && IsDependencyFolder(name), isBeside(installedBeside[name]):
		return Installed
	case slices.Contains(builtFolders, name), isBeside(builtBeside[name]):
		return Built
	case inProject && holdsCompiled && slices.Contains([]string{"build", "_build", "out", "dist", "target"}, name):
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
	case isNamed(file, []string{"{gradle,maven}-wrapper.jar"}): // Projects are meant to commit these.
		return ""
	case isProgram, isNamed(file, builtFiles):
		return Built
	case isNamed(file, logFiles):
		return Logged
	}
	return ""
}
