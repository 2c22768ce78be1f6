package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
)

// Migrate moves what the first release stored for some tasks to where it is kept now. That release used each bare id
// as a name, so only tasks whose key is not their id are affected. The caller must hold the run's lock.
func (f TaskFiles) Migrate(run string, tasks []string) error {
	if released, escaped := strings.CutSuffix(string(f), specEscape); escaped {
		if err := f.Inherit(released); err != nil {
			return err
		}
	}
	private := listFolder(filepath.Join(string(f), privateFolder))
	sealed := listFolder(filepath.Join(string(f), sealedFolder))
	logs := listFolder(Logs(run))
	var errs []error
	// In reverse order, "a.memory" takes its own files out of a folder before "a" takes the rest.
	for _, id := range slices.Backward(slices.Sorted(slices.Values(tasks))) {
		key := history.TaskKey(id)
		if key == id {
			continue
		}
		if ext := filepath.Ext(id); (ext == memorySuffix || ext == diskSuffix) && slices.Contains(tasks, strings.TrimSuffix(id, ext)) {
			errs = append(errs, private.moveFilesOutOf(id, key))
		} else {
			errs = append(errs, private.rename(id, key))
		}
		errs = append(errs, private.rename(id+memorySuffix, key+memorySuffix), private.rename(id+diskSuffix, key+diskSuffix), sealed.rename(id, key))
		for _, ending := range []string{".log", ".red.log", ".green.log"} {
			errs = append(errs, logs.rename(id+ending, key+ending), logs.rename(rotated(id+ending), rotated(key+ending)))
		}
	}
	return errors.Join(errs...)
}

// Inherit moves the private folders and the hidden tests from a folder that the spec had before, unless it has its own already.
func (f TaskFiles) Inherit(former string) error {
	for _, name := range []string{privateFolder, sealedFolder} {
		from := filepath.Join(former, name)
		to := filepath.Join(string(f), name)
		if !exists(from) || exists(to) {
			continue
		}
		if err := os.MkdirAll(string(f), 0o777); err != nil {
			return err
		}
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	return nil
}

// A listing has the exact names in a folder. Asking the file system for "A" could find "a", which is another task's.
type listing struct {
	folder string
	has    map[string]bool
}

func listFolder(folder string) listing {
	l := listing{folder, map[string]bool{}}
	for _, name := range namesIn(folder) {
		l.has[name] = true
	}
	return l
}

// rename does nothing if from is missing or to exists.
func (l listing) rename(from, to string) error {
	if !l.has[from] || l.has[to] {
		return nil
	}
	delete(l.has, from)
	return os.Rename(filepath.Join(l.folder, from), filepath.Join(l.folder, to))
}

// moveFilesOutOf separates a task's private folder from the memory or the disk mark of another task, which had the same name.
// The files in it are the first task's, and the folders are the transcripts of the other.
func (l listing) moveFilesOutOf(from, to string) error {
	shared := filepath.Join(l.folder, from)
	entries, err := os.ReadDir(shared)
	if err != nil || !l.has[from] {
		return nil //nolint:nilerr // Anything but a folder is the other task's disk mark, and stays.
	}
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		if err := os.MkdirAll(filepath.Join(l.folder, to), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(shared, entry.Name()), filepath.Join(l.folder, to, entry.Name())); err != nil {
			return err
		}
	}
	if os.Remove(shared) == nil { // It stays if the other task has transcripts in it.
		delete(l.has, from)
	}
	return nil
}

func namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
