package toolchain

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A cache is where a tool writes as it builds and tests. None names a folder that has
// programs for PATH, as ~/.cargo, ~/.bun and $PNPM_HOME do.
type cache struct {
	// tools names programs on PATH, or files at a project's root. Any one of them shows that the tool is there.
	tools string
	// projects has patterns of file names. A project that uses the tool has one of them.
	projects string
	// Each word of folders and locks is a list of places with "|" between them. The first whose variable is set counts.
	folders, locks string
}

// Caches returns the folders and lock files in which toolchains keep their caches. It makes the missing
// ones only of tools that the project in dir may use, so that nobody's home fills with the folders of others.
func Caches(dir string) []string {
	names := sync.OnceValue(func() []string { return namesNearRoot(dir, 0) })
	return locateCaches(func(c cache) bool { return c.isFor(names()) && c.isInstalled(dir) })
}

// CachesOfAnyProject is like [Caches], but makes those of every tool that is installed: an agent may begin a project of any kind.
func CachesOfAnyProject(dir string) []string {
	return locateCaches(func(c cache) bool { return c.isInstalled(dir) })
}

// Libraries returns the folders in which toolchains keep the sources of libraries. It makes none.
func Libraries() []string {
	folders := locateCaches(func(cache) bool { return false })
	known := defaultPlaces()
	for _, l := range languages {
		for choices := range strings.FieldsSeq(l.libraries) {
			if folder := known.first(choices); folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// locateCaches returns the paths of all caches, and makes what is missing of those that are wanted.
func locateCaches(wanted func(cache) bool) []string {
	known := defaultPlaces()
	var paths []string
	for _, l := range languages {
		for _, c := range l.caches {
			folders := known.locate(c.folders)
			locks := known.locate(c.locks)
			own := slices.Concat(folders, locks)
			incomplete := slices.ContainsFunc(own, func(path string) bool { return !exists(path) })
			if incomplete && wanted(c) {
				createCache(folders, locks)
			}
			paths = append(paths, own...)
		}
	}
	return paths
}

// namesNearRoot returns the names of the files and folders in dir, and as far below it as a project may be.
func namesNearRoot(dir string, depth int) []string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
		if e.IsDir() && mayHoldProject(e.Name(), depth) {
			names = append(names, namesNearRoot(filepath.Join(dir, e.Name()), depth+1)...)
		}
	}
	return names
}

func (c cache) isInstalled(dir string) bool {
	return slices.ContainsFunc(strings.Fields(c.tools), func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil || exists(filepath.Join(dir, name))
	})
}

// isFor reports whether a project with files of these names uses the tool.
func (c cache) isFor(names []string) bool {
	patterns := strings.Fields(c.projects)
	return slices.ContainsFunc(names, func(name string) bool { return isNamed(name, patterns) })
}

// createCache goes on past a failure: what loop cannot make, the toolchain could not either.
func createCache(folders, files []string) {
	for _, folder := range folders {
		_ = os.MkdirAll(folder, 0o755)
	}
	for _, name := range files {
		if file, err := os.OpenFile(name, os.O_CREATE, 0o644); err == nil {
			_ = file.Close()
		}
	}
}

// places has the folders that variables stand for where the environment does not set them.
type places map[string]string

func defaultPlaces() places {
	p := places{}
	p["XDG_CACHE_HOME"] = p.expand("$HOME/.cache")
	p["XDG_CONFIG_HOME"] = p.expand("$HOME/.config")
	p["XDG_DATA_HOME"] = p.expand("$HOME/.local/share")
	p["XDG_STATE_HOME"] = p.expand("$HOME/.local/state")
	for _, l := range languages {
		if l.defaultPlaces != nil {
			l.defaultPlaces(p)
		}
	}
	return p
}

// readAssignments reads lines of "name=path". A file that is not there has none.
func readAssignments(file string) map[string]string {
	values := map[string]string{}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		value = strings.TrimSpace(value)
		if below, inHome := strings.CutPrefix(value, "~/"); inHome {
			value = places{}.expand("$HOME/" + below)
		}
		values[strings.TrimSpace(name)] = value
	}
	return values
}

// expand returns "" for a place whose variable is not an absolute path, as with GOCACHE=off. Of a list of paths, the first counts.
func (p places) expand(place string) string {
	name, below, _ := strings.Cut(strings.TrimPrefix(place, "$"), "/")
	value, _, _ := strings.Cut(cmp.Or(os.Getenv(name), p[name]), string(os.PathListSeparator))
	if !filepath.IsAbs(value) {
		return ""
	}
	return filepath.Join(value, below)
}

// first returns the first of some places, with "|" between them, whose variable is set.
func (p places) first(choices string) string {
	for place := range strings.SplitSeq(choices, "|") {
		if path := p.expand(place); path != "" {
			return path
		}
	}
	return ""
}

func (p places) locate(words string) []string {
	var paths []string
	for choices := range strings.FieldsSeq(words) {
		if path := p.first(choices); path != "" && !p.isTooWide(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isTooWide reports whether a variable has put a cache where it would open up
// more: the home folder, the folder of all caches and of loop's worktrees, or programs on PATH.
func (p places) isTooWide(cache string) bool {
	holds := func(path string) bool {
		rel, err := filepath.Rel(cache, path)
		return err == nil && filepath.IsLocal(rel)
	}
	hasPrograms := slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		folder = filepath.Clean(folder)
		return folder == cache || folder == filepath.Join(cache, "bin")
	})
	return holds(p.expand("$HOME")) || holds(p.expand("$XDG_CACHE_HOME")) || hasPrograms
}
