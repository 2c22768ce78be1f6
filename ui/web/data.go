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
	"github.com/loop/loop/ui/internal/feed"
	"github.com/loop/loop/ui/internal/outlook"
	"github.com/loop/loop/ui/internal/say"
)

// The shapes below are between this package and its page, and no contract. Times are Unix milliseconds, and 0 for none.

type summary struct {
	Spec      string        `json:"spec"`
	Branch    string        `json:"branch"`
	Live      bool          `json:"live"`
	Condition outlook.Words `json:"condition"`
	Note      string        `json:"note"`
	Tasks     int           `json:"tasks"`
	Done      int           `json:"done"`
	Running   int           `json:"running"`
	Usage     string        `json:"usage"`
	Started   int64         `json:"started"`
	Ended     int64         `json:"ended"`
	Left      int64         `json:"left"`
	From      int64         `json:"from"`   // of the timeline
	Proved    string        `json:"proved"` // changes when the matrix may have
	Now       int64         `json:"now"`
}

type node struct {
	ID       string        `json:"id"`
	Name     string        `json:"name"`
	Title    string        `json:"title"`
	Group    string        `json:"group,omitempty"`
	Role     state.Role    `json:"role,omitempty"`
	Standing outlook.Words `json:"standing"`
	Remark   outlook.Words `json:"remark"`
	Ended    bool          `json:"ended,omitempty"`
	Needs    string        `json:"needs,omitempty"` // why it needs a person
	After    []string      `json:"after,omitempty"` // the edges that are drawn
	Critical int           `json:"critical,omitempty"`
	Spans    []span        `json:"spans,omitempty"`
}

type span struct {
	Phase state.Phase `json:"phase"`
	From  int64       `json:"from"`
	To    int64       `json:"to"`
}

type detail struct {
	ID        string          `json:"id"`
	Why       outlook.Words   `json:"why"`
	SubState  state.Awaiting  `json:"subState,omitempty"`
	Facts     []string        `json:"facts"`
	Goal      string          `json:"goal,omitempty"`
	Text      string          `json:"text"`
	Rows      []outlook.Words `json:"rows,omitempty"`
	Denials   []outlook.Words `json:"denials,omitempty"`
	Parent    string          `json:"parent,omitempty"`
	SubTasks  []string        `json:"subTasks,omitempty"`
	DependsOn []string        `json:"dependsOn,omitempty"`
	Thread    []state.Line    `json:"thread,omitempty"`
	// Barred has, for each button's command, why it does not apply, or "".
	Barred  map[string]string `json:"barred"`
	Outputs map[string]string `json:"outputs"` // by tab

	from, to string // commits
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// clip cuts text between words, since the start of a secret would not be recognised as one.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return text[:max(0, strings.LastIndexAny(text[:most], " \t\n"))] + "…"
}

func summaryOf(v feed.View, now time.Time) summary {
	run := v.Run
	from, _ := v.Period(now)
	s := summary{
		Spec: say.OneLine(run.Spec), Branch: say.OneLine(run.Branch), Live: v.Live, Condition: v.Condition(), Note: say.Safe(cmp.Or(run.Lost, v.Note)),
		Tasks: len(run.Tasks), Done: v.Ended(), Running: v.Running, Proved: fmt.Sprint(run.Tip, millis(run.Verification.Time), millis(v.Read)),
		Started: millis(run.Started), Ended: millis(run.Ended), From: millis(from), Now: millis(now),
	}
	if s.Ended == 0 && !v.Live { // it was killed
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

// nodesOf returns them in the order of the document.
func nodesOf(v feed.View) []node {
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

const mostThreadLines = 200

func detailOf(v feed.View, t *state.Task, redGreen bool) detail {
	d := detail{
		ID: t.ID, Why: v.Why(t, hints), SubState: t.Awaiting, Facts: outlook.Facts(t), Text: clip(say.Safe(v.Text(t, v.Texts[t.ID])), 16000),
		Rows: v.Rows(t), Denials: outlook.Denials(t), Parent: t.Parent, SubTasks: outlook.SubTasks(v.Run, t), Barred: map[string]string{}, Outputs: map[string]string{},
	}
	d.DependsOn = slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return slices.Contains(d.SubTasks, id) })
	if g := t.Work.Goal; g.Status != "" && !t.Done() {
		d.Goal = say.Safe(fmt.Sprintf("Goal %s, %s: %s", g.Status, say.Continuation(g), clip(g.Objective, 600)))
	}
	for _, l := range t.Thread[max(0, len(t.Thread)-mostThreadLines):] {
		l.From, l.Text = say.OneLine(l.From), say.Safe(l.Text)
		d.Thread = append(d.Thread, l)
	}
	rules := command.NewRegistry() // a built-in command only returns what it would do
	for name, args := range map[string]string{"approve": "", "reject": "why", "retry": "", "complete": "", "cancel": ""} {
		d.Barred[name] = ""
		if _, err := rules.Do(command.Call{Name: name, Args: args, Task: t, Run: v.Run, RedGreen: redGreen}); err != nil {
			d.Barred[name] = say.OneLine(err.Error())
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
	d.Outputs[tab] = say.Safe(strings.Trim(text, "\n"))
	return len(text)
}

type matrix struct {
	Summary string  `json:"summary"`
	Entries []entry `json:"entries"`
}

type entry struct {
	Requirements []string      `json:"requirements,omitempty"`
	Rows         []string      `json:"rows,omitempty"`
	Tasks        []string      `json:"tasks,omitempty"`
	Title        string        `json:"title"`
	Places       string        `json:"places"`
	Result       outlook.Words `json:"result"`
}

// matrixOf traces the branch, or before there is one the checkout.
func matrixOf(ctx context.Context, f *feed.Feed) matrix {
	var spec *specs.Spec
	var tip string
	var results state.Verification
	f.Read(func(v feed.View) {
		spec = v.Spec
		tip = v.Run.Tip
		results = v.Run.Verification
	})
	if spec.Testing == nil {
		return matrix{Summary: "This spec has no testing plan."}
	}
	var m verify.Matrix
	var err error
	if tip == "" {
		m, err = verify.Trace(ctx, spec)
	} else {
		m, err = verify.TraceAt(ctx, spec, tip, results)
	}
	if err != nil {
		return matrix{Summary: say.Safe("The scenarios cannot be traced: " + err.Error())}
	}
	out := matrix{Summary: outlook.Coverage(m)}
	for _, e := range m.Entries {
		out.Entries = append(out.Entries, entry{say.Ranges(e.Requirements), e.Rows, e.Tasks, say.OneLine(e.Title), say.OneLine(outlook.Places(e)), outlook.Outcome(e)})
	}
	return out
}
