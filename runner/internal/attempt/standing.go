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
)

// maxRuleBytes bounds the text of all the rules in one prompt.
const maxRuleBytes = 32 << 10

// standingRules names the project's rules for a turn. It quotes those that are missing from the worktree or differ
// from the user's. For an agent that reads no rules by itself, it quotes all that apply.
func (p prompter) standingRules() (string, error) {
	files, rules, err := p.findRules()
	if len(rules) == 0 || err != nil {
		return "", err
	}
	inWorktree := func(r standing.Rule) bool {
		content, ok := standing.ReadFile(p.turn.Dir, r.Path)
		return ok && content == files[r.Path]
	}
	var b strings.Builder
	b.WriteString("\n# The project's standing rules\n\n" +
		"The work must follow these, except where this prompt says otherwise. Read those that are not quoted below.\n\n")
	var quoted []standing.Rule
	for _, r := range rules {
		b.WriteString(withRemark("- "+r.Path, r.Scope))
		same := slices.IndexFunc(quoted, func(other standing.Rule) bool { return other.Text == r.Text })
		switch {
		case same >= 0:
			b.WriteString(", which is the same as " + quoted[same].Path)
		case !inWorktree(r), r.Certain && agent.NeedsRulesQuoted(p.agent):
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
		case agent.NeedsRulesQuoted(p.agent): // It cannot read outside its worktree.
			b.WriteString("\nThe rest is too long to quote.\n")
		default:
			file, err := copyRule(p.turn.Private, r)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&b, "\nThe rest is in %s.\n", file)
		}
	}
	return b.String(), nil
}

// findRules takes the user's rule files, and any others that earlier tasks have landed. None comes from the task's own work.
func (p prompter) findRules() (standing.Files, []standing.Rule, error) {
	paths, err := p.trees.repo.Paths(p.in.Work.Base)
	if err != nil {
		return nil, nil, err
	}
	files := standing.Files{}
	maps.Copy(files, p.in.Standing)
	for _, name := range paths {
		if _, known := files[name]; known || !standing.IsRuleFile(name) {
			continue
		}
		file, err := p.trees.repo.File(p.in.Work.Base, name)
		if err != nil {
			return nil, nil, err
		}
		if mode, err := file.Mode.ToOSFileMode(); err != nil || !mode.IsRegular() {
			continue
		}
		src, err := p.trees.repo.Content(file)
		if err != nil {
			return nil, nil, err
		}
		files[name] = standing.Text(src)
	}
	if len(files) == 0 {
		return nil, nil, nil
	}
	task := standing.Task{Document: p.in.Rules.Document, Text: p.in.Task.Text}
	task.Files, err = p.trees.filesInScope()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Concat(p.in.Task.Files, p.in.Task.Test.Paths) {
		task.Files = append(task.Files, fromRoot(name, paths))
	}
	return files, files.For(task), nil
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
	if err := root.RemoveAll(name); err != nil { // An agent may have left anything there.
		return "", err
	}
	return filepath.Join(private, name), root.WriteFile(name, []byte(r.Text+"\n"), 0o600)
}
