package a2a

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
)

// handler answers the protocol's calls. The SDK's own handler is not used, since that would keep tasks and decide their states.
type handler struct {
	unsupported
	feed     *outlook.Feed
	commands []command.Command
}

// A snapshot is a task at one moment.
type snapshot struct {
	task     *a2a.Task
	live     bool
	advances bool // The live run will get to the task without a person.
	changed  <-chan struct{}
}

func (h *handler) lookUp(id a2a.TaskID, lines *int) (s snapshot, err error) {
	if lines != nil && *lines < 0 {
		return s, refuse(a2a.ErrInvalidParams, "historyLength cannot be negative")
	}
	s.changed = h.feed.Read(func(v outlook.View) {
		if t := v.Run.Task(string(id)); listed(t) && slices.Contains(v.Run.Nodes, t) {
			s.task = taskOf(v, t, lines)
			s.live = v.Live
			s.advances = v.Live && willAdvance(v, t)
		}
	})
	if s.task == nil {
		return s, refuse(a2a.ErrTaskNotFound, "there is no task %.80q; ListTasks has their ids", id)
	}
	return s, nil
}

func willAdvance(v outlook.View, t *state.Task) bool {
	if t.Status != state.Pending || t.Attested {
		return true
	}
	return !v.Run.Paused && v.Held[t.ID] == nil && !v.LeftOut(t)
}

func (h *handler) GetTask(_ context.Context, r *a2a.GetTaskRequest) (*a2a.Task, error) {
	s, err := h.lookUp(r.ID, r.HistoryLength)
	return s.task, err
}

// A rank is a task's position in a list: the latest change first, and then in the order of the document.
// A page's token is the rank of its last task.
type rank struct {
	changed int64 // The protocol counts in milliseconds.
	place   int
}

func (a rank) compare(b rank) int { return cmp.Or(cmp.Compare(b.changed, a.changed), a.place-b.place) }

func (h *handler) ListTasks(_ context.Context, r *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	page := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: cmp.Or(r.PageSize, 50)}
	var after rank
	_, err := fmt.Sscanf(r.PageToken, "%d:%d", &after.changed, &after.place)
	switch {
	case r.PageToken != "" && err != nil:
		return nil, refuse(a2a.ErrInvalidParams, "pageToken is not one that this server gave")
	case page.PageSize < 1 || page.PageSize > 100:
		return nil, refuse(a2a.ErrInvalidParams, "pageSize must be from 1 to 100")
	case r.HistoryLength != nil && *r.HistoryLength < 0:
		return nil, refuse(a2a.ErrInvalidParams, "historyLength cannot be negative")
	}
	h.feed.Read(func(v outlook.View) {
		ranks := matching(v, r)
		page.TotalSize = len(ranks)
		if r.PageToken != "" {
			ranks = slices.DeleteFunc(ranks, func(k rank) bool { return k.compare(after) <= 0 })
		}
		if len(ranks) > page.PageSize {
			ranks = ranks[:page.PageSize]
			page.NextPageToken = fmt.Sprintf("%d:%d", ranks[len(ranks)-1].changed, ranks[len(ranks)-1].place)
		}
		for _, k := range ranks {
			task := taskOf(v, v.Run.Nodes[k.place], r.HistoryLength)
			page.Tasks = append(page.Tasks, task)
			if !r.IncludeArtifacts {
				task.Artifacts = nil
			}
		}
	})
	return page, nil
}

func matching(v outlook.View, r *a2a.ListTasksRequest) []rank {
	if r.ContextID != "" && r.ContextID != v.Run.Spec {
		return nil
	}
	var ranks []rank
	for i, t := range v.Run.Nodes {
		if !listed(t) || r.Status != a2a.TaskStateUnspecified && r.Status != stateOf(t) {
			continue
		}
		changed := v.Changed(t)
		if r.StatusTimestampAfter == nil || !changed.Before(r.StatusTimestampAfter.Truncate(time.Millisecond)) {
			ranks = append(ranks, rank{changed.UnixMilli(), i})
		}
	}
	slices.SortFunc(ranks, rank.compare)
	return ranks
}

func (h *handler) SubscribeToTask(ctx context.Context, r *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		s, err := h.lookUp(r.ID, nil)
		if err == nil && s.task.Status.State.Terminal() {
			err = endedError(a2a.ErrUnsupportedOperation, s.task)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		h.follow(ctx, s, func(s snapshot) bool { return s.task.Status.State.Terminal() }, yield)
	}
}

func endedError(kind error, task *a2a.Task) error {
	return refuse(kind, "task %s is %s already (%s)", task.ID, task.Metadata[statusURI].(status).State, task.Status.State)
}

// follow yields a task, and then each change of its status, up to the last.
func (h *handler) follow(ctx context.Context, s snapshot, last func(snapshot) bool, yield func(a2a.Event, error) bool) {
	if !yield(s.task, nil) {
		return
	}
	for !last(s) {
		select {
		case <-ctx.Done():
			yield(nil, refuse(a2a.ErrServerError, "%v", context.Cause(ctx)))
			return
		case <-s.changed:
		}
		was := s.task
		var err error
		s, err = h.lookUp(was.ID, new(0))
		if err != nil {
			yield(nil, err)
			return
		}
		for _, event := range changes(was, s.task) {
			if !yield(event, nil) {
				return
			}
		}
	}
}

func (h *handler) await(ctx context.Context, s snapshot, last func(snapshot) bool) (err error) {
	h.follow(ctx, s, last, func(_ a2a.Event, followErr error) bool {
		err = followErr
		return true
	})
	return err
}

func changes(was, now *a2a.Task) (events []a2a.Event) {
	sameStatus := was.Status.State == now.Status.State && reflect.DeepEqual(was.Status.Message, now.Status.Message)
	if sameStatus && reflect.DeepEqual(was.Metadata, now.Metadata) {
		return nil
	}
	for _, artifact := range now.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{TaskID: now.ID, ContextID: now.ContextID, Artifact: artifact, LastChunk: true})
	}
	return append(events, &a2a.TaskStatusUpdateEvent{TaskID: now.ID, ContextID: now.ContextID, Status: now.Status, Metadata: now.Metadata})
}
