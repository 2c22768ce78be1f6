package state

import "slices"

// An ExceptionKind is a rule that a task would depart from.
type ExceptionKind string

// The kinds of exception.
const (
	// ExceptAmended is a change to a frozen test, which was then red again.
	ExceptAmended   ExceptionKind = "amended"
	ExceptRemoved   ExceptionKind = "removed"
	ExceptSkipped   ExceptionKind = "skipped"
	ExceptRewritten ExceptionKind = "rewritten"
	ExceptSnapshot  ExceptionKind = "snapshot"
	// ExceptSettings is a change to the settings that say how tests run.
	ExceptSettings ExceptionKind = "settings"
	ExceptNoRed    ExceptionKind = "no-red"
	ExceptEmpty    ExceptionKind = "empty"
	ExceptJunk     ExceptionKind = "junk"
	// ExceptWeakTests means that the task's tests notice no fault in its code.
	ExceptWeakTests ExceptionKind = "weak-tests"
	// ExceptUnfinished is a mark of work that is left for later.
	ExceptUnfinished ExceptionKind = "unfinished"
	// ExceptSuppressed is a check that is switched off, or code that asks whether it is being tested.
	ExceptSuppressed ExceptionKind = "suppressed"
	// ExceptUntouched is a file or a name that the task asks for, and that its change lacks.
	ExceptUntouched ExceptionKind = "untouched"
	// ExceptHidden lets a task land without its hidden tests.
	ExceptHidden ExceptionKind = "hidden-tests"
	// ExceptKind is only in what the first release stored, for a task that was built as another kind.
	ExceptKind ExceptionKind = "kind"
	// ExceptManual is a step that the agent has left to a person. No review can approve it.
	ExceptManual ExceptionKind = "manual"
)

// An Exception is something that a task may do only with approval.
type Exception struct {
	Kind ExceptionKind `json:"kind"`
	// Subject is a file, a test's id, or a few words.
	Subject string `json:"subject"`
	// Detail explains the exception to whoever decides on it.
	Detail string `json:"detail,omitempty"`
	// Version is the blob of a file. An approval holds for that content alone.
	Version string `json:"version,omitempty"`
}

func (e Exception) String() string { return string(e.Kind) + ": " + e.Subject }

func (e Exception) isSameAs(other Exception) bool {
	return e.Kind == other.Kind && e.Subject == other.Subject
}

// A Plea is what an agent says in favour of an exception. The Kind "tests" says that its tests are the whole
// task, and "manual" that the Reason is a step for a person. Any other means nothing.
type Plea struct {
	Kind   string `json:"kind,omitempty"`
	Reason string `json:"reason"`
	// Needs names the tasks that this one cannot be done without. It counts only where the task has gone ahead of its document's order.
	Needs []string `json:"needs,omitempty"`
}

// An Unamended is where work stood before its tests were amended, in case that is not approved.
type Unamended struct {
	Phase   Phase    `json:"phase"`
	Base    string   `json:"base"`
	Merged  string   `json:"merged,omitempty"`
	Start   string   `json:"start"`
	Parents []string `json:"parents"`
	Red     Red      `json:"red"`
}

// The events of exceptions.
type (
	// RedWaived has a task go on to the change, although no test of its own fails.
	RedWaived struct {
		Of
		Kind       string      `json:"kind,omitempty"` // Only the first release set this.
		Step       Step        `json:"step"`
		Exceptions []Exception `json:"exceptions,omitempty"` // Only the first release set this.
	}
	// ExceptionsRaised holds back work that has passed every test, until they are decided.
	ExceptionsRaised struct {
		Of
		Exceptions []Exception `json:"exceptions"`
	}
	// ExceptionsDecided approves all that were raised, unless it has a Refusal.
	ExceptionsDecided struct {
		Of
		By      string  `json:"by"`
		Refusal Refusal `json:"refusal,omitzero"`
		// InRed says that only a red turn could take back what was refused.
		InRed bool `json:"in_red,omitempty"`
	}
)

// Unapproved returns those of the exceptions that have no approval yet.
func (w *Work) Unapproved(all []Exception) []Exception {
	return without(all, func(e Exception) bool {
		return slices.ContainsFunc(w.Approved, func(a Exception) bool { return a.isSameAs(e) && a.Version == e.Version })
	})
}

// ask adds exceptions that the work needs. Each replaces an earlier one of the same kind and subject.
func (w *Work) ask(exceptions []Exception) {
	kept := without(w.Asked, func(old Exception) bool { return slices.ContainsFunc(exceptions, old.isSameAs) })
	w.Asked = slices.Concat(kept, exceptions)
}

func (w *Work) decideExceptions(e ExceptionsDecided) {
	raised := w.Raised
	was := w.Unamended
	w.Raised = nil
	w.Verdict = nil
	w.Errors = 0
	if !e.Refusal.Exists() {
		w.Approved = slices.Concat(w.Approved, raised)
		w.Step = StepLand
		w.Unamended = nil
		if !slices.Contains(w.Approvers, e.By) {
			w.Approvers = append(slices.Clip(w.Approvers), e.By)
		}
		return
	}
	w.useAttempt(w.Phase, e.Refusal)
	w.Step = StepTurn
	w.Refusal = e.Refusal
	w.Green = Green{}
	w.Plea = nil
	w.ManualStep = ""
	w.Asked = without(w.Asked, func(a Exception) bool { return slices.Contains(raised, a) })
	switch {
	case was != nil:
		w.Phase = was.Phase
		w.Base = was.Base
		w.Merged = was.Merged
		w.Start = was.Start
		w.Parents = was.Parents
		w.Red = was.Red
		w.Unamended = nil
	case e.InRed || slices.ContainsFunc(raised, func(x Exception) bool { return x.Kind == ExceptKind || x.Kind == ExceptNoRed }):
		w.rebase(w.Ground(), PhaseRed, StepTurn)
	}
}
