package report

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const (
	evidenceFolder = "evidence"
	reviewSuffix   = "-review" // It ends the name of a review's file, and tells that from a row's.
)

// A Folder is the folder of a spec, as some commit has it.
type Folder struct {
	Repo         *git.Repo
	Commit, Path string
	NoFiles      bool // No file of evidence is to be written there.
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// evidenceFile returns the path of a file of evidence, relative to the folder. It avoids a name that a person's file has.
func (f Folder) evidenceFile(name string) string {
	name = evidenceFolder + "/" + unsafeInName.ReplaceAllString(name, "-")
	for {
		if existing, _ := f.Repo.Read(f.Commit, path.Join(f.Path, name+".md")); existing == nil || isSigned(existing) {
			return name + ".md"
		}
		name += ".loop"
	}
}

// VerificationPapers returns a file for each row that has output, and the results for the testing plan at the path plan.
// If there is an attester, that person has done the manual rows.
func VerificationPapers(folder Folder, plan string, rows []specs.Row, v state.Verification, attester string) Papers {
	p := Papers{
		Files:   map[string]string{},
		Plan:    plan,
		Results: specs.Results{Passed: v.With(state.ResultPassed), Failed: v.With(state.ResultFailed)},
	}
	when := fmt.Sprintf("Run by loop on commit %.12s, %s UTC.", v.Commit, v.Time.Format(time.DateTime))
	lines := []string{when, "", "| Activity | Command / procedure | Outcome | Evidence |", "|---|---|---|---|"}
	for i, r := range v.Rows {
		if r.Result == state.ResultWaiting && attester != "" {
			p.Results.Attested = append(p.Results.Attested, r.ID)
		}
		outcome := describeOutcome(r, attester)
		link := ""
		if r.Output != "" && !folder.NoFiles {
			name := folder.evidenceFile(r.ID)
			link = fmt.Sprintf("[%s](%[1]s)", name)
			page := fmt.Sprintf("# %s\n\n%s Outcome: %s.\n\n%s\n", escape(r.ID+" "+rows[i].Type), when, outcome, codeBlock(r.Output))
			p.Files[path.Join(folder.Path, name)] += page // Two ids may give one name.
		}
		lines = append(lines, tableRow(escape(r.ID), describeProcedure(rows[i]), outcome, link))
	}
	p.Results.Text = strings.Join(lines, "\n")
	return p
}

func describeProcedure(row specs.Row) string {
	var steps []string
	for _, command := range row.Commands {
		steps = append(steps, codeSpan(secrets.Redact(command, "")))
	}
	if row.Manual {
		steps = append(steps, "by hand")
	}
	return strings.Join(steps, ", ")
}

func describeOutcome(r state.RowResult, attester string) string {
	summary := escape(r.Summary)
	switch {
	case r.Result != state.ResultWaiting:
		return string(r.Result) + ": " + summary
	case attester != "":
		return strings.TrimSuffix(summary, proof.ManualRowSummary) + "attested by " + escape(attester)
	}
	return summary
}

// ReviewPapers returns the record of a review that has approved, with the findings of its earlier rounds.
func ReviewPapers(folder Folder, phase, agent, commit string, run *state.Run) Papers {
	var page strings.Builder
	fmt.Fprintf(&page, "# Review: %s\n\n", phase)
	fmt.Fprintf(&page, "The agent %s approved commit %.12s, with no findings. That is its word: loop cannot check it.\n", escape(agent), commit)
	for _, f := range run.Findings {
		if t := run.Task(f.ID); f.Review == phase && t != nil {
			fmt.Fprintf(&page, "\n## Earlier finding %s: %s\n\n%s\n", f.ID, t.Status, codeBlock(strings.TrimSpace(f.Title+"\n\n"+f.Detail)))
		}
	}
	return Papers{Files: map[string]string{path.Join(folder.Path, folder.evidenceFile(phase+reviewSuffix)): page.String()}}
}
