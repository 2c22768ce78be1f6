package state

import "strings"

// A Role says what kind of node of the plan something is. Beyond being a task or not, roles differ by their [Traits].
type Role string

// The roles. A node that has passed is Landed. One that has no need to run is Ticked, as the last two always are.
const (
	RoleTask         Role = "" // A task of the document, a sub-task or a finding.
	RoleCheckpoint   Role = "checkpoint"
	RoleGate         Role = "gate"
	RoleVerification Role = "verification"
	RoleReview       Role = "review"
	RoleDebt         Role = "debt"
	RolePlanning     Role = "planning"
	RoleEach         Role = "each"  // A checkpoint that is part of every landing.
	RoleProse        Role = "prose" // A checkpoint without a command.
)

// Traits is what a role provides. Code asks for the trait that it depends on, or for [Node.IsTask].
// What a role provides to an attempt is functions, and so is in package attempt.
type Traits struct {
	Words RoleWords

	// Passive says that the node is never run by itself.
	Passive bool
	// InEveryLanding says that each landing runs the node's commands.
	InEveryLanding bool
	// Unchecked says that nothing checks what the node asks for.
	Unchecked bool
	// UsesAgent says that an agent works on the node even if nothing fails.
	UsesAgent bool
	// Takeable says that a person may take the node over, to edit its work by hand.
	Takeable bool
	// DecidedByPerson says that a person passes the node, and that the decision is kept as a comment.
	DecidedByPerson bool
	// ReviewsTasks says that an agent gives a verdict on all tasks, and that its findings become tasks.
	ReviewsTasks bool
	// VerifiesPlan says that the node runs the testing plan.
	VerifiesPlan bool
	// CollectsDebts says that owed tests fall due at the node, which is needed only while there are any.
	CollectsDebts bool

	// OrdersTasks says that the node's agent finds out what each task needs. Such a node never lands.
	OrdersTasks bool
	// Sees selects the tasks that the node's agent is told about.
	Sees Scope
	// Papers selects what the node leaves in the spec's folder when it passes.
	Papers Papers
	// CommitKind and Trailer mark the node's landing in the history of the branch.
	CommitKind, Trailer string
}

// RoleWords is how views and messages speak of a role.
type RoleWords struct {
	Name   string // What a node is called, with "{id}" for its id.
	Mark   string // The symbol that sets it off in a list.
	Passed string // Its standing once it has landed.
	Ticked string // Its standing while it has no need to run.
	// WhyNotRun explains that standing. Remark is a shorter form, which only a passive role has.
	WhyNotRun, Remark string
}

// A Scope is a set of tasks, relative to a node.
type Scope int

// The scopes.
const (
	NoTasks      Scope = iota
	Dependencies       // The tasks that the node depends on.
	CoveredTasks       // The tasks that the node covers.
	AllTasks
)

// Papers is a kind of document that a landing adds to the spec's folder.
type Papers int

// The kinds of papers.
const (
	NoPapers        Papers = iota
	PlanResults            // The results of the testing plan.
	AttestedResults        // The same results, with the manual rows that a person has attested.
	ReviewReport
)

const tasksWereTicked = "its tasks were ticked"

