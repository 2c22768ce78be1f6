package schedule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// AdHocFile is the name of an ad-hoc task's document.
const AdHocFile = "tasks.md"

// ParseAdHoc returns the document of one task with a text, and its spec.
func ParseAdHoc(text string) ([]byte, *specs.Spec) {
	document := []byte("- [ ] 1. " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n")
	return document, specs.Options{Dialect: specs.OwnDialect}.Parse(AdHocFile, document)
}

// IsRework reports whether a node's agent is to answer a person's rejection.
func IsRework(t *state.Task) bool { return t.Rejection != "" && !t.Attested }

// Current returns what a node's agent is to do now, which is its task unless a person has had a say.
func (ts *Tasks) Current(id string) specs.Task {
	task := ts.Plan.Node(id).Task
	t := ts.State.Task(id)
	message := cmp.Or(t.Round, strings.Join(t.Unread, "\n"))
	isOpenAgain := t.Open && t.Commit != "" && !t.Attested
	if isOpenAgain && message != "" {
		return followUp(task, message)
	}
	if IsRework(t) {
		task.Kind = specs.Chore
		task.Test = specs.Test{}
		task.Text = "This was for a person to decide:\n\n" + task.Text + "\n\n" + t.Rejection
	}
	if t.Role.Traits().ReviewsTasks {
		task.Text += settledFindings(ts.State)
	}
	return task
}

// followUp returns the task that a message gives an ad-hoc task which has landed before. The message also gives its kind.
func followUp(earlier specs.Task, message string) specs.Task {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	_, spec := ParseAdHoc(firstLine)
	parsed := spec.Tasks[0]
	if parsed.Kind == specs.Check || parsed.Kind == specs.Manual { // It was said to the agent, so it is the agent's to do.
		parsed.Kind = specs.Chore
	}
	text := message + "\n\nThis follows on from earlier work, which has landed:\n\n" + earlier.Text
	return specs.Task{ID: earlier.ID, Title: parsed.Title, Kind: parsed.Kind, Text: text}
}

func settledFindings(run *state.Run) string {
	var text strings.Builder
	for _, f := range run.Findings {
		if t := run.Task(f.ID); t != nil && (t.Status == state.Skipped || t.Proof == state.Attested) {
			text.WriteString("\n\nA person has settled this finding, so do not report it again: " + f.Title)
		}
	}
	return text.String()
}

// Steering returns what people have said to a task, as its next turn must see it.
func (ts *Tasks) Steering(id string) Steering {
	t := ts.State.Task(id)
	earlier := slices.DeleteFunc(slices.Clone(t.Thread), func(l state.Line) bool { return !l.Message })
	// The unread messages are the last ones from people.
	unread := len(t.Unread)
	for i := len(earlier) - 1; unread > 0; i-- {
		if earlier[i].From != state.FromAgent {
			earlier = slices.Delete(earlier, i, i+1)
			unread--
		}
	}
	// Work that must be moved yields, so that its next attempt begins with that.
	return Steering{Hold: ts.isHeld(t) || ts.footings().mustMove(t), Earlier: earlier, Unread: slices.Clone(t.Unread)}
}

// isHeld reports whether a person keeps a task from its next turn: by a pause, by ending it, or by a sub-task.
func (ts *Tasks) isHeld(t *state.Task) bool {
	isPaused := t.Paused || ts.State.Paused
	return isPaused || t.Status != state.Running || len(ts.State.OpenSubTasks(t.ID)) > 0
}

// OwedTo returns the debts that a node has to pay: those of its ancestors, or all where debts fall due.
func (ts *Tasks) OwedTo(id string) []state.Debt {
	if len(ts.State.Debts) == 0 || ts.State.Task(id).Role.Traits().CollectsDebts {
		return ts.State.Debts
	}
	above := ts.Plan.ancestors(id)
	return slices.DeleteFunc(slices.Clone(ts.State.Debts), func(d state.Debt) bool {
		return !slices.ContainsFunc(d.Tasks, func(task string) bool { return above[task] })
	})
}

// OthersMayPay reports whether a code task is still to come that will be given this task's owed tests, or the tests that it writes.
func (ts *Tasks) OthersMayPay(t *state.Task) bool {
	var authors []string
	if t.Kind == string(specs.Tests) {
		authors = []string{t.ID}
	}
	for _, d := range t.Work.Owed {
		authors = append(authors, d.Tasks...)
	}
	if len(authors) == 0 {
		return false
	}
	below := ts.Plan.withDescendants(authors)
	return slices.ContainsFunc(ts.State.Tasks, func(other *state.Task) bool {
		isOpenCode := other.Kind == string(specs.Code) && !other.Finished()
		return other != t && below[other.ID] && isOpenCode
	})
}
