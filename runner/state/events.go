package state

import "time"

// An Event is one thing that happened. Only this package defines events.
type Event interface {
	sealed()
}

// A TaskEvent is an event of one task.
type TaskEvent interface {
	Event
	TaskID() string
}

// A Record is an event and when it happened.
type Record struct {
	Time  time.Time
	Kind  string // the event's name, such as "task-landed", once it is journalled
	Event Event
}

type ofRun struct{}

func (ofRun) sealed() {}

// Of names the task of an event.
type Of struct {
	Task string `json:"task"`
}

// TaskID returns the task's id.
func (o Of) TaskID() string { return o.Task }
func (Of) sealed()          {}

// The events of a run as a whole.
type (
	// Planned replaces the plan. A task keeps what has become of it.
	Planned struct {
		ofRun
		Spec     string   `json:"spec"`
		Document string   `json:"document"`
		Branch   string   `json:"branch"`
		Tasks    []Node   `json:"tasks"` // It has the other nodes too, which have a Role.
		Gates    []string `json:"gates,omitempty"`
		Reviews  []string `json:"reviews,omitempty"`
		Reading  Reading  `json:"reading,omitzero"`
		Steps    Steps    `json:"steps,omitzero"`
	}
	// CheckoutSeen says how the user's checkout stands to the branch.
	CheckoutSeen struct {
		ofRun
		Checkout Checkout `json:"checkout"`
	}
	// CommandsAgreed records a person's consent.
	CommandsAgreed struct {
		ofRun
		Commands []string `json:"commands"`
	}
	// RunStarted opens a start of the run, the first or a later one.
	RunStarted struct {
		ofRun
		Agent    string   `json:"agent"`
		Jobs     int      `json:"jobs"`
		Attempts int      `json:"attempts"`
		Only     []string `json:"only,omitempty"` // the tasks that it is confined to, with their sub-tasks and findings
	}
	// Noted is something that a person should know, and that changes nothing.
	Noted struct {
		ofRun
		Text string `json:"text"`
	}
	// JournalLost says that a journal cannot be read, and that what follows starts from git alone.
	JournalLost struct {
		ofRun
		Reason string `json:"reason"`
	}
	// BaselineTaken records the suite's first run.
	BaselineTaken struct {
		ofRun
		Baseline Baseline `json:"baseline"`
	}
	// BranchSet says where the branch stands, with the user's documents taken in.
	BranchSet struct {
		ofRun
		Commit     string            `json:"commit"`
		Companions map[string]string `json:"companions,omitempty"`
		Untested   bool              `json:"untested,omitempty"` // The baseline no longer holds for the commit.
	}
	// RunEnded closes a start of the run. Tasks that were running are pending again.
	RunEnded struct {
		ofRun
		Outcome Outcome   `json:"outcome"`
		At      time.Time `json:"at,omitzero"` // when a run that was killed was last heard from
	}
)

