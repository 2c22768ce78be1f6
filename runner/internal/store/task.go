package store

import (
	"fmt"
	"path/filepath"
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

// Aside returns the private folder of a turn that is not part of a task's work, such as a review.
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
