package state

import (
	"slices"
	"time"
)

// Awaiting says what a waiting task waits for. Other values may be added. A task
// that waits with none is simply tried again by the next run.
type Awaiting string

// What a task can wait for.
const (
	AwaitingAnswer      Awaiting = "awaiting-answer"       // Its agent has asked a question.
	AwaitingNextMessage Awaiting = "awaiting-next-message" // It has done what it was asked, and stays open.
	AwaitingApproval    Awaiting = "awaiting-approval"     // It is a gate or a manual task, or has exceptions.
	AwaitingResume      Awaiting = "paused"
	AwaitingRetry       Awaiting = "taken"           // A person is editing its work.
	AwaitingAgent       Awaiting = "awaiting-agent"  // Its agent is paused. It goes on by itself.
	AwaitingBudget      Awaiting = "awaiting-budget" // A cap is reached.
)

// Lasts reports whether only input ends the wait. A new start looks again at any other.
func (a Awaiting) Lasts() bool { return a != "" && a != AwaitingAgent && a != AwaitingBudget }

// A Line is one entry of a task's conversation with people.
type Line struct {
	From    string    `json:"from"` // a sender, FromAgent or FromLoop
	Text    string    `json:"text"`
	Time    time.Time `json:"time"`
	Message bool      `json:"message,omitempty"` // The line is for the agent, and not a command or a reply.
}

// Who a line is from, if not from a person.
const (
	FromAgent = "agent"
	FromLoop  = "loop"
)

// A SubTask is a task that a person added during a run.
type SubTask struct {
	ID     string `json:"id"`
	Parent string `json:"parent"`
	Title  string `json:"title"`
}

// The events by which people steer.
type (
	// InputHandled closes a row of the inbox. It is written together with all that the input caused.
	InputHandled struct {
		Of
		Row     int64  `json:"row"`
		Sender  string `json:"sender"`
		Text    string `json:"text"`
		Reply   string `json:"reply"`
		Message bool   `json:"message,omitempty"` // The input goes to the agent.
		Failed  bool   `json:"failed,omitempty"`
	}
	// TaskTuned sets what a task's turns ask for. An empty value is not asked for at all.
	TaskTuned struct {
		Of
		Model  string `json:"model,omitempty"`
		Effort string `json:"effort,omitempty"`
	}
	// SubTaskAdded keeps a sub-task, for every later plan. Its task is the parent.
	SubTaskAdded struct {
		Of
		SubTask SubTask `json:"sub_task"`
	}
	// TaskPaused pauses a task, or lets it go on.
	TaskPaused struct {
		Of
		Paused bool `json:"paused"`
	}
	// RunPaused pauses every task, or lets them go on.
	RunPaused struct {
		ofRun
		Paused bool `json:"paused"`
	}
	// TaskYielded frees a task's job between two turns, because of a pause, or until the tasks in For are ready.
	TaskYielded struct {
		Of
		For []string `json:"for,omitempty"`
	}
	// TurnAdded gives a task one more turn before it lands, for a message that its agent has not had.
	TurnAdded struct{ Of }
	// WorkRebased has a task's work judged anew, from Head on Base.
	WorkRebased struct {
		Of
		Base    string   `json:"base"`
		Head    string   `json:"head"`
		Phase   Phase    `json:"phase"`
		Step    Step     `json:"step"`
		Failing []string `json:"failing,omitempty"`
		Lesson  Refusal  `json:"lesson,omitzero"`
	}
	// TaskTaken hands a person a worktree. A task that has not begun does so on Base.
	TaskTaken struct {
		TaskStarted
		Worktree string `json:"worktree"`
	}
	// TaskRetried gives a task new attempts. With FromRed, a person's edits are judged as new tests and code.
	TaskRetried struct {
		Of
		FromRed bool `json:"from_red,omitempty"`
	}
	// TaskDropped ends a task as Skipped or Cancelled.
	TaskDropped struct {
		Of
		Status Status    `json:"status"`
		By     string    `json:"by"`
		Cause  DropCause `json:"cause,omitempty"`
	}
	// TaskAttested is a person's word that a task is done. Its tick lands next.
	TaskAttested struct{ Of }
)

func (r *Run) applyInput(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case InputHandled:
		t.Thread = append(t.Thread,
			Line{From: e.Sender, Text: e.Text, Time: now, Message: e.Message},
			Line{From: FromLoop, Text: e.Reply, Time: now},
		)
		if e.Message {
			t.receive(e.Text)
		}
	case TaskTuned:
		t.Model = e.Model
		t.Effort = e.Effort
	case SubTaskAdded:
		r.SubTasks = append(r.SubTasks, e.SubTask)
		t.Work.Behind = t.Work.Phase != ""
	case TaskPaused:
		t.Paused = e.Paused
		if t.Status == Pending || t.Awaiting == AwaitingResume {
			t.set(Pending, "")
		}
	case TaskYielded, TaskRetried:
		t.set(Pending, "")
	case TaskTaken:
		t.await(AwaitingRetry, "a person is editing it in "+e.Worktree)
	case TaskDropped:
		t.set(e.Status, string(e.Status)+" by "+e.By)
		t.Ended = now
	case TaskAttested:
		t.Attested = true
		t.Paused = false
		t.set(Pending, "completed; its tick has yet to land")
	}
}

// receive takes a message for the agent, which wakes a task that waits for one.
func (t *Task) receive(text string) {
	t.Unread = append(t.Unread, text)
	if t.Awaiting == AwaitingAnswer || t.Awaiting == AwaitingNextMessage {
		t.set(Pending, "")
	}
}

// await makes a task wait for something. A message that came in the meantime may be just that.
func (t *Task) await(what Awaiting, reason string) {
	if what == AwaitingNextMessage && len(t.Unread) > 0 {
		t.set(Pending, "")
		return
	}
	if what != "" {
		reason = string(what) + ": " + reason
	}
	t.set(Waiting, reason)
	if t.Status == Waiting {
		t.Awaiting = what
	}
}

// OpenSubTasks returns the ids of a task's sub-tasks that have not ended.
func (r *Run) OpenSubTasks(parent string) []string {
	var open []string
	for _, id := range r.byID[parent].DependsOn {
		if t := r.byID[id]; t.Parent == parent && !t.Finished() {
			open = append(open, id)
		}
	}
	return open
}

// Unmet returns the ids of the tasks that t still waits for. Order holds across a task that ended without being built.
func (r *Run) Unmet(t *Task) []string {
	var unmet []string
	seen := map[string]bool{}
	for queue := slices.Clone(t.DependsOn); len(queue) > 0; queue = queue[1:] {
		switch dep := r.byID[queue[0]]; {
		case seen[dep.ID]:
		case !dep.Done():
			unmet = append(unmet, dep.ID)
		case dep.Status != Landed || dep.Proof == Attested || !dep.IsTask():
			queue = append(queue, dep.DependsOn...)
		}
		seen[queue[0]] = true
	}
	return unmet
}
