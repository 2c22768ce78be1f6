package a2a

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/ui/internal/outlook"
)

// SendMessage answers a command with its reply, and anything else with the task. Unless the client
// asks otherwise, that is once the task has ended or needs input again, or nothing will get it there.
func (h *handler) SendMessage(ctx context.Context, r *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	reply, s, err := h.deliver(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case reply != nil:
		return reply, nil
	case r.Config != nil && r.Config.ReturnImmediately:
		return s.task, nil
	}
	if err := h.await(ctx, s, settled); err != nil {
		return nil, err
	}
	s, err = h.lookUp(s.task.ID, historyLength(r))
	return s.task, err
}

func (h *handler) SendStreamingMessage(ctx context.Context, r *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		reply, s, err := h.deliver(ctx, r)
		switch {
		case err != nil:
			yield(nil, err)
		case reply != nil:
			yield(reply, nil)
		default:
			h.follow(ctx, s, settled, yield)
		}
	}
}

func settled(s snapshot) bool {
	return !s.advances || s.task.Status.State.Terminal() || s.task.Status.State == a2a.TaskStateInputRequired
}

func historyLength(r *a2a.SendMessageRequest) *int {
	if r.Config == nil {
		return nil
	}
	return r.Config.HistoryLength
}

// deliver puts a message into the inbox, and returns its task afterwards.
// There is a reply for a command, and where the run is too busy to say more.
func (h *handler) deliver(ctx context.Context, r *a2a.SendMessageRequest) (*a2a.Message, snapshot, error) {
	if err := outlook.MaySend(ctx); err != nil {
		return nil, snapshot{}, refuse(a2a.ErrUnauthorized, "%v", err)
	}
	text, control, err := textOf(r)
	if err != nil {
		return nil, snapshot{}, err
	}
	s, err := h.lookUp(r.Message.TaskID, historyLength(r))
	switch {
	case err != nil:
		return nil, s, err
	case r.Message.ContextID != "" && r.Message.ContextID != s.task.ContextID:
		return nil, s, refuse(a2a.ErrInvalidParams, "task %s is in the context %q", s.task.ID, s.task.ContextID)
	case s.task.Status.State.Terminal():
		return nil, s, endedError(a2a.ErrUnsupportedOperation, s.task)
	}
	reply, err := h.send(ctx, s.task.ID, text, a2a.ErrUnsupportedOperation)
	if err != nil {
		return nil, s, err
	}
	if reply.Queued || !control && h.isCommand(text) {
		return a2a.NewMessageForTask(a2a.MessageRoleAgent, s.task, a2a.NewTextPart(reply.Text)), s, nil
	}
	s, err = h.lookUp(s.task.ID, historyLength(r))
	return nil, s, err
}

// send puts text into the inbox. If the run refuses it, the error is of the given kind.
func (h *handler) send(ctx context.Context, id a2a.TaskID, text string, kind error) (runner.Reply, error) {
	reply, err := h.feed.Send(ctx, string(id), text)
	if err != nil {
		return reply, refuse(a2a.ErrServerError, "%v", err)
	}
	if reply.Failed {
		return reply, refuse(kind, "%s", reply.Text)
	}
	return reply, nil
}

func (h *handler) isCommand(text string) bool {
	word := strings.FieldsFunc(text, unicode.IsSpace)[0]
	return slices.ContainsFunc(h.commands, func(c command.Command) bool { return word == "/"+c.Name })
}

// textOf returns what a request says, as a person would type it, and whether it is a control message.
func textOf(r *a2a.SendMessageRequest) (text string, control bool, err error) {
	m := r.Message
	switch {
	case m == nil, m.ID == "", m.Role != a2a.MessageRoleUser, slices.Contains(m.Parts, nil):
		return "", false, refuse(a2a.ErrInvalidParams, "a message needs a messageId, the role %s, and parts", a2a.MessageRoleUser)
	case m.TaskID == "":
		return "", false, refuse(a2a.ErrInvalidParams,
			`a message needs a taskId, since the tasks are the spec's; to add one, send "/sub-task TEXT" to the task that is to wait for it`)
	case r.Config != nil && r.Config.PushConfig != nil:
		return "", false, a2a.ErrPushNotificationNotSupported
	}
	carriers := []map[string]any{r.Metadata, m.Metadata}
	var texts []string
	for _, part := range m.Parts {
		carriers = append(carriers, part.Metadata)
		switch content := part.Content.(type) {
		case a2a.Text:
			texts = append(texts, string(content))
		case a2a.Data:
			data, _ := content.Value.(map[string]any)
			carriers = append(carriers, data)
			control = true
			asksToComplete := len(data) == 2 && data["kind"] == "control" && data["action"] == "complete"
			if len(m.Parts) == 1 && asksToComplete {
				texts = append(texts, "/complete")
			}
		default:
			return "", false, refuse(a2a.ErrUnsupportedContentType, "a message cannot have files; put what the agent is to know into its text")
		}
	}
	text = strings.Join(texts, "\n")
	if err := rejectReservedFields(carriers...); err != nil {
		return "", false, err
	}
	switch {
	case control && (len(m.Parts) > 1 || text == ""):
		return "", false, refuse(a2a.ErrInvalidParams,
			`the only data that a message can have is {"kind": "control", "action": "complete"}, as its only part`)
	case strings.TrimSpace(text) == "" || len(text) > runner.LongestInput:
		return "", false, refuse(a2a.ErrInvalidParams, "a message needs some text, and at most %d KB of it", runner.LongestInput>>10)
	}
	return text, control, nil
}

// rejectReservedFields refuses fields that only the run sets. They would have no effect, and a client must not think that they had.
func rejectReservedFields(carriers ...map[string]any) error {
	own := []string{"lifecycle", "state", "status", "substate", "model", "effort", "reasoningeffort"}
	for _, fields := range carriers {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			plain := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key))
			if strings.HasPrefix(key, "urn:loop:") || slices.Contains(own, plain) {
				return refuse(a2a.ErrInvalidParams, "%.80q is the run's to set; send a command, such as /model, /effort, /complete or /cancel", key)
			}
		}
	}
	return nil
}

func (h *handler) CancelTask(ctx context.Context, r *a2a.CancelTaskRequest) (*a2a.Task, error) {
	if err := outlook.MaySend(ctx); err != nil {
		return nil, refuse(a2a.ErrUnauthorized, "%v", err)
	}
	if err := rejectReservedFields(r.Metadata); err != nil {
		return nil, err
	}
	s, err := h.lookUp(r.ID, nil)
	if err != nil {
		return nil, err
	}
	if s.task.Status.State.Terminal() {
		return nil, endedError(a2a.ErrTaskNotCancelable, s.task)
	}
	reply, err := h.send(ctx, r.ID, "/cancel", a2a.ErrTaskNotCancelable)
	if err != nil {
		return nil, err
	}
	// A queued cancellation can be refused only for a task that has ended by then.
	if reply.Queued {
		if err := h.await(ctx, s, func(s snapshot) bool { return s.task.Status.State.Terminal() || !s.live }); err != nil {
			return nil, err
		}
	}
	return h.GetTask(ctx, &a2a.GetTaskRequest{ID: r.ID})
}
