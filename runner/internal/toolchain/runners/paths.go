package runners

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// fromRoot returns an absolute path as seen from the root, and any other as it is.
func fromRoot(root, file string) string {
	if rel, err := filepath.Rel(root, file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

func exists(root, file string) bool {
	_, err := os.Stat(filepath.Join(root, file))
	return err == nil
}

// nearest returns the folder, at or above one of the project's, that has a file of some name; or "" if none has.
func nearest(root, dir, name string) string {
	for ; filepath.IsLocal(dir); dir = path.Dir(dir) {
		if exists(root, path.Join(dir, name)) {
			return dir
		}
		if dir == "." {
			break
		}
	}
	return ""
}

// locate returns from the root a file that is given from dir, or from a folder above it.
func locate(root, dir, file string) string {
	for ; !path.IsAbs(file); dir = path.Dir(dir) {
		if found := path.Join(dir, file); exists(root, found) {
			return found
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return fromRoot(root, file)
}

func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// readPlain returns nothing for anything but a plain file: an agent may have left a pipe in its place.
func readPlain(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	src, _ := os.ReadFile(file)
	return src
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o600)
}
