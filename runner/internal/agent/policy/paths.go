package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks ends a cycle of links.
const maxLinks = 40

// resolve follows the links in as much of a path as exists, also one that leads to nothing yet.
func resolve(path string) string {
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if dir == "" || name == "" {
			break
		}
		target, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(resolve(dir), name)
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + target
		}
	}
	return filepath.Clean(path)
}

func expandHome(path string) string {
	path = strings.TrimPrefix(path, "file://")
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		return home + path[1:]
	}
	return path
}

// exists reports whether there is a file at a path, or one that it matches as a glob.
func exists(path string) bool {
	if _, err := os.Lstat(path); err == nil {
		return true
	}
	matches, _ := filepath.Glob(path)
	return len(matches) > 0
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

func withinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && within(resolve(folder), path) })
}