var roles = map[Role]Traits{
	RoleTask: {
		Words:     RoleWords{Name: "task {id}", Mark: "●", Passed: string(Landed), Ticked: string(Ticked)},
		UsesAgent: true, Takeable: true, Sees: Dependencies,
		CommitKind: "task", Trailer: "Task",
	},
	RoleCheckpoint: {
		Words:    RoleWords{Name: "checkpoint {id}", Mark: "◆", Passed: "passed", Ticked: "not-run", WhyNotRun: tasksWereTicked},
		Takeable: true, Sees: Dependencies,
		CommitKind: "checkpoint", Trailer: "Checkpoint",
	},
	RoleGate: {
		Words:           RoleWords{Name: "{id}", Mark: "■", Passed: "approved", Ticked: "not-run", WhyNotRun: tasksWereTicked},
		DecidedByPerson: true, Sees: CoveredTasks, Papers: AttestedResults,
		CommitKind: "checkpoint", Trailer: "Checkpoint",
	},
	RoleVerification: {
		Words:        RoleWords{Name: "verification", Mark: "◆", Passed: "passed", Ticked: "not-run", WhyNotRun: tasksWereTicked},
		VerifiesPlan: true, Takeable: true, Papers: PlanResults,
		CommitKind: "evidence", Trailer: "Checkpoint",
	},
	RoleReview: {
		Words:        RoleWords{Name: "review {id}", Mark: "◆", Passed: "passed", Ticked: "not-run", WhyNotRun: tasksWereTicked},
		ReviewsTasks: true, UsesAgent: true, Sees: AllTasks, Papers: ReviewReport,
		CommitKind: "evidence", Trailer: "Checkpoint",
	},
	RoleDebt: {
		Words:         RoleWords{Name: "the debt of owed tests", Mark: "◆", Passed: "passed", Ticked: "not-run", WhyNotRun: "nothing is owed"},
		CollectsDebts: true,
		CommitKind:    "checkpoint", Trailer: "Checkpoint",
	},
	RolePlanning: {
		Words:       RoleWords{Name: "the planning turn", Mark: "◆"},
		OrdersTasks: true, UsesAgent: true,
	},
	RoleEach: {
		Words: RoleWords{
			Name: "checkpoint {id}", Mark: "◇", Ticked: "each-task", WhyNotRun: "part of every landing", Remark: "at each landing",
		},
		Passive: true, InEveryLanding: true,
	},
	RoleProse: {
		Words:   RoleWords{Name: "checkpoint {id}", Mark: "◇", Ticked: "prose", WhyNotRun: "nothing checks it", Remark: "no command"},
		Passive: true, Unchecked: true,
	},
}

// Traits returns what the role provides. A role that this version does not know is taken for a checkpoint.
func (r Role) Traits() Traits {
	if traits, known := roles[r]; known {
		return traits
	}
	return roles[RoleCheckpoint]
}

// IsTask reports whether the node is a task, and not a checkpoint, a gate or a review.
func (n Node) IsTask() bool { return n.Role == RoleTask }

// Name is what a message calls the node.
func (n Node) Name() string { return strings.Replace(n.Role.Traits().Words.Name, "{id}", n.ID, 1) }

// Runs reports whether the node is ever run by itself.
func (n Node) Runs() bool { return !n.Role.Traits().Passive }

// NeedsApproval reports whether a person passes the node: it is a gate or a manual task.
func (n Node) NeedsApproval() bool { return n.Kind == kindManual }

// Standing is the node's status in a word. That of a task is its Status. Any other node says how it was settled.
func (t *Task) Standing() string {
	traits := t.Role.Traits()
	switch {
	case traits.Passive, t.Status == Ticked:
		return traits.Words.Ticked
	case t.Status != Landed:
		return string(t.Status)
	case t.Proof == Attested && !t.IsTask() && !traits.DecidedByPerson:
		return "attested"
	}
	return traits.Words.Passed
}

// WhyNotRun says why a checkpoint, a gate or a review is not run by itself. It returns "" for a task, and for a node that is run.
func (t *Task) WhyNotRun() string {
	if t.Runs() && t.Status != Ticked {
		return ""
	}
	return t.Role.Traits().Words.WhyNotRun
}

// Seen returns the ids of the tasks that a node's agent is told about.
func (r *Run) Seen(t *Task) []string {
	var ids []string
	switch t.Role.Traits().Sees {
	case Dependencies:
		ids = t.DependsOn
	case CoveredTasks:
		ids = t.Covers
	case AllTasks:
		for _, task := range r.Tasks {
			ids = append(ids, task.ID)
		}
	case NoTasks:
	}
	return ids
}
