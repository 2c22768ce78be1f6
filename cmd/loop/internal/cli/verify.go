package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

// testingPlans are specs for the commands that need a testing plan, and no tasks.
var testingPlans = shelf{
	find: specs.FindTesting, load: specs.LoadTesting,
	none: errors.New("no testing plan was found at testing-plan.md, docs/specs/*/testing-plan.md or specs/*/testing-plan.md; name the folder of one"),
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
		all, err := testingPlans.take(args)
		if err != nil {
			return err
		}
		if len(all) > 1 {
			return fmt.Errorf("there are several testing plans; name one of them:%s", listed(all))
		}
		root, _ := runner.Root(ctx, all[0]) // it needs no repository
		settings, err := existingSettings(*configFile, root)
		if err != nil {
			return err
		}
		progress.Diagnostics(all[0])
		v, err := verify.Run(ctx, verify.Options{
			Spec: all[0], Format: format.value, Tags: *tags, Limit: settings.Timeouts.Test, Reports: settings.Test.Reports,
			Idle: settings.Timeouts.Idle, Memory: settings.Test.Memory, Keys: settings.Test.Keys, Withheld: settings.Keys(),
			Output: os.Stdout, Colour: printerFor(os.Stdout).Colour,
			Consent: func(rows []specs.Row) error { return askConsent(ctx, commandsOf(rows), *yes) },
		})
		if err != nil {
			return err
		}
		progress.Verification(v)
		switch {
		case len(v.With(state.ResultFailed)) > 0:
			return doesNotHold
		case len(v.With(state.ResultWaiting)) > 0:
			return needsPerson
		}
		return nil
	}
	return cmd
}

func commandsOf(rows []specs.Row) []runner.Command {
	var commands []runner.Command
	for _, r := range rows {
		for _, text := range r.Commands {
			commands = append(commands, runner.Command{Text: text, Source: "row", Task: r.ID})
		}
	}
	return commands
}

func scenariosCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scenarios [SPEC]",
		Short: "Trace requirements to scenarios, and find those that are missing",
		Long: `Show the matrix: each requirement with its row, scenario and task, where the scenario
is implemented, and its last result. A scenario is implemented by one of its title in
a .feature file, or by "Scenario: TITLE" in a comment or a docstring. No test is run.`,
		Example:           "  loop scenarios calc --check\n  loop scenarios --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: testingPlans.complete,
	}
	format := formatFlag(cmd, "text", "markdown", "json")
	check := cmd.Flags().Bool("check", false, "fail if nothing implements a planned scenario; a skeleton does not")
	write := cmd.Flags().Bool("write", false, "add a skeleton of each missing scenario to a .feature file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		all, err := testingPlans.take(args)
		if err != nil {
			return err
		}
		matrices := make([]verify.Matrix, len(all))
		for i, spec := range all {
			matrices[i], err = verify.Trace(cmd.Context(), spec)
			if err == nil && *write {
				err = writeSkeletons(matrices[i])
				if err == nil {
					matrices[i], err = verify.Trace(cmd.Context(), spec)
				}
			}
			if err != nil {
				return err
			}
		}
		if err := showMatrices(matrices, format.value); err != nil {
			return err
		}
		holds := true
		for _, m := range matrices {
			holds = sayHoles(m, *check) && holds
		}
		if *check && !holds {
			return doesNotHold
		}
		return nil
	}
	return cmd
}

func writeSkeletons(m verify.Matrix) error {
	switch file, count, err := m.WriteSkeletons(); {
	case err != nil:
		return err
	case count == 0:
		printerFor(os.Stderr).Message(m.Spec.Name + ": every planned scenario is written already.")
	default:
		printerFor(os.Stderr).Message(fmt.Sprintf("Skeletons added to %s: %d. Write the steps of each, and delete its last.", file, count))
	}
	return nil
}

func showMatrices(all []verify.Matrix, format string) error {
	switch format {
	case "json":
		return ui.MatrixJSON(os.Stdout, all)
	case "markdown":
		return ui.MatrixMarkdown(os.Stdout, all)
	}
	for i, m := range all {
		printerFor(os.Stdout).Matrix(m)
		if i+1 < len(all) {
			fmt.Println()
		}
	}
	return nil
}

// sayHoles reports whether every planned scenario is implemented.
func sayHoles(m verify.Matrix, naming bool) bool {
	p := printerFor(os.Stderr)
	p.Diagnostics(m.Spec)
	for _, fault := range m.Faults {
		p.Message("warning: " + fault.Error())
	}
	for _, e := range m.Entries {
		switch {
		case !naming || !e.Missing():
		case len(e.Places) > 0:
			p.Message(fmt.Sprintf("%s:%d: the scenario %q is only a skeleton; write its steps", e.Places[0].File, e.Places[0].Line, e.Title))
		default:
			p.Message(fmt.Sprintf(`%s: nothing implements the scenario %q; write it, or start from "loop scenarios --write"`, m.Spec.Name, e.Title))
		}
	}
	return !slices.ContainsFunc(m.Entries, verify.Entry.Missing)
}
