package state

// A Phase is what an agent is asked for.
type Phase string

// The phases of a task.
const (
	PhaseRed    Phase = "red"    // the tests
	PhaseGreen  Phase = "green"  // the code
	PhaseFix    Phase = "fix"    // whatever keeps it from landing
	PhaseReview Phase = "review" // a verdict
	PhaseHidden Phase = "hidden" // more tests, which the task's own agent does not see
)

// A Step is what a task needs next.
type Step string

// The steps of a phase.
const (
	StepTurn   Step = "turn"
	StepJudge  Step = "judge"
	StepReview Step = "review" // of its exceptions
	StepLand   Step = "land"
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
	Undone    bool     `json:"undone,omitempty"`    // a full disk has undone some of the last turn

	Red     Red      `json:"red,omitzero"`
	Green   Green    `json:"green,omitzero"`
	Offered string   `json:"offered,omitempty"` // the commit that the branch was about to move to
	Verdict *Verdict `json:"verdict,omitempty"` // of the last turn, in a review

	Merged string   `json:"merged,omitempty"` // the last tip that was merged in since Base
	Kind   string   `json:"kind,omitempty"`   // that its agent has asked for, in place of the plan's
	Owed   []Debt   `json:"owed,omitempty"`   // that are in its worktree
	Batch  []string `json:"batch,omitempty"`  // the chores that are done along with it
	Hidden Hidden   `json:"hidden,omitzero"`

	Plea      *Plea       `json:"plea,omitempty"`
	Asked     []Exception `json:"asked,omitempty"`  // that the work has come to need on its way
	Raised    []Exception `json:"raised,omitempty"` // that wait for a decision
	Approved  []Exception `json:"approved,omitempty"`
	Approvers []string    `json:"approvers,omitempty"`
	Unamended *Unamended  `json:"unamended,omitempty"`

	Turn    string `json:"turn,omitempty"`    // the id of one that has begun, and is not finished
	TurnIn  string `json:"turn_in,omitempty"` // the worktree of the latest
	Goal    Goal   `json:"goal,omitzero"`
	Stalled int    `json:"stalled,omitempty"` // turns in a row towards the goal that changed nothing

	Failures     int          `json:"failures,omitempty"`  // attempts used
	Errors       int          `json:"errors,omitempty"`    // of the environment, since the last judgement
	Unchanged    int          `json:"unchanged,omitempty"` // finished turns in a row that changed nothing
	Agent        string       `json:"agent,omitempty"`     // of the latest turn
	Clashed      bool         `json:"clashed,omitempty"`   // it has had its one excused failure on a merged tree
	Reopened     bool         `json:"reopened,omitempty"`  // it has had its one return from fix to red
	Former       string       `json:"former,omitempty"`    // the commit that it had until then
	Refusal      Refusal      `json:"refusal,omitzero"`    // what the next turn must be told
	Conversation Conversation `json:"conversation,omitzero"`
}

// Red is the evidence that a task's tests failed without its code.
type Red struct {
	Commit      string   `json:"commit"`
	By          RedBy    `json:"by"`
	Summary     string   `json:"summary"`
	Commands    []string `json:"commands"`
	Tests       []string `json:"tests,omitempty"`       // that failed by name
	Files       []string `json:"files,omitempty"`       // the test files that it adds or changes
	Owed        bool     `json:"owed,omitempty"`        // the tests are another task's
	Unseparated bool     `json:"unseparated,omitempty"` // they share a file with code, so the commit is all that the agent wrote
}

// RedBy is how tests failed.
type RedBy string

// The ways of being red.
const (
	ByAssertion     RedBy = "assertion"
	ByBuild         RedBy = "build"          // over something of the project's that does not exist yet
	ByUndefinedStep RedBy = "undefined-step" // of a godog scenario, or a pending one
	ByMemory        RedBy = "memory"         // they reached the limit, as an endless recursion does, before their runner could name them
	ByExitStatus    RedBy = "exit-status"    // all that an unknown runner shows
)

// IsUnnamed reports whether tests that fail so are ended before their runner can name them all.
func (by RedBy) IsUnnamed() bool { return by == ByBuild || by == ByMemory }

// Green is the evidence that a task's own tests pass.
type Green struct {
	Commit       string   `json:"commit"`
	Proof        Proof    `json:"proof"`
	Commands     []string `json:"commands,omitempty"`
	Tests        []string `json:"tests,omitempty"`   // that passed by name, and must again on landing
	Excused      []string `json:"excused,omitempty"` // what failed in them, as it did at the baseline
	ByExitStatus bool     `json:"by_exit_status,omitempty"`
	// Of a check that expects a failure: its commands, and the commit on which they failed.
	Fails   []string `json:"fails,omitempty"`
	FailsOn string   `json:"fails_on,omitempty"`
}

