// Package pull makes a run's branch one pull request, and takes the review of that back as tasks.
//
// It knows no particular forge, and no layout: a description is written by its caller.
package pull

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Refusal says that the branch or its pull request is not as it must be. Settings and tokens are in order.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// A Proposal is what a run has to show, at one commit of its branch.
type Proposal struct {
	Spec       *specs.Spec
	Run        *state.Run
	Commit     string
	Matrix     verify.Matrix // The matrix has no entries if the spec has no testing plan.
	Highlights []Highlight   // A reviewer should read these first, in this order.
	// Private says that git ignores the task document. Of that, only what the commits have may be told: the titles of landed tasks.
	Private bool

	repo    *git.Repo
	ignored []string // These are the spec's documents that git ignores, by their paths in the repository.
}

// Propose gathers a run's proposal from the repository around dir. It contacts nobody, and writes nothing.
func Propose(ctx context.Context, dir string, spec *specs.Spec, run *state.Run) (p Proposal, err error) {
	p = Proposal{Spec: spec, Run: run}
	p.repo, err = git.Open(ctx, dir)
	if err != nil {
		return p, err
	}
	p.Commit, err = p.repo.Resolve(ctx, p.ref())
	if err != nil {
		return p, err
	}
	if p.Commit == "" {
		return p, refusef(`there is no branch %s; "loop run" builds it, or if it was built elsewhere, "git fetch origin %[1]s:%[1]s" gets it`, run.Branch)
	}
	if !slices.ContainsFunc(run.Tasks, func(t *state.Task) bool { return t.Commit != "" }) {
		return p, refusef(`no task has landed on %s; "loop status" says why`, run.Branch)
	}
	if err := p.findIgnored(ctx); err != nil {
		return p, err
	}
	if spec.Testing != nil && !p.Private && !p.isIgnored(spec.Testing.Path) {
		p.Matrix, err = verify.TraceAt(ctx, spec, p.Commit, run.Verification)
		if err != nil {
			return p, err
		}
	}
	p.Highlights, err = p.highlights()
	return p, err
}

func (p Proposal) ref() string { return "refs/heads/" + p.Run.Branch }

func (p *Proposal) findIgnored(ctx context.Context) (err error) {
	if p.Run.Document == "" {
		return nil
	}
	documents := []string{p.Run.Document}
	for _, companion := range p.Spec.Companions {
		if path, err := p.repo.Path(companion); err == nil {
			documents = append(documents, path)
		}
	}
	p.ignored, err = p.repo.Checkout.Ignores(ctx, documents...)
	p.Private = slices.Contains(p.ignored, p.Run.Document)
	return err
}

func (p Proposal) isIgnored(file string) bool {
	path, _ := p.repo.Path(file)
	return slices.Contains(p.ignored, path)
}
