package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/specs"
)

// refineFlags holds the flags of "loop plan" that take a planning turn.
type refineFlags struct {
	cmd        *cobra.Command
	configFile *string
	isOn, yes  bool
	agent      string
}

func addRefineFlags(cmd *cobra.Command, configFile *string) *refineFlags {
	f := &refineFlags{cmd: cmd, configFile: configFile}
	cmd.Flags().BoolVar(&f.isOn, "refine", false, "have an agent work out the tasks' real order, and write that beside the spec")
	cmd.Flags().StringVar(&f.agent, "agent", "", "with --refine, "+agentFlagUsage)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "with --refine, agree to the agent's command without being asked")
	return f
}

// resolve returns the specs that the arguments name. With --refine that is one, as its order file has it afterwards.
func (f *refineFlags) resolve(args []string) ([]*specs.Spec, error) {
	ctx := f.cmd.Context()
	switch {
	case !f.isOn && (f.yes || f.agent != ""):
		return nil, usageError(f.cmd, errors.New("--agent and --yes go only with --refine"))
	case !f.isOn:
		return documentsFor(ctx).resolve(args)
	case len(args) > 1:
		return nil, usageError(f.cmd, errors.New("--refine takes one spec at a time"))
	}
	spec, err := loadSpec(ctx, args)
	if err != nil {
		return nil, err
	}
	if err := f.refine(spec); err != nil {
		return nil, err
	}
	return documentsFor(ctx).resolve([]string{spec.Path})
}

func (f *refineFlags) refine(spec *specs.Spec) error {
	ctx := f.cmd.Context()
	o, err := optionsFor(ctx, spec, *f.configFile)
	if err != nil {
		return err
	}
	stderr := printerFor(os.Stderr)
	o.Config.Agent = cmp.Or(f.agent, o.Config.Agent)
	o.Announce = stderr.Terms
	o.Consent = func(commands []runner.Command) error { return askConsent(ctx, commands, f.yes) }
	refinement, err := runner.Refine(ctx, o, stderr.Raw())
	if err != nil {
		return err
	}
	stderr.Refinement(spec, refinement)
	fmt.Fprintln(os.Stderr)
	return nil
}
