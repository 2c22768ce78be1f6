package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/pull"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/ui"
)

// prOptions are the flags of "loop pr".
type prOptions struct {
	configFile, base      string
	dryRun, feedback, yes bool
}

func prCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pr [SPEC]",
		Short: "Push the run's branch, and open or update its pull request",
		Long: `Push loop/<spec>, never by force, and open or update one pull request on GitHub,
Gitea or Forgejo. It describes the graph, the proofs and what to read first. What
people add to the description stays.

With --feedback it pushes nothing. Open review comments and failed checks become
tasks, which the next "loop run" builds. None is added twice.

It exits with 1 if nothing has landed, if the forge's branch has other commits,
if the pull request was closed with all of the branch, or if there is none to take
feedback from.`,
		Example:           "  loop pr calc --dry-run\n  loop pr calc\n  loop pr calc --feedback && loop run calc && loop pr calc",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	var o prOptions
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the pull request, which needs no forge; or with --feedback, the tasks")
	flags.BoolVar(&o.feedback, "feedback", false, "turn open review comments and failed checks into tasks")
	flags.StringVar(&o.base, "base", "", "the `BRANCH` that a new pull request goes into (default: the repository's own)")
	flags.BoolVarP(&o.yes, "yes", "y", false, "agree to where the token goes without being asked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.configFile = *configFile
		err := o.run(cmd.Context(), args)
		if refusal, ok := errors.AsType[pull.Refusal](err); ok {
			printerFor(os.Stderr).Message("loop: " + refusal.Error())
			return exitFailure
		}
		return err
	}
	return cmd
}

func (o prOptions) run(ctx context.Context, args []string) error {
	spec, err := loadRun(ctx, args)
	if err != nil {
		return err
	}
	root, err := runner.Root(ctx, spec)
	if err != nil {
		return err
	}
	settings, err := existingSettings(o.configFile, root)
	if err != nil {
		return err
	}
	settings.Forge.Base = cmp.Or(o.base, settings.Forge.Base)
	run, _, err := runner.Status(ctx, spec)
	if err != nil {
		return err
	}
	proposal, err := pull.Propose(ctx, root, spec, run)
	if err != nil {
		return err
	}
	text := ui.PullText(proposal)
	if o.dryRun && !o.feedback {
		warnings, err := proposal.Warnings(ctx, settings)
		if err != nil {
			return err
		}
		_, err = fmt.Printf("%s\n\n%s", text.Title, text.Body(pull.MaxSectionBytes))
		for _, warning := range warnings {
			printerFor(os.Stderr).Message(warning)
		}
		return err
	}
	access, err := forgeAccess(ctx, o.configFile, root, o.yes)
	if err != nil {
		return err
	}
	if o.feedback {
		return o.takeFeedback(ctx, proposal, access, settings)
	}
	result, err := proposal.Publish(ctx, access, settings, text, printerFor(os.Stderr).Message)
	if err == nil {
		o.warnIfBaseUnused(result.Pull)
		printerFor(os.Stdout).Published(run.Branch, result)
	}
	return err
}

func (o prOptions) warnIfBaseUnused(p forge.Pull) {
	if p.State == forge.Open && o.base != "" && o.base != p.Base {
		text := fmt.Sprintf("--base is not used, because pull request %d is into %s; change that on the forge.", p.Number, p.Base)
		printerFor(os.Stderr).Message(text)
	}
}

func (o prOptions) takeFeedback(ctx context.Context, p pull.Proposal, access forge.Access, settings config.Config) error {
	feedback, err := p.Feedback(ctx, access, settings)
	if err != nil {
		return err
	}
	o.warnIfBaseUnused(feedback.Pull)
	if feedback.Denied != nil {
		printerFor(os.Stderr).Message("Some checks cannot be read, and give no task: " + feedback.Denied.Error())
	}
	tasks := feedback.Findings(p.Run)
	if !o.dryRun && len(tasks) > 0 {
		options, err := optionsFor(ctx, p.Spec, o.configFile)
		if err != nil {
			return err
		}
		tasks, err = runner.AddFeedback(ctx, options, feedback.Findings)
		if err != nil {
			return err
		}
	}
	printerFor(os.Stdout).Feedback(feedback, tasks, p.Run)
	return nil
}