// The events of one task.
type (
	// TaskStarted begins a task on Base, or takes up the work that it has.
	TaskStarted struct {
		Of
		Base    string   `json:"base"`
		Phase   Phase    `json:"phase"`
		Step    Step     `json:"step"`
		Failing []string `json:"failing,omitempty"`
		Owed    []Debt   `json:"owed,omitempty"`
		Batch   []string `json:"batch,omitempty"`
		Lacks   []string `json:"lacks,omitempty"` // It is as in a [Footing].
		Early   []string `json:"early,omitempty"` // These tasks have not landed, and the work is first to be moved onto theirs.
	}
	// TurnStarted hands a worktree to the agent.
	TurnStarted struct {
		Of
		Worktree string `json:"worktree"`
		Aside    Phase  `json:"aside,omitempty"` // Aside is set if the turn is not part of the work, and leaves nothing to save.
		Agent    string `json:"agent,omitempty"`
		Model    string `json:"model,omitempty"`
		Turn     string `json:"turn,omitempty"`  // the turn's id, which it keeps when it is resumed
		Goal     Goal   `json:"goal,omitzero"`   // the goal that the turn is given
		Fresh    bool   `json:"fresh,omitempty"` // The task is about to block, so the turn begins a new conversation.
	}
	// TurnEnded says that the agent has exited. Without an Error, the turn is finished.
	TurnEnded struct {
		Of
		Conversation Conversation `json:"conversation,omitzero"`
		Usage        Usage        `json:"usage,omitzero"`
		Error        string       `json:"error,omitempty"`
		Read         int          `json:"read,omitempty"` // how many unread messages the turn had
		TimedOut     bool         `json:"timed_out,omitempty"`
		Verdict      *Verdict     `json:"verdict,omitempty"` // It is set by a review turn.
		Reply        *Reply       `json:"reply,omitempty"`   // It is set by a planning turn.
		Plea         *Plea        `json:"plea,omitempty"`
		Aside        Phase        `json:"aside,omitempty"`
		Goal         *Goal        `json:"goal,omitempty"` // the goal that the turn left; nil if it was cut off
		Denials      []Denial     `json:"denials,omitempty"`
		Notes        []string     `json:"notes,omitempty"` // the lines that the turn adds to its task's notes
	}
	// TurnSaved holds a turn's tree as a commit. It has none if the worktree was gone.
	TurnSaved struct {
		Of
		Commit string `json:"commit"`
		Same   bool   `json:"same,omitempty"` // The turn changed nothing.
		// Touched has some of the files that it changed: those over which it may well conflict with another task.
		Touched []string `json:"touched,omitempty"`
		// Ignored has the files that it wrote where git ignores them, and that look like work. The commit has them too.
		Ignored []string `json:"ignored,omitempty"`
		// Refusal is set if the turn must not be judged as it is saved. It is part of this event, so that no kill can part the two.
		Refusal *Refusal `json:"refusal,omitempty"`
		// Undone says that the refusal is for files which a full disk may have cut short, and that the commit has as they were. It uses no attempt.
		Undone bool `json:"undone,omitempty"`
	}
	// RedSeen freezes the tests. SetAside says that the turn wrote code as well.
	RedSeen struct {
		Of
		Red      Red         `json:"red"`
		SetAside bool        `json:"set_aside,omitempty"`
		Amends   []Exception `json:"amends,omitempty"` // It is set if these tests replace frozen ones.
	}
	// GreenSeen makes a task ready to land. Dropped has the files whose edits do not land.
	GreenSeen struct {
		Of
		Green   Green    `json:"green"`
		Dropped []string `json:"dropped,omitempty"`
		Red     Red      `json:"red,omitzero"` // It is set if the task's tests are to be owed.
	}
	// WorkRefused has the phase repeated.
	WorkRefused struct {
		Of
		Refusal   Refusal  `json:"refusal"`
		Dropped   []string `json:"dropped,omitempty"`   // The next turn finds its edits to these files undone.
		Blameless bool     `json:"blameless,omitempty"` // The refusal uses no attempt.
	}
	// LandingRefused sends a task back as phase fix, on Merge: its work with the tip merged in.
	LandingRefused struct {
		Of
		Refusal   Refusal  `json:"refusal"`
		Merge     string   `json:"merge"`
		Parents   []string `json:"parents"`
		Conflicts []string `json:"conflicts,omitempty"`
		Failing   []string `json:"failing,omitempty"`
		Blameless bool     `json:"blameless,omitempty"` // The refusal uses no attempt.
	}
	// TestsReopened takes a task back to red on a newer Base, because its frozen tests do not fit what has landed.
	TestsReopened struct {
		Of
		Base   string  `json:"base"`
		Lesson Refusal `json:"lesson"`
		Owed   []Debt  `json:"owed,omitempty"`   // It is set if the task is to have other debts than before.
		Former string  `json:"former,omitempty"` // the commit of the work so far, where the lesson names it
	}
	// LandingBegun is the intent to move the branch to a commit that has passed.
	LandingBegun struct {
		Of
		Commit string `json:"commit"`
	}
	// TaskLanded says that the branch holds a task. Mended has the baseline's failures that it ended.
	TaskLanded struct {
		Of
		Commit       string   `json:"commit"`
		Proof        Proof    `json:"proof"`
		ByExitStatus bool     `json:"by_exit_status,omitempty"`
		Mended       []string `json:"mended,omitempty"`
		Recovered    bool     `json:"recovered,omitempty"` // The landing was found in git, and not made just now.

		With        []string `json:"with,omitempty"` // the other tasks of its batch, whose ticks land next
		Unseparated bool     `json:"unseparated,omitempty"`
		Exceptions  []string `json:"exceptions,omitempty"`
		Undone      []string `json:"undone,omitempty"` // the files whose edits were undone on purpose
		Flaky       []string `json:"flaky,omitempty"`
		Owes        []Debt   `json:"owes,omitempty"`
		Paid        []string `json:"paid,omitempty"` // the owed files that pass now
		// Added and Gone are how the tests that the suite runs have changed, in order.
		Added []string `json:"added,omitempty"`
		Gone  []string `json:"gone,omitempty"`
		// Renamed has those that are gone only because they have other ids now.
		Renamed []string `json:"renamed,omitempty"`

		Test *TaskTest `json:"test,omitempty"`

		Strength Strength `json:"strength,omitzero"`
		Review   Review   `json:"review,omitzero"` // It is set only if a review has approved the work.

		// Brings has the commands of the suite, and the checks, that hold from this landing on.
		Brings []string `json:"brings,omitempty"`
		// Excused has what joins the baseline's failures: that such a command has no tests to run yet.
		Excused []string `json:"excused,omitempty"`
		// ChecksPassed and ChecksFailing are how the checks came out. No task is to blame for one that fails here.
		ChecksPassed  []string `json:"checks_passed,omitempty"`
		ChecksFailing []string `json:"checks_failing,omitempty"`
	}
	// TaskStumbled is an error of the environment. It uses no attempt.
	TaskStumbled struct {
		Of
		Error string `json:"error"`
	}
	// TaskBlocked ends a task whose attempts are used up.
	TaskBlocked struct {
		Of
		Reason string `json:"reason"`
	}
	// TaskWaiting sets a task aside until a person has done something.
	TaskWaiting struct {
		Of
		Reason   string   `json:"reason"`
		Awaiting Awaiting `json:"awaiting,omitempty"`
		Aside    Phase    `json:"aside,omitempty"` // It is set if a turn aside was not permitted.
	}
	// TaskReset has a task start over. Its first turn is told the Lesson.
	TaskReset struct {
		Of
		Reason   string  `json:"reason"`
		Lesson   Refusal `json:"lesson,omitzero"`
		Replaces string  `json:"replaces,omitempty"` // a landing that is stale
	}
)
