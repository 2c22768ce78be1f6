package state

// A RefusalCode names the kind of a [Refusal], so that no rule has to read the words that are meant for people.
// A refusal that every rule treats alike has no code.
type RefusalCode string

// The codes of refusals.
const (
	// RefusedNoTests means that a turn was asked for tests and wrote none.
	RefusedNoTests RefusalCode = "no-tests"
	// RefusedPassesAlready means that the tests pass without the change.
	RefusedPassesAlready RefusalCode = "passes-already"
	// RefusedOnlyFlaky means that the only tests that fail are known to be flaky.
	RefusedOnlyFlaky RefusalCode = "only-flaky"
	// RefusedNoneRan means that a command found no test to run.
	RefusedNoneRan RefusalCode = "none-ran"
	// RefusedIgnored means that git ignores files which look like work.
	RefusedIgnored RefusalCode = "ignored"
	// RefusedDoubted means that the work passes, and shows signs of not being done.
	RefusedDoubted RefusalCode = "doubted"
	// RefusedByReview means that the work passes, and that a review has found faults in it.
	RefusedByReview RefusalCode = "review"
)

// IsOfGreenWork reports whether the work that was refused had passed its tests.
func (c RefusalCode) IsOfGreenWork() bool { return c == RefusedDoubted || c == RefusedByReview }

// A DropCause says why a task was skipped or cancelled.
type DropCause string

// The causes of a [TaskDropped].
const (
	// DroppedByPerson means that someone gave the command.
	DroppedByPerson DropCause = ""
	// DroppedAsOptional means that the task is optional, and that the run was told to skip those.
	DroppedAsOptional DropCause = "optional"
	// DroppedAsShelved means that the task's document has it as cancelled, deferred or closed.
	DroppedAsShelved DropCause = "shelved"
	// DroppedAsIdle means that a checkpoint had no files to run on.
	DroppedAsIdle DropCause = "idle"
)

// IsConditional reports whether the skip lasts only as long as its cause, so that each start of a run looks at it again.
func (c DropCause) IsConditional() bool { return c == DroppedAsOptional || c == DroppedAsShelved }
