package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/state"
)

// TaskFiles is a spec's folder in the cache. Its methods name what each task keeps there, and give no two tasks the same path.
type TaskFiles string

const (
	privateFolder = "tasks"
	sealedFolder  = "sealed"
	memorySuffix  = ".memory"
	diskSuffix    = ".disk"
)

// Private returns the folder through which a task's agent and loop exchange files.
func (f TaskFiles) Private(task string) string {
	return filepath.Join(string(f), privateFolder, history.TaskKey(task))
}

// Aside returns the private folder of a turn that is no part of a task's work, such as a review.
func (f TaskFiles) Aside(task string, phase state.Phase) string {
	return f.Private(task) + "." + string(phase)
}

// Memory returns the folder of a task's transcripts, which outlasts its private folder.
func (f TaskFiles) Memory(task string) string { return f.Private(task) + memorySuffix }

// DiskMark returns the file that says whether the disk filled up during a task's turn.
func (f TaskFiles) DiskMark(task string) string { return f.Private(task) + diskSuffix }

// Sealed returns the file of a task's hidden tests.
func (f TaskFiles) Sealed(task string) string {
	return filepath.Join(string(f), sealedFolder, history.TaskKey(task))
}

// TakenWorktree returns the path for a worktree that a person takes at the given time.
func (f TaskFiles) TakenWorktree(task string, now time.Time) string {
	return filepath.Join(Nest(TakenFolder(string(f))), fmt.Sprintf("%s-%d", history.TaskKey(task), now.UnixMilli()))
}

// A LogName identifies one of a run's logs. Those of tasks come from [TaskLog] and [PhaseLog].
type LogName string

// TaskLog returns the name of the log of all that a task's agent and tests print.
func TaskLog(task string) LogName { return LogName(history.TaskKey(task)) }

// PhaseLog returns the name of the log of what a task's tests print in the red or the green phase.
func PhaseLog(task string, phase state.Phase) LogName { return TaskLog(task) + "." + LogName(phase) }

// Path returns the file to which the log is written, given the run's folder.
func (n LogName) Path(run string) string { return filepath.Join(Logs(run), string(n)+".log") }

var keyHash = regexp.MustCompile(`\+[0-9a-f]{8}`)

// Find returns the file from which the log is read. That is not [LogName.Path] if the first release wrote the log
// under another name, and no run has resumed since.
func (n LogName) Find(run string) string {
	released := LogName(keyHash.ReplaceAllString(string(n), "")).Path(run)
	if !exists(n.Path(run)) && slices.Contains(namesIn(Logs(run)), filepath.Base(released)) {
		return released
	}
	return n.Path(run)
}

var logEnding = regexp.MustCompile(`(?:\.red|\.green)?\.log(?:\.1)?$`)

// TaskOfLog returns the id of the task that a file in [Logs] belongs to, or the name of a log of the run's own.
func TaskOfLog(file string) string { return history.TaskOfKey(logEnding.ReplaceAllString(file, "")) }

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
			errs = append(errs, logs.rename(id+ending, key+ending), logs.rename(older(id+ending), older(key+ending)))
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
		return nil // What is no folder is the other task's disk mark, and stays.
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
