// Package prove judges the work in a checkout as a run would judge a task's, with no spec and no agent.
//
// It changes no file, index or ref of the checkout. It has no rule of its own: all are those of an attempt and a landing.
package prove

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// Options say what to judge.
type Options struct {
	// Dir is a folder of the checkout.
	Dir string
	// Base names a commit. The work is all that the checkout has gained since its merge base with that. "" is the default branch.
	Base string
	// Settings returns those of the checkout with a root. They give the project's commands, the limits and the number of mutants.
	Settings func(root string) (config.Config, error)
	// Consent is shown the commands, and returns nil to agree. If it is nil, none are agreed to.
	Consent func(commands []string) error
	// Progress, if set, is told of each part of the judgement as it begins.
	Progress func(text string)
}

// Run judges the work. That it fails is in the report. The error is for what kept it from being judged.
func Run(ctx context.Context, o Options) (_ Report, err error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return Report{}, err
	}
	repo.KeepsNothing = true
	settings, err := o.Settings(repo.Root)
	if err != nil {
		return Report{}, err
	}
	ctx = leak.WithSecrets(ctx, repo.Root, settings)
	work, err := findWork(ctx, repo, o.Base)
	if err != nil {
		return Report{}, err
	}
	report := Report{Base: work.baseName, MergeBase: work.base, Files: work.files}
	if work.files == 0 {
		report.Exceptions = []state.Exception{{Kind: state.ExceptEmpty, Subject: "it changes nothing", Detail: "name an earlier commit as the base"}}
		return report, nil
	}
	settings.Test, err = pool.RelativeTest(ctx, repo, settings.Test)
	if err != nil {
		return report, err
	}
	j := newJudge(ctx, repo, settings, work)
	if o.Progress != nil {
		j.progress = o.Progress
	}
	commands, err := j.commands()
	if err != nil {
		return report, err
	}
	if err := proc.AskConsent(o.Consent, slices.Concat(sandbox.Exemptions(settings.Sandbox, repo.Root), commands)); err != nil {
		return report, err
	}
	j.worktrees.Folder, err = os.MkdirTemp("", "loop-prove-")
	if err != nil {
		return report, err
	}
	defer func() {
		errWorktrees := j.worktrees.Remove(context.WithoutCancel(ctx))
		errFolder := os.RemoveAll(j.worktrees.Folder)
		err = errors.Join(err, errWorktrees, errFolder)
	}()
	err = j.judge(ctx, &report)
	return secrets.Masked(secrets.MaskOf(ctx), report), err
}
