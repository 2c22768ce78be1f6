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
	"github.com/loop/loop/ui/internal/feed"
)

// tasks answers the protocol's calls. The SDK's own handler is not used, since that would keep tasks and decide their states.
type tasks struct {
	unsupported
	feed     *feed.Feed
	commands []command.Command
}

// A sighting is a task at one moment.
type sighting struct {
	task    *a2a.Task
	live    bool
	moves   bool // the live run will get to the task without a person
	changed <-chan struct{}
}

func (h *tasks) see(id a2a.TaskID, lines *int) (s sighting, err error) {
	if lines != nil && *lines < 0 {
		return s, refuse(a2a.ErrInvalidParams, "historyLength cannot be negative")
	}
	s.changed = h.feed.Read(func(v feed.View) {
		if t := v.Run.Task(string(id)); listed(t) && slices.Contains(v.Run.Nodes, t) {
			s.task = taskOf(v, t, lines)
			s.live = v.Live
			s.moves = v.Live && (t.Status != state.Pending || t.Attested || !v.Run.Paused && v.Held[t.ID] == nil && !v.LeftOut(t))
		}
	})
	if s.task == nil {
		return s, refuse(a2a.ErrTaskNotFound, "there is no task %.80q; ListTasks has their ids", id)
	}
	return s, nil
}

func (h *tasks) GetTask(_ context.Context, r *a2a.GetTaskRequest) (*a2a.Task, error) {
	s, err := h.see(r.ID, r.HistoryLength)
	return s.task, err
}

// A rank is a task's place in a list: the latest change first, and then in the order of the document. A page's token is that of its last.
type rank struct {
	changed int64 // in milliseconds, as the protocol has it
	place   int
}

func (a rank) compare(b rank) int { return cmp.Or(cmp.Compare(b.changed, a.changed), a.place-b.place) }

func (h *tasks) ListTasks(_ context.Context, r *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	page := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: cmp.Or(r.PageSize, 50)}
	var after rank
	switch _, err := fmt.Sscanf(r.PageToken, "%d:%d", &after.changed, &after.place); {
	case r.PageToken != "" && err != nil:
		return nil, refuse(a2a.ErrInvalidParams, "pageToken is not one that this server gave")
	case page.PageSize < 1 || page.PageSize > 100:
		return nil, refuse(a2a.ErrInvalidParams, "pageSize must be from 1 to 100")
	case r.HistoryLength != nil && *r.HistoryLength < 0:
		return nil, refuse(a2a.ErrInvalidParams, "historyLength cannot be negative")
	}
	h.feed.Read(func(v feed.View) {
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

func matching(v feed.View, r *a2a.ListTasksRequest) (ranks []rank) {
	for i, t := range v.Run.Nodes {
		switch changed := v.Changed(t); {
		case !listed(t), r.ContextID != "" && r.ContextID != v.Run.Spec, r.Status != a2a.TaskStateUnspecified && r.Status != stateOf(t):
		case r.StatusTimestampAfter == nil || !changed.Before(r.StatusTimestampAfter.Truncate(time.Millisecond)):
			ranks = append(ranks, rank{changed.UnixMilli(), i})
		}
	}
	slices.SortFunc(ranks, rank.compare)
	return ranks
}

func (h *tasks) SubscribeToTask(ctx context.Context, r *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		s, err := h.see(r.ID, nil)
		if err == nil && s.task.Status.State.Terminal() {
			err = ended(a2a.ErrUnsupportedOperation, s.task)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		h.follow(ctx, s, func(s sighting) bool { return s.task.Status.State.Terminal() }, yield)
	}
}

func ended(kind error, task *a2a.Task) error {
	return refuse(kind, "task %s is %s already (%s)", task.ID, task.Metadata[statusURI].(status).State, task.Status.State)
}

// follow yields a task, and then each change of its status, up to the last.
func (h *tasks) follow(ctx context.Context, s sighting, last func(sighting) bool, yield func(a2a.Event, error) bool) {
	for more := yield(s.task, nil); more && !last(s); {
		select {
		case <-ctx.Done():
			yield(nil, refuse(a2a.ErrServerError, "%v", context.Cause(ctx)))
			return
		case <-s.changed:
		}
		was := s.task
		var err error
		s, err = h.see(was.ID, new(0))
		if err != nil {
			yield(nil, err)
			return
		}
		for _, event := range changes(was, s.task) {
			more = more && yield(event, nil)
		}
	}
}

func (h *tasks) await(ctx context.Context, s sighting, last func(sighting) bool) (err error) {
	h.follow(ctx, s, last, func(_ a2a.Event, fault error) bool {
		err = fault
		return true
	})
	return err
}

func changes(was, now *a2a.Task) (events []a2a.Event) {
	if was.Status.State == now.Status.State && reflect.DeepEqual(was.Status.Message, now.Status.Message) && reflect.DeepEqual(was.Metadata, now.Metadata) {
		return nil
	}
	for _, artifact := range now.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{TaskID: now.ID, ContextID: now.ContextID, Artifact: artifact, LastChunk: true})
	}
	return append(events, &a2a.TaskStatusUpdateEvent{TaskID: now.ID, ContextID: now.ContextID, Status: now.Status, Metadata: now.Metadata})
}
