package state

// Red is the evidence that a task's tests failed without its code.
type Red struct {
	Commit   string   `json:"commit"`
	By       RedBy    `json:"by"`
	Summary  string   `json:"summary"`
	Commands []string `json:"commands"`
	// Tests has the tests that failed by name.
	Tests []string `json:"tests,omitempty"`
	// Files has the test files that the commit adds or changes.
	Files []string `json:"files,omitempty"`
	// Owed is set only in a journal of the first release, where another task wrote the tests.
	Owed bool `json:"owed,omitempty"`
	// Unseparated says that the tests share a file with code, so that the commit is all that the agent wrote.
	Unseparated bool `json:"unseparated,omitempty"`
}

// RedBy is how tests failed.
type RedBy string

// The ways of being red.
const (
	ByAssertion RedBy = "assertion"
	// ByBuild means that the tests use something of the project's that does not exist yet.
	ByBuild RedBy = "build"
	// ByUndefinedStep means that a step of a godog scenario is undefined or pending.
	ByUndefinedStep RedBy = "undefined-step"
	// ByMemory means that the tests reached the memory limit, as an endless recursion does, before their runner could name them.
	ByMemory RedBy = "memory"
	// ByExitStatus is all that an unknown runner shows.
	ByExitStatus RedBy = "exit-status"
)

// IsUnnamed reports whether tests that fail so are ended before their runner can name them all.
func (by RedBy) IsUnnamed() bool { return by == ByBuild || by == ByMemory }

// Green is the evidence that a task's own tests pass.
type Green struct {
	Commit   string   `json:"commit"`
	Proof    Proof    `json:"proof"`
	Commands []string `json:"commands,omitempty"`
	// Tests has the tests that passed by name, and that must pass again on landing.
	Tests []string `json:"tests,omitempty"`
	// Excused has what failed in the commands, as it did at the baseline.
	Excused      []string `json:"excused,omitempty"`
	ByExitStatus bool     `json:"by_exit_status,omitempty"`
	// Fails has the commands of a check that expects a failure, and FailsOn the commit on which they failed.
	Fails   []string `json:"fails,omitempty"`
	FailsOn string   `json:"fails_on,omitempty"`
}

// A Refusal is a failed judgement.
type Refusal struct {
	Code RefusalCode `json:"code,omitempty"`
	// Reason is one line for people. No rule may depend on its words.
	Reason string `json:"reason"`
	// Detail is the output that shows the failure.
	Detail string `json:"detail,omitempty"`
}

// Exists is false for the zero Refusal, which stands for a judgement that has not failed.
func (r Refusal) Exists() bool { return r.Reason != "" }
