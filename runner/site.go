package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A site is where a spec's run keeps things in its repository. It does not change once it is located.
type site struct {
	repo    *git.Repo
	branch  branch.Branch
	runName string       // the run's name, as people write it
	name    history.Spec // the run's name, in the form that refs and folders take
	folder  string       // the folder with the journal and the logs

	document    string   // the task document's path in the repository; "" for an ad-hoc task
	documents   []string // the task document and its companions
	testingPlan string   // the testing plan's path, if it is among the documents
	ignored     []string // the documents that git ignores, and that therefore no commit may have
	// noPapers says that evidence stays off the branch, because git ignores it or the documents that it would quote.
	noPapers bool
}

func locate(ctx context.Context, spec *specs.Spec) (*site, error) {
	repo, err := git.Open(ctx, store.Checkout(spec.Path))
	if err != nil {
		return nil, err
	}
	if owner := Owner(repo.Root); owner != "" { // Its commit holds unjudged work, and must not pass for the user's.
		return nil, fmt.Errorf("%s is a task's worktree; use the spec in %s", repo.Root, owner)
	}
	s := &site{repo: repo, runName: store.RunName(repo, spec)}
	s.name = history.SpecNamed(s.runName)
	s.branch = branch.Branch{Repo: repo, Name: s.name}
	s.folder = filepath.Join(store.Runs(repo), string(s.name))
	if store.IsAdHoc(spec.Path) {
		return s, nil
	}
	if err := s.findDocuments(spec); err != nil {
		return nil, err
	}
	return s, s.findIgnored(ctx)
}

func (s *site) findDocuments(spec *specs.Spec) error {
	document, err := s.repo.Path(spec.Path)
	if err != nil {
		return err
	}
	s.document = document
	s.documents = []string{document}
	for _, companion := range spec.Companions {
		file, err := s.repo.Path(companion)
		if err != nil { // One that links to outside the repository is only quoted in prompts.
			continue
		}
		s.documents = append(s.documents, file)
		if spec.Testing != nil && companion == spec.Testing.Path {
			s.testingPlan = file
		}
	}
	return nil
}

// findIgnored asks git which of the spec's documents are to stay out of commits, and whether its evidence is.
func (s *site) findIgnored(ctx context.Context) error {
	evidence := path.Join(path.Dir(s.document), "evidence", "T1.md")
	ignored, err := s.repo.Checkout.Ignores(ctx, append(slices.Clone(s.documents), evidence)...)
	s.noPapers = slices.Contains(ignored, evidence) || slices.Contains(ignored, s.document)
	s.ignored = slices.DeleteFunc(ignored, func(file string) bool { return file == evidence })
	return err
}

func (s *site) isIgnored(document string) bool { return slices.Contains(s.ignored, document) }

// commitsDocument reports whether the branch has the task document.
func (s *site) commitsDocument() bool { return s.document != "" && !s.isIgnored(s.document) }

// layout returns what shapes the run's plan.
func (s *site) layout(c config.Config) schedule.Layout {
	return schedule.Layout{
		Name: s.runName, Document: s.document, Branch: s.name.Branch(),
		Gates: c.GatesOf(s.runName), Reviews: c.Review, InDocumentOrder: c.InDocumentOrder,
		KeepsKinds: c.Require == config.RedGreen,
	}
}

// owner is whose the run's processes are. It goes by the journal's lock, and so needs no record that could be lost.
func (s *site) owner() proc.Owner { return proc.OwnerOf(s.folder) }

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

// withIgnoredDocuments returns the settings for agents' worktrees, which get copies of the documents that no commit has.
// No snapshot takes a copy in. Tests run without them, as they would in a clone.
func (s *site) withIgnoredDocuments(c config.Config) config.Config {
	c.Worktrees.Copy = slices.Clone(c.Worktrees.Copy)
	for _, document := range s.ignored {
		c.Worktrees.Copy = append(c.Worktrees.Copy, "/"+patternEscaper.Replace(document))
	}
	return c
}

// seeCheckout finds out how the user's checkout stands to the branch, and so whether a merge can be advised.
func (s *site) seeCheckout(ctx context.Context, at branch.Tips) (state.CheckoutSeen, error) {
	checkout := state.Checkout{Merged: true}
	var errDropped, errUncommitted error
	if !at.IsMerged() {
		checkout, errDropped = branch.FindDropped(ctx, s.repo, s.name, at.Head, at.Branch)
	}
	if len(s.documents) > 0 {
		checkout.Uncommitted, errUncommitted = s.repo.Checkout.Uncommitted(ctx, s.documents...)
	}
	return state.CheckoutSeen{Checkout: checkout}, errors.Join(errDropped, errUncommitted)
}
