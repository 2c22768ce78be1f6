package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// testingPlans finds specs for the commands that need a testing plan, and no tasks.
var testingPlans = specFinder{
	find: specs.FindTesting, load: specs.LoadTesting,
	errNone: errors.New("no testing plan was found at testing-plan.md, docs/specs/*/testing-plan.md or specs/*/testing-plan.md; " +
		"name the folder of one"),
}

func verifyCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [SPEC]",
		Short: "Run a spec's testing plan on your checkout",
		Long: `Run the testing plan as a godog suite, with a scenario for each row that applies.
It needs no agent and no earlier run, so it is the command for CI.

It exits with 1 if a row fails, and else with 3 if a manual row waits for a person.
A row is tagged with its id, its type, its requirements and, if it is so, @manual.`,
		Example:           "  loop verify calc\n  loop verify --yes --tags '~@manual' --format junit > verify.xml",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: testingPlans.complete,
	}
	format := formatFlag(cmd, "pretty", "progress", "junit", "cucumber")
	tags := cmd.Flags().String("tags", "", "run only the rows with `TAGS`: '@T1,@T2' for either, '@unit && ~@manual' for both")
	yes := cmd.Flags().BoolP("yes", "y", false, "agree to the commands without being asked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		progress := printerFor(os.Stderr)
		all, err := testingPlans.resolve(args)
		if err != nil {
			return err
		}
		if len(all) > 1 {
			return fmt.Errorf("there are several testing plans; name one of them:%s", formatSpecList(all))
		}
		root, _ := runner.Root(ctx, all[0]) // Verifying needs no repository.
		settings, err := existingSettings(*configFile, root)
		if err != nil {
			return err
		}
		progress.Diagnostics(all[0])
		v, err := verify.Run(ctx, verify.Options{
			Spec: all[0], Format: format.value, Tags: *tags, Limit: settings.Timeouts.Test, Reports: settings.Test.Reports,
			Idle: settings.Timeouts.Idle, Memory: settings.Test.Memory, Keys: settings.Test.Keys, Withheld: settings.Keys(),
			Output: os.Stdout, Colour: printerFor(os.Stdout).Colour,
			Consent: func(rows []specs.Row) error { return askConsent(ctx, rowCommands(rows), *yes) },
		})
		if err != nil {
			return err
		}
		progress.Verification(v)
		switch {
		case len(v.With(state.ResultFailed)) > 0:
			return exitFailure
		case len(v.With(state.ResultWaiting)) > 0:
			return exitNeedsPerson
		}
		return nil
	}
	return cmd
}

func rowCommands(rows []specs.Row) []runner.Command {
	var commands []runner.Command
	for _, r := range rows {
		for _, text := range r.Commands {
			commands = append(commands, runner.Command{Text: text, Source: "row", Task: r.ID})
		}
	}
	return commands
}
