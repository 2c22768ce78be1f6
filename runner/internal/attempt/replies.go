package attempt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

const (
	// maxFindings bounds one round of a review. A fault that is left over is there to be found in the next.
	maxFindings     = 10
	maxCriteria     = 100
	maxVerdictBytes = 1 << 20

	noVerdict = "the reviewer wrote no verdict"
)

// readQuestion returns what a turn asks a person, or "".
func readQuestion(ctx context.Context, t agent.Turn) string {
	src, _ := os.ReadFile(filepath.Join(t.Private, store.Question))
	return fmt.Sprintf("%.4000s", strings.TrimSpace(secrets.MaskOf(ctx).Text(string(src))))
}

// readPlea returns what a turn said in favour of an exception, or nil. The file is JSON, or else just the reason.
func readPlea(ctx context.Context, t agent.Turn) *state.Plea {
	src, _ := os.ReadFile(filepath.Join(t.Private, store.Exception))
	text := strings.TrimSpace(strings.TrimPrefix(string(src), "\ufeff"))
	if text == "" {
		return nil
	}
	written := struct {
		Kind, Reason string
		Needs        taskIDs
	}{Reason: text}
	_ = json.Unmarshal([]byte(text), &written)
	reason := fmt.Sprintf("%.2000s", secrets.MaskOf(ctx).Text(written.Reason))
	return &state.Plea{Kind: strings.ToLower(written.Kind), Reason: reason, Needs: written.Needs}
}

// readVerdict returns the verdict that a turn, or one that it goes on from, left in its private folder.
func readVerdict(ctx context.Context, t agent.Turn) state.Verdict {
	name := filepath.Join(t.Private, store.Verdict)
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return state.Verdict{Fault: noVerdict}
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxVerdictBytes {
		return state.Verdict{Fault: "the reviewer's verdict is not a plain file of at most 1 MB"}
	}
	var written writtenVerdict
	src, err := os.ReadFile(name)
	if err == nil {
		text := strings.TrimPrefix(secrets.MaskOf(ctx).Text(string(src)), "\ufeff")
		err = json.Unmarshal([]byte(text), &written)
	}
	v := written.read(t.Dir)
	if err != nil {
		v = state.Verdict{Fault: "the reviewer's verdict cannot be read: " + secrets.Redact(err.Error(), t.Dir)}
	}
	v.Refuses = v.Fault != "" && (saysNo.Match(src) || len(written.Findings) > 0)
	return v
}

// saysNo matches a refusal, even in a verdict that is not sound JSON.
var saysNo = regexp.MustCompile(`(?i)\b(?:approve|met)["']?\s*:\s*["']?(?:false|no\b|not\b|part)`)

// A writtenVerdict is a verdict as a reviewer writes it.
type writtenVerdict struct {
	Approve  *bool
	Findings []finding
	Criteria []struct {
		ID, Text string
		Met      *bool
		Tests    []string
	}
	Shows map[string][]string
}

// read returns the verdict of a turn in a worktree. A criterion that is not met is a finding, whatever else the verdict says.
func (w writtenVerdict) read(dir string) state.Verdict {
	var v state.Verdict
	findings := w.Findings
	for _, c := range w.Criteria {
		text := proof.CriterionText(secrets.Redact(cmp.Or(c.Text, c.ID), dir))
		switch {
		case c.Met == nil:
			v.Fault = `a criterion in the reviewer's verdict lacks "met"`
		case !*c.Met:
			findings = append(findings, finding("This is not met: "+text))
		case len(v.Criteria) < maxCriteria:
			v.Criteria = append(v.Criteria, state.Criterion{Requirement: c.ID, Text: text, Tests: c.Tests})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.Shows)) {
		if len(v.Criteria) < maxCriteria {
			v.Criteria = append(v.Criteria, state.Criterion{Requirement: id, Tests: w.Shows[id]})
		}
	}
	for _, f := range findings[:min(len(findings), maxFindings)] {
		title, detail, _ := strings.Cut(strings.TrimSpace(secrets.Redact(string(f), dir)), "\n")
		if title == "" {
			return state.Verdict{Fault: "a finding in the reviewer's verdict has no text"}
		}
		v.Findings = append(v.Findings, state.Finding{
			Title:  fmt.Sprintf("%.2000s", title),
			Detail: fmt.Sprintf("%.4000s", strings.TrimSpace(detail)),
		})
	}
	switch {
	case len(v.Findings) > 0:
		return state.Verdict{Findings: v.Findings}
	case w.Approve == nil || !*w.Approve:
		return state.Verdict{Fault: "the reviewer's verdict neither approves nor has a finding"}
	}
	return v
}

// A finding is text whose first line is its title. A reviewer writes it as a string, or as an object.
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
