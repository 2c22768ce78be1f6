package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Folder is a spec's, as it is on some commit.
type Folder struct {
	Repo         *git.Repo
	Commit, Path string
	NoFiles      bool // No file of evidence is to be written there.
}

// signature ends each file that loop writes. One without it is someone's own.
const signature = "\n<!-- written by loop -->\n"

// file returns the path of a file of evidence from the folder, beside any that a person gave its name.
func (f Folder) file(name string) string {
	for name = "evidence/" + unsafeInName.ReplaceAllString(name, "-"); ; name += ".loop" {
		if there, _ := f.Repo.Read(f.Commit, path.Join(f.Path, name+".md")); there == nil || bytes.HasSuffix(there, []byte(signature)) {
			return name + ".md"
		}
	}
}

// Papers are what a verification or a review leaves in the repository.
type Papers struct {
	Files   map[string]string // by path
	Plan    string            // the testing plan's path, if Results go into it
	Results specs.Results
}

// Onto returns a tree with the papers in it.
func (p Papers) Onto(ctx context.Context, repo *git.Repo, tree string) (string, error) {
	files := map[string]git.File{}
	for name, text := range p.Files {
		file, err := repo.Store(ctx, []byte(text+signature), git.File{})
		files[name] = file
		if err != nil {
			return "", err
		}
	}
	if p.Plan != "" {
		if err := dropOthers(repo, tree, path.Join(path.Dir(p.Plan), "evidence"), files); err != nil {
			return "", err
		}
		file, errFile := repo.File(tree, p.Plan)
		src, err := repo.Read(tree, p.Plan)
		err = errors.Join(errFile, err)
		if err == nil && src != nil {
			files[p.Plan], err = repo.Store(ctx, specs.Record(src, p.Results), file)
		}
		if err != nil {
			return "", err
		}
	}
	return repo.Overlay(ctx, tree, files)
}

// dropOthers takes out the files that loop wrote for rows which the plan no longer has.
func dropOthers(repo *git.Repo, tree, folder string, files map[string]git.File) error {
	paths, err := repo.Paths(tree)
	for _, name := range paths {
		if _, current := files[name]; !current && path.Dir(name) == folder && !strings.Contains(path.Base(name), "-review.") {
			if src, _ := repo.Read(tree, name); bytes.HasSuffix(src, []byte(signature)) {
				files[name] = git.File{}
			}
		}
	}
	return err
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// OfVerification returns a file for each row that has commands, and the results for the plan in the spec's
// folder. With an attester, that person has done the manual rows.
func OfVerification(folder Folder, plan string, rows []specs.Row, v state.Verification, attester string) Papers {
	p := Papers{Files: map[string]string{}, Plan: plan, Results: specs.Results{Passed: v.With(state.ResultPassed), Failed: v.With(state.ResultFailed)}}
	when := fmt.Sprintf("Run by loop on commit %.12s, %s UTC.", v.Commit, v.Time.Format(time.DateTime))
	lines := []string{when, "", "| Activity | Command / procedure | Outcome | Evidence |", "|---|---|---|---|"}
	for i, r := range v.Rows {
		var how []string
		for _, command := range rows[i].Commands {
			how = append(how, code(secrets.Redact(command, "")))
		}
		if rows[i].Manual {
			how = append(how, "by hand")
		}
		outcome := string(r.Result) + ": " + text(r.Summary)
		link := ""
		if r.Result == state.ResultWaiting {
			outcome = text(r.Summary)
		}
		if r.Result == state.ResultWaiting && attester != "" {
			outcome = strings.TrimSuffix(outcome, proof.ForAPerson) + "attested by " + text(attester)
			p.Results.Attested = append(p.Results.Attested, r.ID)
		}
		if name := folder.file(r.ID); r.Output != "" && !folder.NoFiles {
			link = fmt.Sprintf("[%s](%[1]s)", name)
			p.Files[path.Join(folder.Path, name)] += fmt.Sprintf("# %s\n\n%s Outcome: %s.\n\n%s\n", text(r.ID+" "+rows[i].Type), when, outcome, fenced(r.Output))
		}
		cells := []string{text(r.ID), strings.Join(how, ", "), outcome, link}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	p.Results.Text = strings.Join(lines, "\n")
	return p
}

// OfReview returns the record of a review that has approved, with the findings of its earlier rounds.
func OfReview(folder Folder, phase, agent, commit string, run *state.Run) Papers {
	var page strings.Builder
	fmt.Fprintf(&page, "# Review: %s\n\nThe agent %s approved commit %.12s, with no findings. That is its word: loop cannot check it.\n", phase, text(agent), commit)
	for _, f := range run.Findings {
		if t := run.Task(f.ID); f.Review == phase && t != nil {
			fmt.Fprintf(&page, "\n## Earlier finding %s: %s\n\n%s\n", f.ID, t.Status, fenced(strings.TrimSpace(f.Title+"\n\n"+f.Detail)))
		}
	}
	return Papers{Files: map[string]string{path.Join(folder.Path, folder.file(phase+"-review")): page.String()}}
}

var (
	markupSign = regexp.MustCompile("[\\\\`*_<>\\[\\]&]")
	backticks  = regexp.MustCompile("`+")
	controls   = regexp.MustCompile(`\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f]`)
)

func oneLine(s string) string {
	return strings.Join(strings.Fields(controls.ReplaceAllString(s, "")), " ")
}
func text(s string) string { return markupSign.ReplaceAllString(oneLine(s), `\$0`) }

// around returns backticks that nothing in s can close.
func around(s, least string) string {
	if runs := backticks.FindAllString(s, -1); len(runs) > 0 {
		return max(least, slices.Max(runs)+"`")
	}
	return least
}

func code(s string) string {
	if ticks := around(s, "`"); len(ticks) > 1 {
		return ticks + " " + oneLine(s) + " " + ticks
	}
	return "`" + oneLine(s) + "`"
}

func fenced(s string) string {
	s = controls.ReplaceAllString(s, "")
	return around(s, "```") + "text\n" + s + "\n" + around(s, "```")
}
