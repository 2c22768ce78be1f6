package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// The shapes below are between this package and its page, and no contract. Times are Unix milliseconds, and 0 for none.

type summary struct {
	Spec      string         `json:"spec"`
	Branch    string         `json:"branch"`
	Live      bool           `json:"live"`
	Condition outlook.Phrase `json:"condition"`
	Note      string         `json:"note"`
	Tasks     int            `json:"tasks"`
	Done      int            `json:"done"`
	Running   int            `json:"running"`
	Usage     string         `json:"usage"`
	Started   int64          `json:"started"`
	Ended     int64          `json:"ended"`
	Left      int64          `json:"left"`
	From      int64          `json:"from"`   // The timeline starts here.
	Proved    string         `json:"proved"` // This changes whenever the matrix may have changed.
	Now       int64          `json:"now"`
}

type node struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Title    string         `json:"title"`
	Group    string         `json:"group,omitempty"`
	Role     state.Role     `json:"role,omitempty"`
	Mark     string         `json:"mark,omitempty"` // This symbol sets a node off from the tasks, which have none.
	Standing outlook.Phrase `json:"standing"`
	Remark   outlook.Phrase `json:"remark"`
	Ended    bool           `json:"ended,omitempty"`
	Needs    string         `json:"needs,omitempty"` // This says why the task needs a person.
	After    []string       `json:"after,omitempty"` // These are the edges that are drawn.
	Critical int            `json:"critical,omitempty"`
	Spans    []span         `json:"spans,omitempty"`
}

type span struct {
	Phase state.Phase `json:"phase"`
	From  int64       `json:"from"`
	To    int64       `json:"to"`
}

type detail struct {
	ID        string           `json:"id"`
	Why       outlook.Phrase   `json:"why"`
	SubState  state.Awaiting   `json:"subState,omitempty"`
	Facts     []string         `json:"facts"`
	Goal      string           `json:"goal,omitempty"`
	Text      string           `json:"text"`
	Rows      []outlook.Phrase `json:"rows,omitempty"`
	Denials   []outlook.Phrase `json:"denials,omitempty"`
	Deferrals []outlook.Phrase `json:"deferrals,omitempty"`
	Notes     string           `json:"notes,omitempty"`
	Parent    string           `json:"parent,omitempty"`
	SubTasks  []string         `json:"subTasks,omitempty"`
	DependsOn []string         `json:"dependsOn,omitempty"`
	Thread    []state.Line     `json:"thread,omitempty"`
	// Disabled has, for each button's command, why it does not apply, or "".
	Disabled map[string]string `json:"barred"`
	Outputs  map[string]string `json:"outputs"` // The keys are the names of tabs.

	from, to string // The task's work lies between these commits.
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// clip cuts text between words, since the start of a secret would not be recognised as one.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:max(0, strings.LastIndexAny(text[:limit], " \t\n"))] + "…"
}

func summaryOf(v outlook.View, now time.Time) summary {
	run := v.Run
	from, _ := v.Period(now)
	s := summary{
		Spec:      say.OneLine(run.Spec),
		Branch:    say.OneLine(run.Branch),
		Live:      v.Live,
		Condition: v.Condition(),
		Note:      say.Sanitize(cmp.Or(run.Lost, v.Note)),
		Tasks:     len(run.Tasks),
		Done:      v.Ended(),
		Running:   v.Running,
		Proved:    fmt.Sprint(run.Tip, millis(run.Verification.Time), millis(v.ReadAt)),
		Started:   millis(run.Started), Ended: millis(run.Ended), From: millis(from), Now: millis(now),
	}
	if s.Ended == 0 && !v.Live { // The run was killed.
		s.Ended = millis(run.Last)
	}
	if run.Usage != (state.Usage{}) {
		s.Usage = say.Usage(run.Usage)
	}
	if left, known := v.TimeLeft(v.Graph, now); known && v.Live {
		s.Left = left.Milliseconds()
	}
	return s
}

// nodesOf returns the run's nodes in the order of the document.
func nodesOf(v outlook.View) []node {
	after := make(map[string][]string, len(v.Graph.Order))
	for i, t := range v.Graph.Order {
		for _, dep := range v.Graph.Deps[i] {
			after[t.ID] = append(after[t.ID], v.Graph.Order[dep].ID)
		}
	}
	nodes := make([]node, len(v.Run.Nodes))
	for i, t := range v.Run.Nodes {
		n := &nodes[i]
		*n = node{
			ID: t.ID, Name: t.Name(), Title: say.OneLine(t.Title), Group: say.OneLine(t.Group), Role: t.Role, Ended: t.Finished(),
			Standing: outlook.Standing(t), Remark: v.Remark(t), After: after[t.ID], Critical: v.Graph.Critical[t.ID],
		}
		if !t.IsTask() {
			n.Mark = t.Role.Traits().Words.Mark
		}
		if v.NeedsYou(t) {
			n.Needs = clip(say.OneLine(cmp.Or(outlook.Reason(t), string(t.Status))), 200)
		}
		for _, s := range t.Spans {
			n.Spans = append(n.Spans, span{s.Phase, millis(s.From), millis(s.To)})
		}
	}
	return nodes
}

