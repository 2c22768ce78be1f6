package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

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
		all, err := testingPlans.resolve(args)
		if err != nil {
			return err
		}
		matrices := make([]verify.Matrix, len(all))
		for i, spec := range all {
			if *write {
				if err := writeSkeletons(cmd.Context(), spec); err != nil {
					return err
				}
			}
			matrices[i], err = verify.Trace(cmd.Context(), spec)
			if err != nil {
				return err
			}
		}
		if err := showMatrices(matrices, format.value); err != nil {
			return err
		}
		anyMissing := false
		for _, m := range matrices {
			printMatrixWarnings(m)
			if *check && slices.ContainsFunc(m.Entries, verify.Entry.Missing) {
				printMissingScenarios(m)
				anyMissing = true
			}
		}
		if anyMissing {
			return exitFailure
		}
		return nil
	}
	return cmd
}

func writeSkeletons(ctx context.Context, spec *specs.Spec) error {
	m, err := verify.Trace(ctx, spec)
	if err != nil {
		return err
	}
	file, count, err := m.WriteSkeletons()
	switch {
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

func printMatrixWarnings(m verify.Matrix) {
	p := printerFor(os.Stderr)
	p.Diagnostics(m.Spec)
	for _, fault := range m.Faults {
		p.Message("warning: " + fault.Error())
	}
}

func printMissingScenarios(m verify.Matrix) {
	p := printerFor(os.Stderr)
	for _, e := range m.Entries {
		if !e.Missing() {
			continue
		}
		if len(e.Places) > 0 {
			p.Message(fmt.Sprintf("%s:%d: the scenario %q is only a skeleton; write its steps", e.Places[0].File, e.Places[0].Line, e.Title))
		} else {
			p.Message(fmt.Sprintf(`%s: nothing implements the scenario %q; write it, or start from "loop scenarios --write"`, m.Spec.Name, e.Title))
		}
	}
}
