// Package sandbox keeps a process, and all that it starts, from writing outside some folders. It says
// which folders those usually are, and recognises a denied write in what a process prints.
//
// It does not know what the processes are for, and limits neither reading nor the network.
package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/toolchain"
)

// Check returns why this system has no sandbox, or nil if it has one.
func Check() error { return check() }

// Confine calls start so that the process which it starts can write only to the usual devices and below
// the given paths. Those that do not exist allow nothing. With nil, or where there is no sandbox, nothing is denied.
//
// The limit holds for start itself too, but not for any goroutine that it starts.
func Confine(writable []string, start func() error) error {
	if writable == nil || Check() != nil {
		return start()
	}
	return confine(writable, start)
}

// Writable returns where a process that works in dir may write: there, in the temporary folders, in the toolchains'
// caches, and where the settings of the repository at root say. It is nil if the sandbox is off, or there is none.
//
// Only what exists can be allowed, so it makes the folders that are missing. Call it after consent.
func Writable(s config.Sandbox, root, dir string) []string {
	if s.Off || Check() != nil {
		return nil
	}
	granted := Grants(s, root)
	for _, path := range granted {
		_ = os.MkdirAll(path, 0o700) // If this fails, the path is a file, or the denial will name it.
	}
	var writable []string
	for _, path := range slices.Concat([]string{dir, os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"}, toolchain.Caches(dir), granted) {
		if !exists(path) { // Most caches do not exist, and following their links takes time.
			continue
		}
		path = resolve(path)
		if !slices.Contains(writable, path) {
			writable = append(writable, path)
		}
	}
	return writable
}

// Exemptions returns a line for each way in which the settings loosen the sandbox, for a person to agree to.
func Exemptions(s config.Sandbox, root string) (lines []string) {
	if s.Off {
		return []string{"tests may write anywhere: the sandbox is off"}
	}
	for _, path := range Grants(s, root) {
		lines = append(lines, "tests may write to "+path)
	}
	return lines
}

// Grants returns the paths that the settings make writable. It follows links, since a repository could hide behind one of its own what it asks for.
func Grants(s config.Sandbox, root string) (paths []string) {
	for _, path := range s.Write {
		path = expandHome(path)
		if strings.HasPrefix(path, "~") { // There is no home folder.
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		paths = append(paths, resolve(path))
	}
	return paths
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// resolve returns the absolute path without links, as far as it exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a working directory.
	there := nearestExisting(path)
	if target, err := filepath.EvalSymlinks(there); err == nil {
		return filepath.Join(target, path[len(there):])
	}
	return path
}

// nearestExisting returns the path if it exists, or else the closest folder above it that does.
func nearestExisting(path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isWithin reports whether path is the folder, or lies below it.
func isWithin(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}
