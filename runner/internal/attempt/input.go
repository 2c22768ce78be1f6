package attempt

import (
	"slices"
	"time"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Input is all that an attempt is told.
type Input struct {
	Spec history.Spec `json:"spec"`
	Task specs.Task   `json:"task"`
	Role state.Role   `json:"role,omitempty"`
	// Parts has the titles of the other tasks of its batch.
	Parts []string `json:"parts,omitempty"`
	// Duties has the requirements that the task's review goes by.
	Duties specs.Duties `json:"duties,omitzero"`
	// Rework says that the work answers a person's rejection.
	Rework bool `json:"rework,omitempty"`
	// Verified is the latest run of the testing plan.
	Verified state.Verification `json:"verified,omitzero"`
	// Others says that tasks which may make the owed tests pass are still to come.
	Others bool `json:"others,omitempty"`
	// ByPerson says that a person decides on exceptions, and no agent.
	ByPerson bool `json:"by_person,omitempty"`
	// Companions has the paths of the documents beside the task document.
	Companions   []string     `json:"companions,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Work         state.Work   `json:"work"`
	Rules        proof.Rules  `json:"rules"`
	Prompts      prompt.File  `json:"prompts,omitzero"`
	// Standing has the rule files of the user's checkout.
	Standing standing.Files `json:"standing,omitempty"`
	// Notes has what the agents of other tasks have left. Only a turn that builds is shown them.
	Notes []TaskNotes `json:"notes,omitempty"`
	// Move is set if the work is to have another base.
	Move *schedule.Move `json:"move,omitempty"`
	// Titles has those of the tasks that the work's footing lacks, by id.
	Titles map[string]string `json:"titles,omitempty"`
	// Listing is for a planning turn.
	Listing Listing `json:"listing,omitzero"`

	Attempts      int           `json:"attempts"`
	TurnLimit     time.Duration `json:"turn_limit"`
	IdleLimit     time.Duration `json:"idle_limit,omitempty"`
	Continuations goal.Cap      `json:"continuations"`
}

// A Dependency is a task that is done, with its landing if it has one, or else one whose green work the task stands on.
type Dependency struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Commit string `json:"commit,omitempty"`
	// Ground is set if Commit is green work, and is what that began on.
	Ground string `json:"ground,omitempty"`
}

// Output is how an attempt ended. Its Outcome says which of the fields after Work is set.
type Output struct {
	Outcome  schedule.Outcome `json:"outcome"`
	Work     state.Work       `json:"work"`
	Reason   string           `json:"reason,omitempty"`
	Findings []state.Finding  `json:"findings,omitempty"`
	Denial   schedule.Denial  `json:"denial,omitzero"`
}

// testCommands returns the task's test, as far as it is known yet. Owed tests stand in for it at a check, and at the last task that could pay them.
func (in Input) testCommands() []string {
	if in.Work.IsFrozen() {
		return in.Work.Red.Commands
	}
	commands := in.Rules.Commands(in.Task, nil)
	if len(commands) == 0 && in.countsOnOwed() && (in.Task.Kind == specs.Check || !in.Others) {
		return branch.OwedCommands(in.Work.Owed)
	}
	return commands
}

// countsOnOwed reports whether the task's test runs with the owed tests, since it has no red of its own.
func (in Input) countsOnOwed() bool {
	mayPay := in.Task.Kind == specs.Code && !in.isOnlyTests() || in.Task.Kind == specs.Check && !in.role().ignoresOwedTests
	return mayPay && len(in.Work.Owed) > 0 && !in.Work.IsFrozen()
}

// checkCommands returns what the work must pass beside its tests: the project's checks that hold, the checkpoints after each task, and its own checks.
func (in Input) checkCommands() []string {
	failsAlready := func(check string) bool { return slices.Contains(in.Rules.Baseline.FailingChecks, check) }
	holding := slices.DeleteFunc(slices.Clone(in.Rules.Checks), failsAlready)
	return slices.Concat(holding, in.Rules.Each, proof.Without(in.Task.Test.Checks, slices.Sorted(slices.Values(holding))))
}

// isStrict reports whether nothing but red and then green will do.
func (in Input) isStrict() bool { return in.Rules.Strict && in.Task.Kind == specs.Code }

// isOnlyTests reports whether the plan or the agent says that tests are the whole task. The agent's word does not excuse a test that the task names.
func (in Input) isOnlyTests() bool {
	return in.Task.Kind == specs.Tests || in.mayBeOnlyTests() && in.Work.Plea != nil && in.Work.Plea.Kind == string(specs.Tests)
}

func (in Input) mayBeOnlyTests() bool {
	return !in.isStrict() && !in.namesTest()
}

func (in Input) namesTest() bool { return len(in.Rules.Commands(in.Task, nil)) > 0 }

// hasUndefinedSteps reports whether a green turn is to define the steps of scenarios, as well as to write the code.
func (in Input) hasUndefinedSteps() bool {
	return in.Work.Red.By == state.ByUndefinedStep && in.Work.Phase == state.PhaseGreen
}

func (in Input) definesSteps(c git.Change) bool {
	return in.hasUndefinedSteps() && toolchain.MayHoldSteps(c.Path)
}

// isInsisting reports whether the agent has asked for an exception, or would be blocked by one more refusal.
func (in Input) isInsisting() bool { return in.Work.Plea != nil || in.Work.Failures+1 >= in.Attempts }

func (in Input) isTestFile(file string) bool { return in.Rules.IsTestFile(in.Task, file) }
