package state

// A Phase is what an agent is asked for.
type Phase string

// The phases of a task.
const (
	PhaseRed   Phase = "red"   // the tests
	PhaseGreen Phase = "green" // the code
	PhaseFix   Phase = "fix"   // whatever keeps it from landing
)

// A Step is what a task needs next.
type Step string

// The steps of a phase.
const (
	StepTurn  Step = "turn"
	StepJudge Step = "judge"
	StepLand  Step = "land"
)

// Work is how far a task has come. It is all that an attempt needs in order to
// go on, in this process or another. The zero Work has not begun.
type Work struct {
	Phase Phase  `json:"phase"`
	Step  Step   `json:"step"`
	Base  string `json:"base"` // the commit that the task began on
	// Failing is the baseline's list as it stood for that commit, or for the last tip merged in.
	Failing []string `json:"failing,omitempty"`

	Start     string   `json:"start"`               // the commit that the phase began on, whose test files are the frozen ones
	Parents   []string `json:"parents"`             // of the commit that the phase will make
	Conflicts []string `json:"conflicts,omitempty"` // files of Start that a merge left unresolved
	Head      string   `json:"head"`                // the latest saved tree, as a commit
	Unsaved   string   `json:"unsaved,omitempty"`   // the worktree of a turn that is not saved yet
	Taken     string   `json:"taken,omitempty"`     // the worktree in which a person is editing it
	Behind    bool     `json:"behind,omitempty"`    // it began before a sub-task was added
	Paid      bool     `json:"paid,omitempty"`      // Head comes from a turn of this phase, so refusing it uses an attempt

	Red   Red   `json:"red,omitzero"`
	Green Green `json:"green,omitzero"`

	Failures     int          `json:"failures,omitempty"` // attempts used
	Errors       int          `json:"errors,omitempty"`   // of the environment, since the last judgement
	Clashed      bool         `json:"clashed,omitempty"`  // it has had its one excused failure on a merged tree
	Reopened     bool         `json:"reopened,omitempty"` // it has had its one return from fix to red
	Refusal      Refusal      `json:"refusal,omitzero"`   // what the next turn must be told
	Conversation Conversation `json:"conversation,omitzero"`
}

// Red is the evidence that a task's tests failed without its code.
type Red struct {
	Commit   string   `json:"commit"`
	By       RedBy    `json:"by"`
	Summary  string   `json:"summary"`
	Commands []string `json:"commands"`
	Tests    []string `json:"tests,omitempty"` // that failed by name
	Files    []string `json:"files,omitempty"` // the test files that it adds or changes
}

// RedBy is how tests failed.
type RedBy string

// The ways of being red.
const (
	ByAssertion  RedBy = "assertion"
	ByBuild      RedBy = "build"       // over something of the project's that does not exist yet
	ByExitStatus RedBy = "exit-status" // all that an unknown runner shows
)

// Green is the evidence that a task's own tests pass.
type Green struct {
	Commit       string   `json:"commit"`
	Proof        Proof    `json:"proof"`
	Commands     []string `json:"commands,omitempty"`
	Tests        []string `json:"tests,omitempty"`   // that passed by name, and must again on landing
	Excused      []string `json:"excused,omitempty"` // what failed in them, as it did at the baseline
	ByExitStatus bool     `json:"by_exit_status,omitempty"`
}

// A Refusal is a failed judgement.
type Refusal struct {
	Reason string `json:"reason"`           // one line
	Detail string `json:"detail,omitempty"` // the output that shows it
}

// A Conversation is what an agent needs in order to resume where its last turn ended.
type Conversation struct {
	Agent    string `json:"agent"`
	ID       string `json:"id"`
	Worktree string `json:"worktree"`
	Total    Usage  `json:"total,omitzero"` // the agent's own running count
}

// Apply moves the work on by one event of its task.
func (w *Work) Apply(event TaskEvent) {
	switch e := event.(type) {
	case TaskStarted:
		if w.Errors = 0; w.Phase == "" {
			w.Base, w.Head, w.Failing = e.Base, e.Base, e.Failing
			w.begin(e.Phase, e.Step, e.Base, e.Base)
		}
	case TurnStarted:
		w.Unsaved = e.Worktree
	case TurnEnded:
		if w.Conversation = e.Conversation; e.Error == "" {
			w.Step = StepJudge
		}
		w.Paid = e.Error == "" || e.TimedOut
	case TurnSaved:
		if w.Unsaved = ""; e.Commit != "" {
			w.Head = e.Commit
		} else {
			w.Step = StepTurn
		}
	case RedSeen:
		w.Red, w.Refusal, w.Errors = e.Red, Refusal{}, 0
		if w.begin(PhaseGreen, StepTurn, e.Red.Commit, e.Red.Commit); e.SetAside {
			w.Step = StepJudge
		}
	case GreenSeen:
		w.Green, w.Step, w.Refusal, w.Errors = e.Green, StepLand, Refusal{}, 0
	case WorkRefused:
		if w.Paid {
			w.Failures++
		}
		w.Step, w.Refusal, w.Errors = StepTurn, e.Refusal, 0
	case LandingRefused:
		if !e.Blameless {
			w.Failures++
		}
		w.begin(PhaseFix, StepTurn, e.Merge, e.Parents...)
		w.Head, w.Conflicts, w.Failing, w.Refusal, w.Errors = e.Merge, e.Conflicts, e.Failing, e.Refusal, 0
		w.Clashed = w.Clashed || e.Blameless && len(e.Conflicts) == 0
	case TestsReopened:
		w.rebase(e.Base, PhaseRed, StepTurn)
		w.Head, w.Refusal, w.Reopened = e.Base, e.Lesson, true
	case TurnAdded:
		w.Step, w.Green = StepTurn, Green{}
	case WorkRebased:
		w.rebase(e.Base, e.Phase, e.Step)
		w.Head, w.Failing, w.Refusal, w.Behind = e.Head, e.Failing, e.Lesson, false
	case TaskTaken:
		w.Apply(e.TaskStarted)
		if w.Taken = e.Worktree; w.Unsaved == e.Worktree {
			w.Unsaved = ""
		}
	case TaskWaiting:
		if e.Awaiting == AwaitingRetry {
			w.Taken = ""
		}
	case TaskRetried:
		w.retry(e.FromRed)
	case TaskStumbled:
		w.Errors++
	case TaskReset:
		*w = Work{Refusal: e.Lesson}
	}
}

func (w *Work) begin(phase Phase, step Step, start string, parents ...string) {
	w.Phase, w.Step, w.Start, w.Parents, w.Paid = phase, step, start, parents, false
}

// rebase has all evidence gathered again, on another base.
func (w *Work) rebase(base string, phase Phase, step Step) {
	w.begin(phase, step, base, base)
	w.Base, w.Red, w.Green, w.Conflicts = base, Red{}, Green{}, nil
}

// retry renews the attempts. What a person has edited is then saved and judged like a turn.
func (w *Work) retry(fromRed bool) {
	if w.Failures, w.Errors, w.Reopened = 0, 0, false; w.Taken == "" {
		return
	}
	if fromRed && len(w.Parents) > 1 {
		w.rebase(w.Parents[1], PhaseRed, StepJudge)
	} else if fromRed {
		w.rebase(w.Base, PhaseRed, StepJudge)
	}
	w.Unsaved, w.Taken, w.Step, w.Paid = w.Taken, "", StepJudge, true
}
