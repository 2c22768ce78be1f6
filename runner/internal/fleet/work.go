package fleet

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
)

// commitsOf returns the commits that an attempt may need in order to go on with some work, along with the extra ones.
func commitsOf(w state.Work, extra ...string) []string {
	commits := slices.Concat(extra, w.Parents, []string{w.Base, w.Start, w.Head, w.Merged, w.Former, w.Red.Commit, w.Green.Commit, w.Green.FailsOn, w.Review.Commit, w.Review.Ground})
	for _, debt := range w.Owed {
		commits = append(commits, debt.Red)
	}
	if was := w.Unamended; was != nil {
		commits = slices.Concat(commits, was.Parents, []string{was.Base, was.Start, was.Merged, was.Red.Commit})
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(c string) bool { return c == "" })
}

// The journal has a worker's worktree as "worker:NAME:PATH", so that no other machine takes it for a folder of its own.
const workerPathPrefix = "worker:"

func pathPrefixOf(worker string) string { return workerPathPrefix + worker + ":" }

func isOnWorker(worktree string) bool { return strings.HasPrefix(worktree, workerPathPrefix) }

// withWorkerPaths returns a worker's event as the journal is to have it.
func withWorkerPaths(e state.TaskEvent, worker string) state.TaskEvent {
	qualify := func(dir string) string {
		if dir == "" {
			return ""
		}
		return pathPrefixOf(worker) + dir
	}
	switch e := e.(type) {
	case state.TurnStarted:
		e.Worktree = qualify(e.Worktree)
		return e
	case state.TurnEnded:
		e.Conversation.Worktree = qualify(e.Conversation.Worktree)
		return e
	}
	return e
}

// withLocalPaths returns work as a worker can take it up. A conversation, and the folder of a goal, stay on the machine that has them.
func withLocalPaths(w state.Work, worker string) state.Work {
	var isLocal bool
	w.Conversation.Worktree, isLocal = strings.CutPrefix(w.Conversation.Worktree, pathPrefixOf(worker))
	if !isLocal {
		w.Conversation = state.Conversation{}
	}
	w.TurnIn, isLocal = strings.CutPrefix(w.TurnIn, pathPrefixOf(worker))
	if !isLocal {
		w.Turn = ""
		w.TurnIn = ""
		if w.Goal.Status == state.GoalActive {
			w.Goal = state.Goal{}
			w.Stalled = 0
		}
	}
	return w
}
