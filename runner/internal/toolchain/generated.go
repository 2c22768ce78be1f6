package toolchain

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An Origin is how a file that nobody wrote came to be.
type Origin string

// These are the origins, in the words of a message.
const (
	Installed Origin = "installed dependencies"
	Built     Origin = "build output"
	Logged    Origin = "a log"
)

// A Layout tells, from the paths of a tree alone, which of its folders a tool has made.
type Layout struct {
	folders map[string]Origin
	// stems has the source files by their names without extensions.
	stems map[string][]string
}

// generated is how to tell what a language's tools make.
type generated struct {
	// installed and built name the folders that are dependencies or output wherever they are.
	installed, built string
	// beside has the folders that are a tool's only beside a manifest. Elsewhere they may be packages of the project's own.
	beside []folderBeside
	// marks has, by their names, the files that show their folder to be a tool's, whatever its name.
	marks map[string]Origin
	// filled matches the files that show a folder further up to be a tool's.
	filled []filledFolder
	// files names the files that are build output.
	files string
	// kept names those among such files that projects are meant to commit.
	kept string
	// copies names the source files that a build may write, under the name of another.
	copies string
	// projects names the files that mark a project, though they are none of the language's manifests.
	projects string
}

type folderBeside struct {
	name, manifest string
	origin         Origin
}

// A filledFolder is the first group of a pattern for the paths of the files in it.
type filledFolder struct {
	paths  *regexp.Regexp
	origin Origin
}

var (
	installedFolders = gather(func(l *language) string { return l.generated.installed })
	builtFolders     = gather(func(l *language) string { return l.generated.built })
	builtFiles       = gather(func(l *language) string { return l.generated.files })
	keptFiles        = gather(func(l *language) string { return l.generated.kept })
	copiedFiles      = gather(func(l *language) string { return l.generated.copies })
	otherProjects    = gather(func(l *language) string { return l.generated.projects })

	logFiles      = []string{"*.log", "*.log.{[0-9]*,gz}", "nohup.out"}
	packagedFiles = []string{"*.{map,tar,tgz,gz,xz,zst,zip,deb,rpm}", "index.html"}
)

// LayoutOf reads the paths of a tree.
func LayoutOf(paths []string) Layout {
	l := Layout{folders: map[string]Origin{}, stems: map[string][]string{}}
	manifests := map[string][]string{}
	for _, file := range paths {
		if IsManifest(file) || HasScripts(file) || isNamed(file, otherProjects()) {
			manifests[path.Dir(file)] = append(manifests[path.Dir(file)], file)
		}
		if IsSource(file) {
			l.stems[stemOf(file)] = append(l.stems[stemOf(file)], file)
		}
	}
	for _, file := range paths {
		if dir, origin := markedBy(file); origin != "" && manifests[dir] == nil && dir != "." {
			l.folders[dir] = origin
		}
		isCopy := isNamed(file, copiedFiles()) && !isNamed(file, entryPoints()) && len(l.stems[stemOf(file)]) > 1
		isCompiled := isCopy || isNamed(file, builtFiles()) || isNamed(file, packagedFiles)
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
	for _, l := range languages {
		for _, folder := range l.generated.filled {
			if m := folder.paths.FindStringSubmatch(file); m != nil {
				return m[1], folder.origin
			}
		}
		origin = cmp.Or(origin, l.generated.marks[path.Base(file)])
	}
	return path.Dir(file), origin
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// originOf goes by a folder's name. People keep their own files in folders such as "build" too, so those count only by what they hold.
func originOf(name string, manifestsBeside []string, holdsCompiled bool) Origin {
	inProject := len(manifestsBeside) > 0
	switch {
	case slices.Contains(installedFolders(), name), inProject && IsDependencyFolder(name):
		return Installed
	case slices.Contains(builtFolders(), name):
		return Built
	case inProject && holdsCompiled && slices.Contains([]string{"build", "_build", "out", "dist", "target"}, name):
		return Built
	}
	return originBeside(name, manifestsBeside)
}

func originBeside(name string, manifests []string) Origin {
	for _, l := range languages {
		for _, folder := range l.generated.beside {
			isItsManifest := func(file string) bool { return isNamed(file, []string{folder.manifest}) }
			if folder.name == name && slices.ContainsFunc(manifests, isItsManifest) {
				return folder.origin
			}
		}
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
	case isNamed(file, keptFiles()):
		return ""
	case isProgram, isNamed(file, builtFiles()):
		return Built
	case isNamed(file, logFiles):
		return Logged
	}
	return ""
}
