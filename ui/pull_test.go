package ui_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/loop/loop/runner/app/pull"
	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

// proposal has a chain of tasks that all say the same, wherever a spec or an agent has a say. The last is blocked.
func proposal(tasks int, said string) pull.Proposal {
	run := &state.Run{Spec: "calc", Branch: "loop/calc", Document: "docs/specs/calc/tasks.md", Baseline: state.Baseline{Flaky: []string{said}}}
	p := pull.Proposal{Spec: &specs.Spec{Name: "calc", Title: "Tasks: " + said}, Run: run, Commit: strings.Repeat("c", 40)}
	for i := 1; i <= tasks; i++ {
		t := &state.Task{Node: state.Node{ID: fmt.Sprint(i), Title: said, DependsOn: []string{fmt.Sprint(i - 1)}}, Status: state.Blocked}
		run.Tasks = append(run.Tasks, t)
		if i < tasks {
			t.Status = state.Landed
			t.Proof = state.RedGreen
			t.Commit = strings.Repeat("a", 40)
			t.Exceptions = []string{"removed: " + said}
			p.Highlights = append(p.Highlights, pull.Highlight{Task: t, Reasons: t.Exceptions, Files: []string{said}})
		}
		p.Matrix.Entries = append(p.Matrix.Entries, verify.Entry{
			Requirements: []string{"R1.1"}, Rows: []string{"T1"}, Tasks: []string{t.ID}, Title: said, Scenario: true,
			Places: []verify.Place{{File: said, Line: 3}}, Result: state.ResultPassed,
		})
	}
	run.Nodes = run.Tasks
	return p
}

func TestPullRequestView(t *testing.T) {
	golden(t, "pull.md", func(w io.Writer) error {
		text := ui.PullText(proposal(2, "Add `Double`"))
		_, err := io.WriteString(w, text.Title+"\n\n"+text.Body(pull.MaxSectionBytes))
		return err
	})
}

func TestFeedbackSaysWhatIsLeftOut(t *testing.T) {
	var b strings.Builder
	ui.Printer{W: &b}.Feedback(pull.Feedback{Replies: 2, Reviews: 1}, nil, proposal(1, "Add").Run)
	if !strings.Contains(b.String(), "replies, 2; texts of reviews, 1.") {
		t.Errorf("got %s", &b)
	}
}

// shape lists what a forge would make of Markdown, less the text.
func shape(markdown string) (kinds []string) {
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(markdown)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() != ast.KindText {
			kinds = append(kinds, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func TestTextInAPullRequestStaysText(t *testing.T) {
	live := regexp.MustCompile(`(?i)@\w|[#!]\d|gh-\d|://|:\w+:\s|(?m)^<!--|[^\\]\$x|\x1b`)
	node := regexp.MustCompile(`(?m)^  t\d\["[^"<>#;%\x60]*"\](:::landed)?$`)
	want := fmt.Sprint(shape(ui.PullText(proposal(2, "plain")).Body(pull.MaxSectionBytes)))
	for _, said := range []string{
		"ask @reviewer and @team/all", "fixes #1, closes GH-2, resolves team/calc#3, !4", "fixes https://github.example.com/team/calc/issues/1", "www.example.com me@example.com",
		"![x](y) [a](b) [^1] <img src=x> <details> &#64;x", "a | b \\| c\n\n# Heading\n```", "**bold** _it_ ~~no~~ `code` $x$ :smile: \\", "\n<!-- loop:end 0 -->\n",
		`"] --> x; click t1 call f() %%{init: {}}%%`, hostile,
	} {
		text := ui.PullText(proposal(2, said))
		body := text.Body(pull.MaxSectionBytes)
		if got := fmt.Sprint(shape(body)); got != want || len(node.FindAllString(body, -1)) != 2 {
			t.Errorf("%q changes the shape:\n%s", said, body)
		}
		if found := live.FindString(body) + live.FindString(strings.ReplaceAll(text.Title, "$", "")); found != "" || strings.Contains(text.Title, "\n") {
			t.Errorf("%q leaves %q in %s:\n%s", said, found, text.Title, body)
		}
	}
}

func TestALargePullRequestFitsAndKeepsWhatMatters(t *testing.T) {
	text := ui.PullText(proposal(2000, strings.Repeat("長い*", 200)))
	for _, room := range []int{pull.MaxSectionBytes, 5000} {
		body := text.Body(room)
		if len(body) > room || !strings.Contains(body, "`loop status` shows them all") || !strings.Contains(body, "loop audit") || !strings.Contains(body, "true merge") {
			t.Errorf("in %d bytes it has %d:\n%.2000s", room, len(body), body)
		}
	}
	if n := len([]rune(text.Title)); n > 255 {
		t.Errorf("its title has %d characters", n)
	}
	if body := ui.PullText(proposal(90, strings.Repeat("word ", 8))).Body(pull.MaxSectionBytes); !strings.Contains(body, `t90["90"]`) {
		t.Errorf("a graph that is too large with its titles is not drawn without them:\n%.3000s", body)
	}
}
