package state

// A Rebuild is how a commit of the branch came out when it was set up, tested and checked in a new worktree.
type Rebuild struct {
	Commit  string   `json:"commit"`
	Failure Refusal  `json:"failure,omitzero"`
	Failing []string `json:"failing,omitempty"` // No later baseline may excuse these ids and commands.
	Flaky   []string `json:"flaky,omitempty"`
}

// The events of the rebuild with which a run ends.
type (
	// RebuildStarted says that nothing is left to do but to build the tip from nothing.
	RebuildStarted struct {
		ofRun
		Commit string `json:"commit"`
	}
	// RebuildEnded says how that came out.
	RebuildEnded struct {
		ofRun
		Rebuild
	}
)

// RebuildFailure says why the branch failed when it was last built from nothing.
// It returns "" if the branch passed, was not built, or is merged.
func (r *Run) RebuildFailure() string {
	if r.Checkout.Merged {
		return ""
	}
	return r.Rebuild.Failure.Reason
}
