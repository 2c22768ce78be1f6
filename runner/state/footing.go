package state

import "slices"

// A Footing is what a task's work stands on. The zero Footing is the branch, with all that its document puts before the task.
type Footing struct {
	// Early has the prerequisites whose green work is in the base, although it had not landed. That work was laid over Tip.
	Early []Prerequisite `json:"early,omitempty"`
	Tip   string         `json:"tip,omitempty"`
	// Lacks has the tasks that the document puts before this one, and whose work is not in the base.
	Lacks []string `json:"lacks,omitempty"`
}

// A Prerequisite is one version of a task's green work, which is what Commit changes in Ground.
type Prerequisite struct {
	Task string `json:"task"`
	// Version is the task's [Work.Version].
	Version string `json:"version"`
	Ground  string `json:"ground"`
	Commit  string `json:"commit"`
}

// EarlyTasks returns the ids of Early.
func (f Footing) EarlyTasks() []string {
	var ids []string
	for _, p := range f.Early {
		ids = append(ids, p.Task)
	}
	return ids
}

// IsEarly reports whether the work stands on work that had not landed.
func (w *Work) IsEarly() bool { return len(w.Footing.Early) > 0 }

// A Redo is changes that a move has left out, since they were made to work that was then withdrawn.
type Redo struct {
	// All the task's work at that time lies between these commits.
	From string `json:"from"`
	To   string `json:"to"`
	// Patch has the changes that were left out. It may be cut short.
	Patch string `json:"patch"`
	// BeyondTests says that a turn for tests would not make them all again.
	BeyondTests bool `json:"beyond_tests,omitempty"`
}

// A Deferral is a task's wait for others, after it was started too soon.
type Deferral struct {
	Cause DeferralCause `json:"cause"`
	// Needs has the tasks that it waits for from now on, beside its prerequisites.
	Needs []string `json:"needs,omitempty"`
	// Reason is the agent's, or says what went wrong.
	Reason string `json:"reason"`
}

// A DeferralCause says how it showed that a task was started too soon.
type DeferralCause string

// The causes of a [Deferral].
const (
	// DeferredByAgent means that the task's agent has named what it needs.
	DeferredByAgent DeferralCause = "needs"
	// DeferredAsStuck means that the task would have been blocked. It has its attempts anew.
	DeferredAsStuck DeferralCause = "fallback"
	// DeferredAsEarly means that its prerequisites' work could not be built on before it has landed.
	DeferredAsEarly DeferralCause = "early"
)

// The events of work that has begun before all that comes before it has landed.
type (
	// WorkMoved puts a task's work on another Base. Without a Red, its tests are no longer frozen.
	WorkMoved struct {
		Of
		Footing Footing `json:"footing,omitzero"`
		Base    string  `json:"base"`
		Head    string  `json:"head"`
		Phase   Phase   `json:"phase"`
		Step    Step    `json:"step"`
		Red     Red     `json:"red,omitzero"`
		// Unamended is the red commit as it was before an amendment that is yet to be approved.
		Unamended string   `json:"unamended,omitempty"`
		Conflicts []string `json:"conflicts,omitempty"`
		Failing   []string `json:"failing,omitempty"`
		Owed      []Debt   `json:"owed,omitempty"`
		// Lesson is set if the next turn must mend something that the move has brought.
		Lesson Refusal `json:"lesson,omitzero"`
		Redo   Redo    `json:"redo,omitzero"`
		// Anew says that what the work stood on has changed, so that its failures there count for nothing.
		Anew bool `json:"anew,omitempty"`
	}
	// BaseLanded says that the branch has come to have the very commit that a task began on early.
	BaseLanded struct{ Of }
	// TaskDeferred has a task wait until all that it needs has landed. Its work is kept, and is then moved onto that.
	TaskDeferred struct {
		Of
		Deferral Deferral `json:"deferral"`
	}
)

func (w *Work) applyFooting(event TaskEvent) {
	switch e := event.(type) {
	case WorkMoved:
		e.applyTo(w)
	case BaseLanded:
		w.Moves++
		w.Footing = Footing{Lacks: w.Footing.Lacks}
		w.Follows = nil
	case TaskDeferred:
		e.applyTo(w)
	}
}

// applyTo keeps what is known of the work itself, such as the exceptions that it needs, and drops the evidence of its old base.
func (e WorkMoved) applyTo(w *Work) {
	was := *w
	w.rebase(e.Base, e.Phase, e.Step)
	w.Moves++
	w.Footing = e.Footing
	w.Follows = e.Footing.EarlyTasks()
	w.Behind = false
	w.Head = e.Head
	w.Conflicts = e.Conflicts
	w.Failing = e.Failing
	w.Owed = e.Owed
	w.Asked = was.Asked
	w.Dropped = was.Dropped
	w.Paid = was.Paid && was.Step == StepJudge && !e.Anew
	w.IsNewlyMoved = was.Version != ""
	if e.Lesson.Exists() {
		w.Refusal = e.Lesson
	}
	if e.Redo.To != "" {
		w.Redo = append(slices.Clip(w.Redo), e.Redo)
	}
	if e.Anew {
		w.retry(false)
	}
	if e.Red.Commit == "" {
		return
	}
	w.Red = e.Red
	w.Start = e.Red.Commit
	w.Parents = []string{e.Red.Commit}
	if e.Unamended != "" && was.Unamended != nil {
		red := was.Unamended.Red
		red.Commit = e.Unamended
		w.Unamended = &Unamended{Phase: PhaseGreen, Base: e.Base, Start: red.Commit, Parents: []string{red.Commit}, Red: red}
	}
}

func (e TaskDeferred) applyTo(w *Work) {
	w.Behind = true
	w.Errors = 0
	switch e.Deferral.Cause {
	case DeferredByAgent: // The turn has stopped short, so there is nothing to judge.
		w.Step = StepTurn
		w.Plea = nil
		w.Unchanged = 0
	case DeferredAsStuck:
		w.retry(false)
	case DeferredAsEarly:
	}
}

// Needs returns the tasks that a task has turned out to need, beside those that it was planned to wait for.
func (t *Task) Needs() []string {
	var ids []string
	for _, d := range t.Deferrals {
		ids = union(ids, d.Needs)
	}
	return ids
}

// holdBack has a task wait. The plan must then gain its new needs.
func (o *Order) holdBack(t *Task, d Deferral) {
	t.Deferrals = append(slices.Clip(t.Deferrals), d)
	t.set(Pending, "")
	o.Revision++
}
