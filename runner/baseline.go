package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/state"
)

// BaselineLog is the name under which [Log] has the baseline's output.
const BaselineLog = "baseline"

// takeBaseline runs set-up and the suite before any agent is paid. It is taken
// again only when the commands change, or the branch other than by a landing.
func (r *run) takeBaseline(ctx context.Context, commit string) error {
	commands := slices.Concat(r.Config.Test.Setup, r.Config.Test.Suite)
	if commit == r.state.Tip && slices.Equal(commands, r.state.Baseline.Commands) {
		return r.findPrograms()
	}
	slot, log := r.workshop.Judges.Hold(BaselineLog, ""), r.workshop.Log(BaselineLog)
	defer r.workshop.Judges.Release(BaselineLog)
	fmt.Fprintf(log, "\n── baseline on %.10s\n", commit)

	err := slot.Prepare(ctx, commit, log)
	if setup, failed := errors.AsType[*pool.SetupError](err); failed {
		return brokenEnvironment(setup.Refusal())
	} else if err != nil {
		return err
	}
	if err := r.findPrograms(); err != nil {
		return err
	}
	reports, err := slot.Run(ctx, r.Config.Test.Suite, log)
	if err != nil {
		return err
	}
	paths, err := r.repo.Paths(commit)
	if err != nil {
		return err
	}
	baseline, refusal := judge.Baseline(reports, r.spec.Tasks, paths)
	if refusal != nil {
		return brokenEnvironment(refusal)
	}
	baseline.Commands = commands
	if baseline.Rewrites, err = r.rewrites(ctx, commit, slot.Dir); err != nil {
		return err
	}
	return r.record(state.BaselineTaken{Baseline: baseline})
}

// rewrites returns what the baseline's own commands changed in their worktree.
func (r *run) rewrites(ctx context.Context, commit, dir string) (map[string]string, error) {
	tree, err := pool.Snapshot(ctx, r.repo, dir)
	if err != nil || tree == "" {
		return nil, err
	}
	changes, err := r.repo.Changes(commit, tree)
	rewrites := make(map[string]string, len(changes))
	for _, c := range changes {
		// A new file, such as a coverage report, may differ at every run.
		if rewrites[c.Path] = c.To.Blob; c.From == (git.File{}) && !judge.IsManifest(c.Path) {
			rewrites[c.Path] = "*"
		}
	}
	return rewrites, err
}

func brokenEnvironment(why *state.Refusal) error {
	lines := strings.Split(why.Detail, "\n")
	return fmt.Errorf("the project cannot be tested as it stands, so no agent was started: %s\n\n    %s\n\n"+
		"This ran in a fresh worktree of your last commit. Commit what is missing, or set \"setup\" or \"suite\" under \"test\" in loop.yaml",
		why.Reason, strings.Join(lines[max(0, len(lines)-15):], "\n    "))
}
