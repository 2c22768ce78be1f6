package git

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// strays returns the outermost files and folders of a worktree that its index lacks, ignored or not. Folders end in a slash.
// It is not ok unless each tracked file is there under its exact name: a file system that ignores case may list one under another.
func strays(w Worktree) (names []string, ok bool) {
	index := readIndex(w)
	if index == nil {
		return nil, false
	}
	tracked := 0
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		entries, err := os.ReadDir(filepath.Join(w.Dir, queue[0]))
		if err != nil {
			return nil, false
		}
		for _, entry := range entries {
			name := strings.TrimPrefix(queue[0]+"/"+entry.Name(), "./")
			switch {
			case name == ".git":
			case entry.IsDir() && index.folders[name]:
				queue = append(queue, name)
			case entry.IsDir():
				names = append(names, name+"/")
			case index.entries[name] != nil:
				tracked++
			default:
				names = append(names, name)
			}
		}
	}
	return names, tracked == len(index.entries)
}

// removeStrays does what "git clean -x" would, and returns the strays that patterns have kept.
// It is not ok if git must finish that, as when only a part of a folder is to be kept.
func removeStrays(w Worktree, keep patterns) (kept []string, ok bool) {
	names, ok := strays(w)
	if !ok || !keep.areSimple() {
		return nil, false
	}
	for _, name := range names {
		if keep.match(name) {
			kept = append(kept, name)
			continue
		}
		if keep.mayMatchWithin(w.Dir, name) || os.RemoveAll(filepath.Join(w.Dir, name)) != nil {
			return nil, false
		}
	}
	return kept, true
}

// patterns are lines as in .gitignore.
type patterns []string

// areSimple reports whether the patterns have no other syntax than slashes and stars. Only those are matched without git.
func (p patterns) areSimple() bool {
	return !slices.ContainsFunc(p, func(pattern string) bool { return strings.ContainsAny(pattern, `!#?[]{}\ `) })
}

// matchAll reports whether the patterns are known to match each of some paths.
func (p patterns) matchAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !p.areSimple() || !p.match(name) })
}

// match reports whether one of some simple patterns matches a path or a folder above it. A folder's path ends in a slash.
func (p patterns) match(name string) bool {
	parent := path.Dir(strings.TrimSuffix(name, "/"))
	return p.matchItself(name) || parent != "." && p.match(parent+"/")
}

// matchItself is [patterns.match] without the folders above the path.
func (p patterns) matchItself(name string) bool {
	name, isDir := strings.CutSuffix(name, "/")
	return slices.ContainsFunc(p, func(pattern string) bool {
		pattern, wantsDir := strings.CutSuffix(pattern, "/")
		subject := name
		if !strings.Contains(pattern, "/") {
			subject = path.Base(name)
		}
		return (isDir || !wantsDir) && doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/"), subject)
	})
}

// mayMatchWithin reports whether a pattern may match a path below root, or anything in that. It ignores case, as git may.
func (p patterns) mayMatchWithin(root, name string) bool {
	var lower patterns
	for _, pattern := range p {
		lower = append(lower, strings.ToLower(pattern))
	}
	if lower.match(strings.ToLower(name)) {
		return true
	}
	found := false
	err := filepath.WalkDir(filepath.Join(root, name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		inner := filepath.ToSlash(strings.TrimPrefix(file, filepath.Clean(root)+string(filepath.Separator)))
		if entry.IsDir() {
			inner += "/"
		}
		found = lower.matchItself(strings.ToLower(inner))
		if found {
			return filepath.SkipAll
		}
		return nil
	})
	return found || err != nil
}
