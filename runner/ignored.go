package runner

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// findIgnored asks git which of the spec's documents are to stay out of commits, and whether its evidence is.
func (s *site) findIgnored(ctx context.Context) error {
	evidence := path.Join(path.Dir(s.document), "evidence", "T1.md")
	ignored, err := s.repo.Checkout.Ignores(ctx, append(slices.Clone(s.documents), evidence)...)
	s.noPapers = slices.Contains(ignored, evidence) || slices.Contains(ignored, s.document)
	s.ignored = slices.DeleteFunc(ignored, func(file string) bool { return file == evidence })
	return err
}

func (s site) isIgnored(document string) bool { return slices.Contains(s.ignored, document) }

// commitsDocument reports whether the branch has the task document.
func (s site) commitsDocument() bool { return s.document != "" && !s.isIgnored(s.document) }

// removalsOfIgnored returns the changes that take out of a commit the documents that were taken in before git came to ignore them.
func (s site) removalsOfIgnored(commit string) (map[string]git.File, error) {
	removals := map[string]git.File{}
	for _, document := range s.ignored {
		there, err := s.repo.File(commit, document)
		if err != nil {
			return nil, err
		}
		if there != (git.File{}) {
			removals[document] = git.File{}
		}
	}
	return removals, nil
}

var patternSigns = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

// withIgnoredDocuments returns the settings for agents' worktrees, which get copies of the documents that no commit has.
// No snapshot takes a copy in. Tests run without them, as they would in a clone.
func (s site) withIgnoredDocuments(c config.Config) config.Config {
	c.Worktrees.Copy = slices.Clone(c.Worktrees.Copy)
	for _, document := range s.ignored {
		c.Worktrees.Copy = append(c.Worktrees.Copy, "/"+patternSigns.Replace(document))
	}
	return c
}

// forWorkers returns what a prompt must quote on a worker, whose worktree has no copy of an ignored document.
func (r *run) forWorkers(role state.Role) []specs.Excerpt {
	if r.Fleet == nil || len(r.ignored) == 0 {
		return nil
	}
	excerpts := []specs.Excerpt{{
		Source: "loop",
		Text:   "Your worktree lacks " + strings.Join(r.ignored, ", ") + ", because git ignores that. Go by what is quoted here.",
	}}
	if role != state.RoleReview {
		return excerpts
	}
	quoted := map[string]bool{}
	for _, t := range r.spec.Tasks {
		excerpts = append(excerpts, specs.Excerpt{Source: "task " + t.ID, Text: t.Text})
		for _, e := range t.Required {
			if !quoted[e.Source] {
				excerpts = append(excerpts, e)
			}
			quoted[e.Source] = true
		}
	}
	return excerpts
}
