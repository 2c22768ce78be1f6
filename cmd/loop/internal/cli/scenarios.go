package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

// traceable finds the specs that have a testing plan, and those that have only tasks.
var traceable = specFinder{find: findTraceable, load: loadTraceable, errNone: errNoSpec}

func findTraceable(root string) []string {
	plans := specs.FindTesting(root)
	others := slices.DeleteFunc(specs.Find(root), func(document string) bool {
		return slices.ContainsFunc(plans, func(plan string) bool { return filepath.Dir(plan) == filepath.Dir(document) })
	})
	return append(plans, others...)
}

func loadTraceable(path string) (*specs.Spec, error) {
	if spec, err := specs.LoadTesting(path); err == nil {
		return spec, nil
	}
	return specs.Load(path)
}

func scenariosCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scenarios [SPEC]",
		Short: "Trace requirements to the tests and scenarios that show them",
		Long: `Show which passing test shows each requirement, and which has none, as the reviews of
the landed tasks have it. That works for any spec, in any clone.

With a testing plan, also show each requirement with its row, scenario and task, where
the scenario is implemented, and its last result. A scenario is implemented by one of its
title in a .feature file, or by "Scenario: TITLE" in a comment or a docstring. No test is run.`,
		Example:           "  loop scenarios calc --check\n  loop scenarios --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: traceable.complete,
	}
	format := formatFlag(cmd, "text", "markdown", "json")
	check := cmd.Flags().Bool("check", false, "fail if nothing implements a planned scenario; a skeleton does not")
	write := cmd.Flags().Bool("write", false, "add a skeleton of each missing scenario to a .feature file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		finder := traceable
		if *check || *write {
			finder = testingPlans
		}
		all, err := finder.resolve(args)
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
