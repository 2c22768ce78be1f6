package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/audit"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

func auditCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [SPEC]",
		Short: "Replay every proof from git alone",
		Long: `Check each landing of the spec's branch, or of HEAD where there is none: its tests
fail on its red commit, pass on it, and still pass at the tip. It works in any full
clone, with no journal and no agent, and exits with 1 on any mismatch.

The commands come from commit messages, so they are shown first.`,
		Example:           "  loop audit calc\n  loop audit --yes --format junit > audit.xml",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	format := formatFlag(cmd, "text", "json", "junit")
	flags := cmd.Flags()
	quick := flags.Bool("quick", false, "check the commits, and run no test")
	yes := flags.BoolP("yes", "y", false, "agree to the commands without being asked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		spec, err := specToAudit(ctx, args)
		if err != nil {
			return err
		}
		root, err := runner.Root(ctx, spec)
		if err != nil {
			return err
		}
		settings, err := existingSettings(*configFile, root)
		if err != nil {
			return err
		}
		report, err := audit.Run(ctx, audit.Options{
			Spec: spec, Config: settings, Quick: *quick,
			Consent: func(texts []string) error { return askConsent(ctx, commandsWithoutSource(texts), *yes) },
		})
		if err != nil {
			return err
		}
		switch format.value {
		case "json":
			err = ui.AuditJSON(os.Stdout, report)
		case "junit":
			err = report.WriteJUnit(os.Stdout)
		default:
			printerFor(os.Stdout).Audit(report)
		}
		if err == nil && report.Count(audit.Mismatch) > 0 {
			return exitFailure
		}
		return err
	}
	return cmd
}

// specToAudit is loadSpec, but also accepts the name of a spec of which only the commits are left.
func specToAudit(ctx context.Context, args []string) (*specs.Spec, error) {
	spec, err := loadSpec(ctx, args)
	notFound := err != nil && !errors.Is(err, exitFailure)
	if notFound && len(args) == 1 && hasOnlyHistory(ctx, args[0]) {
		return &specs.Spec{Name: args[0]}, nil
	}
	return spec, err
}

// hasOnlyHistory reports whether a name that no document has may be audited all the same.
// Only the clone that ran "loop do", or a spec that git ignores, has the document.
func hasOnlyHistory(ctx context.Context, name string) bool {
	if strings.HasPrefix(name+"-", "do-") {
		return true
	}
	_, err := audit.Run(ctx, audit.Options{Spec: &specs.Spec{Name: name}, Quick: true})
	return err == nil
}
