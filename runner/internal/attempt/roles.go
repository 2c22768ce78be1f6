package attempt

import (
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A role is what a [state.Role] provides to an attempt. The steps are the same for all roles, and ask for these parts.
type role struct {
	// opening returns how the work begins.
	opening func(Input) (state.Phase, state.Step)
	// prepare, if set, runs before the first step. It may end the attempt.
	prepare func(*attempt) error
	// review says how a turn of the review phase goes. It is nil for a role that has no such phase.
	review *review
	// isProven, if set, reports whether a commit has passed already, so that its tests need not run.
	isProven func(a *attempt, commit string) bool

	// mayHandOver says that the agent may leave a step to a person.
	mayHandOver bool
	// mayCheckByAgent says that an agent makes a check which has no command.
	mayCheckByAgent bool
	// ignoresOwedTests says that a check without commands of its own does not run the owed tests in their place.
	ignoresOwedTests bool
	// aboutDependencies says that the node's subject is the work of the tasks before it.
	aboutDependencies bool
}

// roleOf returns what a role provides. Gates and the debt of owed tests need nothing of their own.
func roleOf(r state.Role) role {
	switch r {
	case state.RoleTask:
		return role{opening: openTask, review: &checkReview, mayHandOver: true, mayCheckByAgent: true}
	case state.RoleCheckpoint:
		return role{opening: openByKind, prepare: fillChangedFiles, aboutDependencies: true}
	case state.RoleVerification:
		return role{opening: openByKind, isProven: isVerifiedAlready, aboutDependencies: true}
	case state.RoleReview:
		return role{opening: openReview, review: &specReview, ignoresOwedTests: true, aboutDependencies: true}
	case state.RolePlanning:
		return role{opening: openPlanning}
	default:
		return role{opening: openByKind, aboutDependencies: true}
	}
}

func (in Input) role() role { return roleOf(in.Role) }

// Opening returns how the work begins.
func (in Input) Opening() (state.Phase, state.Step) { return in.role().opening(in) }

func openReview(Input) (state.Phase, state.Step) { return state.PhaseReview, state.StepTurn }

func openPlanning(Input) (state.Phase, state.Step) { return state.PhasePlan, state.StepTurn }

func openTask(in Input) (state.Phase, state.Step) {
	if !in.Rework && in.isCheckedByAgent() {
		return openReview(in)
	}
	return openByKind(in)
}

func openByKind(in Input) (state.Phase, state.Step) {
	if in.Rework {
		return state.PhaseFix, state.StepTurn
	}
	switch in.Task.Kind {
	case specs.Chore, specs.Manual:
		return state.PhaseGreen, state.StepTurn
	case specs.Check: // A check needs no agent unless it fails.
		return state.PhaseFix, state.StepJudge
	default:
		return state.PhaseRed, state.StepTurn
	}
}

// isCheckedByAgent reports whether the task is a check that no command can settle, so that an agent must look.
func (in Input) isCheckedByAgent() bool {
	if in.Task.Kind != specs.Check || !in.role().mayCheckByAgent {
		return false
	}
	return !in.namesTest() && len(in.Work.Owed) == 0
}
