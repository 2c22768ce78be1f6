package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/draft"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui"
)

func draftCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draft IDEA...|FILE|FOLDER|URL",
		Short: "Have the agent write a spec from an idea, a document or an issue",
		Long: `Have the agent write requirements.md, design.md, testing-plan.md and tasks.md in
docs/specs/NAME, and mend them until "loop plan --strict" is clean. It works in a
copy of your checkout, and no file is ever overwritten.

FILE is any design document or issue. A file or folder that is part of a spec gets
the missing documents beside it. URL is that of an issue on GitHub, Gitea or
Forgejo. Words behind any of them go to the agent too.

It exits with 1 if faults are left, and with 3 if the agent has a question.
However it ends, the drafts are kept.`,
		Example: "  loop draft \"Export reports as CSV\" --name csv-export\n  loop draft DESIGN.md\n  loop draft docs/specs/calc \"Integers only\"",
		Args:    cobra.MinimumNArgs(1),
	}
	name := cmd.Flags().String("name", "", "the spec's `NAME` (default: from the idea or the file)")
	agent := cmd.Flags().String("agent", "", agentFlagUsage)
	yes := cmd.Flags().BoolP("yes", "y", false, "agree to the agent's command, and to where a token goes, without being asked")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cache, err := cacheFolder()
		if err != nil {
			return err
		}
		result, err := draft.Run(cmd.Context(), draft.Options{
			Args: args, Name: *name, Cache: cache, Kit: standardKit, Progress: printerFor(os.Stderr).Raw(),
			Settings: func(root string) (config.Config, error) {
				settings, err := loadSettings(*configFile, root)
				settings.Agent = cmp.Or(*agent, settings.Agent)
				return settings, err
			},
			Forge:   func(root string) (forge.Access, error) { return forgeAccess(cmd.Context(), *configFile, root, *yes) },
			Consent: func(command string) error { return askConsent(cmd.Context(), []runner.Command{{Text: command}}, *yes) },
		})
		printWritten(result.Written)
		if err == nil {
			return printDraftResult(result)
		}
		if len(result.Written) > 0 {
			printerFor(os.Stderr).Message("The drafts may be unfinished. The same command writes those that are missing, or that you remove.")
		}
		return err
	}
	return cmd
}

// printDraftResult says what is left to do.
func printDraftResult(r draft.Result) error {
	out := printerFor(os.Stdout)
	progress := printerFor(os.Stderr)
	folder := ui.ShellPath(r.Folder)
	if r.Question != "" {
		out.Message("The agent asks:\n  " + strings.ReplaceAll(r.Question, "\n", "\n  "))
		if len(r.Missing) == 0 {
			out.Message("Next: edit the drafts, or remove those that your answer changes and give it: loop draft " + folder + ` "ANSWER"`)
		} else {
			out.Message(fmt.Sprintf(`Next: the same command, with --name %s and your answer in quotes behind it`, ui.ShellQuote(r.Name)))
		}
		return exitNeedsPerson
	}
	if len(r.Written) == 0 && len(r.Missing) == 0 {
		out.Message(r.Folder + " has all of its documents, so nothing was drafted. Remove one to have it written anew, or choose another --name.")
	}
	progress.Diagnostics(&specs.Spec{Diagnostics: r.Diagnostics})
	for _, path := range r.Missing {
		progress.Message(path + " was not written")
	}
	switch {
	case len(r.Missing) > 0:
		progress.Message(`The agent did not finish. The same command writes what is missing; "attempts" in loop.yaml allows it more rounds.`)
	case slices.ContainsFunc(r.Diagnostics, func(d specs.Diagnostic) bool { return slices.Contains(r.Written, d.File) }):
		progress.Message("The drafts still have faults. Mend them, then: loop plan --strict " + folder)
	case len(r.Diagnostics) > 0:
		progress.Message("What is left is reported in your own documents, which the agent may not change. Mend it, then: loop plan --strict " + folder)
	default:
		out.Message("The plan is clean. Read the documents over before you run them.\nNext: loop plan " + folder)
		return nil
	}
	return exitFailure
}

func printWritten(paths []string) {
	for _, path := range paths {
		printerFor(os.Stdout).Message("Wrote " + path)
	}
}
