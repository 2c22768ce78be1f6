package attempt

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/state"
)

// maxRuleBytes bounds the text of all the rules in one prompt.
const maxRuleBytes = 32 << 10

// standingRules names the project's rules for a turn. It quotes those that the worktree lacks or has
// otherwise than the user, and for an agent that reads no rules by itself, all that hold.
func (a *attempt) standingRules(t agent.Turn) (string, error) {
	files, rules, err := a.findRules()
	if len(rules) == 0 || err != nil {
		return "", err
	}
	inWorktree := func(r standing.Rule) bool {
		content, ok := standing.ReadFile(t.Dir, r.Path)
		return ok && content == files[r.Path]
	}
	var b strings.Builder
	b.WriteString("\n# The project's standing rules\n\nThe work must follow these, except where this prompt says otherwise. Read those that are not quoted below.\n\n")
	var quoted []standing.Rule
	for _, r := range rules {
		b.WriteString(strings.TrimSuffix(fmt.Sprintf("- %s (%s)", r.Path, r.Scope), " ()"))
		same := slices.IndexFunc(quoted, func(other standing.Rule) bool { return other.Text == r.Text })
		switch {
		case same >= 0:
			b.WriteString(", which is the same as " + quoted[same].Path)
		case !inWorktree(r), r.Certain && agent.NeedsRulesQuoted(a.taker):
			quoted = append(quoted, r)
		}
		b.WriteString("\n")
	}
	share := fairShare(quoted, maxRuleBytes)
	for _, r := range quoted {
		fmt.Fprintf(&b, "\n## From %s\n\n%s", r.Path, indent(cutAtLine(r.Text, share)))
		switch {
		case len(r.Text) <= share:
		case inWorktree(r):
			b.WriteString("\nThe rest is in that file.\n")
		case agent.NeedsRulesQuoted(a.taker): // it cannot read outside its worktree
			b.WriteString("\nThe rest is too long to quote.\n")
		default:
			file, err := copyRule(t.Private, r)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&b, "\nThe rest is in %s.\n", file)
		}
	}
	return b.String(), nil
}

// findRules takes the user's rule files, and any others that earlier tasks have landed. None comes from the task's own work.
func (a *attempt) findRules() (standing.Files, []standing.Rule, error) {
	paths, err := a.Repo.Paths(a.Work.Base)
	if err != nil {
		return nil, nil, err
	}
	files := standing.Files{}
	maps.Copy(files, a.Standing)
	for _, name := range paths {
		if _, known := files[name]; known || !standing.IsRuleFile(name) {
			continue
		}
		file, err := a.Repo.File(a.Work.Base, name)
		if err != nil {
			return nil, nil, err
		}
		if mode, err := file.Mode.ToOSFileMode(); err != nil || !mode.IsRegular() {
			continue
		}
		src, err := a.Repo.Content(file)
		if err != nil {
			return nil, nil, err
		}
		files[name] = standing.Text(src)
	}
	if len(files) == 0 {
		return nil, nil, nil
	}
	task := standing.Task{Document: a.Rules.Document, Text: a.Task.Text}
	task.Files, err = a.changedSoFar()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Concat(a.Task.Files, a.Task.Test.Paths) {
		task.Files = append(task.Files, fromRoot(name, paths))
	}
	return files, files.For(task), nil
}

// changedSoFar returns the files of the work that a turn is about: the task's own, or for a review or a check, that of the tasks before it.
func (a *attempt) changedSoFar() ([]string, error) {
	changes, err := a.Repo.Changes(a.Work.Base, a.Work.Head)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, c := range changes {
		files = append(files, c.Path)
	}
	if a.Role == "" && a.Work.Phase != state.PhaseReview {
		return files, nil
	}
	for _, d := range a.Dependencies {
		changed, err := a.changedBy(d)
		if err != nil {
			return nil, err
		}
		files = append(files, changed...)
	}
	return files, nil
}

// fromRoot completes a path of which a task gives only the end, if just one file has that.
func fromRoot(name string, paths []string) string {
	var found []string
	for _, p := range paths {
		if p == name || strings.HasSuffix(p, "/"+name) {
			found = append(found, p)
		}
	}
	if len(found) != 1 {
		return name
	}
	return found[0]
}

// fairShare returns the most bytes that each rule may have, so that all fit and only the longest are cut.
func fairShare(rules []standing.Rule, room int) int {
	var sizes []int
	for _, r := range rules {
		sizes = append(sizes, len(r.Text))
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return maxRuleBytes
}

// copyRule puts a rule's whole text into a turn's private folder.
func copyRule(private string, r standing.Rule) (string, error) {
	root, err := os.OpenRoot(private)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name := "RULES-" + strings.NewReplacer("/", "-", `\`, "-").Replace(r.Path)
	if err := root.RemoveAll(name); err != nil { // an agent may have left anything there
		return "", err
	}
	return filepath.Join(private, name), root.WriteFile(name, []byte(r.Text+"\n"), 0o600)
}
