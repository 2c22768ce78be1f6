package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// writesFindings reports whether the branch has a task document that findings can be written into.
func (s *site) writesFindings(spec *specs.Spec) bool {
	return s.commitsDocument() && spec.Dialect == specs.OwnDialect
}

// findAmendments returns an event for the findings and comments that the branch has and the journal lacks, if there are any.
func (s *site) findAmendments(spec *specs.Spec, run *state.Run, log branch.Log) ([]state.Event, error) {
	if !s.writesFindings(spec) {
		return findingsInHistory(run, log), nil
	}
	if run.Branch != "" || log.IsMerged() {
		return nil, nil
	}
	document, err := s.repo.Read(log.Start, s.document)
	if err != nil {
		return nil, err
	}
	findings, comments := specs.Amendments(document)
	if len(findings) == 0 && len(comments) == 0 {
		return nil, nil
	}
	var found state.AmendmentsFound
	for _, f := range findings {
		found.Findings = append(found.Findings, state.Finding(f))
	}
	for _, c := range comments {
		verdict, on, _ := strings.Cut(c.Verdict, " ")
		found.Comments = append(found.Comments, state.Comment{On: on, By: c.By, Approved: verdict == approved, Text: c.Text, Time: c.Time})
	}
	return []state.Event{found}, nil
}

// The words with which a comment's verdict is stored in a task document.
const (
	approved = "approved"
	rejected = "rejected"
)

// findingsInHistory goes by the landings, where no document on the branch can have the findings.
func findingsInHistory(run *state.Run, log branch.Log) []state.Event {
	findings := slices.Clone(run.Findings)
	for _, l := range slices.Backward(log.Landings(run.Strays).All) {
		f, isFinding := l.Finding()
		if isFinding && !slices.ContainsFunc(findings, func(known state.Finding) bool { return known.ID == f.ID }) {
			findings = append(findings, f)
		}
	}
	if len(findings) == len(run.Findings) {
		return nil
	}
	return []state.Event{state.AmendmentsFound{Findings: findings, Comments: run.Comments}}
}

// amendSpec reads a spec in the dialect that the last run was told, and adds that run's findings
// and sub-tasks, unless the user's document has them by now, or lacks their parents.
func amendSpec(spec *specs.Spec, run *state.Run, eager bool) *specs.Spec {
	options := spec.Options
	options.Eager = eager
	if spec.Detected {
		options.Dialect = cmp.Or(run.Reading.Dialect, options.Dialect)
	}
	if again := spec.Reread(options); !again.Has(specs.Error) {
		spec = again
	}
	for _, f := range run.Findings {
		if grown, err := spec.WithFinding(specs.Finding(f)); err == nil {
			spec = grown
		}
	}
	for _, sub := range run.SubTasks {
		if grown, err := spec.WithSubTask(sub.Parent, sub.ID, sub.Title); err == nil {
			spec = grown
		}
	}
	return spec
}

// amendDocument puts into a task document what the run has added: findings, sub-tasks and comments.
func amendDocument(document []byte, format specs.Options, run *state.Run) []byte {
	for _, f := range run.Findings {
		document = format.AddFinding(document, specs.Finding(f))
	}
	for _, sub := range run.SubTasks {
		document = format.AddSubTask(document, sub.Parent, sub.ID, sub.Title)
	}
	for _, c := range run.Comments {
		verdict := rejected
		if c.Approved {
			verdict = approved
		}
		document = format.AddComment(document, specs.Comment{By: c.By, Verdict: verdict + " " + c.On, Time: c.Time, Text: c.Text})
	}
	return document
}
