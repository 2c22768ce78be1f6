package attempt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

const (
	longestPatch   = 256 << 10 // bytes of one task's
	mostFindings   = 10        // of a round; a fault that is left over is there to be found in the next
	longestVerdict = 1 << 20
)

// askReview says where to look, and how to answer.
func (a *attempt) askReview() ask {
	private := a.Private(a.Task.ID)
	if a.Role == "" {
		return ask{"make the check", "Do what the task says, and approve only if you saw that it holds. " + a.verdictRequest(private)}
	}
	return ask{"review", fmt.Sprintf(`The spec is in %s/, and the changes are in %s. %s

Each finding becomes a task that is built test first, so give at most %d. Begin the title of one that only needs documentation with "Document the".`,
		path.Dir(a.Rules.Document), a.changesPlace(private), a.verdictRequest(private), mostFindings)}
}

func (a *attempt) changesPlace(private string) string {
	return cmp.Or(a.place(private, store.Changes), "the worktree's last commits")
}

func (a *attempt) verdictRequest(private string) string {
	return `Change nothing: any edit is dropped. Write your verdict as JSON to ` + a.place(private, store.Verdict) + `, either

    {"approve": true, "findings": []}

or

    {"approve": false, "findings": [{"title": "What is wrong", "detail": "Where the fault is, and how to show it."}]}`
}

// writeChanges gives the reviewer each task's patch, so that it needs no permission to run git.
func (a *attempt) writeChanges(ctx context.Context, private string) error {
	var all strings.Builder
	for _, d := range a.Dependencies {
		if d.Commit == "" {
			continue
		}
		patch, err := a.Repo.Diff(ctx, d.Commit+"^", d.Commit, a.Rules.Document, longestPatch)
		if err != nil {
			return err
		}
		fmt.Fprintf(&all, "Task %s: %s\n\n%s\n", d.ID, d.Title, patch)
	}
	return os.WriteFile(filepath.Join(private, store.Changes), []byte(all.String()), 0o600)
}

// readVerdict reads what a turn, with those that it goes on from, left in its private folder.
func readVerdict(ctx context.Context, t agent.Turn) state.Verdict {
	name := filepath.Join(t.Private, store.Verdict)
	if info, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return state.Verdict{Fault: "the reviewer wrote no verdict"}
	} else if err != nil || !info.Mode().IsRegular() || info.Size() > longestVerdict {
		return state.Verdict{Fault: "the reviewer's verdict is no plain file of at most 1 MB"}
	}
	var written struct {
		Approve  *bool
		Findings []finding
	}
	src, err := os.ReadFile(name)
	err = cmp.Or(err, json.Unmarshal([]byte(strings.TrimPrefix(secrets.MaskOf(ctx).Text(string(src)), "\ufeff")), &written))
	if err != nil {
		return state.Verdict{Fault: "the reviewer's verdict cannot be read: " + secrets.Redact(err.Error(), t.Dir)}
	}
	if written.Approve == nil || !*written.Approve && len(written.Findings) == 0 {
		return state.Verdict{Fault: "the reviewer's verdict neither approves nor has a finding"}
	}
	var v state.Verdict
	for _, f := range written.Findings[:min(len(written.Findings), mostFindings)] {
		title, detail, _ := strings.Cut(strings.TrimSpace(secrets.Redact(string(f), t.Dir)), "\n")
		if title == "" {
			return state.Verdict{Fault: "a finding in the reviewer's verdict has no text"}
		}
		v.Findings = append(v.Findings, state.Finding{Title: fmt.Sprintf("%.2000s", title), Detail: fmt.Sprintf("%.4000s", strings.TrimSpace(detail))})
	}
	return v
}

// A finding is text whose first line is its title. It is written as a string, or as an object.
type finding string

func (f *finding) UnmarshalJSON(src []byte) error {
	if json.Unmarshal(src, (*string)(f)) == nil {
		return nil
	}
	var parts struct {
		Title, Summary, Message, Text, Detail, Description, File string
		Line                                                     json.RawMessage
	}
	if json.Unmarshal(src, &parts) != nil {
		return errors.New(`a finding must be a string, or an object with "title" and "detail"`)
	}
	where := strings.Trim(parts.File+":"+strings.Trim(string(parts.Line), `"`), ":")
	for _, part := range []string{parts.Title, parts.Summary, parts.Message, parts.Text, parts.Detail, parts.Description, where} {
		if part != "" {
			*f += finding(part + "\n")
		}
	}
	return nil
}

// judgeVerdict lets a review pass only on an approval without findings.
func (a *attempt) judgeVerdict(ctx context.Context) error {
	v := a.Work.Verdict
	if v == nil {
		v = &state.Verdict{Fault: "the reviewer wrote no verdict"}
	}
	if v.Fault != "" {
		return a.refuse(&state.Refusal{Reason: v.Fault})
	}
	var found strings.Builder
	for _, f := range v.Findings {
		fmt.Fprintf(io.MultiWriter(a.log, &found), "finding: %s\n%s\n", f.Title, f.Detail)
	}
	if a.Role == "" && len(v.Findings) > 0 { // a check mends what it finds, as one with a command does
		return a.record(state.LandingRefused{
			Of: a.of, Refusal: state.Refusal{Reason: "the check does not hold: " + v.Findings[0].Title, Detail: found.String()},
			Merge: a.Work.Base, Parents: []string{a.Work.Base}, Failing: a.Work.Failing, Blameless: true,
		})
	}
	if len(v.Findings) > 0 {
		a.stop = Output{Outcome: Reviewed, Findings: v.Findings}
		return nil
	}
	c, err := a.candidate(ctx, nil)
	if err != nil {
		return err
	}
	return a.record(state.GreenSeen{Of: a.of, Green: state.Green{Commit: c.commit, Proof: state.Reported}})
}