// A Refusal is a failed judgement.
type Refusal struct {
	Code   RefusalCode `json:"code,omitempty"`
	Reason string      `json:"reason"`           // one line
	Detail string      `json:"detail,omitempty"` // the output that shows it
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
		w.Errors = 0
		if w.Phase == "" {
			w.Base = e.Base
			w.Head = e.Base
			w.Failing = e.Failing
			w.Owed = e.Owed
			w.Batch = e.Batch
			w.begin(e.Phase, e.Step, e.Base, e.Base)
		}
	case TurnStarted:
		w.startTurn(e)
	case TurnEnded:
		w.endTurn(e)
	case TurnSaved:
		w.saveTurn(e)
	default:
		w.applyJudgement(event)
	}
}

func (w *Work) applyJudgement(event TaskEvent) {
	switch e := event.(type) {
	case RedSeen:
		w.freeze(e)
	case RedWaived:
		paid, phase := w.Paid, PhaseGreen
		if e.Kind == "code" || e.Kind == "tests" {
			phase = PhaseRed
		}
		w.rebase(w.Ground(), phase, e.Step)
		w.Kind = e.Kind
		w.Asked = e.Exceptions
		w.Paid = paid
	case GreenSeen:
		w.Green = e.Green
		w.Step = StepLand
		w.Refusal = Refusal{}
		w.Errors = 0
		if e.Green.Proof == RedOnly || e.Green.Proof == Covered {
			w.Base, w.Red = w.Ground(), e.Red
		}
	case ExceptionsRaised:
		w.Raised = e.Exceptions
		w.Step = StepReview
		w.Verdict = nil
	case ExceptionsDecided:
		w.decide(e)
	case HiddenJudged:
		w.Hidden.Kept = e.Fault == ""
		w.Hidden.Fault = e.Fault
		if e.Fault != "" {
			w.Hidden.Tries++
		}
	case WorkRefused:
		if w.Paid {
			w.Failures++
		}
		w.Step = StepTurn
		w.Refusal = e.Refusal
		w.Errors = 0
		w.dropGoal()
	case LandingRefused:
		if !e.Blameless {
			w.Failures++
		}
		w.begin(PhaseFix, StepTurn, e.Merge, e.Parents...)
		w.Head = e.Merge
		w.Conflicts = e.Conflicts
		w.Failing = e.Failing
		w.Refusal = e.Refusal
		w.Errors = 0
		if len(e.Parents) > 1 {
			w.Merged = e.Parents[1]
		}
		w.Clashed = w.Clashed || e.Blameless && len(e.Conflicts) == 0
	case LandingBegun:
		w.Offered = e.Commit
	case TestsReopened:
		w.rebase(e.Base, PhaseRed, StepTurn)
		w.Head = e.Base
		w.Refusal = e.Lesson
		w.Reopened = true
		w.Former = e.Former
		if e.Owed != nil {
			w.Owed = e.Owed
		}
	default:
		w.applySteering(event)
	}
}

func (w *Work) applySteering(event TaskEvent) {
	switch e := event.(type) {
	case TurnAdded:
		w.Step, w.Green = StepTurn, Green{}
	case WorkRebased:
		w.rebase(e.Base, e.Phase, e.Step)
		w.Head = e.Head
		w.Failing = e.Failing
		w.Refusal = e.Lesson
		w.Behind = false
	case TaskTaken:
		w.Apply(e.TaskStarted)
		w.Taken = e.Worktree
		if w.Unsaved == e.Worktree {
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
	w.Phase = phase
	w.Step = step
	w.Start = start
	w.Parents = parents
	w.Paid = false
	w.dropGoal()
}

// rebase has all evidence gathered again, on another base.
func (w *Work) rebase(base string, phase Phase, step Step) {
	w.begin(phase, step, base, base)
	w.Base = base
	w.Red = Red{}
	w.Green = Green{}
	w.Conflicts = nil
	w.Merged = ""
	w.Kind = ""
	w.Asked = nil
	w.Raised = nil
	w.Unamended = nil
}

// retry renews the attempts. What a person has edited is then saved and judged like a turn.
func (w *Work) retry(fromRed bool) {
	if w.Goal.Status == GoalBlocked || w.Stalled > 0 || w.Taken != "" {
		w.dropGoal()
	}
	w.Failures = 0
	w.Errors = 0
	w.Unchanged = 0
	w.Reopened = false
	if w.Taken == "" {
		return
	}
	if fromRed {
		w.rebase(w.Ground(), PhaseRed, StepJudge)
	}
	w.Unsaved = w.Taken
	w.Taken = ""
	w.Step = StepJudge
	w.Paid = true
}
