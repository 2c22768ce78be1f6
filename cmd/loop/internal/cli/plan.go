package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

func planCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [SPEC...]",
		Short: "Show a spec's tasks in the order that they can be built",
		Long: `Show the tasks by wave with their tests, the critical path, what is ready now,
and how many agents are worth running. Errors and warnings go to stderr.

SPEC is a task document, its folder or its name. With none, every spec of the
repository is shown. This runs nothing, writes nothing and needs no repository.

Most lists state no order but top to bottom. With --refine, an agent first works
out what each task really needs, and that is written to a file beside the spec,
such as tasks.order.yaml. "loop plan" and "loop run" then go by that file.`,
		Example:           "  loop plan docs/specs/calc\n  loop plan calc --refine\n  loop plan --format dot | dot -Tsvg > plan.svg",
		ValidArgsFunction: taskDocuments.complete,
	}
	format := formatFlag(cmd, "text", "json", "mermaid", "dot")
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	explain := cmd.Flags().Bool("explain", false, "say where each edge and kind came from, and which boxes are not tasks")
	eager := cmd.Flags().Bool("eager", false, eagerUsage)
	refine := addRefineFlags(cmd, configFile)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Most of a large plan stays in use until the exit, so collecting garbage often gains little.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(400)
		}
		all, err := refine.resolve(args)
		if err != nil {
			return err
		}
		for i, s := range all {
			all[i] = withEager(s, *eager)
		}
		if err := showPlans(cmd.Context(), all, format.value, *explain); err != nil {
			return err
		}
		stderr := masked(cmd.Context(), printerFor(os.Stderr))
		for _, s := range all {
			stderr.Diagnostics(s)
		}
		if slices.ContainsFunc(all, func(s *specs.Spec) bool { return s.Has(specs.Error) || *strict && s.Has(specs.Warning) }) {
			return exitFailure
		}
		return nil
	}
	return cmd
}

func showPlans(ctx context.Context, all []*specs.Spec, format string, explain bool) error {
	p := masked(ctx, printerFor(os.Stdout))
	switch format {
	case "json":
		if explain {
			return ui.ExplanationJSON(p.W, all)
		}
		return ui.PlanJSON(p.W, all)
	case "mermaid":
		return ui.PlanMermaid(p.W, all)
	case "dot":
		return ui.PlanDOT(p.W, all)
	}
	for i, s := range all {
		if explain {
			p.Explanation(s)
			fmt.Println()
		}
		p.Plan(s)
		if !s.Has(specs.Error) && (i+1 < len(all) || len(s.Diagnostics) > 0) {
			fmt.Println()
		}
	}
	return nil
}