var hints = outlook.Hints{
	Gate:      " Approve it, or reject it and tell an agent why.",
	Cancelled: " Retry it, or end those too.",
	Blocked:   "\nSend its agent advice if you have any, and retry it.",
}

const maxThreadLines = 200

func detailOf(v outlook.View, t *state.Task, redGreen bool) detail {
	d := detail{
		ID:        t.ID,
		Why:       v.Why(t, hints),
		SubState:  t.Awaiting,
		Facts:     outlook.Facts(t),
		Text:      clip(say.Sanitize(v.Text(t, v.Texts[t.ID])), 16000),
		Rows:      v.Rows(t),
		Denials:   outlook.Denials(t),
		Deferrals: outlook.Deferrals(t),
		Notes:     outlook.Notes(t),
		Parent:    t.Parent,
		SubTasks:  outlook.SubTasks(v.Run, t),
		Disabled:  map[string]string{},
		Outputs:   map[string]string{},
	}
	d.DependsOn = slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return slices.Contains(d.SubTasks, id) })
	if g := t.Work.Goal; g.Status != "" && !t.Done() {
		d.Goal = say.Sanitize(fmt.Sprintf("Goal %s, %s: %s", g.Status, say.Continuation(g), clip(g.Objective, 600)))
	}
	for _, l := range t.Thread[max(0, len(t.Thread)-maxThreadLines):] {
		l.From = say.OneLine(l.From)
		l.Text = say.Sanitize(l.Text)
		d.Thread = append(d.Thread, l)
	}
	rules := command.NewRegistry() // A built-in command only returns what it would do.
	for name, args := range map[string]string{"approve": "", "reject": "why", "retry": "", "complete": "", "cancel": ""} {
		d.Disabled[name] = ""
		if _, err := rules.Do(command.Call{Name: name, Args: args, Task: t, Run: v.Run, RedGreen: redGreen}); err != nil {
			d.Disabled[name] = say.OneLine(err.Error())
		}
	}
	d.from, d.to = outlook.Change(t)
	return d
}

var outputTabs = []string{"activity", "red", "green", "diff"}

// fetch adds the text of one of outputTabs, and returns its length.
func (d *detail) fetch(ctx context.Context, w *runner.Watcher, tab string) int {
	var text string
	switch tab {
	case "activity":
		text = w.Output(d.ID, "")
	case "red", "green":
		text = w.Output(d.ID, state.Phase(tab))
	case "diff":
		if d.to != "" {
			var err error
			text, err = w.Diff(ctx, d.from, d.to)
			if err != nil {
				text = err.Error()
			}
		}
	default:
		return 0
	}
	d.Outputs[tab] = say.Sanitize(strings.Trim(text, "\n"))
	return len(text)
}

type matrix struct {
	Summary string  `json:"summary"`
	Entries []entry `json:"entries"`
}

type entry struct {
	Requirements []string       `json:"requirements,omitempty"`
	Rows         []string       `json:"rows,omitempty"`
	Tasks        []string       `json:"tasks,omitempty"`
	Title        string         `json:"title"`
	Places       string         `json:"places"`
	Result       outlook.Phrase `json:"result"`
}

// matrixOf traces the branch, or before there is one the checkout.
func matrixOf(ctx context.Context, f *outlook.Feed) matrix {
	var spec *specs.Spec
	var tip string
	var results state.Verification
	f.Read(func(v outlook.View) {
		spec = v.Spec
		tip = v.Run.Tip
		results = v.Run.Verification
	})
	var m verify.Matrix
	var err error
	if tip == "" || spec.Testing == nil {
		m, err = verify.Trace(ctx, spec)
	} else {
		m, err = verify.TraceAt(ctx, spec, tip, results)
	}
	if err != nil {
		return matrix{Summary: say.Sanitize("The scenarios cannot be traced: " + err.Error())}
	}
	if spec.Testing == nil {
		return matrixOfShowings(m.Showings)
	}
	out := matrix{Summary: outlook.Coverage(m)}
	for _, e := range m.Entries {
		out.Entries = append(out.Entries, entry{
			say.Ranges(e.Requirements), e.Rows, e.Tasks, say.OneLine(e.Title), say.OneLine(outlook.Places(e)), outlook.Outcome(e),
		})
	}
	return out
}

func matrixOfShowings(all []verify.Showing) matrix {
	out := matrix{Summary: "This spec has no testing plan. " + outlook.ShowingCounts(all)}
	for _, s := range all {
		requirements := []string{say.OneLine(s.Requirement)}
		out.Entries = append(out.Entries, entry{requirements, nil, s.Tasks, say.OneLine(s.Text), say.OneLine(say.List(s.Tests, 4)), outlook.Shows(s)})
	}
	return out
}
