package schedule

import (
	"slices"
	"time"

	"github.com/loop/loop/runner/state"
)

// A documentsVersion changes whenever the run has something new for the spec's documents.
type documentsVersion struct {
	amendments         int
	failedVerification time.Time
}

func documentsOf(run *state.Run) documentsVersion {
	v := documentsVersion{amendments: len(run.SubTasks) + len(run.Findings) + len(run.Comments)}
	if t := run.Task(run.Verification.By); t != nil && t.Status == state.Blocked {
		v.failedVerification = run.Verification.Time
	}
	return v
}

// applyGitEffects does in git what needs no agent and no test. That moves the branch, so it waits while a landing is under way.
func (s *step) applyGitEffects() {
	if len(s.jobs.in(landing)) > 0 {
		return
	}
	if version := documentsOf(s.State); version != s.written {
		s.written = version
		s.perform(WriteDocuments{})
		return
	}
	for _, t := range s.State.Nodes {
		if action := gitEffectOf(t); action != nil && s.jobs.find(t.ID) == nil {
			s.perform(action)
			return
		}
	}
}

// HasGitEffects reports whether a task waits for its tick to land, or for a worktree.
func (ts *Tasks) HasGitEffects() bool {
	return slices.ContainsFunc(ts.State.Nodes, func(t *state.Task) bool { return gitEffectOf(t) != nil })
}

func gitEffectOf(t *state.Task) Action {
	isCarried := t.Carrier != "" && !t.Finished()
	switch {
	case (t.Attested || isCarried) && !t.Done():
		return CommitTick{t.ID}
	case t.Awaiting == state.AwaitingRetry && t.Work.Taken == "":
		return HandOver{t.ID}
	}
	return nil
}
