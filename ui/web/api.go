package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// A page answers the calls of the page's script.
type page struct {
	feed     *outlook.Feed
	commands []command.Command
	redGreen bool

	mu      sync.Mutex
	version int
	nodes   []node // All streams share the nodes of that version.

	tracing sync.Mutex // Only one matrix is traced at a time, since each reads the whole tree.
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

// heartbeat is the longest silence on a stream. A page that hears nothing for three times as long connects again.
const heartbeat = 5 * time.Second

func (p *page) serveRun(w http.ResponseWriter, r *http.Request) {
	caller := outlook.Caller(r.Context())
	greeting := &hello{Name: caller.Name, Role: caller.Role}
	for _, c := range p.commands {
		greeting.Commands = append(greeting.Commands, listedCommand{c.Name, say.OneLine(c.Args), say.OneLine(c.Summary)})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	var sent []node
	control := http.NewResponseController(w)
	for {
		u := update{Hello: greeting}
		greeting = nil
		var nodes []node
		changed := p.feed.Read(func(v outlook.View) {
			u.Summary = summaryOf(v, time.Now())
			nodes = p.nodesOf(v)
		})
		u.Order, u.Nodes = difference(sent, nodes)
		sent = nodes
		if err := writeUpdate(w, control, u); err != nil {
			return
		}
		if !wait(r.Context(), changed, heartbeat) {
			return
		}
	}
}

func writeUpdate(w io.Writer, control *http.ResponseController, u update) error {
	content, err := json.Marshal(u)
	if err != nil {
		return err
	}
	_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
	if _, err := fmt.Fprintf(w, "data: %s\n\n", content); err != nil {
		return err
	}
	return control.Flush()
}

func (p *page) nodesOf(v outlook.View) []node {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.version != v.Version {
		p.version = v.Version
		p.nodes = nodesOf(v)
	}
	return p.nodes
}

// difference returns the nodes that have changed. If the plan has changed, it returns the new ids and all nodes.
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
	writeJSON(w, http.StatusOK, m)
}

// serveTask reads a log only by an id that the plan has, since that is part of a path.
func (p *page) serveTask(w http.ResponseWriter, r *http.Request) {
	var d detail
	var watcher *runner.Watcher
	p.feed.Read(func(v outlook.View) {
		if t := v.Run.Task(r.PathValue("id")); t != nil {
			d = detailOf(v, t, p.redGreen)
			watcher = v.Watcher
		}
	})
	if watcher == nil {
		writeError(w, http.StatusNotFound, "there is no task %.80q", r.PathValue("id"))
		return
	}
	d.fetch(r.Context(), watcher, r.URL.Query().Get("tab"))
	writeJSON(w, http.StatusOK, d)
}

func (p *page) serveInput(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Text string `json:"text"`
		Spec string `json:"spec"` // The page shows this spec. A restarted server may have another.
	}
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	if err := body.Decode(&in); err != nil {
		writeError(w, http.StatusBadRequest, `the body must be {"text": "…"} and no more: %v`, err)
		return
	}
	var served string
	p.feed.Read(func(v outlook.View) { served = say.OneLine(v.Run.Spec) })
	if in.Spec != "" && in.Spec != served {
		writeError(w, http.StatusConflict, "this server now has the spec %s, so nothing was sent", served)
		return
	}
	reply, err := p.feed.Send(context.WithoutCancel(r.Context()), r.PathValue("id"), in.Text)
	switch {
	case errors.Is(err, outlook.ErrReadOnly):
		writeError(w, http.StatusForbidden, "%v", err)
	case err != nil:
		writeError(w, http.StatusBadRequest, "%s", say.Sanitize(err.Error()))
	case reply.Failed:
		writeError(w, http.StatusConflict, "%s", say.Sanitize(reply.Text))
	case reply.Queued:
		writeJSON(w, http.StatusAccepted, map[string]string{"queued": reply.Text + "; its answer will be in the conversation"})
	case !reply.Live:
		writeJSON(w, http.StatusOK, map[string]string{"reply": say.Sanitize(reply.Text) + " (no run is live)"})
	default:
		writeJSON(w, http.StatusOK, map[string]string{"reply": say.Sanitize(reply.Text)})
	}
}
