package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/ui/internal/feed"
	"github.com/loop/loop/ui/internal/say"
)

// A page answers the calls of the page's script.
type page struct {
	feed     *feed.Feed
	commands []command.Command
	redGreen bool

	mu      sync.Mutex
	version int
	nodes   []node // of that version, for all streams

	tracing sync.Mutex // one matrix at a time, since each reads the whole tree
}

// An update is an event of the page's stream. The first has everything, and the others only the nodes that have changed.
type update struct {
	Hello   *hello   `json:"hello,omitempty"`
	Summary summary  `json:"summary"`
	Order   []string `json:"order,omitzero"`
	Nodes   []node   `json:"nodes,omitempty"`
}

type hello struct {
	Name     string          `json:"name"`
	Role     access.Role     `json:"role"`
	Commands []listedCommand `json:"commands"`
}

type listedCommand struct {
	Name    string `json:"name"`
	Args    string `json:"args"`
	Summary string `json:"summary"`
}

// pulse is the longest silence on a stream. A page that hears nothing for three times as long connects again.
const pulse = 5 * time.Second

func (p *page) serveRun(w http.ResponseWriter, r *http.Request) {
	caller := feed.Caller(r.Context())
	greeting := &hello{Name: caller.Name, Role: caller.Role}
	for _, c := range p.commands {
		greeting.Commands = append(greeting.Commands, listedCommand{c.Name, say.OneLine(c.Args), say.OneLine(c.Summary)})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	var sent []node
	for control := http.NewResponseController(w); ; greeting = nil {
		u, nodes := update{Hello: greeting}, sent
		changed := p.feed.Read(func(v feed.View) {
			u.Summary = summaryOf(v, time.Now())
			nodes = p.nodesOf(v)
		})
		u.Order, u.Nodes = difference(sent, nodes)
		sent = nodes
		content, err := json.Marshal(u)
		_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
		if err == nil {
			_, err = fmt.Fprintf(w, "data: %s\n\n", content)
		}
		if err != nil || control.Flush() != nil || !wait(r.Context(), changed, pulse) {
			return
		}
	}
}

func (p *page) nodesOf(v feed.View) []node {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.version != v.Version {
		p.version = v.Version
		p.nodes = nodesOf(v)
	}
	return p.nodes
}

// difference returns the nodes that have changed; or where the plan has, its ids and all nodes.
func difference(was, now []node) (order []string, changed []node) {
	if was == nil || !slices.EqualFunc(was, now, func(a, b node) bool { return a.ID == b.ID }) {
		order = make([]string, len(now))
		for i, n := range now {
			order[i] = n.ID
		}
		return order, now
	}
	for i := range now {
		if !reflect.DeepEqual(&was[i], &now[i]) {
			changed = append(changed, now[i])
		}
	}
	return nil, changed
}

func (p *page) serveMatrix(w http.ResponseWriter, r *http.Request) {
	p.tracing.Lock()
	m := matrixOf(r.Context(), p.feed)
	p.tracing.Unlock()
	answer(w, http.StatusOK, m)
}

// serveTask reads a log only by an id that the plan has, since that is part of a path.
func (p *page) serveTask(w http.ResponseWriter, r *http.Request) {
	var d detail
	var watcher *runner.Watcher
	p.feed.Read(func(v feed.View) {
		if t := v.Run.Task(r.PathValue("id")); t != nil {
			d = detailOf(v, t, p.redGreen)
			watcher = v.Watcher
		}
	})
	if watcher == nil {
		fail(w, http.StatusNotFound, "there is no task %.80q", r.PathValue("id"))
		return
	}
	d.fetch(r.Context(), watcher, r.URL.Query().Get("tab"))
	answer(w, http.StatusOK, d)
}

func (p *page) serveInput(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Text string `json:"text"`
		Spec string `json:"spec"` // that the page shows; a server that starts again may have another
	}
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	if err := body.Decode(&in); err != nil {
		fail(w, http.StatusBadRequest, `the body must be {"text": "…"} and no more: %v`, err)
		return
	}
	var served string
	p.feed.Read(func(v feed.View) { served = say.OneLine(v.Run.Spec) })
	if in.Spec != "" && in.Spec != served {
		fail(w, http.StatusConflict, "this server now has the spec %s, so nothing was sent", served)
		return
	}
	switch reply, err := p.feed.Send(context.WithoutCancel(r.Context()), r.PathValue("id"), in.Text); {
	case errors.Is(err, feed.ErrReadOnly):
		fail(w, http.StatusForbidden, "%v", err)
	case err != nil:
		fail(w, http.StatusBadRequest, "%s", say.Safe(err.Error()))
	case reply.Failed:
		fail(w, http.StatusConflict, "%s", say.Safe(reply.Text))
	case reply.Queued:
		answer(w, http.StatusAccepted, map[string]string{"queued": reply.Text + "; its answer will be in the conversation"})
	case !reply.Live:
		answer(w, http.StatusOK, map[string]string{"reply": say.Safe(reply.Text) + " (no run is live)"})
	default:
		answer(w, http.StatusOK, map[string]string{"reply": say.Safe(reply.Text)})
	}
}
